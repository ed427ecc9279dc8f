"""Use git history to tell whether a guideline changed after it was copied, or the copy always differed."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from rolegen.clients.base import RoleFile
from rolegen.core.cache import cached
from rolegen.core.source import Source
from rolegen.lint.drift.align import SAME_POINT, Checklist, Copy, Pair
from rolegen.lint.drift.copies import checklists_in, content_points
from rolegen.lint.drift.difference import CLOSE, difference
from rolegen.lint.drift.lines import LineIndex, as_point
from rolegen.lint.provenance import Provenance
from rolegen.project.history import MAX_VERSIONS, Commit, Version
from rolegen.project.model import Project
from rolegen.prose.meaning import topic_similarity
from rolegen.prose.points import Point, points

# The share of words that a line must have in common with its copy, and with its rewritten version.
_COPIED_LINE_SHARE = 0.7
_REWRITTEN_LINE_SHARE = 0.45
# The share of a checklist that must remain for a removed point to count as withdrawn. If less remains, the list was
# probably only shortened or moved.
_KEPT_LIST_SHARE = 0.66
# The share of a checklist that a prompt must contain to count as a copy of the whole list.
_FULL_COPY_SHARE = 0.8
# How many similar lines are examined in the search for a line's rewritten version.
_MAX_CANDIDATES = 6


class OutdatedLine(NamedTuple):
    """A line of a prompt that was copied from a guideline, which has since been changed or removed."""

    role: RoleFile
    copy: Point
    """The line in the prompt."""
    old_guideline: Point
    """The line that it was copied from."""
    old_version: Version
    """The last version of the guideline file that had that line, with the commit that replaced it."""
    current: Pair | None
    """The copy, paired with the guideline as it is today. None if the guideline was removed."""


class GuidelineHistory:
    """The earlier versions of a project's guideline files, compared with its roles."""

    def __init__(self, project: Project) -> None:
        self.project, self.history = project, project.history
        self.guidelines = project.guidelines.sources
        self.provenance = Provenance(project)

    @cached_property
    def _old_versions(self) -> dict[str, list[Version]]:
        """For each guideline file, the versions that differ from the current one, newest first."""
        found: dict[str, list[Version]] = {}
        for path in self.guidelines:
            unread = self.history.revisions.get(path, [])[MAX_VERSIONS:]
            if unread and not self.history.contains(self.provenance.oldest_commit, unread[0].commit):
                self.project.skipped.add(f"roles were compared with only the last {MAX_VERSIONS} versions of {path}")
        for version in self.history.versions(self.guidelines):
            if version.source.text != self.guidelines[version.source.path].text:
                found.setdefault(version.source.path, []).append(version)
        return found

    def changed_by(self, source: Source, pair: Pair) -> Commit | None:
        """Return the commit that changed the guideline from what the copy says, if there is one."""
        for old_source, commit in self._old_versions.get(source.path, ()):
            if _has_lines_of(old_source, source, pair.guideline):
                continue
            if _contains(old_source, pair.copy) and not _contains(old_source, pair.guideline):
                return commit
        return None

    def never_matched(self, role: RoleFile, source: Source, pair: Pair) -> bool:
        """Return whether history shows that no version of the role agreed with the guideline as it is today.

        The difference is then probably deliberate. Return False if the history is too incomplete to tell.
        """
        role_versions = self.history.versions(source.path for source in role.prompt.sources)
        if not role_versions or source.path not in self.history.revisions or self.history.incomplete_reason:
            return False
        paths = (source.path, role.prompt.source.path)
        changes = [self.history.revisions.get(path, []) for path in paths]
        if pair.difference and pair.difference.is_numeric and _contains(role_versions[-1].source, pair.copy):
            changes = [revisions[-1:] for revisions in changes]  # A number is seldom changed on purpose in a copy.
        if len({revision.commit for revisions in changes for revision in revisions}) == 1:
            return False  # one commit added both files, so they may have drifted apart before it
        return not any(_contains(version.source, pair.guideline) for version in role_versions)

    def added_after_copy(self, role: RoleFile, copy: Copy, omitted: list[Point]) -> Commit | None:
        """Return the commit that added the first `omitted` point, if all were added after the role copied the list."""
        copied = {point.meaning.key for pair in copy.pairs for point in (pair.guideline, pair.copy)}
        for old_source, commit in self._old_versions.get(copy.checklist.source.path, ()):
            if any(_has_lines_of(old_source, copy.checklist.source, point) for point in omitted):
                continue
            old_lists = _checklists_with_most_of(old_source, copied)
            if not any(_share_in(checklist, copied) >= _FULL_COPY_SHARE for checklist in old_lists):
                continue
            were_all_added_later = not any(_contains_similar(old_source, point) for point in omitted)
            if were_all_added_later and self._role_had_line(role, copy.pairs[0].copy, commit):
                return commit
        return None

    def outdated_lines(self) -> Iterator[OutdatedLine]:
        """Yield the lines of prompts that match an earlier version of a guideline, but not the current one.

        This compares single lines, so it also finds a copied command or sentence that is not part of a list.
        """
        if not self._old_versions:
            return
        roles = self.project.roles_under_guidelines
        prompts = LineIndex((line, (role, index)) for role in roles for index, line in enumerate(role.prompt.lines))
        seen: set[tuple[RoleFile, int]] = set()
        for old_version, old_index in self.removed_lines:
            old_line = old_version.source.lines[old_index]
            for role, index in prompts.similar_to(old_line, _COPIED_LINE_SHARE):
                copy = as_point(role.prompt.lines[index], index)
                old_guideline = as_point(old_line, old_index)
                if (role, index) in seen or not old_guideline.is_distinctive or not _agree(old_guideline, copy):
                    continue
                seen.add((role, index))
                if found := self._as_outdated(role, copy, old_guideline, old_version):
                    yield found

    @cached_property
    def removed_lines(self) -> list[tuple[Version, int]]:
        """The lines that no guideline file has any more, except headings.

        Each is given as the last version that had it, and its index in that version.
        """
        if not self._old_versions:
            return []
        current = {line.strip() for source in self.guidelines.values() for line in source.lines}
        versions = tuple(version for versions in self._old_versions.values() for version in versions)
        return [place for line, place in _last_places(versions).items() if line not in current]

    @cached_property
    def current_lines(self) -> LineIndex[tuple[Source, int]]:
        """The lines of the current guideline files, each with its file and its index."""
        return _index_of_lines(tuple(self.guidelines.values()))

    def _as_outdated(
        self, role: RoleFile, copy: Point, old_guideline: Point, old_version: Version
    ) -> OutdatedLine | None:
        """Return what happened to a copied guideline: it was rewritten, or it was withdrawn.

        Return None if a current guideline still agrees with the copy, if the role got the line only after the
        change, or if it is unclear what happened.
        """
        similar = self.current_lines.similar_to(old_guideline.text, _REWRITTEN_LINE_SHARE)[:_MAX_CANDIDATES]
        candidates = [(source, as_point(source.lines[index], index)) for source, index in similar]
        if any(_agree(guideline, copy, CLOSE) for _, guideline in candidates):
            return None
        if not self._role_had_line(role, copy, old_version.commit):
            return None
        old_source = old_version.source
        for source, guideline in candidates:
            is_new_line = source.path == old_source.path and source.lines[guideline.line].strip() not in old_source.text
            score = topic_similarity(guideline.meaning, copy.meaning)
            if is_new_line and score >= CLOSE:
                pair = Pair(guideline, copy, score, difference(guideline.meaning, copy.meaning))
                return OutdatedLine(role, copy, old_guideline, old_version, pair)
        if not candidates and self._was_withdrawn(role, old_guideline, old_source):
            return OutdatedLine(role, copy, old_guideline, old_version, None)
        return None

    def _was_withdrawn(self, role: RoleFile, old_guideline: Point, old_source: Source) -> bool:
        """Return whether a point was removed from a checklist that the role copied, and that mostly still exists."""
        kept = {point.meaning.key for point in points(self.guidelines[old_source.path].text)}
        copied = {point.meaning.key for point in points(role.prompt.text)}
        for checklist in checklists_in(old_source):
            if any(point.line == old_guideline.line for point in checklist.points):
                still_shared = [point for point in checklist.points if point.meaning.key in kept & copied]
                if _share_in(checklist, kept) >= _KEPT_LIST_SHARE and len(still_shared) >= 2:
                    return True
        return False

    def _role_had_line(self, role: RoleFile, point: Point, commit: Commit) -> bool:
        """Return whether the role already had the point's first line when `commit` was made."""
        return self.provenance.said_before(role, role.prompt.lines[point.line].strip(), commit)


