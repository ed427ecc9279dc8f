"""Record a working tree, and later tell exactly which files have changed. Neither alters the tree or the index."""

from __future__ import annotations

import hashlib
import os
import stat
from collections.abc import Iterator
from typing import Any

from . import files, paths
from .git import empty_tree, git_paths, git_text, head_commit

# Left by tools as they run, whether or not the project thought to ignore them.
_CACHES = frozenset(
    {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox", ".coverage"}
    | {"node_modules", ".eslintcache", ".DS_Store", ".git", ".venv"}
)
_OURS = (".rolegen/local/", ".rolegen/verify/")
_MAX_HASHED = 16 * 1024 * 1024


def is_noise(path: str) -> bool:
    return path.startswith(_OURS) or not _CACHES.isdisjoint(path.split("/"))


def signature(full: str) -> str | None:
    """Changes whenever the file is written, even with the same content."""
    try:
        status = os.lstat(full)
    except OSError:
        return None
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_mode}"


def _content(full: str) -> str | None:
    try:
        status = os.lstat(full)
        if stat.S_ISLNK(status.st_mode):
            return "link:" + os.readlink(full)
        if stat.S_ISDIR(status.st_mode) and paths.is_checkout(full):  # a submodule
            return repr((head_commit(full), [_content(os.path.join(full, name)) for name in sorted(dirty(full))]))
        if not stat.S_ISREG(status.st_mode) or status.st_size > _MAX_HASHED:
            return signature(full)
        total = hashlib.sha256()
        for piece in files.pieces(full):
            total.update(piece)
        return f"{total.hexdigest()}:{status.st_mode & 0o100}"
    except OSError:
        return None


def walk(root: str, start: str = "") -> Iterator[str]:
    return files.walk(root, start, is_noise)


def dirty(root: str) -> dict[str, str]:
    """What differs from HEAD, with git's two status letters. Outside git, that is every file."""
    prefix = git_text(root, "rev-parse", "--show-prefix")
    options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames")
    entries = None if prefix is None else git_paths(root, "status", *options, "--", ".")
    if prefix is None or entries is None:
        return dict.fromkeys(walk(root), "??")
    found = {entry[3 + len(prefix) :]: entry[:2] for entry in entries}
    return {path: code for path, code in found.items() if not is_noise(path) and not _is_worktree(root, path)}


def _is_worktree(root: str, path: str) -> bool:
    """Clients put working copies of the project inside it. Git lists each as one folder."""
    return path.endswith("/") and paths.root_for(root, os.path.join(root, path.rstrip("/"))) != root


def take(root: str) -> dict[str, Any]:
    found = {}
    for path, code in dirty(root).items():
        full = os.path.join(root, path)
        found[path] = {"status": code, "signature": signature(full), "digest": _content(full)}
    return {"version": 1, "head": head_commit(root), "files": found}


def changes(root: str, before: dict[str, Any]) -> dict[str, str]:
    """Each path whose content has changed since, as `added`, `modified` or `deleted`. Commits hide nothing."""
    head, earlier = head_commit(root), before["files"]
    now = dirty(root)
    if head and head != before["head"]:
        base = before["head"] or empty_tree(root) or head
        options = ("--name-status", "-z", "--no-renames", "--relative")
        moved = git_paths(root, "diff-tree", "-r", *options, base, head) or []
        now.update({path: code for code, path in zip(moved[::2], moved[1::2]) if not is_noise(path)})
    found = {}
    for path in {*now, *earlier}:
        full, old = os.path.join(root, path), earlier.get(path)
        current = signature(full)
        is_untouched = old and current == old["signature"] and not os.path.isdir(full)
        if old and (is_untouched or _content(full) == old["digest"]):
            continue
        is_new = old["digest"] is None if old else now[path][0] in "?A"
        if current is not None:
            found[path] = "added" if is_new else "modified"
        elif not is_new:
            found[path] = "deleted"
    return dict(sorted(found.items()))
