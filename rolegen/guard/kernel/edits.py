"""Tell whether two changes to a file are the same edit, made on different bases.

A fingerprint finds the candidates without a diff. Git's own merge then confirms that the edit is at the same place.
"""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable, Mapping
from zlib import crc32

from . import files
from .git import git
from .receipts import Change
from .trees import BATCH, Tree, is_content_of, read_versions

# Of the versions that a file had on a branch, only the base and this many of the latest get a fingerprint.
_MAX_FINGERPRINTS = 10


class Edits:
    """Compares versions of files. A version is in git, or is that of a file in `tree`."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._sums: dict[str, int | None] = {}
        self._paths: dict[str, str] = {}
        self._merged: dict[tuple[str, ...], bool] = {}

    def preload(self, versions: Iterable[tuple[str, str]]) -> None:
        """Prepare for calls of `fingerprint`. Each of `versions` is a path and a version of that file."""
        new = {version: path for path, version in versions if version not in self._sums}
        self._paths.update(new)
        todo = list(new)
        for start in range(0, len(todo), BATCH):
            batch = todo[start : start + BATCH]
            found = self._read(batch)
            self._sums.update({version: _sum(version, found.get(version)) for version in batch})

    def fingerprint(self, before: str, after: str) -> int | None:
        """Return a number that depends only on the mode and the lines that an edit changes, and on their neighbours."""
        old, new = self._sums[before], self._sums[after]
        return None if old is None or new is None else new - old

    def changes(self, earlier: Mapping[str, list[str]]) -> dict[str, Change]:
        """Return the changes that led to the files in the tree, given the versions that each had, oldest first."""
        pairs = {
            (path, before): self.tree.version(path)
            for path, versions in earlier.items()
            for before in (versions[0], *versions[-_MAX_FINGERPRINTS:])
            if before and self.tree.version(path)
        }
        self.preload((path, version) for (path, before), after in pairs.items() for version in (before, after))
        prints = {key: self.fingerprint(key[1], after) for key, after in pairs.items()}
        return {
            path: Change(self.tree.version(path), {before: prints.get((path, before)) for before in versions})
            for path, versions in earlier.items()
        }

    def is_rebased(self, judged: tuple[str, str], before: str, after: str) -> bool:
        """Return whether the change from `before` to `after` is the `judged` one, whose fingerprint it has.

        After a rebase, the version that was judged may be in no commit. So it is made again from the judged base. If
        that is gone too, as after a squash of the branch below, the fingerprint decides.
        """
        key = (*judged, before, after)
        if key not in self._merged:
            texts = self._read([judged[0], before, after])
            self._merged[key] = True
            if judged[0] in texts:
                original = _merge(texts[before], texts[judged[0]], texts[after])
                self._merged[key] = (
                    original is not None
                    and is_content_of(judged[1], original)
                    and _merge(texts[judged[0]], texts[before], original) == texts[after]
                )
        return self._merged[key]

    def is_clean_merge(self, path: str, base: str, ours: str, theirs: str, result: str) -> bool:
        """Return whether `result` is what git makes of two versions, with no conflict and no further edit."""
        key = (path, base, ours, theirs, result)
        if key not in self._merged:
            self._paths.setdefault(result, path)
            texts = self._read(key[1:])
            mode = theirs[:6] if ours[:6] == base[:6] else ours[:6]
            is_possible = texts.keys() == set(key[1:]) and mode == result[:6]
            self._merged[key] = is_possible and _merge(texts[base], texts[ours], texts[theirs]) == texts[result]
        return self._merged[key]

    def _read(self, versions: Iterable[str]) -> dict[str, bytes]:
        versions = list(versions)
        found = read_versions(self.tree.root, versions)
        for version in versions:
            if version not in found and version.startswith("100") and version in self._paths:
                on_disk = files.read_bytes(self.tree.root, self._paths[version], files.MAX_TEXT_BYTES) or b""
                spellings = (on_disk, on_disk.replace(b"\r\n", b"\n"))
                found.update((version, data) for data in spellings if is_content_of(version, data))
        return found


def _sum(version: str, data: bytes | None) -> int | None:
    """Return the sum of the checksums of a file's mode and of each two adjacent lines. None if it is not text."""
    if data is None or b"\0" in data:
        return None
    lines = [b"", *data.splitlines(keepends=True), b""]
    return crc32(version[:6].encode()) + sum(map(crc32, lines[1:], map(crc32, lines)))


def _merge(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """Return the merged text, or None if there is a conflict."""
    with tempfile.TemporaryDirectory(prefix="rolegen-") as folder:
        for name, data in (("ours", ours), ("base", base), ("theirs", theirs)):
            with open(os.path.join(folder, name), "wb") as stream:
                stream.write(data)
        return git(folder, "merge-file", "--stdout", "--quiet", "ours", "base", "theirs")
