"""Read, write and list files. The command line walks folders with this too."""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping
    from typing import Any


MAX_TEXT = 4 * 1024 * 1024
_PIECE = 1024 * 1024


def text_of(data: bytes) -> str:
    """The one place in the guard where bytes become text."""
    return data.decode(json.detect_encoding(data), "replace")


def read_bytes(root: str, path: str, limit: int = -1) -> bytes | None:
    """None unless a regular file can be read there."""
    full = os.path.join(root, path)
    try:
        if not os.path.isfile(full):
            return None
        with open(full, "rb") as stream:
            return stream.read(limit)
    except (OSError, ValueError):
        return None


def pieces(path: str) -> Iterator[bytes]:
    """A file of any size, a little at a time."""
    with open(path, "rb") as stream:
        while piece := stream.read(_PIECE):
            yield piece


def load_json(path: str) -> dict[str, Any] | None:
    """None if the file is missing or damaged."""
    try:
        data = json.loads(read_bytes("", path) or b"")
    except (ValueError, RecursionError):
        return None
    return data if isinstance(data, dict) else None


def save_json(path: str, data: Mapping[str, object], indent: int | None = None) -> None:
    """A reader sees the whole file or none of it."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    temporary = f"{path}.{os.getpid()}.tmp"
    with open(temporary, "w", encoding="utf-8", newline="\n") as stream:
        stream.write(json.dumps(data, indent=indent) + "\n")
    os.replace(temporary, path)


def walk(root: str, start: str, skip: Callable[[str], bool], follow_links: bool = False) -> Iterator[str]:
    """Every file under the folder `start`, relative to `root`, and never round in a circle.

    `skip` is asked about each path, a folder's with a closing `/`. A link that is not followed counts as a file.
    """
    seen: set[str] = set()
    todo = [f"{start}/" if start else ""]
    while todo:
        folder = todo.pop()
        real = os.path.realpath(os.path.join(root, folder))
        if real in seen:
            continue
        seen.add(real)
        for entry in _entries(real):
            is_folder = os.path.isdir(entry) if follow_links else entry.is_dir(follow_symlinks=False)
            path = folder + entry.name + ("/" if is_folder else "")
            if skip(path):
                continue
            if is_folder:
                todo.append(path)
            else:
                yield path


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []
