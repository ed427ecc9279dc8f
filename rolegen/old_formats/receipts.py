"""For earlier releases: receipts of versions 1 to 3, and the digests in them.

They record what a file became, and not what it was. Of several on one file, the one with the latest time counts.
"""

import hashlib
import json
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property

from rolegen.guard.kernel import files, globs, paths, snapshot, status
from rolegen.guard.kernel.contents import TASK, Contents, Entries, contains
from rolegen.guard.kernel.git import git_text, head_commit, listed_files
from rolegen.guard.kernel.receipts import ANY, Change, Receipt, by_recorded_name

# A horizontal rule, a heading's underline or a table's separator row: `---`, `===` or `|---|---|`.
_RULER = r"[-=*_|: \t]{3,}$"
# The markers of quotes, list items and headings: `>`, `-`, `1.` or `##`.
_MARKERS = r"(?:[ \t]*(?:>|(?:[-*+]|#+|\d+[.)])(?=\s)))+"
_LINE_START = re.compile(rf"^(?:{_RULER}|{_MARKERS})", re.MULTILINE)
_IGNORED_CHARACTERS = b" \t\r\n\"'*_\\,;()|"


def digest(text: str) -> str:
    """Return a SHA-256 that ignores spacing, wrapping, list markers, quotes, emphasis and escapes."""
    without_markers = _LINE_START.sub("", text.replace("\r\n", "\n"))
    return hashlib.sha256(without_markers.encode("utf-8", "replace").translate(None, _IGNORED_CHARACTERS)).hexdigest()


# For earlier releases: the digests in receipts of versions 1 and 2, which are taken from the files on disk.

_STATUS_LINE = re.compile(r"""[\s>*_-]*(?:status|статус)[*_\s]*:""", re.IGNORECASE)
_STATUS_SEARCH_LINES = 20


def digest_of_chunks(chunks: Iterable[bytes]) -> str:
    """Return the SHA-256 of the data, with CRLF read as LF."""
    hasher, pending = hashlib.sha256(), b""
    for chunk in chunks:
        data = pending + chunk
        pending = b"\r" if data.endswith(b"\r") else b""
        hasher.update(data[: len(data) - len(pending)].replace(b"\r\n", b"\n"))
    hasher.update(pending)
    return hasher.hexdigest()


class Version2(Contents):
    """The digests of version 2. `current` is the same project as today's receipts see it."""

    def __init__(self, current: Contents) -> None:
        super().__init__(current.tree, current.records, current.tasks)
        self.root = current.tree.root
        self._digests: dict[str, str | None] = {}

    @cached_property
    def _listed(self) -> set[str]:
        return set(listed_files(self.root) or ())

    def preload(self, paths: Iterable[str]) -> None:
        """Do nothing, because these digests do not come from git."""

    def is_group(self, entry: str) -> bool:
        full = os.path.join(self.root, entry)
        if os.path.isdir(full):
            return entry not in self._listed or os.path.islink(full)
        return "*" in entry and not os.path.lexists(full)

    def of_file(self, path: str, is_task: bool | None = None) -> str | None:
        if is_task or (is_task is None and globs.covers(self.tasks, path)):
            data = files.read_bytes(self.root, path, files.MAX_TEXT_BYTES)
            if data is None:
                return None
            return TASK + digest(status.without_status(files.text_of(data).replace("\r\n", "\n")))
        if path not in self._digests:
            self._digests[path] = self._read(path)
        return self._digests[path]

    def _read(self, path: str) -> str | None:
        full = os.path.join(self.root, path)
        try:
            if os.path.isfile(full):
                return digest_of_chunks(files.read_chunks(full))
            if os.path.islink(full):
                return digest_of_chunks([os.fsencode(os.readlink(full))])
        except (OSError, ValueError):
            return None
        return self._of_submodule(path, full) if os.path.isdir(full) else None

    def _of_submodule(self, path: str, full: str) -> str | None:
        if not paths.is_checkout(full):
            return git_text(self.root, "rev-parse", "--verify", "-q", f":./{path}")
        dirty = {name: self.of_file(f"{path}/{name}") for name in sorted(snapshot.dirty(full))}
        return digest_of_chunks([json.dumps([head_commit(full), dirty]).encode()]) if dirty else head_commit(full)

    def _find_files(self, entry: str) -> set[str]:
        found: set[str] = set()
        todo, seen = [entry], {entry}
        while todo:
            glob = todo.pop()
            inside = [file for file in self._listed if contains(glob, file)]
            start = "" if glob == "." else globs.prefix(glob)
            inside = inside or [file for file in snapshot.walk(self.root, start) if contains(glob, file)]
            found.update(inside)
            targets = {self._linked_folder(file) for file in inside} - seen - {""}
            todo += targets
            seen |= targets
        return {file for file in found if not snapshot.is_excluded(file)}

    def _linked_folder(self, path: str) -> str:
        full = os.path.join(self.root, path)
        if not os.path.islink(full) or not os.path.isdir(full):
            return ""
        return paths.within(os.path.realpath(full), self.root) or ""


