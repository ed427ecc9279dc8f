"""Work out what a client gives its main agent to read: which guideline files, in which order, and up to what size."""

import posixpath
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from rolegen.core.files import relative
from rolegen.core.source import MAX_BYTES, Source, text_of
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel import globs
from rolegen.prose.markdown import header_end, scan
from rolegen.spec.values import glob_fault, line_fault


class Reading(NamedTuple):
    """How a client finds its guidelines, in each folder from the top of the repository down to where it starts."""

    choices: tuple[tuple[str, ...], ...]
    """Groups of paths. It loads the first group that has a file, and no other."""
    chooses_in_each_folder: bool = False
    """Otherwise a file in any of the folders hides the later groups in all of them."""
    skips_empty: bool = False
    """Whether an empty file hides nothing."""
    personal: tuple[str, ...] = ()
    """The files among `choices` that users often keep out of git."""
    more: tuple[str, ...] = ()
    """Globs for the files that it loads as well."""
    always_applies: Callable[[str], bool] = lambda header: True
    """Whether a file among `more` that has this header is loaded at the start, and not only for some paths."""
    import_pattern: str = ""
    """Matches an import such as `@docs/style.md`. Group 1 is the path."""
    import_depth: int = 0
    ignores_imports_in: tuple[str, ...] = ()
    drops_comments: bool = False
    max_bytes: int = MAX_BYTES
    """The limit for all files among `choices` together."""
    size_hint: str = ""
    excluded: tuple[str, ...] = ()
    """Globs for the absolute paths that its settings exclude."""
    from_settings: tuple[tuple[str, str], ...] = ()
    """The instructions that are written in a settings file, each with that file's path."""


class LoadedFile(NamedTuple):
    path: str
    text: str
    """As much of the file as reaches the model."""


class LeftOut(NamedTuple):
    """Why a file, or its end, does not reach the model, and what to do about it."""

    reason: str
    hint: str


def _without_comments(text: str) -> str:
    """Return a text without the HTML comments that start a line, outside code."""
    kept, in_comment = [], False
    for _, line, kind in scan(text.split("\n")):
        if in_comment or (kind == "text" and line.lstrip(" ").startswith("<!--")):
            _, end, line = line.partition("-->")
            in_comment = not end
        kept.append(line)
    return "\n".join(kept)


def imports_of(reading: Reading, path: str, text: str) -> list[str]:
    """Return the files that the client imports from a guideline. An import in code is only text."""
    if not reading.import_depth or "@" not in text or path.endswith(reading.ignores_imports_in):
        return []
    lines = (_without_comments(text) if reading.drops_comments else text).split("\n")
    prose = (re.sub("`[^`]*`", "", line) for _, line, kind in scan(lines) if kind == "text" and "@" in line)
    names = (name for line in prose for name in re.findall(reading.import_pattern, line))
    return [posixpath.normpath(posixpath.join(posixpath.dirname(path), name)) for name in names]


