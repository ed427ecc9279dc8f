"""Tell how two versions of one statement differ in meaning."""

from typing import NamedTuple

from rolegen.core.cache import cached
from rolegen.prose.meaning import (
    LIMITERS,
    LOWER,
    MAY,
    MUST,
    NOT,
    SHOULD,
    STOP_WORDS,
    UPPER,
    Meaning,
    Term,
    are_synonyms,
)

# More changed words than this are a rewording, not a replacement.
_MAX_REPLACED_WORDS = 2
# Each kind of difference, with the words that follow "differs in" in a message.
_DESCRIPTIONS = {
    "number": "a number",
    "limit": "the direction of a limit",
    "negation": "a negation",
    "obligation": "how strictly it is required",
    "code": "a command or a path",
    "condition": "a condition",
    "word": "a word",
}


class Difference(NamedTuple):
    """The words in which two statements differ."""

    kind: str
    """A key of `_DESCRIPTIONS`."""
    original: tuple[str, ...]
    """The differing words as the original has them. Empty if the copy only adds words."""
    copy: tuple[str, ...]
    """The differing words as the copy has them. Empty if the copy only omits words."""
    is_only_change: bool = True
    """Whether all other words agree. If they do not, the two statements may be about different things."""

    @property
    def description(self) -> str:
        return _DESCRIPTIONS[self.kind]

    @property
    def is_wording(self) -> bool:
        """Whether it may be only a rewording."""
        return self.kind in ("word", "condition")

    @property
    def is_numeric(self) -> bool:
        """Whether a number or a limit was replaced, and nothing else. Rewording never causes that."""
        return self.is_only_change and self.kind in ("number", "limit")


@cached
def difference(original: Meaning, copy: Meaning) -> Difference | None:
    """Return how a copy differs in meaning, or None if it is the same or only reworded.

    A replaced number is always returned. Anything else is returned only if the other words agree, in any order.
    """
    if original.terms == copy.terms:
        return None
    old_words, new_words = _changed_words(original, copy), _changed_words(copy, original)
    old_code, new_code = _only_in(original, copy, "code"), _only_in(copy, original, "code")
    old_numbers, new_numbers = _only_in(original, copy, "number"), _only_in(copy, original, "number")
    if old_numbers and new_numbers:
        others = [term for term in old_words + new_words + old_code + new_code if not term.aside]
        is_only_change = not others and _units(old_numbers) == _units(new_numbers)
        return _from_terms("number", old_numbers, new_numbers)._replace(is_only_change=is_only_change)
    if old_words or new_words:
        return None if old_code or new_code else _replaced_words(old_words, new_words)
    if (old_code and new_code) or _extends_span(original, old_code) or _extends_span(copy, new_code):
        return _from_terms("code", old_code, new_code)
    return _changed_requirement(original, copy)


def _replaced_words(removed: list[Term], added: list[Term]) -> Difference | None:
    """Return a difference such as "staging" and "production", or "every" and "some"."""
    if max(len(removed), len(added)) > _MAX_REPLACED_WORDS:
        return None
    if all(term.text.lower() in LIMITERS for term in removed + added):
        return _from_terms("condition", removed, added)
    return _from_terms("word", removed, added) if len(removed) == len(added) else None


def _extends_span(statement: Meaning, own_code: list[Term]) -> bool:
    """Return whether the code that only this statement has is part of a shared code span, such as a command's flag."""
    shared_spans = {term.span for term in statement.terms if term.span and term not in own_code}
    return any(term.span in shared_spans and not term.aside for term in own_code)


def _changed_requirement(original: Meaning, copy: Meaning) -> Difference | None:
    """Return a difference such as "at most" and "at least", a dropped "never", or "must" and "may"."""
    old_limits, new_limits = _main_terms(original, UPPER, LOWER), _main_terms(copy, UPPER, LOWER)
    if old_limits and new_limits and set(_keys(old_limits)).isdisjoint(_keys(new_limits)):
        return _from_terms("limit", old_limits, new_limits)

    # "No warnings" and "0 warnings" mean the same.
    old_nots, new_nots = _main_terms(original, NOT, "0"), _main_terms(copy, NOT, "0")
    if bool(old_nots) != bool(new_nots) and original.key.count(NOT) != copy.key.count(NOT):
        # In another order, the words may say the same: "never B before A" and "A before B".
        has_same_order = [key for key in original.key if key != NOT] == [key for key in copy.key if key != NOT]
        return _from_terms("negation", old_nots, new_nots)._replace(is_only_change=has_same_order)
    if old_nots or new_nots:  # "must not" and "may not" both forbid
        return None

    old_modal, new_modal = _main_terms(original, MUST, SHOULD, MAY)[:1], _main_terms(copy, MUST, SHOULD, MAY)[:1]
    before, after = _keys(old_modal), _keys(new_modal)
    # A statement with no modal verb is read as required, so it differs only from "may".
    if before != after and ((before and after) or MAY in before + after):
        return _from_terms("obligation", old_modal, new_modal)
    return None


def _changed_words(one: Meaning, other: Meaning) -> list[Term]:
    """Return the plain words of `one`, outside asides, for which `other` has neither the same word nor a synonym."""
    others = _keys(_only_in(other, one, "word"))
    words = [term for term in _only_in(one, other, "word") if not term.aside]
    return [term for term in words if not any(are_synonyms(term.key, key) for key in others)]


def _only_in(one: Meaning, other: Meaning, kind: str) -> list[Term]:
    """Return the terms of this kind that `one` has and `other` does not. Backticks make no difference."""
    keys = {term.key for term in other.terms}
    if kind == "code":
        keys |= STOP_WORDS
    return [term for term in one.terms if term.kind == kind and term.key not in keys]


def _main_terms(meaning: Meaning, *keys: str) -> list[Term]:
    """Return the terms that have one of these keys and are not in an aside, such as a remark in brackets."""
    return [term for term in meaning.terms if term.key in keys and not term.aside]


def _units(numbers: list[Term]) -> list[str]:
    """Return the unit of each number. Numbers with different units, such as 0.7 and 70%, may be equal."""
    return [term.key.lstrip("0123456789.e+") for term in numbers]


def _keys(terms: list[Term]) -> list[str]:
    return [term.key for term in terms]


def _from_terms(kind: str, original: list[Term], copy: list[Term]) -> Difference:
    return Difference(kind, tuple(term.text for term in original), tuple(term.text for term in copy))
