"""Pair the points of a prompt with the points of the checklists that they were copied from.

An index selects a few candidate checklists for each prompt, so the time grows linearly with the amount of text.
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from rolegen.core.cache import cached
from rolegen.core.source import Source
from rolegen.lint.drift.difference import Difference, difference
from rolegen.prose.meaning import topic_similarity, wording_similarity
from rolegen.prose.points import Point

# A point that occurs in more checklists than this says little about which one was copied.
_MAX_LISTS_PER_POINT = 12
# Limits on the work for one prompt.
_MAX_CANDIDATES = 8
_MAX_COPIES = 30
_MAX_COMPARED = 200
# Reworded points are searched for within this many positions of a point that the index matched.
_SEARCH_DISTANCE = 40

# Thresholds for `topic_similarity`, from 0 to 1.
SAME_POINT = 0.75  # one point is a rewording of the other
_LIKELY_PAIR = 0.5  # enough to pair two points
_POSSIBLE_PAIR = 0.4  # enough to pair them if the checklist already has `_SUPPORTING_PAIRS` pairs
_SUPPORTING_PAIRS = 3

# Thresholds for `wording_similarity`, from 0 to 1.
_VERBATIM = 0.85
_LIGHTLY_REWORDED = 0.6

# A point with fewer main terms than this is little more than a label and a value, such as "Timeout: 30 s".
_MIN_STATEMENT_TERMS = 3

_LookupKey = tuple[str, ...]


class Checklist(NamedTuple):
    """A list, table or block of commands in a guideline file."""

    source: Source
    points: list[Point]


class Pair(NamedTuple):
    """A point of a guideline, and the point of a prompt that was matched with it."""

    guideline: Point
    copy: Point
    topic_similarity: float
    """From 0 to 1: how far the two are about the same thing."""
    difference: Difference | None
    """How the copy differs in meaning, or None if it does not."""


class Copy(NamedTuple):
    """A prompt's copy of all or part of one checklist."""

    checklist: Checklist
    pairs: list[Pair]
    """The matched points, in the order of the prompt."""

    @property
    def unchanged_count(self) -> int:
        """How many distinctive points have the same meaning in the copy."""
        return sum(
            pair.difference is None and pair.topic_similarity >= SAME_POINT and pair.guideline.is_distinctive
            for pair in self.pairs
        )

    @property
    def is_literal(self) -> bool:
        """Whether the prompt copied the checklist's words, rather than summarised it in other words."""
        distinctive = [pair for pair in self.pairs if pair.guideline.is_distinctive]
        scores = [wording_similarity(pair.guideline.meaning, pair.copy.meaning) for pair in distinctive]
        verbatim_count = sum(score >= _VERBATIM for score in scores)
        is_half_verbatim = 2 * verbatim_count >= len(scores)
        return is_half_verbatim and (verbatim_count >= 2 or min(scores, default=0) >= _LIGHTLY_REWORDED)

    @property
    def drifted(self) -> list[Pair]:
        """The pairs that differ in meaning. In a summary, only a changed number or limit counts."""
        is_literal = self.is_literal
        return [pair for pair in self.pairs if pair.difference and (is_literal or pair.difference.is_numeric)]

    @property
    def is_convincing(self) -> bool:
        """Whether the points agree too well to have been written independently on the same subject."""
        unchanged = self.unchanged_count
        if unchanged >= 2:
            return True
        distinctive = [pair for pair in self.pairs if pair.guideline.is_distinctive]
        close = sum(pair.topic_similarity >= SAME_POINT for pair in distinctive)
        covers_two_thirds = 3 * len(distinctive) >= 2 * len(self.checklist.points)
        if all(pair.guideline.form == "command" for pair in distinctive):
            # The program may differ throughout, as in `yarn test` for `bun test`.
            same_arguments = sum(pair.guideline.meaning.key[1:] == pair.copy.meaning.key[1:] for pair in distinctive)
            return covers_two_thirds and (
                same_arguments >= 3 or (unchanged == 1 and (len(distinctive) >= 3 or close == 2))
            )
        if not unchanged and any(_may_match_by_chance(pair) for pair in distinctive):
            return False  # probably two independent sets of numbers for the same few labels
        return close >= 3 or (close == 2 and unchanged == 1 and (covers_two_thirds or len(distinctive) >= 3))


def _may_match_by_chance(pair: Pair) -> bool:
    return len(pair.guideline.meaning.core) < _MIN_STATEMENT_TERMS or pair.guideline.form != pair.copy.form


@cached
def _lookup_keys(point: Point) -> list[_LookupKey]:
    """Return the keys under which a point is indexed. A changed copy usually still shares one of them.

    They are its terms, its main terms in any order, and its plain words without numbers and code.
    For a command, the third key is its arguments without the program.
    """
    meaning = point.meaning
    keys = [meaning.key, tuple(sorted(meaning.core))]
    if point.form == "command":
        keys.append(("$", *meaning.key[1:]))
    elif len(meaning.outline) > 1:
        keys.append(("", *meaning.outline))
    return keys


def _pair_difference(guideline: Point, copy: Point) -> Difference | None:
    """Return how a copy differs from its guideline. Leaving out columns of a table is not a difference."""
    found = difference(guideline.meaning, copy.meaning)
    has_fewer_columns = guideline.form == "row" and 0 < copy.body.count("|") < guideline.body.count("|")
    only_omits = found is not None and copy.meaning.core <= guideline.meaning.core and found.kind != "number"
    return None if has_fewer_columns and only_omits else found


