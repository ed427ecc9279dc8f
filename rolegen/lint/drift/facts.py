"""Tell a different fact from a different sentence."""

import re

from rolegen.lint.drift.difference import Difference
from rolegen.prose import lexicon
from rolegen.prose.meaning import meaning
from rolegen.prose.points import Point
from rolegen.prose.sentences import is_command


def _bare(words: tuple[str, ...]) -> str:
    return re.sub(r"[\W_]", "", "".join(words).lower())


def _code_of(point: Point) -> set[str]:
    return {term.surface for term in point.meaning.terms if term.kind == "code"}


def _is_code(words: tuple[str, ...], point: Point) -> bool:
    return bool(words) and _code_of(point).issuperset(words)


def _in_command(words: tuple[str, ...], point: Point) -> bool:
    spans = re.findall(r"`([^`]+)`", point.text)
    return any(words[0] in span and (point.form == "command" or is_command(span)) for span in spans)


def _replaces_code(found: Difference, rule: Point, copy: Point, is_dated: bool) -> bool:
    """`rlm_start` for `mcp__tools__rlm_start` is one name, spelled shorter. In a command every word counts."""
    if is_dated and any(
        words and _in_command(words, point) for words, point in ((found.first, rule), (found.second, copy))
    ):
        return True
    if not (_is_code(found.first, rule) and _is_code(found.second, copy)):
        return False
    ours, theirs = _bare(found.first), _bare(found.second)
    is_placeholder = any(char in word for word in (*found.first, *found.second) for char in "<{")
    return ours not in theirs and theirs not in ours and not is_placeholder


def _replaces_name(found: Difference, rule: Point, copy: Point) -> bool:
    """One proper name for another, or a word for its opposite."""
    if not (found.first and found.second):
        return False
    keys = [meaning(words[0]).key for words in (found.first, found.second)]
    if all(keys) and lexicon.are_opposites(keys[0][0], keys[1][0]):
        return True
    sides = ((found.first, rule), (found.second, copy))
    return all(words[0][0].isupper() and not point.text.lstrip("*_| ").startswith(words[0]) for words, point in sides)


def is_fact(found: Difference, rule: Point, copy: Point, is_dated: bool) -> bool:
    """`is_dated` says that history shows the rule changing in just this way, which lets slighter changes count."""
    if found.kind == "code":
        return _replaces_code(found, rule, copy, is_dated)
    if found.kind == "word":
        return _replaces_name(found, rule, copy)
    if found.kind == "binding":
        keys = {term.key for point in (rule, copy) for term in point.meaning.terms}
        return lexicon.MAY in keys
    if found.kind == "condition":
        return False
    if found.kind == "number" and _code_of(rule) - _code_of(copy) and _code_of(copy) - _code_of(rule):
        return False  # another figure for another thing
    return found.is_figure or found.kind == "negation"
