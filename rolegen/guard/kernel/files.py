"""Read, write and list files. The rest of rolegen also uses these functions."""

from __future__ import annotations

import json
import os
import stat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping
    from typing import Any


MAX_TEXT_BYTES = 4 * 1024 * 1024
"""How much of a task or a verdict is read."""
_CHUNK_BYTES = 1024 * 1024


def text_of(data: bytes) -> str:
    """Decode UTF-8, UTF-16 or UTF-32. Invalid bytes are replaced."""
    return data.decode(json.detect_encoding(data), "replace")


def read_bytes(root: str, path: str, limit: int = -1) -> bytes | None:
    """Return a file's bytes, up to `limit`. Return None if it is not a regular file, or cannot be read."""
    full = os.path.join(root, path)
    try:
        status = os.stat(full)
        if not stat.S_ISREG(status.st_mode):
            return None
        with open(full, "rb", buffering=0) as stream:
            return stream.read(limit if status.st_size >= limit else -1)  # `read` sets aside all that it is asked for
    except (OSError, ValueError):
        return None


def read_text_bytes(root: str, path: str) -> bytes:
    """Return the content of a task or a verdict, which is empty if the file cannot be read."""
    return read_bytes(root, path, MAX_TEXT_BYTES) or b""


def read_chunks(path: str) -> Iterator[bytes]:
    """Yield a file's bytes in chunks, so that a large file is never in memory at once."""
    with open(path, "rb") as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            yield chunk


def signature(full_path: str) -> str | None:
    """Return a file's size, time and mode, or None if it is missing. Any write changes it, even of the same content."""
    try:
        status = os.lstat(full_path)
    except OSError:
        return None
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_mode}"


def remove(path: str) -> None:
    try:  # noqa: SIM105 (contextlib is slow to import)
        os.remove(path)
    except FileNotFoundError:
        pass


def load_json(path: str) -> dict[str, Any] | None:
    """Return the JSON object in a file, or None if the file is missing or damaged."""
    try:
        data = json.loads(read_bytes("", path) or b"")
    except (ValueError, RecursionError):
        return None
    return data if isinstance(data, dict) else None


def save_json(path: str, data: Mapping[str, object], indent: int | None = None) -> None:
    """Write a JSON file atomically, and create its folder if needed."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    temporary = f"{path}.{os.getpid()}.tmp"
    with open(temporary, "w", encoding="utf-8", newline="\n") as stream:
        stream.write(json.dumps(data, indent=indent) + "\n")
    os.replace(temporary, path)


def walk(root: str, start: str, skip: Callable[[str], bool], follow_links: bool = False) -> Iterator[str]:
    """Yield each file under the folder `start`, relative to `root`. No folder is visited twice.

    `skip` is called with each path, and a folder's path ends with `/`. A link that is not followed counts as a file.
    """
    seen: set[str] = set()
    todo = [f"{start}/" if start else ""]
    while todo:
        folder = todo.pop()
        real = os.path.realpath(os.path.join(root, folder))
        if real in seen:
            continue
        seen.add(real)
        for entry in entries(real):
            is_folder = os.path.isdir(entry) if follow_links else entry.is_dir(follow_symlinks=False)
            path = folder + entry.name + ("/" if is_folder else "")
            if skip(path):
                continue
            if is_folder:
                todo.append(path)
            else:
                yield path


def entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []
