"""Remember what is on disk between keystrokes, and notice when it changes."""

import os
from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from rolegen.core.cache import cached
from rolegen.core.source import MAX_PROSE_BYTES, Source, decode
from rolegen.core.workspace import Workspace, check_size
from rolegen.guard.kernel import files
from rolegen.guard.kernel.git import git_text
from rolegen.project.history import History
from rolegen.spec.model import SPEC_NAMES

Answer = TypeVar("Answer")
# Each half-typed path adds answers, so their number needs a limit.
_MAX_ANSWERS = 50_000
# An unchanged text gives the same `Source`, and so the results that were cached for it.
_decode = cached(decode)


def _is_not_code(file: Path) -> bool:
    return file.suffix in (".md", ".mdc") or file.name in SPEC_NAMES or file.parent.name == "agents"


class Disk:
    """The files and the history under one folder, as they were when they were first read."""

    def __init__(self, top: Path) -> None:
        self._saved = Workspace(top)
        self._commit, self._times = self._state()
        self._histories: dict[Path, History] = {}
        self.answers: dict[tuple[object, ...], Any] = {}

    def _state(self) -> tuple[str | None, dict[str, int]]:
        """Return the current commit, and when each file was last written, by absolute path."""
        top = self._saved.repository_root or self._saved.root
        times = {}
        for path in Workspace(top).visible_files():
            file = os.path.normpath(os.path.join(top, path))
            with suppress(OSError):
                times[file] = os.stat(file).st_mtime_ns
        return git_text(top, "rev-parse", "HEAD"), times

    def has_changed(self, open_files: Collection[Path]) -> bool:
        """Return whether there is a new commit or a changed file.

        Saving an open role, spec or guideline does not count, because lint reads the editor's text of those anyway.
        """
        commit, times = self._state()
        if commit != self._commit or times.keys() != self._times.keys():
            return True
        written = (Path(file) for file, time in times.items() if time != self._times[file])
        return not all(file in open_files and _is_not_code(file) for file in written)

    def history(self, root: Path) -> History:
        if root not in self._histories:
            self._histories[root] = History(KeptWorkspace(root, {}, self))
        return self._histories[root]

    def remember(self, question: tuple[object, ...], ask: Callable[[], Answer]) -> Answer:
        if question not in self.answers:
            if len(self.answers) >= _MAX_ANSWERS:
                self.answers.clear()
            self.answers[question] = ask()
        answer: Answer = self.answers[question]
        return answer


class KeptWorkspace(Workspace):
    """A workspace that asks git and the file system each question once, and keeps the answer in a `Disk`."""

    def __init__(self, root: Path, unsaved: Mapping[Path, str], disk: Disk) -> None:
        super().__init__(root, unsaved)
        self._disk = disk

    @cached_property
    def _view(self) -> tuple[str, frozenset[str]]:
        """What an answer depends on, besides the disk and the text of the unsaved files."""
        return str(self.root), frozenset(map(str, self._unsaved))

    def _kept(self, method: Callable[..., Answer], *arguments: object) -> Answer:
        return self._disk.remember((method, self._view, *arguments), lambda: method(self, *arguments))

    def at(self, folder: Path | str) -> "KeptWorkspace":
        return KeptWorkspace(self.root / folder, self._unsaved, self._disk)

    def is_file(self, path: str) -> bool:
        return self._kept(Workspace.is_file, path)

    def is_link(self, path: str) -> bool:
        return self._kept(Workspace.is_link, path)

    def exists(self, path: str) -> bool:
        return self._kept(Workspace.exists, path)

    def resolve(self, path: str) -> Path:
        return self._kept(Workspace.resolve, path)

    def walk(self, folder: str = "") -> list[str]:
        return list(self._kept(Workspace.walk, folder))

    def visible_files(self) -> list[str]:
        return list(self._kept(Workspace.visible_files))

    def ignored(self, paths: Iterable[str]) -> set[str]:
        return set(self._kept(Workspace.ignored, frozenset(paths)))

    @cached_property
    def _unsaved_by_real_path(self) -> dict[Path, str]:
        return {self.resolve(str(file)): text for file, text in self._unsaved.items()}

    def read(self, path: str, limit: int = MAX_PROSE_BYTES) -> Source:
        """Return a text file. A link to an open file gives the editor's text too."""
        text = self._unsaved_by_real_path.get(self.resolve(path))
        if text is None:
            return self._kept(Workspace.read, path, limit)
        data = text.encode("utf-8", "replace")
        # Editors leave out the byte order mark that they will save.
        if not data.startswith(BOM_UTF8) and files.read_bytes(str(self.root), path, len(BOM_UTF8)) == BOM_UTF8:
            data = BOM_UTF8 + data
        check_size(path, len(data), limit)
        return _decode(path, data)
