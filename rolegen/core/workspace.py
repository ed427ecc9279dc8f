"""The one object through which rolegen reads, lists and tests for a project's files."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from rolegen.core.findings import Place, Refusal, refusal
from rolegen.core.source import MAX_PROSE_BYTES, Source, decode, text_of
from rolegen.guard.kernel import files, git, globs
from rolegen.guard.kernel.paths import is_checkout, within

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# Apply `.gitignore` files in a folder that is not a git repository.


class IgnoreFiles:
    """The `.gitignore` files of a folder tree. `read` returns a file's bytes, or None if it is missing."""

    def __init__(self, read: Callable[[str], bytes | None]) -> None:
        self._read = read
        self._patterns: dict[str, GitIgnoreSpec | None] = {}

    def ignores(self, path: str) -> bool:
        """Return whether `path` is ignored. The nearest `.gitignore` with a matching pattern decides."""
        folder = path.rstrip("/")
        while folder:
            folder = folder.rpartition("/")[0]
            if folder not in self._patterns:
                self._patterns[folder] = self._patterns_in(folder)
            if patterns := self._patterns[folder]:
                path_in_folder = path[len(folder) :].lstrip("/")
                is_ignored = patterns.check_file(path_in_folder).include  # None if no pattern matches.
                if is_ignored is not None:
                    return is_ignored
        return False

    def _patterns_in(self, folder: str) -> "GitIgnoreSpec | None":
        """Return the patterns in a folder's `.gitignore`, or None if the file is missing or invalid."""
        data = self._read(f"{folder}/.gitignore".lstrip("/"))
        if data is None:
            return None
        from pathspec import GitIgnoreSpec

        try:
            return GitIgnoreSpec.from_lines(text_of(data).splitlines())
        except ValueError:
            return None


# The one object through which rolegen reads, lists and tests for a project's files.

_SKIPPED_FOLDERS = frozenset({".git", "node_modules", "__pycache__", ".venv", "venv", ".tox"})


