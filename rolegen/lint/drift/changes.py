"""Find the lines that the guidelines once had, and the line that took the place of each."""

from dataclasses import dataclass
from functools import cached_property

from rolegen.clients.base import RoleFile
from rolegen.core.cache import cached
from rolegen.core.files import relative
from rolegen.core.regex import regex
from rolegen.core.source import Source
from rolegen.lint.provenance import provenance_in
from rolegen.project.history import MAX_VERSIONS, Commit, Version
from rolegen.project.model import Project
from rolegen.prose.points import wording

ON_BRANCH = "on this branch"
# The share of words that a line must have in common with its rewritten version.
_REWRITTEN_SHARE = 0.45
# A search looks up only a line's rarest words, and compares only so many lines for each.
_RAREST_WORDS = 4
_MAX_LINES_PER_WORD = 60
# Matches a line with a letter or a digit, unless it opens a fence.
_HAS_WORDS = regex(r"^(?!\s*```).*?\w")


@dataclass(eq=False)
class Change:
    """What a commit, or a whole branch, removed from a guideline file."""

    before: Source
    now: Source
    commit: Commit
    """For a branch, its last commit that changed the file."""
    removed: list[int]
    """The indexes of the lines of `before` that it removed, and that no guideline has now."""
    is_branch: bool

    @property
    def when(self) -> str:
        return ON_BRANCH if self.is_branch else f"in {self.commit}"

    @cached_property
    def successors(self) -> dict[int, int]:
        """For each removed line that was rewritten, the index of its current version."""
        old_lines = set(self.before.lines)
        candidates = [
            (-share, old, new)
            for old in self.removed
            for share, new in similar_lines(self.now, self.before.lines[old])
            if self.now.lines[new] not in old_lines
        ]
        old_by_new: dict[int, int] = {}
        found: dict[int, int] = {}
        for _, old, new in sorted(candidates):
            if old not in found and old_by_new.setdefault(new, old) == old:
                found[old] = new
        return found

    def came_after(self, project: Project, role: RoleFile, line: str) -> bool:
        """Return whether the role already had the line. One that was written later may be meant as it is."""
        return provenance_in(project).said_before(role, line.strip(), self.commit)

    def is_in_place(self, old: int) -> bool:
        """Return whether a rewritten line still has the line above it or the line below it."""
        return not _neighbours(self.before, old).isdisjoint(_neighbours(self.now, self.successors[old]))


@cached
def guideline_changes(project: Project, base: str) -> list[Change]:
    """Return the changes that were made to the guidelines while there were roles, newest first.

    Those since the commit `base` come first, as one change for each file.
    """
    history, oldest = project.history, provenance_in(project).oldest_commit
    sources = project.guidelines.sources
    # If a guideline is a link, git has its text under the path of the target.
    stored = {relative(project.workspace.resolve(path), project.root): source for path, source in sources.items()}
    for path in stored:
        unread = history.revisions.get(path, [])[MAX_VERSIONS:]
        if unread and not history.contains(oldest, unread[0].commit):
            project.skipped.add(f"roles were compared with only the last {MAX_VERSIONS} versions of {path}")
    versions = [old for old in history.versions(stored, oldest) if old.source.text != stored[old.source.path].text]
    at_base = []
    if base:
        last_commits = {old.source.path: old.commit for old in reversed(versions)}
        for path, text in history.texts_at(base, last_commits).items():
            at_base.append(Version(Source(path, text), last_commits[path]))
    guidelines = tuple((path, source.path, source.raw) for path, source in stored.items())
    return _changes(tuple(at_base), tuple(versions), guidelines)


@cached
def _changes(
    at_base: tuple[Version, ...], versions: tuple[Version, ...], guidelines: tuple[tuple[str, str, str], ...]
) -> list[Change]:
    """The arguments are values, so that an editor keeps the result from one keystroke to the next."""
    current = {stored_path: Source(path, text) for stored_path, path, text in guidelines}
    in_guidelines = {line for source in current.values() for line in source.lines}
    seen = set(in_guidelines)
    found = []
    for number, (before, commit) in enumerate((*at_base, *versions)):
        is_branch = number < len(at_base)
        gone = set(before.lines) - (in_guidelines if is_branch else seen)
        seen |= gone
        removed = [index for index, line in enumerate(before.lines) if line in gone] if gone else []
        if before.text != current[before.path].text:
            found.append(Change(before, current[before.path], commit, removed, is_branch))
    return found


def _neighbours(source: Source, index: int) -> set[str]:
    """Return the nearest lines with words above and below a line. The start and the end of the file are ""."""
    sides = (range(index - 1, -1, -1), range(index + 1, len(source.lines)))
    return {next(filter(_HAS_WORDS.search, map(source.lines.__getitem__, side)), "") for side in sides}


def similar_lines(source: Source, line: str) -> list[tuple[float, int]]:
    """Return the index of each line that may be a rewritten `line`, after the share of words that the two have."""
    words, lines_by_word = frozenset(wording(line)), _lines_by_word(source)
    rarest = sorted((len(lines_by_word[word]), word) for word in lines_by_word.keys() & words)[:_RAREST_WORDS]
    others = {index: other for _, word in rarest for index, other in lines_by_word[word][:_MAX_LINES_PER_WORD]}
    shares = ((2 * len(words & other) / (len(words) + len(other)), index) for index, other in others.items())
    return [(share, index) for share, index in shares if share >= _REWRITTEN_SHARE]


@cached
def _lines_by_word(source: Source) -> dict[str, list[tuple[int, frozenset[str]]]]:
    found: dict[str, list[tuple[int, frozenset[str]]]] = {}
    for index, line in enumerate(source.lines):
        entry = (index, frozenset(wording(line)))
        for word in entry[1]:
            found.setdefault(word, []).append(entry)
    return found