@cached
def _index_of_lines(sources: tuple[Source, ...]) -> LineIndex[tuple[Source, int]]:
    return LineIndex((line, (source, index)) for source in sources for index, line in enumerate(source.lines))


@cached
def _last_places(versions: tuple[Version, ...]) -> dict[str, tuple[Version, int]]:
    """Return the first of `versions` that has each line, and the line's index there. Headings are left out."""
    places: dict[str, tuple[Version, int]] = {}
    for version in versions:
        for index, line in enumerate(version.source.lines):
            if line.strip() not in places and not line.startswith("#"):
                places[line.strip()] = (version, index)
    return places


def _agree(first: Point, second: Point, min_likeness: float = SAME_POINT) -> bool:
    """Return whether two points say the same thing."""
    is_similar = topic_similarity(first.meaning, second.meaning) >= min_likeness
    return is_similar and difference(first.meaning, second.meaning) is None


def _has_lines_of(old_source: Source, source: Source, point: Point) -> bool:
    """Return whether an earlier version has a point word for word. This is much faster than `_contains`."""
    return "\n".join(["", *source.lines[point.line : point.last + 1], ""]) in old_source.text


def _contains(source: Source, point: Point) -> bool:
    """Return whether a file has a point that says the same as `point`."""
    return _contains_text(source.text, point.text)


@cached
def _contains_text(text: str, point_text: str) -> bool:
    point = Point(point_text, 0, 0, 0)
    return any(_agree(other, point) for other in points(text))


def _contains_similar(source: Source, point: Point) -> bool:
    """Return whether a file has a point on the same subject as `point`, even one that differs from it."""
    return any(topic_similarity(other.meaning, point.meaning) >= CLOSE for other in points(source.text))


def _share_in(checklist: Checklist, keys: set[tuple[str, ...]]) -> float:
    """Return the share of the checklist's points whose `meaning.key` is in `keys`."""
    listed = content_points(checklist)
    return sum(point.meaning.key in keys for point in listed) / max(len(listed), 1)


def _checklists_with_most_of(source: Source, keys: set[tuple[str, ...]]) -> Iterator[Checklist]:
    """Yield the file's checklists that contain more than half of these points.

    This leaves out a short nested list that is only a part of the checklist that was copied.
    """
    for checklist in checklists_in(source):
        if 2 * sum(point.meaning.key in keys for point in checklist.points) > len(keys):
            yield checklist
