"""Find one's way in a project's folders."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rolegen.core.source import text_of
from rolegen.runtime.kernel import files, globs
from rolegen.runtime.kernel.git import listed_files
from rolegen.runtime.kernel.paths import is_checkout

_NEVER_ENTERED = frozenset({".git", "node_modules", "__pycache__", ".venv", "venv", ".tox"})


def repository_root(start: Path) -> Path | None:
    return next((folder for folder in (start, *start.parents) if is_checkout(str(folder))), None)


def ancestors(start: Path) -> Iterator[Path]:
    """`start` and the folders above it, up to the root of its repository."""
    for folder in (start, *start.parents):
        yield folder
        if is_checkout(str(folder)):
            return


def walk(root: Path, folder: str = "") -> list[str]:
    """Every file under `folder`, ignored or not, through linked folders but never round in a circle."""
    return sorted(files.walk(str(root), folder, _is_never_entered, follow_links=True))


def _is_never_entered(path: str) -> bool:
    return path.rstrip("/").rpartition("/")[2] in _NEVER_ENTERED


def matching(root: Path, glob: str) -> list[str]:
    start = globs.prefix(glob)
    if start == glob and (root / glob).is_file():
        return [glob]
    return [path for path in walk(root, start) if globs.matches(glob, path)]


def visible_files(root: Path) -> list[str]:
    """The files under `root` that `.gitignore` does not hide. A link to a folder counts as a file."""
    listed = listed_files(root) if repository_root(root) else None
    if listed:
        return sorted(set(listed))
    return sorted(files.walk(str(root), "", _IgnoreFiles(root).hide))


class _IgnoreFiles:
    """What the `.gitignore` files of a folder say, where there is no git to ask."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._patterns: dict[str, Any] = {}

    def hide(self, path: str) -> bool:
        """The nearest file that has a say decides."""
        if _is_never_entered(path):
            return True
        folder = path.rstrip("/")
        while folder:
            folder = folder.rpartition("/")[0]
            if folder not in self._patterns:
                self._patterns[folder] = _read_patterns(self.root / folder / ".gitignore")
            if patterns := self._patterns[folder]:
                is_hidden = patterns.check_file(path[len(folder) :].lstrip("/")).include
                if is_hidden is not None:
                    return bool(is_hidden)
        return False


def _read_patterns(file: Path) -> Any:
    data = files.read_bytes("", str(file))
    if data is None:
        return None
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(text_of(data).splitlines())
    except ValueError:
        return None
