"""Search a project's current code and its earlier versions for many identifiers at once."""

import os
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator

from rolegen.core.cache import cached
from rolegen.core.regex import regex
from rolegen.core.words import identifiers_in
from rolegen.project.history import MAX_COMMITS, WORKING_TREE, Commit, Revision
from rolegen.project.layout import is_client_config
from rolegen.project.model import Project

# The most that is read: of one file, of all current files, and of earlier versions in one search.
_MAX_FILE_BYTES = 4 * 1024 * 1024
_MAX_CURRENT_BYTES = 400 * 1024 * 1024
_MAX_HISTORY_BYTES = 64 * 1024 * 1024
_BATCH_BYTES = 8 * 1024 * 1024
# The endings of the files in which a definition is looked for.
_SOURCE_ENDINGS = tuple(
    f".{ending}"
    for ending in """py js jsx mjs cjs ts tsx vue svelte go rs java kt scala rb php cs c h cc cpp hpp swift dart ex exs
    lua sql prisma graphql proto env.example""".split()  # noqa: SIM905
)
# Matches the paths of documents, binary files, data, lock files and installed packages.
_NOT_CODE = regex(
    r"""\.(?:md|mdc|mdx|markdown|rst|adoc|png|jpe?g|gif|webp|ico|svg|pdf|woff2?|[ot]tf|mp[34]|zip|gz|jar|xlsx?|docx?
    |map|min\.js|lock|log|csv|jsonl|snap|pyc|sqlite|db)$|-lock\.(?:json|yaml)$|(?:^|/)node_modules/""",
    re.VERBOSE | re.IGNORECASE,
)
# Up to this many names, searching a file for each is faster than splitting it into words.
_FEW_NAMES = 8


def _names_in(data: bytes, names: set[bytes]) -> set[bytes]:
    if len(names) <= _FEW_NAMES and not any(name in data for name in names):
        return set()
    return names.intersection(identifiers_in(data))


class Codebase:
    """The code files of a project. Role files and the clients' settings are not code.

    Two are equal if they have the same `History` and the same files, so that they share their cached results.
    """

    def __init__(self, project: Project) -> None:
        self._project, self._history = project, project.history
        self._role_files = {source.path for role in project.roles for source in role.sources}
        self._identity = (project.history, project.all_files, frozenset(self._role_files))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Codebase) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._history)

    def _is_searched(self, path: str) -> bool:
        return not _NOT_CODE.search(path) and not is_client_config(path) and path not in self._role_files

    def _is_source(self, path: str) -> bool:
        return path.endswith(_SOURCE_ENDINGS) and self._is_searched(path)

    def absent(self, wanted: Iterable[str]) -> set[str]:
        """Return the names that occur neither in the content nor in the path of any code file."""
        names, why_unchecked = self.search(frozenset(wanted))
        if why_unchecked:
            self._project.skipped.add(f"names in the code were not checked, because {why_unchecked}")
        return names

    @cached
    def search(self, wanted: frozenset[str]) -> tuple[set[str], str]:
        """Return the absent names, or else why the code cannot be searched."""
        names, workspace = {name.encode() for name in wanted}, self._project.workspace
        files = list(filter(self._is_searched, self._project.all_files)) if names else []
        names -= names.intersection(identifiers_in(os.fsencode(" ".join(files))))
        total_bytes = 0
        for path in files:
            if not names:
                break
            data = workspace.try_bytes(path, _MAX_FILE_BYTES) or b""
            if not data and not workspace.has_entry(path) and path not in self._history.deleted_files:
                return set(), "this is a sparse checkout"
            names -= _names_in(data, names)
            total_bytes += len(data)
            if total_bytes > _MAX_CURRENT_BYTES:
                return set(), "there is over 400 MB of code"
        return {name.decode() for name in names}, ""

    @cached
    def removals(
        self, wanted: frozenset[str], commits: frozenset[Commit], defines: Callable[[bytes, str], bool]
    ) -> dict[str, Revision]:
        """Return the change that removed each of these absent names, if it was defined at one of `commits`."""
        uncommitted = [change for change in self._history.uncommitted_changes if self._is_source(change.path)]
        names = {name.encode() for name in wanted}
        last_seen: dict[str, Revision] = {}
        for revision, data in self._earlier_contents(uncommitted + self._replaced_since(commits)):
            removed = {name for name in _names_in(data, names) if defines(data, name.decode())}
            last_seen |= {name.decode(): revision for name in removed}
            names -= removed
            if not names:
                break
        return self._bisect(last_seen)

    def _replaced_since(self, commits: Iterable[Commit]) -> list[Revision]:
        """Return the first change to each source file at or after each of `commits`, oldest first.

        The `before` of such a change is the file as it was at the time of that commit.
        """
        ages = sorted({commit.age for commit in commits})
        found = []
        for path, changes in self._history.revisions.items():
            if not (any(revision.before for revision in changes) and self._is_source(path)):
                continue
            previous_ages = [revision.commit.age for revision in changes[1:]] + [MAX_COMMITS]
            for revision, previous_age in zip(changes, previous_ages, strict=True):
                # The bisections test whether one of `commits` is between the previous change and this one, inclusive.
                if revision.before and bisect_left(ages, revision.commit.age) < bisect_right(ages, previous_age):
                    found.append(revision)
        return sorted(found, reverse=True)

    def _earlier_contents(self, revisions: list[Revision]) -> Iterator[tuple[Revision, bytes]]:
        """Yield each revision with the file's content before it, in the order given."""
        sizes = self._history.sizes({revision.before for revision in revisions})
        batch: list[Revision] = []
        batch_bytes = total_bytes = 0
        for revision in revisions:
            size = sizes.get(revision.before)
            if size is None or size > _MAX_FILE_BYTES:
                continue
            total_bytes += size
            if total_bytes > _MAX_HISTORY_BYTES:
                self._project.skipped.add("only 64 MB of earlier code was searched for names that were removed")
                break
            batch.append(revision)
            batch_bytes += size
            if batch_bytes > _BATCH_BYTES:
                yield from self._read(batch)
                batch, batch_bytes = [], 0
        yield from self._read(batch)

    def _read(self, revisions: list[Revision]) -> Iterator[tuple[Revision, bytes]]:
        contents = self._history.read(dict.fromkeys(revision.before for revision in revisions))
        return ((revision, contents[revision.before]) for revision in revisions if revision.before in contents)

    def _bisect(self, last_seen: dict[str, Revision]) -> dict[str, Revision]:
        """Return the change that removed each name from a file.

        `last_seen` gives, for each name, a revision whose `before` contains it. That change and the later ones to the
        same file are bisected. All names are bisected together, so that each step reads from git in bulk.
        """
        candidates = {}  # For each name, the changes that may have removed it, newest first.
        for name, seen in last_seen.items():
            changes = [seen] if seen.commit == WORKING_TREE else self._history.revisions[seen.path]
            candidates[name] = [revision for revision in changes[: changes.index(seen) + 1] if revision.before]
        while any(len(changes) > 1 for changes in candidates.values()):
            middles = {
                name: changes[(len(changes) - 1) // 2] for name, changes in candidates.items() if len(changes) > 1
            }
            contents = dict(self._earlier_contents(list(set(middles.values()))))
            for name, middle in middles.items():
                changes = candidates[name]
                split = changes.index(middle) + 1
                was_still_there = name.encode() in identifiers_in(contents.get(middle, b""))
                candidates[name] = changes[:split] if was_still_there else changes[split:]
        return {name: changes[0] for name, changes in candidates.items()}
