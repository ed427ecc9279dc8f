"""The values that a receipt records for what a verdict lists: a file, a task, a folder or a glob."""

from __future__ import annotations

import hashlib
import json
from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from . import files, globs, text_digest
from .git import ignored
from .trees import Tree

TASK = "task:"
"""Starts the digest of a task, which ignores the task's status and its formatting."""


def verdict_digest(data: bytes) -> str:
    return text_digest.digest(files.text_of(data))


def task_digest(data: bytes) -> str:
    from .status import without_status  # a guard has this module only if the spec has tasks

    return TASK + text_digest.digest(without_status(files.text_of(data).replace("\r\n", "\n")))


def text_digest_of(data: bytes, is_task: bool) -> str:
    return task_digest(data) if is_task else verdict_digest(data)


def contains(entry: str, path: str) -> bool:
    """Return whether `path` is the file `entry`, is inside that folder, or matches that glob."""
    if entry in (".", path) or path.startswith(f"{entry}/"):
        return True
    return "*" in entry and globs.matches(entry, path)


class Entries:
    """A set of files, folders and globs, for testing many paths against."""

    def __init__(self, entries: Iterable[str]) -> None:
        self._all = set(entries)
        self._globs = [entry for entry in self._all if "*" in entry]
        self.linked: dict[str, list[str]] = {}
        """For a file that is outside an entry, the entries that lead to it through a link."""

    def containing(self, path: str) -> list[str]:
        """Return the entries that contain `path`."""
        found = [glob for glob in self._globs if globs.matches(glob, path)] + self.linked.get(path, [])
        while path:
            if path in self._all:
                found.append(path)
            path = path.rpartition("/")[0]
        return [*found, "."] if "." in self._all else found


class Contents:
    """A tree, with the gate's settings. `records` are globs for verdicts and journals, and `tasks` for task files."""

    def __init__(self, tree: Tree, records: Sequence[str], tasks: Sequence[str]) -> None:
        self.tree, self.records, self.tasks = tree, list(records), list(tasks)
        self._task_digests: dict[str, str | None] = {}
        self._listings: dict[str, dict[str, str]] = {}
        self._group_digests: dict[str, str | None] = {}

    def is_record(self, path: str) -> bool:
        """Return whether the file is one of the gate's own, and so is never part of the checked work."""
        return path.startswith(".rolegen/") or globs.covers(self.records, path)

    def without_ignored(self, entries: Sequence[str]) -> list[str]:
        """Return the entries whose value may be committed: the tasks, and those that have no file that git ignores."""
        unlisted = (entry for entry in entries if entry not in self.tree.files and not globs.covers(self.tasks, entry))
        inside = {entry: self._find_files(entry) if self.is_group(entry) else {entry} for entry in unlisted}
        private = ignored(self.tree.root, set().union(*inside.values()).difference(self.tree.files))
        return [entry for entry in entries if private.isdisjoint(inside.get(entry, ()))]

    def covered(self, covers: Sequence[str], paths: Iterable[str]) -> list[str]:
        """Return those of `paths` that need a pass when they change. Records and tasks never do."""
        return sorted(path for path in paths if globs.covers(covers, path) and self.is_work(path))

    def is_work(self, path: str) -> bool:
        return not self.is_record(path) and not globs.covers(self.tasks, path)

    def preload(self, paths: Iterable[str]) -> None:
        """Prepare for calls of `of` on many files."""
        self.tree.preload(paths)

    def is_group(self, entry: str) -> bool:
        """Return whether the entry is not a file, and so can only be a folder or a glob."""
        return entry not in self.tree.files and (entry == "." or self.tree.id(entry) is None)

    def of(self, entry: str, like: str | None = None) -> str | None:
        """Return the value to record for an entry, or None if nothing is there.

        `like` is a value that was recorded for it earlier. It says whether the file was then treated as a task.
        """
        if not self.is_group(entry):
            return self.of_file(entry, like.startswith(TASK) if like else None)
        if entry not in self._group_digests:
            listing = sorted(self.listing(entry).items())
            self._group_digests[entry] = hashlib.sha256(json.dumps(listing).encode()).hexdigest() if listing else None
        return self._group_digests[entry]

    def of_file(self, path: str, is_task: bool | None = None) -> str | None:
        if is_task or (is_task is None and globs.covers(self.tasks, path)):
            if path not in self._task_digests:
                data = self.tree.read(path)
                self._task_digests[path] = None if data is None else task_digest(data)
            return self._task_digests[path]
        return self.tree.id(path)

    def index(self, entries: Collection[str]) -> Entries:
        """Return the entries, for asking which of them contain a file or lead to it."""
        index = Entries(entries)
        for entry in entries:
            for path in self.listing(entry) if entry != "." and self.is_group(entry) else ():
                if not contains(entry, path):
                    index.linked.setdefault(path, []).append(entry)
        return index

    def listing(self, entry: str) -> dict[str, str]:
        """Return the value of each file in a folder or a glob, except the records."""
        if entry not in self._listings:
            paths = [path for path in self._find_files(entry) if not self.is_record(path)]
            self.preload(paths)
            self._listings[entry] = {path: value for path in paths if (value := self.of_file(path))}
        return self._listings[entry]

    def _find_files(self, entry: str) -> set[str]:
        """Return the files in an entry, and those that its links lead to.

        For earlier releases, whose receipts may list an ignored folder: its files count if there are no others.
        """
        found: set[str] = set()
        todo, seen = [entry], {entry}
        while todo:
            current = todo.pop()
            inside = self._files_in(current)
            if not inside and current == entry:
                inside = [path for path in self.tree.ignored_files(entry) if contains(entry, path)]
            found.update(inside)
            self.tree.preload(inside)
            targets = {target for path in inside if (target := self.tree.link_target(path))} - seen
            todo += targets
            seen |= targets
        return found

    def _files_in(self, entry: str) -> list[str]:
        start = "" if entry == "." else globs.literal_start(entry)
        first, end = (bisect_left(self._sorted_files, bound) for bound in (start, start + chr(0x10FFFF)))
        return [path for path in self._sorted_files[first:end] if contains(entry, path)]

    @cached_property
    def _sorted_files(self) -> list[str]:
        return sorted(self.tree.files)
