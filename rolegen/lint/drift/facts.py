"""Decide whether a difference between a guideline and its copy changes a fact, or may be only a rewording."""

import re

from rolegen.lint.drift.difference import Difference
from rolegen.prose import word_lists
from rolegen.prose.language import language
from rolegen.prose.meaning import meaning
from rolegen.prose.points import Point
from rolegen.prose.sentences import is_command

_NUMBERED_STEP = re.compile(r"(?i)\b(?:phase|step|stage) \d")


def changes_fact(found: Difference, guideline: Point, copy: Point, has_commit: bool) -> bool:
    """Return whether the difference changes a fact. Only such a difference can be reported as an error.

    `has_commit` says that git shows the guideline changing in this way. Then any change inside a command counts.
    """
    if found.is_numeric and not _has_comparable_numbers(found, guideline, copy):
        return False
    if found.kind == "code":
        is_in_command = _is_in_command(found.original, guideline) or _is_in_command(found.copy, copy)
        return (has_commit and is_in_command) or _replaces_code(found, guideline, copy)
    if found.kind == "word":
        return _replaces_name(found, guideline, copy)
    if found.kind == "obligation":  # "may" for "must" counts, and "should" for "must" does not
        keys = {term.key for point in (guideline, copy) for term in point.meaning.terms}
        return word_lists.MAY in keys
    if found.kind == "condition":
        return False
    if found.kind == "number" and _code_of(guideline) - _code_of(copy) and _code_of(copy) - _code_of(guideline):
        return False  # the two points name different code, so their numbers are about different things
    return found.is_numeric or found.kind == "negation"


def _has_comparable_numbers(found: Difference, guideline: Point, copy: Point) -> bool:
    """Return whether the numbers of two points can be compared.

    They cannot if both points are numbered steps, if one only adds a number or a limit, or if the language is unknown.
    """
    are_steps = _NUMBERED_STEP.search(guideline.text) and _NUMBERED_STEP.search(copy.text)
    only_adds = set(found.copy) < set(found.original) or set(found.original) < set(found.copy)
    return not are_steps and not only_adds and language(copy.text) is not None


def _replaces_code(found: Difference, guideline: Point, copy: Point) -> bool:
    """Return whether one piece of code was replaced with a different one.

    A shorter form of a name, such as `start` for `mcp__tools__start`, does not count. Nor does a `<placeholder>`.
    """
    if not (_is_code(found.original, guideline) and _is_code(found.copy, copy)):
        return False
    original, copied = _letters_and_digits(found.original), _letters_and_digits(found.copy)
    has_placeholder = any("<" in word or "{" in word for word in (*found.original, *found.copy))
    return original not in copied and copied not in original and not has_placeholder


def _replaces_name(found: Difference, guideline: Point, copy: Point) -> bool:
    """Return whether a proper name was replaced with another, or a word with its opposite."""
    if not (found.original and found.copy):
        return False
    old, new = found.original[0], found.copy[0]
    old_key, new_key = meaning(old).key, meaning(new).key
    if old_key and new_key and word_lists.are_opposites(old_key[0], new_key[0]):
        return True
    return _is_proper_name(old, guideline) and _is_proper_name(new, copy)


def _is_proper_name(word: str, point: Point) -> bool:
    """Return whether a word is capitalised, and not because it starts the point."""
    return word[0].isupper() and not point.text.lstrip("*_| ").startswith(word)


def _is_in_command(words: tuple[str, ...], point: Point) -> bool:
    """Return whether the first of these words is part of a shell command in the point."""
    if not words:
        return False
    code_spans = re.findall(r"`([^`]+)`", point.text)
    return any(words[0] in span and (point.form == "command" or is_command(span)) for span in code_spans)


def _is_code(words: tuple[str, ...], point: Point) -> bool:
    return bool(words) and _code_of(point).issuperset(words)


def _code_of(point: Point) -> set[str]:
    return {term.text for term in point.meaning.terms if term.kind == "code"}


def _letters_and_digits(words: tuple[str, ...]) -> str:
    return re.sub(r"[\W_]", "", "".join(words).lower())
