"""The digests in receipts, and the paths that they are taken of."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterable

from . import globs, paths, snapshot, verdicts
from .files import read_bytes
from .git import listed_files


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