class Workspace:
    """The files under `root`: those on disk, and unsaved text that takes their place.

    Paths are relative to `root` and use `/`. `unsaved` maps absolute paths to text, such as an editor's open files.
    An unsaved file need not exist on disk. A workspace never writes.
    """

    commit = "HEAD"
    """The commit that the files are based on."""

    def __init__(self, root: Path, unsaved: Mapping[Path, str] | None = None) -> None:
        self.root = root
        self._unsaved = {Path(os.path.normpath(path)): text for path, text in (unsaved or {}).items()}
        self._unsaved_folders = {folder for path in self._unsaved for folder in path.parents}

    def at(self, folder: Path | str) -> "Workspace":
        """Return a workspace with another root and the same unsaved text."""
        return Workspace(self.root / folder, self._unsaved)

    def with_unsaved(self, sources: Iterable[Source]) -> "Workspace":
        """Return a workspace in which these sources take the place of the files at their paths."""
        return Workspace(self.root, self._unsaved | {self.root / source.path: source.raw for source in sources})

    # Testing for files

    def is_file(self, path: str) -> bool:
        return self._unsaved_bytes(path) is not None or os.path.isfile(self._full(path))

    def is_folder(self, path: str) -> bool:
        return self._is_unsaved_folder(path) or os.path.isdir(self._full(path))

    def is_link(self, path: str) -> bool:
        return os.path.islink(self._full(path))

    def exists(self, path: str) -> bool:
        """Return whether a file or a folder is there. A broken link is neither."""
        return self._is_unsaved(path) or os.path.exists(self._full(path))

    def has_entry(self, path: str) -> bool:
        """Return whether anything has this name, even a broken link."""
        return self._is_unsaved(path) or os.path.lexists(self._full(path))

    def size(self, path: str) -> int:
        """Return a file's size in bytes, or 0 if there is no such file."""
        if (data := self._unsaved_bytes(path)) is not None:
            return len(data)
        return os.path.getsize(self._full(path)) if self.is_file(path) else 0

    def modified(self, path: str) -> float | None:
        """Return when a file on disk was last written, in seconds since 1970."""
        return os.path.getmtime(self._full(path)) if os.path.exists(self._full(path)) else None

    def resolve(self, path: str) -> Path:
        """Return the absolute path, with every link followed."""
        return Path(os.path.realpath(self._full(path)))

    # Reading files

    def read(self, path: str, limit: int = MAX_PROSE_BYTES) -> Source:
        """Return a text file. Raises `Refusal` with the cause if it cannot be read."""
        return decode(path, self.read_bytes(path, limit))

    def try_read(self, path: str) -> Source | None:
        """Return a text file, or None if it cannot be read."""
        try:
            return self.read(path)
        except Refusal:
            return None

    def read_bytes(self, path: str, limit: int) -> bytes:
        """Return a file's bytes. Raises `Refusal` if it cannot be read, or is larger than `limit`."""
        if (data := self._unsaved_bytes(path)) is not None:
            check_size(path, len(data), limit)
            return data
        try:
            status = os.stat(self._full(path))
            if not stat.S_ISREG(status.st_mode):
                raise refusal("this is not a regular file", "put a text file here", Place(path))
            check_size(path, status.st_size, limit)
            with open(self._full(path), "rb", buffering=0) as stream:
                return stream.read()
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            hint = "check that it exists, that it is not a broken link, and that you may read it"
            raise refusal(f"cannot read the file: {cause}", hint, Place(path)) from None

    def try_bytes(self, path: str, count: int = -1) -> bytes | None:
        """Return a file's bytes, or only the first `count` of them. Return None if it cannot be read."""
        if (data := self._unsaved_bytes(path)) is not None:
            return data if count < 0 else data[:count]
        return files.read_bytes(str(self.root), path, count)

    # Listing files

    def names_in(self, folder: str) -> list[str]:
        """Return the names of the files and folders directly inside `folder`."""
        names = {path.partition("/")[0] for path in self.at(folder)._unsaved_paths()}
        if os.path.isdir(self._full(folder)):
            names.update(os.listdir(self._full(folder)))
        return sorted(names)

    def walk(self, folder: str = "") -> list[str]:
        """Return every file under `folder`, including those that git ignores. Links to folders are followed."""
        found = set(files.walk(str(self.root), folder, _is_skipped, follow_links=True))
        found.update(path for path in self._unsaved_paths() if not folder or path.startswith(f"{folder}/"))
        return sorted(found)

    def matching(self, glob: str) -> list[str]:
        """Return the files that a glob matches."""
        start = globs.prefix(glob)
        if start == glob and self.is_file(glob):
            return [glob]
        return [path for path in self.walk(start) if globs.matches(glob, path)]

    def visible_files(self) -> list[str]:
        """Return the files that git does not ignore. A link to a folder counts as a file."""
        listed = git.listed_files(self.root) if self.repository_root else None
        if not listed:
            ignore_files = IgnoreFiles(self.try_bytes)
            listed = list(files.walk(str(self.root), "", lambda path: _is_skipped(path) or ignore_files.ignores(path)))
        return sorted({*listed, *self._unsaved_paths()})

    def changed_files(self) -> list[str]:
        """Return the committed files that may have been changed since."""
        options = ("-z", "--name-only", "--relative", "--no-renames")
        return [*(git.git_paths(self.root, "diff-index", *options, "HEAD", "--") or ()), *self._unsaved_paths()]

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Return those of `paths` that git ignores, whether or not they exist."""
        return git.ignored(self.root, paths)

    # What may be sent to a model, copied, or quoted in a file that git would commit

    def is_public(self, path: str) -> bool:
        """Return whether, with every link followed, a file is inside the repository and git does not ignore it."""
        return self._top._lists(self.resolve(path))

    def public_files(self, folder: str = "") -> list[str]:
        """Return the public files under `folder`, including those in submodules and behind links to folders."""
        found = []
        for path in [folder] if folder else self.visible_files():
            is_inner_folder = self.is_folder(path) and self.resolve(path).is_relative_to(self._top.root)
            found += self.walk(path.rstrip("/")) if is_inner_folder else [path]
        return [path for path in found if self.is_file(path) and self.is_public(path)]

    @cached_property
    def _top(self) -> "Workspace":
        return self.at(self.resolve(str(self.repository_root or self.root)))

    @cached_property
    def _listed(self) -> dict[str, "Workspace | None"]:
        """The visible files. Git lists a nested repository as one, and its value is its workspace once that is used."""
        return dict.fromkeys(path.rstrip("/") for path in self.visible_files())

    def _lists(self, file: Path) -> bool:
        path = within(str(file), str(self.root)) or ""
        if path in self._listed:
            return True
        while path := path.rpartition("/")[0]:
            if path in self._listed:
                nested = self._listed[path] = self._listed[path] or self.at(path)
                return nested._lists(file)
        return False

    # The folders above

    @cached_property
    def repository_root(self) -> Path | None:
        """The top folder of the git checkout that contains `root`, if there is one."""
        return next((folder for folder in (self.root, *self.root.parents) if is_checkout(str(folder))), None)

    def ancestors(self) -> Iterator["Workspace"]:
        """Yield this workspace, then one for each folder above it, up to the top of its repository."""
        for folder in (self.root, *self.root.parents):
            yield self.at(folder)
            if folder == self.repository_root:
                return

    def _full(self, path: str) -> str:
        return os.path.join(self.root, path)

    def _unsaved_bytes(self, path: str) -> bytes | None:
        text = self._unsaved.get(Path(os.path.normpath(self._full(path)))) if self._unsaved else None
        return None if text is None else text.encode("utf-8", "replace")

    def _is_unsaved_folder(self, path: str) -> bool:
        return bool(self._unsaved) and Path(os.path.normpath(self._full(path))) in self._unsaved_folders

    def _is_unsaved(self, path: str) -> bool:
        return self._unsaved_bytes(path) is not None or self._is_unsaved_folder(path)

    def _unsaved_paths(self) -> list[str]:
        inside = (within(str(path), os.path.normpath(self.root)) for path in self._unsaved)
        return [path for path in inside if path]


def _is_skipped(path: str) -> bool:
    return path.rstrip("/").rpartition("/")[2] in _SKIPPED_FOLDERS


def check_size(path: str, size: int, limit: int) -> None:
    """Raise `Refusal` if a file is larger than `limit` bytes."""
    if size > limit:
        message = f"the file is larger than the limit of {limit // 2**20} MB"
        raise refusal(message, "split it, or move the data to another file", Place(path))


# A workspace in which private files cannot be read, for work whose result is sent to a model or committed.

WHY_PRIVATE = "git ignores it, or it is outside the repository"


class PublicWorkspace(Workspace):
    """The files of `whole` for which `Workspace.is_public` holds. The others still exist, but are not files."""

    def __init__(self, whole: Workspace) -> None:
        super().__init__(whole.root)
        self.whole = whole
        self.withheld: set[str] = set()
        """The absolute paths of the private files that were asked for."""

    def at(self, folder: Path | str) -> "PublicWorkspace":
        moved = PublicWorkspace(self.whole)
        moved.root, moved.withheld = self.root / folder, self.withheld
        return moved

    def is_public(self, path: str) -> bool:
        return self.whole.is_public(self._full(path))

    def _withholds(self, path: str) -> bool:
        is_private = super().is_file(path) and not self.is_public(path)
        if is_private:
            self.withheld.add(self._full(path))
        return is_private

    def is_file(self, path: str) -> bool:
        return super().is_file(path) and not self._withholds(path)

    def read_bytes(self, path: str, limit: int) -> bytes:
        if self._withholds(path):
            raise refusal(f"this file is not sent to a model: {WHY_PRIVATE}", "add it to the repository", Place(path))
        return super().read_bytes(path, limit)

    def try_bytes(self, path: str, count: int = -1) -> bytes | None:
        return None if self._withholds(path) else super().try_bytes(path, count)

    def walk(self, folder: str = "") -> list[str]:
        return list(filter(self.is_file, super().walk(folder)))

    def visible_files(self) -> list[str]:
        return self.whole.at(self.root).visible_files()
