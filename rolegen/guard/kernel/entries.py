"""Resolve the entries under a verdict's `checked:` to paths of the project.

An entry is one file, folder or glob, from the project's root. It may be quoted, be a Markdown link, have a line number,
or say how the file changed. Any other text makes it unclear: we cannot tell `a.py (all)` from `a.py (skipped)`.
"""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from . import globs, paths
from .contents import Contents, contains
from .work import deleted_files

_MAX_LENGTH = 1000
# The parts of a line between commas or semicolons. A separator inside a code span or brackets does not count.
_PART = re.compile(r"(?:`[^`]*`|\{[^{}]*\}|\([^()]*\)|\[[^\[\]]*\]|[^,;])+")
_LINK = re.compile(r"\[[^\]]*\]\(<?([^)>]+)>?\)")
_WRAPPED = re.compile(r"""`(.+)`|\*\*([^*]+)\*\*|"(.+)"|'(.+)'|<(.+)>|«(.+)»|“(.+)”|\[(.+)\]|\((.+)\)|@(.+)""")
# A place in a file: `:10-20`, `#L10`, `#heading`, `::test_one`, `:parse()` or ` (lines 1-20)`.
_POSITION = re.compile(
    r"(?:(?::L?\d+(?:[-–]L?\d+)?){1,2}|#[\w-]+|::[\w:\[\].-]+|:[A-Za-z_]\w*(?:\(\))?| ?\((?:L|lines? )?[\d–L, -]+\))$"
)
_CHANGE = "(?:deleted|removed|added|new|new file|modified|changed|удал[её]н|добавлен|новый|измен[её]н)"
_WITH_CHANGE = re.compile(rf"(?:{_CHANGE}:|\[x\]) +(.+)|(.+?) +(?:\({_CHANGE}\)|[—–-] {_CHANGE})", re.IGNORECASE)
_RENAME = re.compile(r"(.+) +\((?:renamed|moved) (?:from|to) (.+)\)|(?:renamed: +)?(.+?) +(?:->|→) +(.+)")


class Listed(NamedTuple):
    paths: list[str]
    """The files, folders and globs that the entries name, without verdicts, journals and what git ignores."""
    unclear: list[str]
    """The entries that are not exactly a path of the project."""

    @property
    def is_vague(self) -> bool:
        """An unclear entry, such as "except b.py", may limit the others. So then none of them is certain."""
        return bool(self.unclear) or not self.paths


class Resolver:
    """Resolves the entries of one verdict. `verdict` is its file, if it has one: links start at that file's folder."""

    def __init__(self, contents: Contents, verdict: str = "") -> None:
        self.contents, self.tree = contents, contents.tree
        self.verdict_folder = posixpath.dirname(verdict)

    def at(self, verdict: str) -> Resolver:
        """Go on to another verdict of the same project."""
        self.verdict_folder = posixpath.dirname(verdict)
        return self

    def resolve(self, lines: Iterable[str]) -> Listed:
        found: list[str] = []
        unclear: list[str] = []
        for line in lines:
            if whole := self._path_named_exactly(line):  # a file name can contain a comma
                found += whole
                continue
            for entry in filter(None, (part.strip() for part in _PART.findall(line))):
                named = self._entry(entry)
                found += named
                if not named:
                    unclear.append(entry[:_MAX_LENGTH])
        work = [path for path in dict.fromkeys(found) if not self.contents.is_record(path)]
        return Listed(self.contents.without_ignored(work), list(dict.fromkeys(unclear)))

    def _path_named_exactly(self, text: str) -> list[str]:
        return self._with_link_target(text) if text in self.tree.files else []

    def _entry(self, entry: str) -> list[str]:
        """Return the paths that an entry names, or none if it is unclear."""
        if len(entry) > _MAX_LENGTH or "\0" in entry:
            return []
        if found := self._one_path(entry):
            return found
        entry = entry.rstrip(".")
        if change := _WITH_CHANGE.fullmatch(entry):
            return self._one_path(change[1] or change[2])
        if rename := _RENAME.fullmatch(entry):
            return self._all_or_none(name for name in rename.groups() if name)
        words = [word for word in entry.split() if word not in ("and", "и")]
        return self._all_or_none(words) if all("/" in word or "." in word for word in words) else []

    def _all_or_none(self, names: Iterable[str]) -> list[str]:
        found = [self._one_path(name) for name in names]
        return [path for each in found for path in each] if all(found) else []

    def _one_path(self, text: str) -> list[str]:
        spellings = list(self._spellings(text))
        for look_up in (self._existing, self._deleted):
            for spelling in spellings:
                if found := look_up(spelling):
                    return found
                alternatives = [look_up(name) for name in _alternatives(spelling)]
                if len(alternatives) > 1 and all(alternatives):
                    return [path for each in alternatives for path in each]
        return []

    def _spellings(self, text: str) -> Iterator[str]:
        """Yield the text as it is written, then with one more layer of markup removed each time."""
        while True:
            if link := _LINK.fullmatch(text):
                text = _POSITION.sub("", link[1]).replace("%20", " ")
                yield posixpath.join(self.verdict_folder, text)
            if wrapped := _WRAPPED.fullmatch(text):
                if text in self.tree.files:
                    yield text
                plainer = wrapped[wrapped.lastindex or 0]
            else:
                yield text
                plainer = _with_less_markup(text)
            if not plainer or plainer == text:
                return
            text = plainer

    def _project_path(self, name: str) -> str | None:
        """Return the path from the root, with the links in its folders followed. None if it is outside the project."""
        folder, last = os.path.split(os.path.abspath(os.path.join(self.tree.root, name)))
        path = paths.within(os.path.join(os.path.realpath(folder), last), os.path.realpath(self.tree.root))
        return "." if path == "" else path

    def _existing(self, name: str) -> list[str]:
        path = self._project_path(name)
        if path is None:
            return []
        if path == "." or not self.contents.is_group(path):
            return self._with_link_target(path)
        is_folder = os.path.isdir(os.path.join(self.tree.root, path))
        return [path] if is_folder or ("*" in path and _is_glob(path) and self.contents.listing(path)) else []

    def _with_link_target(self, path: str) -> list[str]:
        """Return the path and, if it is a link, what it leads to: that is what the verifier read."""
        full = os.path.join(self.tree.root, path)
        target = self._project_path(os.path.realpath(full)) if os.path.islink(full) else None
        return [path, target] if target else [path]

    def _deleted(self, name: str) -> list[str]:
        path = self._project_path(name)
        if path is None or ("*" in path and not _is_glob(path)):
            return []
        is_deleted = path in self._deleted_files or any(contains(path, file) for file in self._deleted_files)
        return [path] if is_deleted else []

    @cached_property
    def _deleted_files(self) -> set[str]:
        return deleted_files(self.tree.root)


def _with_less_markup(text: str) -> str:
    """Return the text without a full stop, a position, or its backslashes: the first of these that it has."""
    if text.endswith(".") and not text.endswith(("..", "/.")):
        return text[:-1]
    return (
        _POSITION.sub("", text) if _POSITION.search(text) else re.sub(r"\\([_*\[\]])", r"\1", text).replace("\\", "/")
    )


def _alternatives(name: str) -> list[str]:
    try:
        return globs.expand(name)
    except ValueError:
        return []


def _is_glob(path: str) -> bool:
    """Return whether the text can be matched as a glob in reasonable time."""
    return bool(_alternatives(path)) and len(re.findall(r"\*+", path)) <= 4
