"""Tell how two points that are about the same thing differ in meaning."""

from typing import NamedTuple

from rolegen.prose import lexicon
from rolegen.prose.lexicon import LOWER, MAY, MUST, NOT, SHOULD, UPPER
from rolegen.prose.meaning import Meaning, Term, fidelity, likeness

# From 0 to 1: how alike two points are that say one thing, and how far their words keep one order.
CLOSE = 0.6
_SAME_ORDER = 0.4
_WORDING = {
    "number": "a number",
    "code": "a command or a path",
    "limit": "the direction of a limit",
    "negation": "a negation",
    "binding": "how binding it is",
    "word": "a word",
    "condition": "a condition",
}


class Difference(NamedTuple):
    """`first` and `second` are the words that differ, as each side wrote them."""

    kind: str
    first: tuple[str, ...]
    second: tuple[str, ...]

    @property
    def what(self) -> str:
        return _WORDING[self.kind]

    @property
    def is_figure(self) -> bool:
        """Whether a number or a limit was replaced, which no rewording explains."""
        return self.kind in ("number", "limit") and bool(self.first and self.second)


def _lacking(one: Meaning, other: Meaning, kind: str) -> list[Term]:
    if kind == "code":
        there = {term.surface.lower().removeprefix("./").rstrip("/") for term in other.terms}
        there |= {term.key for term in other.terms if not term.span} | lexicon.FILLER
        loose = (
            t for t in one.terms if t.kind == kind and t.surface.lower().removeprefix("./").rstrip("/") not in there
        )
        return [term for term in loose if term.key not in there]
    keys = {term.key for term in other.terms}
    return [term for term in one.terms if term.kind == kind and term.key not in keys]


def _differ(kind: str, first: list[Term], second: list[Term]) -> Difference:
    return Difference(kind, tuple(term.surface for term in first), tuple(term.surface for term in second))


def _facts(rule: Meaning, copy: Meaning, is_close: bool) -> Difference | None:
    for kind in ("number", "code"):
        lost, gained = _lacking(rule, copy, kind), _lacking(copy, rule, kind)
        if kind == "number" and not (lost and gained):  # "one" is often just an article
            lost = [term for term in lost if term.surface[0].isdigit() or term.key not in ("0", "1")]
        if lost and gained:
            return _differ(kind, lost, gained)
        shared_spans = {term.span for term in copy.terms if term.span and term not in gained}
        if is_close and (any(not term.aside for term in lost) or any(term.span in shared_spans for term in gained)):
            return _differ(kind, lost, gained if kind == "number" else gained or _lacking(copy, rule, "word"))
    amounts = [[term for term in side.terms if term.kind == "number"] for side in (rule, copy)]
    keys = [[term.key for term in side] for side in amounts]
    if rule.outline == copy.outline and keys[0] != keys[1] and sorted(keys[0]) == sorted(keys[1]):
        return _differ("number", *amounts)
    return None


def _marks(side: Meaning, *keys: str) -> list[Term]:
    return [term for term in side.terms if term.key in keys and not term.aside]


def _force(rule: Meaning, copy: Meaning, is_close: bool) -> Difference | None:
    bounds = [_marks(side, UPPER, LOWER) for side in (rule, copy)]
    if all(bounds) and {term.key for term in bounds[0]} != {term.key for term in bounds[1]}:
        return _differ("limit", *bounds)
    if not is_close:
        return None
    nots = [_marks(side, NOT) for side in (rule, copy)]
    zeros = [_marks(side, "0") for side in (rule, copy)]
    is_elsewhere = rule.key.count(NOT) == copy.key.count(NOT)  # one side has it in a bracket
    reworded = _lacking(rule, copy, "word") and _lacking(copy, rule, "word")
    if bool(nots[0] or zeros[0]) != bool(nots[1] or zeros[1]) and any(nots) and not reworded and not is_elsewhere:
        return _differ("negation", *nots)
    modes = [_marks(side, MUST, SHOULD, MAY)[:1] for side in (rule, copy)]
    kinds = [{term.key for term in side} for side in modes]
    if not all(nots) and kinds[0] != kinds[1] and (all(kinds) or MAY in kinds[0] | kinds[1]):
        return _differ("binding", *modes)
    return None


def _swap(rule: Meaning, copy: Meaning, is_close: bool) -> Difference | None:
    lost, gained = ([t for t in _lacking(a, b, "word") if not t.aside] for a, b in ((rule, copy), (copy, rule)))
    opposites = [(old, new) for old in lost for new in gained if lexicon.are_opposites(old.key, new.key)]
    if opposites and (is_close or len(lost) == len(gained) == 1):
        return _differ("word", [opposites[0][0]], [opposites[0][1]])
    lost, gained = (
        [term for term in ours if not any(lexicon.are_synonyms(term.key, other.key) for other in theirs)]
        for ours, theirs in ((lost, gained), (gained, lost))
    )
    # With as many words on both sides, an "or" that comes or goes took the place of "and".
    is_either = (
        [term.key for term in lost + gained] in (["or"], ["или"]) and rule.size == copy.size and not _marks(rule, NOT)
    )
    if is_close and (is_either or any(term.surface.lower() in lexicon.LIMITERS for term in lost + gained)):
        return _differ("condition", lost, gained)
    is_lone = len(rule.core & copy.core) == len(rule.core) - len(lost) > 0  # all the rest of a short point is kept
    if (
        (is_close or is_lone)
        and 0 < len(lost) <= 2
        and 0 < len(gained) <= 2
        and _slot(rule, lost) == _slot(copy, gained)
    ):
        return _differ("word", lost, gained)
    return None


def _slot(side: Meaning, changed: list[Term]) -> int:
    """How many terms stand before the first changed one."""
    return [term for term in side.terms if not term.aside and term.kind != "mark"].index(changed[0])


def difference(rule: Meaning, copy: Meaning) -> Difference | None:
    """How `copy` departs from `rule`. The freer the rewording, the harder the evidence must be."""
    if rule.terms == copy.terms:
        return None
    is_close = likeness(rule, copy) >= CLOSE
    found = _facts(rule, copy, is_close) or _force(rule, copy, is_close)
    return found or (_swap(rule, copy, is_close) if fidelity(rule, copy) >= _SAME_ORDER else None)
