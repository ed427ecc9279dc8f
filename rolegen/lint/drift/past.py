"""What history says of a copy: that the rule changed while the copy stood still, or that the two never agreed."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from rolegen.clients.base import RoleFile
from rolegen.core.source import Source
from rolegen.lint.drift.align import SAME, Checklist, Copy, Pair
from rolegen.lint.drift.copies import checklists_in, proper_points
from rolegen.lint.drift.difference import CLOSE, difference
from rolegen.lint.drift.lines import Lines, as_point
from rolegen.lint.provenance import Provenance
from rolegen.project.history import Commit, Version
from rolegen.project.model import Project
from rolegen.prose.meaning import likeness
from rolegen.prose.points import Point, points

# Shares of words: of a line and its copy, and of a line and what it was rewritten to.
_COPIED = 0.7
_REWRITTEN = 0.45
# How much of a list must have stayed for a lost point to be retired, and not cut with the rest for brevity.
_LIST_KEPT = 0.66
_LIST_COPIED = 0.8
_MAX_TRIED = 6


class Outdated(NamedTuple):
    """A line of a prompt that was a rule until `old.commit`. `now` is what the rule became, if it was not dropped."""

    role: RoleFile
    copy: Point
    was: Point
    old: Version
    now: Pair | None


def _agree(first: Point, second: Point, share: float = SAME) -> bool:
    return likeness(first.meaning, second.meaning) >= share and difference(first.meaning, second.meaning) is None


def _has(source: Source, point: Point) -> bool:
    return any(_agree(other, point) for other in points(source.text))


class Past:
    def __init__(self, project: Project) -> None:
        self.project, self.history, self.rules = project, project.history, project.guidelines.sources
        self.provenance = Provenance(project)

    @cached_property
    def _versions(self) -> dict[str, list[Version]]:
        """Those of each rules file that differ from today's, newest first."""
        found: dict[str, list[Version]] = {}
        for version in self.history.versions(self.rules):
            if version.source.text != self.rules[version.source.path].text:
                found.setdefault(version.source.path, []).append(version)
        return found

    def changed_by(self, source: Source, pair: Pair) -> Commit | None:
        """The commit that took the rule away from what the copy says."""
        for old, commit in self._versions.get(source.path, ()):
            if _has(old, pair.copy) and not _has(old, pair.rule):
                return commit
        return None

    def is_adaptation(self, role: RoleFile, source: Source, pair: Pair) -> bool:
        """Whether all of history is at hand, and the role said this from its first commit on."""
        own = self.history.versions(source.path for source in role.prompt.sources)
        if not own or source.path not in self.history.revisions or self.history.gap:
            return False
        changes = [self.history.revisions.get(path, []) for path in (source.path, role.prompt.source.path)]
        if len({revision.commit for revisions in changes for revision in revisions}) == 1:
            return False  # they came in together and never changed, so their story began elsewhere
        return not any(_has(old, pair.rule) for old, _ in own)

    def gained(self, role: RoleFile, copy: Copy, left_out: list[Point]) -> tuple[list[Point], Commit] | None:
        """The points that joined the list after the role had copied it whole, and the first commit to add one."""
        copied = {pair.rule.meaning.key for pair in copy.pairs} | {pair.copy.meaning.key for pair in copy.pairs}
        for version in self._versions.get(copy.checklist.source.path, ()):
            was_whole = any(_share(own, copied) >= _LIST_COPIED for own in _lists_with(version.source, copied))
            if not was_whole:
                continue
            later = [point for point in left_out if not _resembles_any(version.source, point)]
            if later and len(later) == len(left_out) and self._stood_still(role, copy.pairs[0].copy, version.commit):
                return later, version.commit
        return None

    def _stood_still(self, role: RoleFile, point: Point, commit: Commit) -> bool:
        return self.provenance.said_before(role, role.prompt.lines[point.line].strip(), commit)

    def outdated(self) -> Iterator[Outdated]:
        """Line by line, so that a single pasted command or sentence is found as well as a list."""
        if not self._versions:
            return
        roles = self.project.roles
        prompts = Lines((line, (role, index)) for role in roles for index, line in enumerate(role.prompt.lines))
        seen: set[tuple[RoleFile, int]] = set()
        for old, number in self.lost_lines:
            for role, index in prompts.like(old.source.lines[number], _COPIED):
                copy, was = as_point(role.prompt.lines[index], index), as_point(old.source.lines[number], number)
                if (role, index) in seen or not was.is_distinctive or not _agree(was, copy):
                    continue
                seen.add((role, index))
                if found := self._judge(role, copy, was, old):
                    yield found

    @cached_property
    def lost_lines(self) -> list[tuple[Version, int]]:
        """Each line that no rule has now, in the last version that had it."""
        if not self._versions:
            return []
        known = {line.strip() for source in self.rules.values() for line in source.lines}
        lost = []
        for versions in self._versions.values():
            for version in versions:
                for number, line in enumerate(version.source.lines):
                    if line.strip() not in known and not line.startswith("#"):
                        known.add(line.strip())
                        lost.append((version, number))
        return lost

    @cached_property
    def today(self) -> Lines[tuple[Source, int]]:
        sources = self.rules.values()
        return Lines((line, (source, index)) for source in sources for index, line in enumerate(source.lines))

    def _judge(self, role: RoleFile, copy: Point, was: Point, old: Version) -> Outdated | None:
        near = self.today.like(was.text, _REWRITTEN)[:_MAX_TRIED]
        today = [(source, as_point(source.lines[index], index)) for source, index in near]
        if any(_agree(rule, copy, CLOSE) for _, rule in today) or not self._stood_still(role, copy, old.commit):
            return None
        for source, rule in today:
            is_new = source.path == old.source.path and source.lines[rule.line].strip() not in old.source.text
            score = likeness(rule.meaning, copy.meaning)
            if is_new and score >= CLOSE:
                return Outdated(role, copy, was, old, Pair(rule, copy, score, difference(rule.meaning, copy.meaning)))
        if not today and self._was_retired(role, was, old):
            return Outdated(role, copy, was, old, None)
        return None

    def _was_retired(self, role: RoleFile, was: Point, old: Version) -> bool:
        """Whether the point left a list that the role copied and the rules have otherwise kept."""
        kept = {point.meaning.key for point in points(self.rules[old.source.path].text)}
        copied = {point.meaning.key for point in points(role.prompt.text)}
        for checklist in checklists_in(old.source):
            if any(point.line == was.line for point in checklist.points):
                shared = [point for point in checklist.points if point.meaning.key in kept & copied]
                if _share(checklist, kept) >= _LIST_KEPT and len(shared) >= 2:
                    return True
        return False


def _share(checklist: Checklist, keys: set[tuple[str, ...]]) -> float:
    own = proper_points(checklist)
    return sum(point.meaning.key in keys for point in own) / max(len(own), 1)


def _lists_with(source: Source, keys: set[tuple[str, ...]]) -> Iterator[Checklist]:
    """Those that have most of these points. A short run of siblings inside one is not the list that was copied."""
    for checklist in checklists_in(source):
        if 2 * sum(point.meaning.key in keys for point in checklist.points) > len(keys):
            yield checklist


def _resembles_any(source: Source, point: Point) -> bool:
    return any(likeness(other.meaning, point.meaning) >= CLOSE for other in points(source.text))