def _without_repeats(points: list[Point]) -> list[Point]:
    """Return the first point with each text, ordered by where that text occurs last."""
    by_text = {point.text: point for point in reversed(points)}
    return list(reversed(by_text.values()))


class ChecklistIndex:
    """The checklists of all guideline files, indexed by their points."""

    def __init__(self, checklists: Iterable[Checklist]) -> None:
        self.checklists = list(checklists)
        # The `meaning.key` of every point.
        self._meanings: set[tuple[str, ...]] = set()
        # For each key, the numbers of the checklists that contain it.
        self._lists_by_key: dict[_LookupKey, list[int]] = {}
        # For each checklist, the position of the first point with each key.
        self._positions: list[dict[_LookupKey, int]] = []
        for number, checklist in enumerate(self.checklists):
            positions: dict[_LookupKey, int] = {}
            for position, point in enumerate(checklist.points):
                self._meanings.add(point.meaning.key)
                for key in _lookup_keys(point):
                    positions.setdefault(key, position)
            self._positions.append(positions)
            for key in positions:
                self._lists_by_key.setdefault(key, []).append(number)

    def copies(self, prompt: list[Point]) -> list[Copy]:
        """Return the copies of checklists among a prompt's points, best match first.

        Each point belongs to at most one copy. So a faithful copy of one checklist is not also reported as a
        drifted copy of a similar one.
        """
        found: list[Copy] = []
        unmatched = _without_repeats(prompt)
        keys = {point: _lookup_keys(point) for point in unmatched}
        distinctive = {point for point in unmatched if point.is_distinctive}
        while len(unmatched) > 1 and len(found) < _MAX_COPIES:
            scores = self._scores(key for point in unmatched if point in distinctive for key in keys[point])
            keyed = [(point, key) for point in unmatched for key in keys[point]]
            candidates = (self._align(number, unmatched, keyed) for number, _ in scores.most_common(_MAX_CANDIDATES))
            convincing = [copy for copy in candidates if copy.is_convincing]
            if not convincing:
                break
            best = max(convincing, key=lambda c: (c.unchanged_count, len(c.pairs), -len(c.checklist.points)))
            found.append(best)
            matched = {pair.copy for pair in best.pairs}
            unmatched = [point for point in unmatched if point not in matched]
        return found

    def _scores(self, keys: Iterable[_LookupKey]) -> Counter[int]:
        """Return a score for each checklist that has some of these keys. Common keys count for less."""
        scores: Counter[int] = Counter()
        for key in keys:
            lists = self._lists_by_key.get(key, [])
            weight = 1 if len(lists) > _MAX_LISTS_PER_POINT else _MAX_LISTS_PER_POINT
            for number in lists[:_MAX_LISTS_PER_POINT]:
                scores[number] += weight
        return scores

    def _align(self, number: int, prompt: list[Point], keyed: list[tuple[Point, _LookupKey]]) -> Copy:
        """Pair a prompt's points with those of one checklist: first the equal points, then the most similar."""
        checklist, positions = self.checklists[number], self._positions[number]
        hits = [(point, positions[key]) for point, key in keyed if key in positions]
        pairs: dict[Point, Pair] = {}
        matched: set[Point] = set()
        for point, position in hits:
            guideline = checklist.points[position]
            if guideline.meaning.key == point.meaning.key and guideline not in pairs and point not in matched:
                pairs[guideline] = Pair(guideline, point, 1, difference(guideline.meaning, point.meaning))
                matched.add(point)

        # Of the remaining points, compare only those that are near a hit, on both sides.
        nearby = _points_near(checklist, [position for _, position in hits[:_MAX_COMPARED]])
        guidelines = [guideline for guideline in nearby if guideline not in pairs][:_MAX_COMPARED]
        blocks = {point.block for point, _ in hits if point.is_distinctive}
        unmatched = [point for point in prompt if point.block in blocks and point not in matched][:_MAX_COMPARED]
        for score, guideline, point in _possible_pairs(guidelines, unmatched):
            if guideline in pairs or point in matched:
                continue
            # A point that equals another guideline is probably a copy of that one, not a changed copy of this one.
            copies_another = point.meaning.key in self._meanings and (point.form == "command" or score < SAME_POINT)
            if not copies_another and (score >= _LIKELY_PAIR or len(pairs) >= _SUPPORTING_PAIRS):
                pairs[guideline] = Pair(guideline, point, score, _pair_difference(guideline, point))
                matched.add(point)
        return Copy(checklist, sorted(pairs.values(), key=lambda pair: pair.copy.line))


def _points_near(checklist: Checklist, positions: list[int]) -> list[Point]:
    """Return the checklist's points that are within `_SEARCH_DISTANCE` of one of these positions."""
    near = {position + step for position in positions for step in range(-_SEARCH_DISTANCE, _SEARCH_DISTANCE)}
    return [checklist.points[position] for position in sorted(near) if 0 <= position < len(checklist.points)]


def _possible_pairs(guidelines: list[Point], copies: list[Point]) -> list[tuple[float, Point, Point]]:
    """Return (likeness, guideline, copy) for each combination that is similar enough, most similar first."""
    scored = []
    for guideline in guidelines:
        for copy in copies:
            score = topic_similarity(guideline.meaning, copy.meaning)
            if score >= _POSSIBLE_PAIR:
                scored.append((score, guideline, copy))
    return sorted(scored, key=lambda entry: -entry[0])
