"""Find the lists and the lines that a prompt has copied from the guidelines, and what has become of them.

A *point* is one list item, table row or command, and a *checklist* is a list of points in a guideline file.
An index selects a few checklists for each prompt, so the time grows linearly with the amount of text.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from rolegen.clients.base import RoleFile
from rolegen.core.cache import cached
from rolegen.core.source import Source
from rolegen.lint.drift.changes import Change, similar_lines
from rolegen.lint.drift.difference import Difference, difference
from rolegen.lint.provenance import provenance_in
from rolegen.project.block import block_lines
from rolegen.project.model import Project
from rolegen.prose.markdown import header_end
from rolegen.prose.meaning import CLOSE, SAME_POINT, common_form, meaning, topic_similarity
from rolegen.prose.points import Point, as_point, checklists, points, wording
from rolegen.prose.sentences import sentences

_KEY_WORDS = 3
# Limits on the work for one prompt.
_MAX_LISTS_PER_KEY = 12
_MAX_CANDIDATES = 8
_MAX_COPIES = 30
_MAX_COMPARED = 200
# The share of a checklist's points, or of a line's words, that a prompt must have to count as a copy of all of it.
_FULL_COPY_SHARE = 0.8
# If less than this share of a checklist remains, a point was not withdrawn: the list was shortened or moved.
_KEPT_LIST_SHARE = 0.66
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
        return sum(pair.is_unchanged and pair.guideline.is_distinctive for pair in self.pairs)

    @property
    def is_literal(self) -> bool:
        """Whether the prompt copied the checklist's words, rather than summarised it in other words."""
        literal = sum(pair.difference.is_only_change if pair.difference else pair.is_unchanged for pair in self.pairs)
        return 3 * literal >= 2 * len(self.pairs)


def _lookup_keys(point: Point) -> list[tuple[str, ...]]:
    """Return the first words and the last words of a point. A copy with one change still has one of the two."""
    words = wording(point.text)
    size = min(_KEY_WORDS, len(words) - 1)
    return [(*words[:size], ""), ("", *words[-size:])] if size > 0 else []


def _checklists_in(source: Source) -> list[list[Point]]:
    """Return the checklists of a guideline file, leaving out its header and rolegen's own delegation block."""
    start, generated = header_end(source.lines), block_lines(source)
    return checklists([point for point in points(source.text) if point.line >= start and point.line not in generated])


def _content(listed: list[Point]) -> list[Point]:
    """Return the points, without those that only introduce a nested list, such as "Before merging:"."""
    return [point for point in listed if not point.text.rstrip("*").endswith(":")]


class Copies:
    """The copies of a project's checklists in prompts. Use `copies_in` to get one."""

    def __init__(self, guidelines: Iterable[Source]) -> None:
        self._checklists = [Checklist(source, listed) for source in guidelines for listed in _checklists_in(source)]
        # For each key, the number of each checklist that has it, with its first point that has it.
        self._places: dict[tuple[str, ...], dict[int, Point]] = {}
        for number, checklist in enumerate(self._checklists):
            for point in checklist.points:
                for key in _lookup_keys(point):
                    places = self._places.setdefault(key, {})
                    if len(places) < _MAX_LISTS_PER_KEY:
                        places.setdefault(number, point)

    @cached_property
    def _wordings(self) -> set[tuple[str, ...]]:
        return {wording(point.text) for checklist in self._checklists for point in checklist.points}

    @cached
    def current(self, prompt: str) -> list[Copy]:
        """Return the prompt's copies of checklists, best match first. A copy has at least two unchanged points.

        Each point belongs to at most one copy. So a faithful copy of one checklist is not also a drifted copy of a
        similar one.
        """
        found: list[Copy] = []
        unmatched = list({point.text: point for point in reversed(points(prompt) if self._places else [])}.values())
        unmatched.reverse()
        while len(found) < _MAX_COPIES:
            copies = [copy for copy in self._candidates(unmatched) if copy.unchanged_count >= 2]
            if not copies:
                break
            found.append(max(copies, key=lambda c: (c.unchanged_count, len(c.pairs), -len(c.checklist.points))))
            matched = {pair.copy for pair in found[-1].pairs}
            unmatched = [point for point in unmatched if point not in matched]
        return found

    def _candidates(self, prompt: list[Point]) -> list[Copy]:
        """Pair the points with the checklists in which the index finds most of them, and at least two."""
        hits: dict[int, dict[Point, Point]] = {}
        scores: Counter[int] = Counter()
        for point in prompt:
            for key in _lookup_keys(point):
                for number, guideline in self._places.get(key, {}).items():
                    hits.setdefault(number, {}).setdefault(point, guideline)
                    scores[number] += 1
        ranked = [number for number, _ in scores.most_common() if len(set(hits[number].values())) >= 2]
        return [self._align(self._checklists[number], hits[number], prompt) for number in ranked[:_MAX_CANDIDATES]]

    def _align(self, checklist: Checklist, hits: dict[Point, Point], prompt: list[Point]) -> Copy:
        """Pair a prompt's points with those of one checklist: first the equal points, then the most similar."""
        copies = {rule: point for point, rule in reversed(hits.items()) if rule.meaning.key == point.meaning.key}
        matched, blocks = set(copies.values()), {point.block for point in hits}
        rules = [rule for rule in checklist.points if rule not in copies][:_MAX_COMPARED]
        others = [point for point in prompt if point.block in blocks and point not in matched][:_MAX_COMPARED]
        scores = {
            Pair(rule, point): topic_similarity(rule.meaning, point.meaning) for rule in rules for point in others
        }
        for pair in sorted((pair for pair in scores if scores[pair] >= CLOSE), key=lambda pair: -scores[pair]):
            if pair.guideline in copies or pair.copy in matched:
                continue
            # A point that equals another guideline is a copy of that one, not a changed copy of this one.
            if not (pair.difference and wording(pair.copy.text) in self._wordings):
                copies[pair.guideline] = pair.copy
                matched.add(pair.copy)
        return Copy(checklist, sorted((Pair(*pair) for pair in copies.items()), key=lambda pair: pair.copy.line))

    def is_faithful(self, prompt: str, copy: Copy) -> bool:
        """Return whether the copy is literal, with no changed point and none that seems to be missing."""
        has_changed = any(pair.difference for pair in copy.pairs)
        return copy.is_literal and not has_changed and not (is_full_copy(prompt, copy) and omitted(prompt, copy))


