"""Tell how two points about the same thing differ in meaning."""

from typing import NamedTuple

from rolegen.core.cache import cached
from rolegen.prose import word_lists
from rolegen.prose.meaning import Meaning, Term, topic_similarity, wording_similarity
from rolegen.prose.word_lists import LOWER, MAY, MUST, NOT, SHOULD, UPPER

# The `topic_similarity`, from 0 to 1, from which two points are "close": similar enough for small differences to count.
CLOSE = 0.6
# The `wording_similarity`, from 0 to 1, from which two points have a similar enough word order to compare single words.
_SIMILAR_ORDER = 0.4
# More changed words than this are a rewording, not a replacement.
_MAX_REPLACED_WORDS = 2
# Each kind of difference, with the words that follow "differs in" in a message.
_DESCRIPTIONS = {
    "number": "a number",
    "code": "a command or a path",
    "limit": "the direction of a limit",
    "negation": "a negation",
    "obligation": "how strictly it is required",
    "word": "a word",
    "condition": "a condition",
}


class Difference(NamedTuple):
    """The words in which two points differ."""

    kind: str
    """A key of `_DESCRIPTIONS`."""
    original: tuple[str, ...]
    """The differing words as the original has them. Empty if the copy only adds words."""
    copy: tuple[str, ...]
    """The differing words as the copy has them. Empty if the copy only omits words."""

    @property
    def description(self) -> str:
        return _DESCRIPTIONS[self.kind]

    @property
    def is_numeric(self) -> bool:
        """Whether a number or the direction of a limit was replaced. Rewording never causes that."""
        return self.kind in ("number", "limit") and bool(self.original and self.copy)


@cached
def difference(original: Meaning, copy: Meaning) -> Difference | None:
    """Return the most important difference in meaning between two points, or None if there is only rewording.

    A replaced number, piece of code or limit always counts. Most other differences count only between close points.
    """
    if original.terms == copy.terms:
        return None
    is_close = topic_similarity(original, copy) >= CLOSE
    found = _changed_value(original, copy, is_close) or _changed_requirement(original, copy, is_close)
    if found is None and wording_similarity(original, copy) >= _SIMILAR_ORDER:
        return _changed_word(original, copy, is_close)
    return found


def _changed_value(original: Meaning, copy: Meaning, is_close: bool) -> Difference | None:
    """Return a difference in a number, a command or a path, such as "3 seconds" and "8 seconds"."""
    for kind in ("number", "code"):
        removed, added = _only_in(original, copy, kind), _only_in(copy, original, kind)
        if kind == "number" and not (removed and added):
            # The words for 0 and 1 are often not counts, as in "run one of the suites".
            removed = [term for term in removed if term.text[0].isdigit() or term.key not in ("0", "1")]
        if removed and added:
            return _from_terms(kind, removed, added)
        drops_main_term = any(not term.aside for term in removed)
        shared_spans = {term.span for term in copy.terms if term.span and term not in added}
        extends_code_span = any(term.span in shared_spans for term in added)  # such as a new flag in a command
        if is_close and (drops_main_term or extends_code_span):
            if kind == "code" and not added:
                added = _only_in(copy, original, "word")
            return _from_terms(kind, removed, added)

    # The same words and numbers, with the numbers in another order.
    original_numbers = [term for term in original.terms if term.kind == "number"]
    copy_numbers = [term for term in copy.terms if term.kind == "number"]
    before, after = _keys(original_numbers), _keys(copy_numbers)
    if original.outline == copy.outline and before != after and sorted(before) == sorted(after):
        return _from_terms("number", original_numbers, copy_numbers)
    return None


