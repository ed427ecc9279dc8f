"""Search a project's code, as it is and as it was, for many words at once."""

import os
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from rolegen.core.source import text_of
from rolegen.core.workspace import Workspace
from rolegen.project.history import MAX_COMMITS, Commit, History, Revision

MAX_FILE_BYTES = 4 * 1024 * 1024
MAX_PRESENT_BYTES = 400 * 1024 * 1024
MAX_PAST_BYTES = 40 * 1024 * 1024
_BATCH_BYTES = 8 * 1024 * 1024
_NOT_CODE = re.compile(
    r"""\.(?:md|mdc|mdx|markdown|rst|adoc|png|jpe?g|gif|webp|ico|svg|pdf|woff2?|[ot]tf|mp[34]|zip|gz|jar|xlsx?|docx?
    |map|min\.js|lock|log|csv|jsonl|snap|pyc|sqlite|db)$|-lock\.(?:json|yaml)$|(?:^|/)node_modules/""",
    re.VERBOSE | re.IGNORECASE,
)
_SEPARATORS = bytes(byte if chr(byte).isalnum() or byte == ord("_") else ord(" ") for byte in range(128)) + b" " * 128


def is_code(path: str) -> bool:
    return not _NOT_CODE.search(path)


class Terms:
    """A set of names and other literal texts. A name is found only as a whole word."""

    def __init__(self, terms: Iterable[str]) -> None:
        encoded = {term.encode() for term in terms}
        self.words = {term for term in encoded if term.translate(_SEPARATORS).split() == [term]}
        self.phrases = encoded - self.words

    def __bool__(self) -> bool:
        return bool(self.words or self.phrases)

    def found_in(self, data: bytes) -> set[bytes]:
        found = self.words.intersection(data.translate(_SEPARATORS).split())
        return found | {phrase for phrase in self.phrases if phrase in data}

    def drop(self, found: set[bytes]) -> None:
        self.words -= found
        self.phrases -= found

    def remaining(self) -> set[str]:
        return {term.decode() for term in self.words | self.phrases}


class Codebase:
    """`is_setup` tells the agents' own files, which are no evidence of what the code holds."""

    def __init__(
        self, workspace: Workspace, listing: list[str], history: History, is_setup: Callable[[str], bool]
    ) -> None:
        self.workspace, self.listing, self.history, self._is_setup = workspace, listing, history, is_setup

    def counts(self, path: str) -> bool:
        return is_code(path) and not self._is_setup(path)

    @cached_property
    def _files(self) -> list[str] | None:
        """None if there is too much to read."""
        sizes = {path: self.workspace.size(path) for path in filter(self.counts, self.listing)}
        small = [path for path, size in sizes.items() if size <= MAX_FILE_BYTES]
        return small if sum(sizes[path] for path in small) <= MAX_PRESENT_BYTES else None

    def absent(self, wanted: Iterable[str]) -> set[str]:
        """Those that no file of code holds, or is named after."""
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
        """For each pattern, the first file that matches it, and the text that does."""
        found: dict[str, tuple[str, str]] = {}
        if not patterns:
            return found
        for path in self._files or ():
            data = self.workspace.try_bytes(path) or b""
            for pattern in patterns - found.keys():
                if match := re.search(pattern.encode(), data):
                    found[pattern] = path, text_of(match[0])
        return found

    def replaced_since(self, moments: Iterable[Commit]) -> list[Revision]:
        """For each moment and each file, the first change from then on, oldest first. `before` is what stood then."""
        ages = sorted({moment.age for moment in moments})
        found = []
        for path, own in self.history.revisions.items():
            if not self.counts(path):
                continue
            older_ages = [revision.commit.age for revision in own[1:]] + [MAX_COMMITS]
            for revision, older in zip(own, older_ages, strict=True):
                if revision.before and bisect_left(ages, revision.commit.age) < bisect_right(ages, older):
                    found.append(revision)
        return sorted(found, reverse=True)

    def earlier_contents(self, revisions: list[Revision]) -> Iterator[tuple[Revision, bytes]]:
        """What each change replaced, in the order given, as far as the budget goes."""
        sizes = self.history.sizes({revision.before for revision in revisions})
        batch: list[Revision] = []
        in_batch = in_all = 0
        for revision in revisions:
            size = sizes.get(revision.before)
            if size is None or size > MAX_FILE_BYTES or in_all + size > MAX_PAST_BYTES:
                continue
            batch.append(revision)
            in_batch, in_all = in_batch + size, in_all + size
            if in_batch > _BATCH_BYTES:
                yield from self._read(batch)
                batch, in_batch = [], 0
        yield from self._read(batch)

    def _read(self, revisions: list[Revision]) -> Iterator[tuple[Revision, bytes]]:
        contents = self.history.read({revision.before for revision in revisions})
        return ((revision, contents[revision.before]) for revision in revisions if revision.before in contents)

    def removals(self, last_seen: dict[str, Revision]) -> dict[str, Revision]:
        """The change that took each term out of a file, given one whose `before` has it. All are bisected together."""
        suspects = {}
        for term, seen in last_seen.items():
            own = self.history.revisions[seen.path]
            suspects[term] = [revision for revision in own[: own.index(seen) + 1] if revision.before]
        while middles := {term: own[(len(own) - 1) // 2] for term, own in suspects.items() if len(own) > 1}:
            contents = dict(self.earlier_contents(list(set(middles.values()))))
            for term, middle in middles.items():
                own = suspects[term]
                split = own.index(middle) + 1
                suspects[term] = own[:split] if term.encode() in contents.get(middle, b"") else own[split:]
        return {term: own[0] for term, own in suspects.items()}
