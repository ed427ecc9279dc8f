"""Match the points of a prompt with the checklists that they were copied from, in linear time."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from rolegen.core.source import Source
from rolegen.lint.drift.difference import Difference, difference
from rolegen.prose.meaning import fidelity, likeness
from rolegen.prose.points import Point

# A point that stands in more lists than this says little about which one was copied.
_COMMON = 12
_CANDIDATES = 8
_MAX_COPIES = 30
_NEIGHBOURHOOD = 40
_MAX_COMPARED = 200
# From 0 to 1. Likeness: of a point and its rewording, of a likely pair, and of one that its list must vouch for.
SAME = 0.75
_LIKELY = 0.5
_POSSIBLE = 0.4
# Fidelity: of words that were copied, and of a light rewording.
_VERBATIM = 0.85
_LIGHTLY_REWORDED = 0.6


class Checklist(NamedTuple):
    source: Source
    points: list[Point]


class Pair(NamedTuple):
    rule: Point
    copy: Point
    likeness: float
    difference: Difference | None


class Copy(NamedTuple):
    checklist: Checklist
    pairs: list[Pair]

    @property
    def faithful(self) -> int:
        return sum(
            pair.difference is None and pair.likeness >= SAME and pair.rule.is_distinctive for pair in self.pairs
        )

    @property
    def is_literal(self) -> bool:
        """Whether the words were copied. A summary in other words is held only to the rules' figures."""
        scores = [fidelity(pair.rule.meaning, pair.copy.meaning) for pair in self.pairs if pair.rule.is_distinctive]
        literal = sum(score >= _VERBATIM for score in scores)
        return 2 * literal >= len(scores) and (literal >= 2 or min(scores, default=0) >= _LIGHTLY_REWORDED)

    @property
    def drifted(self) -> list[Pair]:
        is_literal = self.is_literal
        return [pair for pair in self.pairs if pair.difference and (is_literal or pair.difference.is_figure)]

    @property
    def is_evident(self) -> bool:
        """Whether this much agreement cannot be two authors writing on one subject."""
        distinctive = [pair for pair in self.pairs if pair.rule.is_distinctive]
        close = sum(pair.likeness >= SAME for pair in distinctive)
        covers_most = 3 * len(distinctive) >= 2 * len(self.checklist.points)
        if self.faithful >= 2:
            return True
        if all(pair.rule.form == "command" for pair in distinctive):
            same_arguments = sum(pair.rule.meaning.key[1:] == pair.copy.meaning.key[1:] for pair in distinctive)
            return covers_most and (
                same_arguments >= 3 or (self.faithful == 1 and (len(distinctive) >= 3 or close == 2))
            )
        if not self.faithful and any(
            len(pair.rule.meaning.core) < 3 or pair.rule.form != pair.copy.form for pair in distinctive
        ):
            return False  # two sets of figures for the same few labels
        return close >= 3 or (close == 2 and self.faithful == 1 and (covers_most or len(distinctive) >= 3))


def _anchors(point: Point) -> list[tuple[str, ...]]:
    said = point.meaning
    anchors = [said.key, tuple(sorted(said.core))]
    if point.form == "command":  # the program may be what has changed
        return [*anchors, ("$", *said.key[1:])]
    return [*anchors, ("", *said.outline)] if len(said.outline) > 1 else anchors


def _departure(rule: Point, copy: Point) -> Difference | None:
    """A table that was copied without some of its columns has lost nothing that it meant to keep."""
    found = difference(rule.meaning, copy.meaning)
    is_narrower = rule.form == "row" and 0 < copy.body.count("|") < rule.body.count("|")
    is_loss = found is not None and len(copy.meaning.core - rule.meaning.core) == 0 and found.kind != "number"
    return None if is_narrower and is_loss else found


class Index:
    def __init__(self, checklists: Iterable[Checklist]) -> None:
        self.checklists = list(checklists)
        self.keys: set[tuple[str, ...]] = set()
        self._lists: dict[tuple[str, ...], list[int]] = {}
        self._places: list[dict[tuple[str, ...], int]] = []
        for number, checklist in enumerate(self.checklists):
            places: dict[tuple[str, ...], int] = {}
            for position, point in enumerate(checklist.points):
                self.keys.add(point.meaning.key)
                for anchor in _anchors(point):
                    places.setdefault(anchor, position)
            self._places.append(places)
            for anchor in places:
                self._lists.setdefault(anchor, []).append(number)

    def copies(self, prompt: list[Point]) -> list[Copy]:
        """The best-matching list takes its points first, so a look-alike section gets no say."""
        found: list[Copy] = []
        prompt = list({point.text: point for point in reversed(prompt)}.values())[::-1]
        while len(prompt) > 1 and len(found) < _MAX_COPIES:
            votes = self._votes(prompt)
            tried = (self._align(number, prompt) for number, _ in votes.most_common(_CANDIDATES))
            evident = [copy for copy in tried if copy.is_evident]
            if not evident:
                break
            best = max(evident, key=lambda c: (c.faithful, len(c.pairs), -len(c.checklist.points)))
            found.append(best)
            taken = {pair.copy for pair in best.pairs}
            prompt = [point for point in prompt if point not in taken]
        return found

    def _votes(self, prompt: list[Point]) -> Counter[int]:
        votes: Counter[int] = Counter()
        for point in prompt:
            if not point.is_distinctive:
                continue
            for anchor in _anchors(point):
                lists = self._lists.get(anchor, [])
                weight = 1 if len(lists) > _COMMON else _COMMON
                for number in lists[:_COMMON]:
                    votes[number] += weight
        return votes

    def _align(self, number: int, prompt: list[Point]) -> Copy:
        checklist, places = self.checklists[number], self._places[number]
        hits = [(point, places[anchor]) for point in prompt for anchor in _anchors(point) if anchor in places]
        blocks = {point.block for point, _ in hits if point.is_distinctive}
        pairs: dict[Point, Pair] = {}
        taken: set[Point] = set()
        for point, position in hits:
            rule = checklist.points[position]
            if rule.meaning.key == point.meaning.key and rule not in pairs and point not in taken:
                pairs[rule] = Pair(rule, point, 1, difference(rule.meaning, point.meaning))
                taken.add(point)
        near = {at + step for _, at in hits[:_MAX_COMPARED] for step in range(-_NEIGHBOURHOOD, _NEIGHBOURHOOD)}
        rules = [checklist.points[at] for at in sorted(near) if 0 <= at < len(checklist.points)]
        rules = [rule for rule in rules if rule not in pairs][:_MAX_COMPARED]
        loose = [point for point in prompt if point.block in blocks and point not in taken][:_MAX_COMPARED]
        scored = [(likeness(rule.meaning, point.meaning), rule, point) for rule in rules for point in loose]
        for score, rule, point in sorted((entry for entry in scored if entry[0] >= _POSSIBLE), key=lambda e: -e[0]):
            # A command that the rules also give elsewhere is another command, not this one changed.
            is_other = point.meaning.key in self.keys and (point.form == "command" or score < SAME)
            if rule not in pairs and point not in taken and not is_other and (score >= _LIKELY or len(pairs) > 2):
                pairs[rule] = Pair(rule, point, score, _departure(rule, point))
                taken.add(point)
        return Copy(checklist, sorted(pairs.values(), key=lambda pair: pair.copy.line))
