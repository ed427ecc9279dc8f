"""Pair the points of a prompt with the points of the checklists that they were copied from.

An index selects a few candidate checklists for each prompt, so the time grows linearly with the amount of text.
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from rolegen.core.source import Source
from rolegen.lint.drift.difference import Difference, difference
from rolegen.lint.drift.lines import LookupKey, lookup_keys, wording
from rolegen.prose.meaning import CLOSE, SAME_POINT, topic_similarity
from rolegen.prose.points import Point

# Limits on the work for one prompt.
_MAX_LISTS_PER_KEY = 12
_MAX_CANDIDATES = 8
_MAX_COPIES = 30
_MAX_COMPARED = 200


class Checklist(NamedTuple):
    """A list, table or block of commands in a guideline file."""

    source: Source
    points: list[Point]


class Pair(NamedTuple):
    """A point of a guideline, and the point of a prompt that was matched with it."""

    guideline: Point
    copy: Point
    difference: Difference | None
    """How the copy differs in meaning, or None if it does not."""

    @property
    def is_unchanged(self) -> bool:
        """Whether the two say the same, in mostly the same words."""
        return not self.difference and topic_similarity(self.guideline.meaning, self.copy.meaning) >= SAME_POINT


class Copy(NamedTuple):
    """A prompt's copy of all or part of one checklist."""

    checklist: Checklist
    pairs: list[Pair]
    """The matched points, in the order of the prompt."""

    @property
    def unchanged_count(self) -> int:
        """How many distinctive points have the same meaning in the copy."""
        return sum(pair.is_unchanged and pair.guideline.is_distinctive for pair in self.pairs)

    @property
    def drifted(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.difference]

    @property
    def is_literal(self) -> bool:
        """Whether the prompt copied the checklist's words, rather than summarised it in other words."""
        literal = [
            pair for pair in self.pairs if pair.is_unchanged or (pair.difference and pair.difference.is_only_change)
        ]
        return 3 * len(literal) >= 2 * len(self.pairs)

    @property
    def is_convincing(self) -> bool:
        """Whether the points agree too well to have been written independently on the same subject."""
        unchanged = self.unchanged_count
        edited = [pair for pair in self.pairs if pair.difference and pair.difference.is_only_change]
        if unchanged == 1:
            return bool(edited) and 3 * (1 + len(edited)) >= 2 * len(self.checklist.points)
        # The program may differ throughout, as in `yarn test` for `bun test`.
        return unchanged >= 2 or sum(_has_same_arguments(pair.guideline, pair.copy) for pair in edited) >= 3


def _has_same_arguments(first: Point, second: Point) -> bool:
    return first.form == second.form == "command" and first.meaning.key[1:] == second.meaning.key[1:] != ()


class ChecklistIndex:
    """The checklists of all guideline files, indexed by their points."""

    def __init__(self, checklists: Iterable[Checklist]) -> None:
        self._checklists = list(checklists)
        self._wordings: set[tuple[str, ...]] = set()
        # For each key, the number of each checklist that has it, with the position of its first point that has it.
        self._places: dict[LookupKey, dict[int, int]] = {}
        for number, checklist in enumerate(self._checklists):
            for position, point in enumerate(checklist.points):
                self._wordings.add(wording(point.text))
                for key in lookup_keys(point.text):
                    places = self._places.setdefault(key, {})
                    if len(places) < _MAX_LISTS_PER_KEY:
                        places.setdefault(number, position)

    def copies(self, prompt: list[Point]) -> list[Copy]:
        """Return the copies of checklists among a prompt's points, best match first.

        Each point belongs to at most one copy. So a faithful copy of one checklist is not also reported as a
        drifted copy of a similar one.
        """
        found: list[Copy] = []
        unmatched = list({point.text: point for point in reversed(prompt)}.values())[::-1]
        while len(found) < _MAX_COPIES:
            candidates = [self._align(number, hits, unmatched) for number, hits in self._candidates(unmatched)]
            convincing = [copy for copy in candidates if copy.is_convincing]
            if not convincing:
                break
            best = max(convincing, key=lambda c: (c.unchanged_count, len(c.pairs), -len(c.checklist.points)))
            found.append(best)
            matched = {pair.copy for pair in best.pairs}
            unmatched = [point for point in unmatched if point not in matched]
        return found

    def _candidates(self, prompt: list[Point]) -> list[tuple[int, dict[Point, int]]]:
        """Return the checklists in which the index finds most of the prompt's points, and at least two.

        Each is given by its number, with the position in it for each point that was found.
        """
        hits: dict[int, dict[Point, int]] = {}
        scores: Counter[int] = Counter()
        for point in prompt:
            for key in lookup_keys(point.text):
                for number, position in self._places.get(key, {}).items():
                    hits.setdefault(number, {}).setdefault(point, position)
                    scores[number] += 1
        ranked = [number for number, _ in scores.most_common() if len(set(hits[number].values())) >= 2]
        return [(number, hits[number]) for number in ranked[:_MAX_CANDIDATES]]

    def _align(self, number: int, hits: dict[Point, int], prompt: list[Point]) -> Copy:
        """Pair a prompt's points with those of one checklist: first the equal points, then the most similar."""
        checklist = self._checklists[number]
        pairs: dict[Point, Pair] = {}
        for point, position in hits.items():
            guideline = checklist.points[position]
            if guideline.meaning.key == point.meaning.key:
                pairs.setdefault(guideline, Pair(guideline, point, difference(guideline.meaning, point.meaning)))
        matched = {pair.copy for pair in pairs.values()}
        blocks = {point.block for point in hits}
        guidelines = [guideline for guideline in checklist.points if guideline not in pairs][:_MAX_COMPARED]
        others = [point for point in prompt if point.block in blocks and point not in matched][:_MAX_COMPARED]
        for guideline, point in _similar_points(guidelines, others):
            if guideline in pairs or point in matched:
                continue
            pair = Pair(guideline, point, difference(guideline.meaning, point.meaning))
            # A point that equals another guideline is a copy of that one, not a changed copy of this one.
            if not (pair.difference and wording(point.text) in self._wordings):
                pairs[guideline] = pair
                matched.add(point)
        return Copy(checklist, sorted(pairs.values(), key=lambda pair: pair.copy.line))


def _similar_points(guidelines: list[Point], copies: list[Point]) -> list[tuple[Point, Point]]:
    """Return each combination of a guideline and a copy that are about the same thing, most similar first."""
    scores = {}
    for guideline in guidelines:
        for copy in copies:
            score = topic_similarity(guideline.meaning, copy.meaning)
            if score >= CLOSE or _has_same_arguments(guideline, copy):
                scores[guideline, copy] = score
    return sorted(scores, key=lambda pair: -scores[pair])
