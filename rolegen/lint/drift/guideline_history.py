"""Use git history to find what a guideline changed after a role had copied it."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from rolegen.clients.base import RoleFile
from rolegen.core.cache import cached
from rolegen.core.source import Source
from rolegen.lint.drift.align import Copy, Pair
from rolegen.lint.drift.copies import checklists_in, content_points
from rolegen.lint.drift.difference import difference
from rolegen.lint.drift.lines import LookupKey, as_point, line_index, lookup_keys, wording
from rolegen.lint.provenance import provenance_in
from rolegen.project.history import MAX_VERSIONS, Commit, Version
from rolegen.project.model import Project
from rolegen.prose.meaning import CLOSE, topic_similarity
from rolegen.prose.points import Point, points

# The share of words that a line must have in common with its rewritten version.
_REWRITTEN_LINE_SHARE = 0.45
# The share of a checklist that must remain for a removed point to count as withdrawn. If less remains, the list was
# probably only shortened or moved.
_KEPT_LIST_SHARE = 0.66
# The share of a checklist's points, or of a line's words, that a prompt must have to count as a copy of all of it.
_FULL_COPY_SHARE = 0.8
# How many similar lines are compared with one line.
_MAX_CANDIDATES = 6
_MAX_COPIES_OF_LINE = 200
# Matches a line with a letter or a digit, unless it opens a fence.
_HAS_WORDS = re.compile(r"^(?!\s*```).*?\w")


class OutdatedLine(NamedTuple):
    """A line of a prompt that was copied from a guideline, which has since been changed or removed."""

    role: RoleFile
    copy: Point
    """The line in the prompt."""
    old_guideline: Point
    """The line that it was copied from."""
    old_version: Version
    """The last version of the guideline file that had that line, with the commit that replaced it."""
    current: Pair | None = None
    """The copy, paired with the guideline as it is today. None if the guideline was removed."""


class GuidelineHistory:
    """The earlier versions of a project's guideline files, compared with its roles."""

    def __init__(self, project: Project) -> None:
        self.project, self.guidelines, self.provenance = project, project.guidelines.sources, provenance_in(project)

    @cached_property
    def _old_versions(self) -> dict[str, list[Version]]:
        """For each guideline file, the versions that were replaced while there were roles, newest first."""
        history, since = self.project.history, self.provenance.oldest_commit
        for path in self.guidelines:
            unread = history.revisions.get(path, [])[MAX_VERSIONS:]
            if unread and not history.contains(since, unread[0].commit):
                self.project.skipped.add(f"roles were compared with only the last {MAX_VERSIONS} versions of {path}")
        found: dict[str, list[Version]] = {}
        for version in history.versions(self.guidelines, since):
            if version.source.text != self.guidelines[version.source.path].text:
                found.setdefault(version.source.path, []).append(version)
        return found

    @cached_property
    def removed_lines(self) -> list[tuple[Version, int]]:
        """The lines that no guideline file has any more, except headings.

        Each is given as the last version that had it, and its index in that version.
        """
        versions = tuple(version for versions in self._old_versions.values() for version in versions)
        return _removed_lines(versions, tuple(self.guidelines.values())) if versions else []

    def added_after_copy(self, role: RoleFile, copy: Copy, omitted: list[Point]) -> Commit | None:
        """Return the commit that added the first `omitted` point, if all were added after the role copied the list."""
        source = copy.checklist.source
        copied = {wording(point.text) for pair in copy.pairs for point in (pair.guideline, pair.copy)}
        for old_source, commit in self._old_versions.get(source.path, ()):
            if any(source.lines[point.line] in old_source.lines for point in omitted):
                continue
            # A short nested list is only a part of the checklist that was copied.
            old_lists = [content_points(checklist) for checklist in checklists_in(old_source)]
            old_lists = [listed for listed in old_lists if 2 * len(listed) > len(copy.pairs)]
            was_full_copy = any(_share_in(listed, copied) >= _FULL_COPY_SHARE for listed in old_lists)
            if was_full_copy and not any(_contains_similar(old_source, point) for point in omitted):
                return commit if self._role_had_line(role, copy.pairs[0].copy, commit) else None
        return None

    def outdated_lines(self) -> Iterator[OutdatedLine]:
        """Yield the lines of prompts that match an earlier version of a guideline, but not the current one.

        This compares single lines, so it also finds a copied command or sentence that is not part of a list.
        """
        prompt_lines: dict[LookupKey, list[tuple[RoleFile, Point]]] = {}
        for role in self.project.roles_under_guidelines if self.removed_lines else ():
            for key, point in _keyed_lines(role.prompt.text):
                prompt_lines.setdefault(key, []).append((role, point))
        seen: set[tuple[RoleFile, int]] = set()
        for old_version, index in self.removed_lines:
            old_guideline = as_point(old_version.source.lines[index], index)
            for key in lookup_keys(old_guideline.text):
                for role, copy in prompt_lines.get(key, ())[:_MAX_COPIES_OF_LINE]:
                    if (role, copy.line) in seen or not _is_copy_of(old_guideline, copy):
                        continue
                    seen.add((role, copy.line))
                    if self._role_had_line(role, copy, old_version.commit):
                        yield from self._changes_to(OutdatedLine(role, copy, old_guideline, old_version))

    def _changes_to(self, line: OutdatedLine) -> Iterator[OutdatedLine]:
        """Yield the line if one thing in its guideline was changed, or if the guideline was withdrawn."""
        old_source, copy = line.old_version.source, line.copy
        similar = line_index(*self.guidelines.values()).similar_to(line.old_guideline.text, _REWRITTEN_LINE_SHARE)
        pairs = [
            (source, _pair(as_point(source.lines[index], index), copy)) for source, index in similar[:_MAX_CANDIDATES]
        ]
        if any(pair.is_unchanged for _, pair in pairs):
            return
        for source, pair in pairs:
            is_new_line = source.path == old_source.path and source.lines[pair.guideline.line] not in old_source.lines
            is_in_its_place = _neighbours(source, pair.guideline) & _neighbours(old_source, line.old_guideline)
            is_close = topic_similarity(pair.guideline.meaning, copy.meaning) >= CLOSE
            if is_new_line and is_close and pair.difference and (is_in_its_place or pair.difference.is_numeric):
                yield line._replace(current=pair)
                return
        if not pairs and copy.form == "item" and self._was_withdrawn(line):
            yield line

    def _was_withdrawn(self, line: OutdatedLine) -> bool:
        """Return whether a point was removed from a checklist that the role copied, and that mostly still exists."""
        old_source = line.old_version.source
        kept = {wording(point.text) for point in points(self.guidelines[old_source.path].text)}
        still_copied = kept.intersection(wording(point.text) for point in points(line.role.prompt.text))
        for listed in map(content_points, checklists_in(old_source)):
            if any(point.line == line.old_guideline.line for point in listed):
                shared = [point for point in listed if wording(point.text) in still_copied]
                if _share_in(listed, kept) >= _KEPT_LIST_SHARE and len(shared) >= 2:
                    return True
        return False

    def _role_had_line(self, role: RoleFile, point: Point, commit: Commit) -> bool:
        """Return whether the role already had the point's first line when `commit` was made."""
        return self.provenance.said_before(role, role.prompt.lines[point.line].strip(), commit)