def _changed_requirement(original: Meaning, copy: Meaning, is_close: bool) -> Difference | None:
    """Return a difference such as "at most" and "at least", a dropped "never", or "must" and "may"."""
    original_limits, copy_limits = _main_terms(original, UPPER, LOWER), _main_terms(copy, UPPER, LOWER)
    if original_limits and copy_limits and set(_keys(original_limits)) != set(_keys(copy_limits)):
        return _from_terms("limit", original_limits, copy_limits)
    if not is_close:
        return None

    original_nots, copy_nots = _main_terms(original, NOT), _main_terms(copy, NOT)
    if (original_nots or copy_nots) and _is_negative(original) != _is_negative(copy):
        is_in_aside = original.key.count(NOT) == copy.key.count(NOT)  # the other point has it in brackets, say
        is_reworded = _only_in(original, copy, "word") and _only_in(copy, original, "word")
        shorter, longer = sorted((original.key, copy.key), key=len)
        is_appended = longer[: len(shorter)] == shorter and longer[-1] != NOT  # as in "…, no exceptions"
        if not (is_in_aside or is_reworded or is_appended):
            return _from_terms("negation", original_nots, copy_nots)

    if original_nots and copy_nots:  # "must not" and "may not" both forbid
        return None
    original_modal = _main_terms(original, MUST, SHOULD, MAY)[:1]
    copy_modal = _main_terms(copy, MUST, SHOULD, MAY)[:1]
    before, after = _keys(original_modal), _keys(copy_modal)
    # A point with no modal verb is read as required, so it differs only from "may".
    if before != after and ((before and after) or MAY in before + after):
        return _from_terms("obligation", original_modal, copy_modal)
    return None


def _changed_word(original: Meaning, copy: Meaning, is_close: bool) -> Difference | None:
    """Return a difference in plain words, such as "staging" and "production", or "every" and "some"."""
    removed = [term for term in _only_in(original, copy, "word") if not term.aside]
    added = [term for term in _only_in(copy, original, "word") if not term.aside]
    opposites = [(old, new) for old in removed for new in added if word_lists.are_opposites(old.key, new.key)]
    if opposites and (is_close or len(removed) == len(added) == 1):
        old, new = opposites[0]
        return _from_terms("word", [old], [new])

    removed, added = _without_synonyms(removed, added), _without_synonyms(added, removed)
    changed = removed + added
    # "And" is not a term. If only "or" changed and both points have as many words, it was exchanged with "and".
    swaps_and_for_or = (
        _keys(changed) in (["or"], ["или"]) and original.size == copy.size and not _main_terms(original, NOT)
    )
    if is_close and (swaps_and_for_or or any(term.text.lower() in word_lists.LIMITERS for term in changed)):
        return _from_terms("condition", removed, added)

    # One changed word makes a short point not close, so it is enough that all its other terms are kept.
    kept_count = len(original.core & copy.core)
    keeps_the_rest = kept_count > 0 and kept_count == len(original.core) - len(removed)
    is_small_change = 0 < len(removed) <= _MAX_REPLACED_WORDS and 0 < len(added) <= _MAX_REPLACED_WORDS
    is_replacement = (is_close or keeps_the_rest) and is_small_change
    if is_replacement and _position(original, removed[0]) == _position(copy, added[0]):
        return _from_terms("word", removed, added)
    return None


def _only_in(one: Meaning, other: Meaning, kind: str) -> list[Term]:
    """Return the terms of this kind that `one` has and `other` does not.

    Code also matches the same text without backticks, without a leading `./` or without a trailing `/`.
    """
    if kind == "code":
        present = {_normalized(term) for term in other.terms}
        present |= {term.key for term in other.terms if not term.span} | word_lists.STOP_WORDS
        code = (term for term in one.terms if term.kind == kind)
        return [term for term in code if _normalized(term) not in present and term.key not in present]
    keys = {term.key for term in other.terms}
    return [term for term in one.terms if term.kind == kind and term.key not in keys]


def _normalized(term: Term) -> str:
    return term.text.lower().removeprefix("./").rstrip("/")


def _without_synonyms(terms: list[Term], others: list[Term]) -> list[Term]:
    """Return the terms that have no synonym among `others`."""
    return [term for term in terms if not any(word_lists.are_synonyms(term.key, other.key) for other in others)]


def _main_terms(meaning: Meaning, *keys: str) -> list[Term]:
    """Return the terms that have one of these keys and are not in an aside, such as a remark in brackets."""
    return [term for term in meaning.terms if term.key in keys and not term.aside]


def _is_negative(meaning: Meaning) -> bool:
    """Return whether a point has a negation or a zero. "No warnings" and "0 warnings" mean the same."""
    return bool(_main_terms(meaning, NOT, "0"))


def _position(meaning: Meaning, term: Term) -> int:
    """Return how many words, numbers and pieces of code come before `term`, not counting asides."""
    return [other for other in meaning.terms if not other.aside and other.kind != "mark"].index(term)


def _keys(terms: list[Term]) -> list[str]:
    return [term.key for term in terms]


def _from_terms(kind: str, original: list[Term], copy: list[Term]) -> Difference:
    return Difference(kind, tuple(term.text for term in original), tuple(term.text for term in copy))
