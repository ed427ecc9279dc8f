"""Receipts: the committed proof of who gave a verdict, and on what content."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterable
from datetime import datetime, timezone
from typing import Any

from . import globs, paths, snapshot, verdicts
from .git import listed_files
from .zones import RECEIPTS


def digest(data: bytes, path: str = "") -> str:
    """Line ends never count; in a document, neither does a status line, which is set after the verdict."""
    data = data.replace(b"\r\n", b"\n")
    if path.endswith((".md", ".markdown", ".txt")):
        lines = data.decode("utf-8-sig", "surrogateescape").split("\n")
        status = verdicts.status_line(lines)
        if status:
            del lines[status[0]]
        data = "\n".join(lines).strip("\n").encode("utf-8", "surrogateescape")
    return hashlib.sha256(data).hexdigest()


def read_bytes(root: str, path: str) -> bytes | None:
    full = os.path.join(root, path)
    try:
        if not os.path.isfile(full):
            return None
        with open(full, "rb") as stream:
            return stream.read()
    except (OSError, ValueError):
        return None


def digest_of(root: str, path: str, skip: Iterable[str]) -> str | None:
    """Of a file, or of all that a folder or a glob holds, `skip` aside. None if there is nothing."""
    data = read_bytes(root, path)
    if data is not None:
        return digest(data, path)
    glob = "**" if path == "." else path
    if "*" not in glob and not os.path.isdir(os.path.join(root, path)):
        return None
    wanted = [glob, "!.rolegen/**", *(f"!{other}" for other in skip)]
    files = (file for file in listed_files(root) or snapshot.walk(root) if globs.covers(wanted, file))
    contents = ((file, read_bytes(root, file)) for file in sorted(set(files)) if not snapshot.is_noise(file))
    listing = [[file, digest(content, file)] for file, content in contents if content is not None]
    return digest(json.dumps(listing).encode()) if listing else None


def named_paths(root: str, entries: Iterable[str]) -> list[str]:
    """The project's paths among the entries of a `checked:` list, which may carry remarks and line numbers."""
    found = []
    for entry in entries:
        words = [entry, *re.findall(r"`([^`]+)`", entry), *entry.split()]
        for position, word in enumerate(words):
            name = re.sub(r":[\d:-]*$", "", word.strip("`\"'()«» ")).rstrip(".") or word.strip("`")
            path = paths.within(os.path.abspath(os.path.join(root, name)), root) if name and "\0" not in name else None
            if path is None or (re.search(r"[{}\[\]]", path) and not os.path.exists(os.path.join(root, path))):
                continue
            full = os.path.join(root, path)
            # A bare word in a remark, such as "tests", does not name the folder.
            if os.path.isfile(full) or (os.path.isdir(full) and (not position or "/" in name)):
                found.append(path or ".")
            elif " " not in name and re.search(r"/.*(?:\*|\.\w+$)", path):
                found.append(path)
    return list(dict.fromkeys(found))


def checked_digests(root: str, entries: Iterable[str], skip: list[str]) -> dict[str, str | None]:
    """A path that is named and absent is recorded as None, so that creating it counts as a change."""
    own = [path for path in named_paths(root, entries) if not globs.covers([".rolegen/**", *skip], path)]
    return {path: digest_of(root, path, skip) for path in own}


def write(root: str, receipt: dict[str, Any], name: str | None = None) -> str:
    """Returns the file's name. Every receipt has a file of its own, so that branches merge."""
    now = datetime.now(timezone.utc)
    name = name or f"{now:%Y%m%dT%H%M%S}-{receipt['role'] or 'person'}-{os.urandom(4).hex()}.json"
    stamp = now.isoformat(timespec="microseconds").replace("+00:00", "Z")
    save(os.path.join(root, RECEIPTS, name), {"version": 1, "time": stamp, **receipt})
    return name


def save(path: str, data: dict[str, Any]) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    temporary = f"{path}.{os.getpid()}.tmp"
    with open(temporary, "w", encoding="utf-8", newline="\n") as stream:
        stream.write(json.dumps(data, indent=1 if RECEIPTS in path else None) + "\n")
    os.replace(temporary, path)


def load(path: str) -> dict[str, Any] | None:
    try:
        data = json.loads(read_bytes("", path) or b"")
    except (ValueError, RecursionError):
        return None
    return data if isinstance(data, dict) else None


def read_all(root: str) -> list[dict[str, Any]]:
    """Oldest first. A damaged receipt proves nothing, and is passed over."""
    folder = os.path.join(root, RECEIPTS)
    names = os.listdir(folder) if os.path.isdir(folder) else []
    found = (load(os.path.join(folder, name)) for name in names if name.endswith(".json"))
    whole = [r for r in found if r and isinstance(r.get("time"), str) and isinstance(r.get("checked"), dict)]
    return sorted(whole, key=lambda receipt: receipt["time"])
