"""Find one's way in a project's folders."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rolegen.runtime.kernel import globs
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
    found: list[str] = []
    seen: set[str] = set()
    todo = [f"{folder}/" if folder else ""]
    while todo:
        current = todo.pop()
        real = os.path.realpath(root / current)
        if real in seen:
            continue
        seen.add(real)
        try:
            with os.scandir(real) as entries:
                for entry in entries:
                    if not (os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()):
                        found.append(current + entry.name)
                    elif entry.name not in _NEVER_ENTERED:
                        todo.append(f"{current}{entry.name}/")
        except OSError:
            continue
    return sorted(found)


def matching(root: Path, glob: str) -> list[str]:
    start = globs.prefix(glob)
    if start == glob and (root / glob).is_file():
        return [glob]
    return [path for path in walk(root, start) if globs.matches(glob, path)]


def visible_files(root: Path) -> list[str]:
    """The files under `root` that `.gitignore` does not hide. A link to a folder counts as a file."""
    listed = listed_files(root) if repository_root(root) else None
    return sorted(set(listed)) if listed else sorted(_unignored(root, "", []))


def _unignored(root: Path, folder: str, ignores: list[tuple[str, Any]]) -> Iterator[str]:
    try:
        entries = list(os.scandir(root / folder))
        if (root / folder / ".gitignore").is_file():
            ignores = [*ignores, (folder, _patterns(root / folder / ".gitignore"))]
    except OSError:
        return
    for entry in entries:
        is_folder = entry.is_dir(follow_symlinks=False)
        path = folder + entry.name + ("/" if is_folder else "")
        verdicts = (patterns.check_file(path[len(base) :]).include for base, patterns in reversed(ignores))
        if entry.name in _NEVER_ENTERED or next((v for v in verdicts if v is not None), False):
            continue
        yield from _unignored(root, path, ignores) if is_folder else [path]


def _patterns(file: Path) -> Any:
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(file.read_text("utf-8-sig", "replace").splitlines())
    except ValueError:
        return GitIgnoreSpec.from_lines([])