class MainAgentText:
    """The guidelines that one client loads when it starts at the workspace's root.

    A personal file that git ignores counts only with `local`. The files in the user's home folder never count.
    """

    def __init__(self, workspace: Workspace, title: str, reading: Reading, local: bool = False) -> None:
        self._workspace, self._title, self._reading, self._local = workspace, title, reading, local
        self.files = [LoadedFile(*each) for each in reading.from_settings]
        self.left_out: dict[str, LeftOut] = {}
        """The files that it would load, but that are hidden, excluded, unreadable or cut off."""
        self.room: dict[Path, int] = {}
        """How many bytes it would read of each file that it chose by name, by the file's real path."""
        self._texts: dict[Path, str] = {}
        top = workspace.repository_root
        self._boundary = workspace.resolve(str(top or workspace.root))
        self._folders = [relative(each.root, workspace.root) for each in workspace.ancestors()][::-1] if top else ["."]
        room = reading.max_bytes
        for path in self._chosen():
            self.room[workspace.resolve(path)] = room
            self._load(path, room, depth=0)
            room = max(room - workspace.size(path), 0)
        for path in self._more():
            self._load(path, MAX_BYTES, depth=0)

    @property
    def text(self) -> str:
        return "\n".join(file.text for file in self.files)

    def text_of(self, path: str) -> str:
        """Return as much of a file as reaches the model, under this name or through a link."""
        return self._texts.get(self._workspace.resolve(path), "")

    def why_not(self, path: str) -> LeftOut | None:
        """Return why not all of a file reaches the model, or None if it does."""
        real = self._workspace.resolve(path)
        causes = (cause for other, cause in self.left_out.items() if self._workspace.resolve(other) == real)
        unknown = LeftOut(f"{self._title} does not load {path}", "move the text to a file that it loads")
        return next(causes, None if real in self._texts else unknown)

    def _chosen(self) -> Iterator[str]:
        reading = self._reading
        for folders in [[each] for each in self._folders] if reading.chooses_in_each_folder else [self._folders]:
            groups = [[_join(folder, name) for folder in folders for name in group] for group in reading.choices]
            chosen, *hidden = [found for group in groups if (found := list(filter(self._counts, group)))] or [[]]
            for path in (path for group in hidden for path in group):
                first = chosen[0]
                line = f"@{posixpath.relpath(self._workspace.root / path, (self._workspace.root / first).parent)}"
                hint = f"add the line `{line}` to {first}" if reading.import_depth else f"join the two in {path}"
                self.left_out[path] = LeftOut(f"{self._title} reads {first} in place of {path}", hint)
            yield from chosen

    def _counts(self, path: str) -> bool:
        workspace, reading = self._workspace, self._reading
        if not workspace.is_file(path) or (reading.skips_empty and not workspace.size(path)) or self._excludes(path):
            return False
        return self._local or not (path.endswith(reading.personal) and workspace.ignored([path]))

    def _excludes(self, path: str) -> bool:
        absolute = posixpath.normpath((self._workspace.root / path).as_posix()).lstrip("/")
        patterns = (glob.lstrip("/") for glob in self._reading.excluded)
        is_excluded = any(not glob_fault(glob) and globs.matches(glob, absolute) for glob in patterns)
        if is_excluded:
            self.left_out[path] = LeftOut(f"the settings of {self._title} exclude {path}", "remove that setting")
        return is_excluded

    def _more(self) -> Iterator[str]:
        for folder in self._folders:
            for glob in (glob for glob in self._reading.more if not (line_fault(glob) or glob_fault(glob))):
                for name in self._workspace.at(folder).matching(glob.removeprefix("./")):
                    source = self._workspace.try_read(_join(folder, name)) or Source(name, "")
                    if self._reading.always_applies("\n".join(source.lines[: header_end(source.lines)])):
                        yield _join(folder, name)

    def _load(self, path: str, room: int, depth: int) -> None:
        workspace, reading = self._workspace, self._reading
        real = workspace.resolve(path)
        if real in self._texts or not workspace.is_file(path) or self._excludes(path):
            return
        if depth and not real.is_relative_to(self._boundary):
            return
        self.left_out = {other: cause for other, cause in self.left_out.items() if workspace.resolve(other) != real}
        data = workspace.try_bytes(path, room) or b""
        if b"\0" in data[:4]:
            self.left_out[path] = LeftOut(f"{self._title} cannot read the encoding of {path}", "save it as UTF-8")
            return
        if workspace.size(path) > room:
            reason = f"{self._title} reads only the first {room:,} bytes of {path}"
            self.left_out[path] = LeftOut(reason, reading.size_hint or "shorten it")
        text = Source(path, text_of(data)).text
        self._texts[real] = _without_comments(text) if reading.drops_comments else text
        self.files.append(LoadedFile(path, self._texts[real]))
        for imported in imports_of(reading, path, text) if depth < reading.import_depth else ():
            self._load(imported, MAX_BYTES, depth + 1)


def _join(folder: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(folder, name))