class Version1(Version2):
    """The digests of version 1. It did not know tasks or journals, and ignored an early status line in any document."""

    def __init__(self, current: Contents, verdict_files: list[str]) -> None:
        super().__init__(Contents(current.tree, verdict_files, ()))

    def is_group(self, entry: str) -> bool:
        return os.path.isdir(os.path.join(self.root, entry)) or super().is_group(entry)

    def of_file(self, path: str, is_task: bool | None = None) -> str | None:
        if not os.path.isfile(os.path.join(self.root, path)):
            return None
        if path.endswith((".md", ".markdown", ".txt")):
            return _of_document(files.read_bytes(self.root, path) or b"")
        return super().of_file(path, is_task=False)

    def _find_files(self, entry: str) -> set[str]:
        glob = "**" if entry == "." else entry
        inside = (file for file in self._listed or snapshot.walk(self.root) if globs.matches(glob, file))
        return {file for file in inside if not snapshot.is_excluded(file)}


def _of_document(data: bytes) -> str:
    lines = data.replace(b"\r\n", b"\n").decode("utf-8-sig", "surrogateescape").split("\n")
    rulers = [index for index, line in enumerate(lines) if line.strip() == "---"]
    header_end = rulers[1] if len(rulers) > 1 and rulers[0] == 0 else 0
    for index, line in enumerate(lines[: header_end + _STATUS_SEARCH_LINES]):
        if _STATUS_LINE.match(line.lstrip("\ufeff")):
            del lines[index]
            break
    return hashlib.sha256("\n".join(lines).strip("\n").encode("utf-8", "surrogateescape")).hexdigest()


def with_changes(
    receipts: list[Receipt], paths: Collection[str], current: Contents, contents_for: Callable[[Receipt], Contents]
) -> Iterator[Receipt]:
    """Yield the receipts, newest first, with `changes` for those of `paths` that they judge.

    `contents_for` returns the current files as a receipt's version of the format identifies them.
    """
    wanted = by_recorded_name(paths) if receipts else {}
    groups = Entries(entry for receipt in receipts for entry in receipt.checked if entry not in wanted)
    members: dict[str, list[str]] = {}
    for path in paths if receipts else ():
        for entry in groups.containing(path):
            members.setdefault(entry, []).append(path)
    current.preload(wanted.values())
    decided: set[tuple[str | None, str]] = set()
    for receipt in sorted(receipts, key=lambda receipt: receipt.time)[::-1]:
        contents, changes, unchanged = contents_for(receipt), {}, []
        for name, recorded in (*(receipt.files or {}).items(), *receipt.checked.items()):
            if name in wanted and recorded == contents.of_file(wanted[name]):
                unchanged.append(wanted[name])
            elif name in wanted and receipt.passed:
                changes[wanted[name]] = Change(recorded or "", {ANY: None})
            elif name in members and contents.is_group(name) and recorded == contents.of(name):
                listing = contents.listing(name)
                unchanged += [path for path in members[name] if path in listing or not contents.of_file(path)]
        for path in unchanged:
            if receipt.passed or (receipt.role, path) not in decided:
                changes[path] = Change(current.tree.version(path), {ANY: None})
            decided.add((receipt.role, path))
        yield receipt._replace(changes=changes)


def digests_of_verdict(version: int, data: bytes, committed: Iterable[bytes]) -> list[str]:
    """Return the digests that a receipt of version 1 or 2 may have for a verdict file.

    Version 1 hashed the exact bytes, so the file's `committed` texts from before a formatter ran count too.
    """
    words = digest(files.text_of(data))
    if version == 2:
        return [words]
    return [digest_of_chunks([text]) for text in (data, *committed) if digest(files.text_of(text)) == words]
