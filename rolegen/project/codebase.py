"""Search a project's current code and its earlier versions for many terms at once."""

import os
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from rolegen.core.source import text_of
from rolegen.core.workspace import Workspace
from rolegen.project.history import MAX_COMMITS, Commit, History, Revision

# The most that is read: of one file, of all current files, and of earlier versions in one search.
_MAX_FILE_BYTES = 4 * 1024 * 1024
_MAX_CURRENT_BYTES = 400 * 1024 * 1024
_MAX_HISTORY_BYTES = 40 * 1024 * 1024
_BATCH_BYTES = 8 * 1024 * 1024
# Matches the paths of documents, binary files, data, lock files and installed packages.
_NOT_CODE = re.compile(
    r"""\.(?:md|mdc|mdx|markdown|rst|adoc|png|jpe?g|gif|webp|ico|svg|pdf|woff2?|[ot]tf|mp[34]|zip|gz|jar|xlsx?|docx?
    |map|min\.js|lock|log|csv|jsonl|snap|pyc|sqlite|db)$|-lock\.(?:json|yaml)$|(?:^|/)node_modules/""",
    re.VERBOSE | re.IGNORECASE,
)
# A table for `bytes.translate` that turns every byte except ASCII letters, digits and `_` into a space.
_NON_WORD_TO_SPACE = (
    bytes(byte if chr(byte).isalnum() or byte == ord("_") else ord(" ") for byte in range(128)) + b" " * 128
)


def is_code(path: str) -> bool:
    """Return whether the file may be source code or configuration, going by its path."""
    return not _NOT_CODE.search(path)


class Terms:
    """A set of strings to search for.

    An identifier such as `parse_date` matches only as a whole word. Any other term, such as `api/v2`, matches anywhere.
    """

    def __init__(self, terms: Iterable[str]) -> None:
        encoded = {term.encode() for term in terms}
        self.words = {term for term in encoded if term.translate(_NON_WORD_TO_SPACE).split() == [term]}
        self.phrases = encoded - self.words

    def __bool__(self) -> bool:
        return bool(self.words or self.phrases)

    def found_in(self, data: bytes) -> set[bytes]:
        """Return the terms that occur in `data`, encoded as UTF-8."""
        found = self.words.intersection(data.translate(_NON_WORD_TO_SPACE).split())
        return found | {phrase for phrase in self.phrases if phrase in data}

    def drop(self, found: set[bytes]) -> None:
        """Stop searching for these terms."""
        self.words -= found
        self.phrases -= found

    def remaining(self) -> set[str]:
        """Return the terms that have not been dropped."""
        return {term.decode() for term in self.words | self.phrases}


class Codebase:
    """The code files of a project, in the working tree and in its history.

    `is_client_config` returns whether a path is agent configuration, such as a role file. Those files are not searched,
    because a name that occurs in one may still be missing from the code.
    """

    def __init__(
        self, workspace: Workspace, listing: list[str], history: History, is_client_config: Callable[[str], bool]
    ) -> None:
        self.workspace, self.listing, self.history, self._is_setup = workspace, listing, history, is_client_config

    def _is_searched(self, path: str) -> bool:
        return is_code(path) and not self._is_setup(path)

    @cached_property
    def _files(self) -> list[str] | None:
        """The current files to search, or None if they are too large in total."""
        sizes = {path: self.workspace.size(path) for path in filter(self._is_searched, self.listing)}
        small = [path for path, size in sizes.items() if size <= _MAX_FILE_BYTES]
        return small if sum(sizes[path] for path in small) <= _MAX_CURRENT_BYTES else None

    def absent(self, wanted: Iterable[str]) -> set[str]:
        """Return the terms that occur neither in the content nor in the path of any code file.

        If the project is too large to search, no term is reported as absent.
        """
        terms = Terms(wanted)
        if not terms or self._files is None:
            return set()
        terms.drop(terms.found_in(os.fsencode(" ".join(self._files))))
        for path in self._files:
            if not terms:
                break
            terms.drop(terms.found_in(self.workspace.try_bytes(path) or b""))
        return terms.remaining()

    def first_matches(self, patterns: set[str]) -> dict[str, tuple[str, str]]:
        """Return the path and the matched text of the first match of each regular expression that has one."""
        found: dict[str, tuple[str, str]] = {}
        if not patterns:
            return found
        for path in self._files or ():
            data = self.workspace.try_bytes(path) or b""
            for pattern in patterns - found.keys():
                if match := re.search(pattern.encode(), data):
                    found[pattern] = path, text_of(match[0])
        return found

    def replaced_since(self, commits: Iterable[Commit]) -> list[Revision]:
        """Return the first change to each code file at or after each of `commits`, oldest first.

        The `before` of such a change is the file as it was at the time of that commit.
        """
        ages = sorted({commit.age for commit in commits})
        found = []
        for path, changes in self.history.revisions.items():
            if not self._is_searched(path):
                continue
            previous_ages = [revision.commit.age for revision in changes[1:]] + [MAX_COMMITS]
            for revision, previous_age in zip(changes, previous_ages, strict=True):
                # The bisections test whether one of `commits` is between the previous change and this one, inclusive.
                if revision.before and bisect_left(ages, revision.commit.age) < bisect_right(ages, previous_age):
                    found.append(revision)
        return sorted(found, reverse=True)

    def earlier_contents(self, revisions: list[Revision]) -> Iterator[tuple[Revision, bytes]]:
        """Yield each revision with the file's content before it, in the order given.

        A revision is skipped if its blob is missing or too large, or would take the total over `_MAX_HISTORY_BYTES`.
        """
        sizes = self.history.sizes({revision.before for revision in revisions})
        batch: list[Revision] = []
        batch_bytes = total_bytes = 0
        for revision in revisions:
            size = sizes.get(revision.before)
            if size is None or size > _MAX_FILE_BYTES or total_bytes + size > _MAX_HISTORY_BYTES:
                continue
            batch.append(revision)
            batch_bytes += size
            total_bytes += size
            if batch_bytes > _BATCH_BYTES:
                yield from self._read(batch)
                batch, batch_bytes = [], 0
        yield from self._read(batch)

    def _read(self, revisions: list[Revision]) -> Iterator[tuple[Revision, bytes]]:
        contents = self.history.read({revision.before for revision in revisions})
        return ((revision, contents[revision.before]) for revision in revisions if revision.before in contents)

    def removals(self, last_seen: dict[str, Revision]) -> dict[str, Revision]:
        """Return the change that removed each term from a file.

        `last_seen` gives, for each term, a revision whose `before` contains it. That change and the later ones to the
        same file are bisected. All terms are bisected together, so that each step reads from git in bulk.
        """
        candidates = {}  # For each term, the changes that may have removed it, newest first.
        for term, seen in last_seen.items():
            changes = self.history.revisions[seen.path]
            candidates[term] = [revision for revision in changes[: changes.index(seen) + 1] if revision.before]
        while any(len(changes) > 1 for changes in candidates.values()):
            middles = {
                term: changes[(len(changes) - 1) // 2] for term, changes in candidates.items() if len(changes) > 1
            }
            contents = dict(self.earlier_contents(list(set(middles.values()))))
            for term, middle in middles.items():
                changes = candidates[term]
                split = changes.index(middle) + 1
                was_still_there = term.encode() in contents.get(middle, b"")
                candidates[term] = changes[:split] if was_still_there else changes[split:]
        return {term: changes[0] for term, changes in candidates.items()}
