"""Find the lists and the lines that a prompt has copied from the guidelines, and what has become of them.

A *point* is one list item, table row or command, and a *checklist* is a list of points in a guideline file.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from rolegen.clients.base import RoleFile
from rolegen.core.cache import cached
from rolegen.core.source import Source
from rolegen.lint.drift.changes import Change, similar_lines
from rolegen.lint.drift.difference import Difference, difference
from rolegen.project.block import block_lines
from rolegen.project.model import Project
from rolegen.prose.markdown import header_end
from rolegen.prose.meaning import CLOSE, SAME_POINT, common_form, meaning, topic_similarity
from rolegen.prose.points import Point, as_point, checklists, points, wording
from rolegen.prose.sentences import sentences

_KEY_WORDS = 3
# Limits on the work for one list.
_MAX_LISTS_PER_KEY = 12
_MAX_CANDIDATES = 8
_MAX_COMPARED = 200
# The share of a checklist's points, or of a line's words, that a prompt must have to count as a copy of all of it.
_FULL_COPY_SHARE = 0.8
# The share of a point's terms that shows that a sentence says the same, and that a point in the same list does.
_PARAPHRASE_SHARE, _SAME_SUBJECT_SHARE = 0.7, 0.33


class Checklist(NamedTuple):
    source: Source
    points: list[Point]


class Pair(NamedTuple):
    """A point of a guideline, and the point of a prompt that was matched with it."""

    guideline: Point
    copy: Point

    @property
    def difference(self) -> Difference | None:
        return difference(self.guideline.meaning, self.copy.meaning)

    @property
    def similarity(self) -> float:
        return topic_similarity(self.guideline.meaning, self.copy.meaning)

    @property
    def is_unchanged(self) -> bool:
        return not self.difference and self.similarity >= SAME_POINT


class Copy(NamedTuple):
    """A prompt's copy of all or part of one checklist."""

    checklist: Checklist
    pairs: list[Pair]
    own: list[Point]
    """The points of the prompt's list that the checklist does not have."""

    @property
    def unchanged_count(self) -> int:
        return sum(pair.is_unchanged and pair.guideline.is_distinctive for pair in self.pairs)

    @property
    def is_literal(self) -> bool:
        """Whether the prompt copied the checklist's words, rather than summarised it in other words."""
        literal = sum(pair.difference.is_only_change if pair.difference else pair.is_unchanged for pair in self.pairs)
        return 3 * literal >= 2 * len(self.pairs)

    @property
    def is_full(self) -> bool:
        """Whether it has two thirds of the checklist word for word, and little else. Less is a selection."""
        same = sum(guideline.meaning.key == copy.meaning.key for guideline, copy in self.pairs)
        return same >= max(3, 2 * len(self.checklist.points) / 3, len(self.pairs) + len(self.own) - 1)

    def omitted(self, prompt: str) -> list[Point]:
        """Return the items that the prompt has nowhere, even in other words. It may need only a part of a table."""
        matched = {pair.guideline for pair in self.pairs}
        items = [point for point in self.checklist.points if point.form == "item" and point not in matched]
        items = [point for point in items if not point.text.rstrip("*").endswith(":")]  # It only introduces a list.
        own = tuple(point.text for point in self.own)
        items = [point for point in items if not _is_said(point.meaning.topic, own, _SAME_SUBJECT_SHARE)]
        texts = (*(each.text for each in points(prompt)), *(each.text for each in sentences(prompt))) if items else ()
        return [point for point in items if not _is_said(point.meaning.core, texts, _PARAPHRASE_SHARE)]


def _is_said(keys: frozenset[str], texts: tuple[str, ...], share: float) -> bool:
    terms = set(map(common_form, keys))
    return any(len(terms & _terms(text)) >= share * len(terms) for text in texts)


@cached
def _terms(text: str) -> set[str]:
    return set(map(common_form, meaning(text).topic))


def _lookup_keys(point: Point) -> list[tuple[str, ...]]:
    """Return the first words and the last words of a point. A copy with one change still has one of the two."""
    words = wording(point.text)
    size = min(_KEY_WORDS, len(words) - 1)
    return [(*words[:size], ""), ("", *words[-size:])] if size > 0 else []


