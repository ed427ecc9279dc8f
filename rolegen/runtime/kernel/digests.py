"""The digests in receipts: of a file, a task, or all that a folder or a glob holds."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterable, Sequence
from functools import cached_property

from . import files, globs, paths, snapshot, status, wording
from .git import git_text, head_commit, listed_files

TASK = "task:"
"""Starts the digest of a task, in which neither the status nor the formatting counts."""
CHANGED = "changed"
"""In place of a digest, where the content is not the one that was checked."""


def digest(data: bytes) -> str:
    return _of_pieces([data])


def _of_pieces(pieces: Iterable[bytes]) -> str:
    """Line ends never count."""
    total, held = hashlib.sha256(), b""
    for piece in pieces:
        data = held + piece
        held = b"\r" if data.endswith(b"\r") else b""
        total.update(data[: len(data) - len(held)].replace(b"\r\n", b"\n"))
    total.update(held)
    return total.hexdigest()


def of_verdict(data: bytes) -> str:
    return wording.digest(files.text_of(data))


def of_task(data: bytes) -> str:
    return TASK + wording.digest(status.without_status(files.text_of(data).replace("\r\n", "\n")))


class Digests:
    """Of the tree at `root` as it is now. `records` are the gate's own paperwork, which is never part of the work."""

    def __init__(self, root: str, records: Sequence[str], tasks: Sequence[str]) -> None:
        self.root, self.records, self.tasks = root, [".rolegen/**", *records], list(tasks)
        self._files: dict[str, str | None] = {}
        self._listings: dict[str, dict[str, str]] = {}

    @cached_property
    def listed(self) -> set[str]:
        """The files that git sees; none outside a repository."""
        return set(listed_files(self.root) or ())

    def is_record(self, path: str) -> bool:
        return globs.covers(self.records, path)

    def is_many(self, path: str) -> bool:
        """Whether it names a folder or a glob."""
        full = os.path.join(self.root, path)
        if os.path.isdir(full):
            return path not in self.listed or os.path.islink(full)
        return "*" in path and not os.path.lexists(full)

    def of(self, path: str, like: str | None = None) -> str | None:
        """None if there is nothing. `like` is an earlier digest, which says whether the file was taken as a task."""
        if self.is_many(path):
            listing = self.listing(path)
            return digest(json.dumps(sorted(listing.items())).encode()) if listing else None
        return self.of_file(path, like.startswith(TASK) if like else None)

    def of_file(self, path: str, is_task: bool | None = None) -> str | None:
        if is_task or (is_task is None and globs.covers(self.tasks, path)):
            data = files.read_bytes(self.root, path, files.MAX_TEXT_BYTES)
            return None if data is None else of_task(data)
        if path not in self._files:
            self._files[path] = self._read(path)
        return self._files[path]

    def _read(self, path: str) -> str | None:
        full = os.path.join(self.root, path)
        try:
            if os.path.isfile(full):
                return _of_pieces(files.read_chunks(full))
            if os.path.islink(full):
                return digest(os.fsencode(os.readlink(full)))
        except (OSError, ValueError):
            return None
        return self._of_submodule(path, full) if os.path.isdir(full) else None

    def _of_submodule(self, path: str, full: str) -> str | None:
        """Its commit, which a clone knows without checking it out, and whatever is uncommitted in it."""
        if not paths.is_checkout(full):
            return git_text(self.root, "rev-parse", "--verify", "-q", f":./{path}")
        dirty = {name: self.of_file(f"{path}/{name}") for name in sorted(snapshot.dirty(full))}
        return digest(json.dumps([head_commit(full), dirty]).encode()) if dirty else head_commit(full)

    def listing(self, path: str) -> dict[str, str]:
        """The digest of each file that a folder or a glob holds."""
        if path not in self._listings:
            found = ((file, self.of_file(file)) for file in self._files_under(path))
            self._listings[path] = {file: value for file, value in found if value}
        return self._listings[path]

    def _files_under(self, path: str) -> set[str]:
        """What git ignores is left out, unless that is all there is. Links to folders of the project are followed."""
        found: set[str] = set()
        todo, seen = [path], {path}
        while todo:
            glob = todo.pop()
            inside = [file for file in self.listed if holds(glob, file)]
            start = "" if glob == "." else globs.prefix(glob)
            inside = inside or [file for file in snapshot.walk(self.root, start) if holds(glob, file)]
            found.update(inside)
            targets = {self._linked_folder(file) for file in inside} - seen - {""}
            todo += targets
            seen |= targets
        return {file for file in found if not snapshot.is_excluded(file) and not self.is_record(file)}

    def _linked_folder(self, path: str) -> str:
        full = os.path.join(self.root, path)
        if not os.path.islink(full) or not os.path.isdir(full):
            return ""
        return paths.within(os.path.realpath(full), self.root) or ""


def holds(entry: str, path: str) -> bool:
    """Whether `path` is the checked `entry`, or lies in it."""
    if entry in (".", path) or path.startswith(f"{entry}/"):
        return True
    return "*" in entry and globs.matches(entry, path)