def copies_in(project: Project) -> Copies:
    return _cached_copies(tuple((source.path, source.raw) for source in project.guidelines.sources.values()))


@cached
def _cached_copies(guidelines: tuple[tuple[str, str], ...]) -> Copies:
    return Copies(Source(path, text) for path, text in guidelines)


def _own_points(prompt: str, copy: Copy) -> list[Point]:
    """Return the points that the prompt has added to its copy."""
    matched = {pair.copy for pair in copy.pairs}
    blocks = {point.block for point in matched}
    return [point for point in points(prompt) if point.block in blocks and point not in matched]


def is_full_copy(prompt: str, copy: Copy) -> bool:
    """Return whether a list has two thirds of its checklist word for word, and little else. Less is a selection."""
    same = sum(guideline.meaning.key == point.meaning.key for guideline, point in copy.pairs)
    is_same = same >= 3 and len(copy.pairs) - same + len(_own_points(prompt, copy)) <= 1
    return is_same and 3 * same >= 2 * len(_content(copy.checklist.points))


def omitted(prompt: str, copy: Copy) -> list[Point]:
    """Return the checklist's items that are nowhere in the prompt, not even in other words.

    A table or a block of commands is for looking things up, and a role may need only a part of it.
    """

    matched = {pair.guideline for pair in copy.pairs}
    unmatched = [point for point in _content(copy.checklist.points) if point.form == "item" and point not in matched]
    if not unmatched:
        return []
    own = [_terms(point.meaning.topic) for point in _own_points(prompt, copy)]
    others = [_terms(point.meaning.topic) for point in points(prompt)]
    others += [_terms(meaning(sentence.text).topic) for sentence in sentences(prompt)]

    def is_in(statements: list[set[str]], keys: frozenset[str], share: float) -> bool:
        terms = _terms(keys)
        return any(len(terms & statement) >= share * len(terms) for statement in statements)

    unmatched = [point for point in unmatched if not is_in(own, point.meaning.topic, _SAME_SUBJECT_SHARE)]
    return [point for point in unmatched if not is_in(others, point.meaning.core, _PARAPHRASE_SHARE)]


def _terms(keys: frozenset[str]) -> set[str]:
    return set(map(common_form, keys))