class Copies:
    """The copies of a project's checklists in prompts. Use `copies_in` to get one."""

    def __init__(self, guidelines: tuple[tuple[str, str], ...]) -> None:
        self._checklists: list[Checklist] = []
        for source in (Source(path, text) for path, text in guidelines):
            start, generated = header_end(source.lines), block_lines(source)
            kept = [point for point in points(source.text) if point.line >= start and point.line not in generated]
            self._checklists += (Checklist(source, listed) for listed in checklists(kept))
        self._wordings = {wording(point.text) for checklist in self._checklists for point in checklist.points}
        self._numbers: dict[tuple[str, ...], list[int]] = {}
        for number, checklist in enumerate(self._checklists):
            for key in {key for point in checklist.points for key in _lookup_keys(point)}:
                self._numbers.setdefault(key, []).append(number)

    @cached
    def current(self, prompt: str) -> list[Copy]:
        """Return the prompt's copies that have two unchanged points. Each list belongs to its best match."""
        lists: dict[int, list[Point]] = {}
        for point in points(prompt) if self._numbers else ():
            lists.setdefault(point.block, []).append(point)
        parts: dict[int, list[Point]] = {}  # A prompt may spread one checklist over several lists.
        for listed in lists.values():
            keys = {key for point in listed for key in _lookup_keys(point)}
            hits = Counter(sorted(n for key in keys for n in self._numbers.get(key, ())[:_MAX_LISTS_PER_KEY]))
            likely = (number for number, count in hits.most_common(_MAX_CANDIDATES) if count >= 2)
            copies = {number: self._align(self._checklists[number], listed) for number in likely}
            ranks = {n: (c.unchanged_count, len(c.pairs), -len(c.checklist.points)) for n, c in copies.items()}
            if ranks and ranks[best := max(ranks, key=ranks.__getitem__)][0]:
                parts.setdefault(best, []).extend(listed)
        found = (self._align(self._checklists[number], listed) for number, listed in parts.items())
        return [copy for copy in found if copy.unchanged_count >= 2]

    def _align(self, checklist: Checklist, listed: list[Point]) -> Copy:
        """Pair a list's points with those of a checklist: first the equal points, then the most similar."""
        by_key = {point.meaning.key: point for point in reversed(listed)}
        copies = {rule: by_key.pop(rule.meaning.key) for rule in checklist.points if rule.meaning.key in by_key}
        rules = [rule for rule in checklist.points if rule not in copies][:_MAX_COMPARED]
        others = [Pair(rule, point) for point in list(by_key.values())[-_MAX_COMPARED:] for rule in rules]
        for pair in sorted((pair for pair in others if pair.similarity >= CLOSE), key=lambda pair: -pair.similarity):
            if pair.guideline in copies or pair.copy.meaning.key not in by_key:
                continue
            # A point that equals another guideline is a copy of that one, not a changed copy of this one.
            if not (wording(pair.copy.text) in self._wordings and pair.difference):
                copies[pair.guideline] = by_key.pop(pair.copy.meaning.key)
        pairs = sorted(map(Pair._make, copies.items()), key=lambda pair: pair.copy.line)
        return Copy(checklist, pairs, list(by_key.values()))

    def is_faithful(self, prompt: str, copy: Copy) -> bool:
        """Return whether the copy is literal, with no changed point and none that seems to be missing."""
        has_changed = any(pair.difference for pair in copy.pairs)
        return copy.is_literal and not has_changed and not (copy.is_full and copy.omitted(prompt))


_cached_copies = cached(Copies)


def copies_in(project: Project) -> Copies:
    return _cached_copies(tuple((source.path, source.raw) for source in project.guidelines.sources.values()))


def has_gained(change: Change, copy: Copy, omitted: list[Point]) -> bool:
    """Return whether the change added the omitted points to a checklist, of which the copy had nearly all."""
    lines, old_lines = copy.checklist.source.lines, set(change.before.lines)
    if any(lines[point.line] in old_lines for point in omitted):
        return False
    earlier = {point for point in copy.checklist.points if lines[point.line] in old_lines}
    copied = len(earlier.intersection(pair.guideline for pair in copy.pairs))
    if copied < max(2, _FULL_COPY_SHARE * len(earlier)):
        return False
    return all(Pair(old, new).similarity < CLOSE for old in points(change.before.text) for new in omitted)


class OutdatedLine(NamedTuple):
    """A line of a prompt that was copied from a guideline, which has since been changed or removed."""

    role: RoleFile
    change: Change
    old: Pair
    current: Pair | None
    """The copy, with the guideline as it is today. None if that was removed."""


def outdated_lines(project: Project, changes: list[Change]) -> Iterator[OutdatedLine]:
    """Yield the lines of prompts that match an earlier version of a guideline, and no current one."""
    prompt_lines: dict[tuple[str, ...], list[tuple[RoleFile, Point]]] = {}
    for role in project.roles_under_guidelines if changes else ():
        for key, point in _keyed(tuple(enumerate(role.prompt.lines))):
            prompt_lines.setdefault(key, []).append((role, point))
    seen: set[tuple[RoleFile, int]] = set()
    for change in changes:
        for key, guideline in _keyed(tuple((index, change.before.lines[index]) for index in change.removed)):
            for role, copy in prompt_lines.get(key, ())[:_MAX_COMPARED]:
                if (role, copy.line) not in seen and _is_copy(old := Pair(guideline, copy)):
                    seen.add((role, copy.line))
                    yield from _what_became_of(project, OutdatedLine(role, change, old, None))


@cached
def _keyed(lines: tuple[tuple[int, str], ...]) -> list[tuple[tuple[str, ...], Point]]:
    found = [as_point(line, index) for index, line in lines if line and not line.lstrip().startswith("#")]
    return [(key, point) for point in found for key in _lookup_keys(point)]


def _is_copy(pair: Pair) -> bool:
    words, copied = (set(wording(point.text)) for point in pair)
    has_most_words = len(words & copied) >= _FULL_COPY_SHARE * max(len(words), len(copied))  # a quick first test
    return has_most_words and pair.guideline.is_distinctive and pair.is_unchanged


def _what_became_of(project: Project, line: OutdatedLine) -> Iterator[OutdatedLine]:
    """Yield the line if one thing in its guideline was changed, or if it was taken out of a list that still exists."""
    role, change, (old, point), _ = line
    if (index := change.successors.get(old.line)) is not None:
        pair = Pair(as_point(change.now.lines[index], index), point)
        found = pair.difference
        is_outdated = found and found.is_only_change and (found.is_numeric or change.is_in_place(old.line))
        line = line._replace(current=pair)
    else:  # If more than a third of the list is gone, it was shortened or moved.
        copies = [
            each
            for each in copies_in(project).current(role.prompt.text)
            if each.checklist.source.path == change.now.path
        ]
        copies = [each for each in copies if 2 * len(each.own) <= len(each.pairs)]
        is_outdated = any(own.line == point.line and own.form == "item" for each in copies for own in each.own)
    if is_outdated and change.came_after(project, role, role.prompt.lines[point.line]):
        sources = project.guidelines.sources.values()
        similar = [as_point(each.lines[index], index) for each in sources for _, index in similar_lines(each, old.text)]
        if not any(not line.current or Pair(other, point).is_unchanged for other in similar):
            yield line