@cached
def _removed_lines(versions: tuple[Version, ...], current: tuple[Source, ...]) -> list[tuple[Version, int]]:
    found = []
    seen = {line for source in current for line in source.lines}
    for version in versions:
        if removed := set(version.source.lines) - seen:
            seen |= removed
            indexes = {line: index for index, line in enumerate(version.source.lines) if line in removed}
            found += [(version, index) for line, index in indexes.items() if not line.startswith("#")]
    return found


@cached
def _keyed_lines(prompt: str) -> list[tuple[LookupKey, Point]]:
    lines = [as_point(line, index) for index, line in enumerate(prompt.split("\n")) if line]
    return [(key, point) for point in lines for key in lookup_keys(point.text)]


def _neighbours(source: Source, point: Point) -> set[str]:
    """Return the nearest lines with words above and below a point. The start and the end of the file are ""."""
    above = next(filter(_HAS_WORDS.search, reversed(source.lines[: point.line])), "")
    return {above, next(filter(_HAS_WORDS.search, source.lines[point.line + 1 :]), "")}


def _pair(guideline: Point, copy: Point) -> Pair:
    return Pair(guideline, copy, difference(guideline.meaning, copy.meaning))


def _is_copy_of(guideline: Point, copy: Point) -> bool:
    words, copied = set(wording(guideline.text)), set(wording(copy.text))
    has_most_words = len(words & copied) >= _FULL_COPY_SHARE * max(len(words), len(copied))  # a quick first test
    return has_most_words and guideline.is_distinctive and _pair(guideline, copy).is_unchanged


def _contains_similar(source: Source, point: Point) -> bool:
    """Return whether a file has a point on the same subject as `point`, even one that differs from it."""
    return any(topic_similarity(other.meaning, point.meaning) >= CLOSE for other in points(source.text))


def _share_in(listed: list[Point], wordings: set[tuple[str, ...]]) -> float:
    return sum(wording(point.text) in wordings for point in listed) / max(len(listed), 1)