def extended_by(
    project: Project, changes: list[Change], role: RoleFile, copy: Copy
) -> tuple[Change, list[Point]] | None:
    """Return the change that added to a checklist after the role had copied all of it, with the omitted points."""
    source = copy.checklist.source
    earlier = [change for change in changes if change.now.path == source.path]
    missing = omitted(role.prompt.text, copy) if earlier else []
    copied = {wording(point.text) for pair in copy.pairs for point in pair}
    for change in earlier if missing else ():
        if any(source.lines[point.line] in change.before.lines for point in missing):
            continue
        # A short nested list is only a part of the checklist that was copied.
        lists = [listed for listed in map(_content, _checklists_in(change.before)) if 2 * len(listed) > len(copy.pairs)]
        if not any(_share_in(listed, copied) >= _FULL_COPY_SHARE for listed in lists):
            continue
        old_points = points(change.before.text)
        if all(topic_similarity(old.meaning, new.meaning) < CLOSE for old in old_points for new in missing):
            return (change, missing) if _had_line(project, role, copy.pairs[0].copy, change) else None
    return None


def _share_in(listed: list[Point], wordings: set[tuple[str, ...]]) -> float:
    return sum(wording(point.text) in wordings for point in listed) / max(len(listed), 1)


def _had_line(project: Project, role: RoleFile, point: Point, change: Change) -> bool:
    return provenance_in(project).said_before(role, role.prompt.lines[point.line].strip(), change.commit)


class OutdatedLine(NamedTuple):
    """A line of a prompt that was copied from a guideline, which has since been changed or removed."""

    role: RoleFile
    change: Change
    old: Pair
    """The copy, with the line that it was copied from."""
    current: Pair | None
    """The copy, with that line as it is today. None if it was removed."""


def outdated_lines(project: Project, changes: list[Change]) -> Iterator[OutdatedLine]:
    """Yield the lines of prompts that match an earlier version of a guideline, and not the current one."""
    prompt_lines: dict[tuple[str, ...], list[tuple[RoleFile, Point]]] = {}
    for role in project.roles_under_guidelines if any(change.removed for change in changes) else ():
        for key, point in _keyed_lines(role.prompt.text):
            prompt_lines.setdefault(key, []).append((role, point))
    seen: set[tuple[RoleFile, int]] = set()
    for change in changes:
        for key, old in _keyed_removals(change):
            for role, copy in prompt_lines.get(key, ())[:_MAX_COMPARED]:
                if (role, copy.line) in seen or not _is_copy(Pair(old, copy)):
                    continue
                seen.add((role, copy.line))
                line = _what_became_of(role, change, Pair(old, copy))
                if line and _had_line(project, role, copy, change) and not _is_elsewhere(project, line):
                    yield line


@cached
def _keyed_lines(prompt: str) -> list[tuple[tuple[str, ...], Point]]:
    lines = [as_point(line, index) for index, line in enumerate(prompt.split("\n")) if line]
    return [(key, point) for point in lines for key in _lookup_keys(point)]


@cached
def _keyed_removals(change: Change) -> list[tuple[tuple[str, ...], Point]]:
    lines = [as_point(change.before.lines[index], index) for index in change.removed]
    return [(key, point) for point in lines if not point.text.startswith("#") for key in _lookup_keys(point)]


def _is_copy(pair: Pair) -> bool:
    words, copied = (set(wording(point.text)) for point in pair)
    has_most_words = len(words & copied) >= _FULL_COPY_SHARE * max(len(words), len(copied))  # a quick first test
    return has_most_words and pair.guideline.is_distinctive and pair.is_unchanged


def _what_became_of(role: RoleFile, change: Change, old: Pair) -> OutdatedLine | None:
    """Return the line if one thing in its guideline was changed, or if it was taken out of a list that still exists."""
    index = old.guideline.line
    if (successor := change.successors.get(index)) is not None:
        pair = Pair(as_point(change.now.lines[successor], successor), old.copy)
        is_changed = pair.difference and (pair.difference.is_numeric or change.is_in_place(index))
        is_close = topic_similarity(pair.guideline.meaning, old.copy.meaning) >= CLOSE
        return OutdatedLine(role, change, old, pair) if is_changed and is_close else None
    kept = {wording(point.text) for point in points(change.now.text)}
    still_copied = kept.intersection(wording(point.text) for point in points(role.prompt.text))
    for listed in map(_content, _checklists_in(change.before)) if old.copy.form == "item" and still_copied else ():
        is_copied = sum(wording(point.text) in still_copied for point in listed) >= 2
        if is_copied and any(point.line == index for point in listed) and _share_in(listed, kept) >= _KEPT_LIST_SHARE:
            return OutdatedLine(role, change, old, None)
    return None


def _is_elsewhere(project: Project, line: OutdatedLine) -> bool:
    """Return whether a guideline still says what the copy says. For a removed line, a similar one is enough."""
    for source in project.guidelines.sources.values():
        for _, index in similar_lines(source, line.old.guideline.text):
            if not line.current or Pair(as_point(source.lines[index], index), line.old.copy).is_unchanged:
                return True
    return False
