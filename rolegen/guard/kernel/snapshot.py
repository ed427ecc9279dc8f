"""Take a snapshot of a working tree, and later list the files that changed. Neither alters the tree or the index."""

from __future__ import annotations

import hashlib
import os
import stat
from collections.abc import Iterator
from typing import Any

from . import files, paths
from .files import signature
from .git import empty_tree, git_paths, git_text, head_commit

# Tools write these as they run. They are excluded even if the project does not ignore them.
_CACHES = frozenset(
    {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox", ".coverage"}
    | {"node_modules", ".eslintcache", ".DS_Store", ".git", ".venv"}
)
_LOCAL_FOLDERS = (".rolegen/local/", ".rolegen/verify/")
_MAX_HASHED_BYTES = 16 * 1024 * 1024


def is_excluded(path: str) -> bool:
    """Return whether the path is a tool's cache or one of rolegen's local files, which never count as a change."""
    return path.startswith(_LOCAL_FOLDERS) or not _CACHES.isdisjoint(path.split("/"))


def _content_digest(full_path: str) -> str | None:
    """Return a value that changes with the content or the executable bit. A very large file gets its signature."""
    try:
        status = os.lstat(full_path)
        if stat.S_ISLNK(status.st_mode):
            return "link:" + os.readlink(full_path)
        if stat.S_ISDIR(status.st_mode) and paths.is_checkout(full_path):  # a submodule
            uncommitted = [_content_digest(os.path.join(full_path, name)) for name in sorted(dirty(full_path))]
            return repr((head_commit(full_path), uncommitted))
        if not stat.S_ISREG(status.st_mode) or status.st_size > _MAX_HASHED_BYTES:
            return signature(full_path)
        hasher = hashlib.sha256()
        for chunk in files.read_chunks(full_path):
            hasher.update(chunk)
        return f"{hasher.hexdigest()}:{status.st_mode & stat.S_IXUSR}"
    except OSError:
        return None


def walk(root: str, start: str = "") -> Iterator[str]:
    """Yield the files under the folder `start` that are not excluded."""
    return files.walk(root, start, is_excluded)


def dirty(root: str) -> dict[str, str]:
    """Return the uncommitted files, each with git's two status letters. Outside a repository, return every file."""
    prefix = git_text(root, "rev-parse", "--show-prefix")
    options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames")
    entries = None if prefix is None else git_paths(root, "status", *options, "--", ".")
    if prefix is None or entries is None:
        return dict.fromkeys(walk(root), "??")
    found = {entry[3 + len(prefix) :]: entry[:2] for entry in entries}  # an entry is `XY PATH`
    return {path: code for path, code in found.items() if not is_excluded(path) and not is_worktree(root, path)}


def is_worktree(root: str, path: str) -> bool:
    """Return whether a folder that git lists is another worktree of the project. Clients create those inside it."""
    return path.endswith("/") and paths.worktree_root(root, os.path.join(root, path.rstrip("/"))) != root


def take(root: str) -> dict[str, Any]:
    """Return a snapshot: the HEAD commit, and the status, signature and digest of each uncommitted file."""
    found = {}
    for path, code in dirty(root).items():
        full_path = os.path.join(root, path)
        found[path] = {"status": code, "signature": signature(full_path), "digest": _content_digest(full_path)}
    return {"version": 1, "head": head_commit(root), "files": found}


def changes(root: str, before: dict[str, Any]) -> dict[str, str]:
    """Return each file that changed since the snapshot, committed or not, as `added`, `modified` or `deleted`."""
    head = head_commit(root)
    dirty_before = before["files"]
    status_codes = dirty(root)
    if head and head != before["head"]:
        base = before["head"] or empty_tree(root) or head
        options = ("--name-status", "-z", "--no-renames", "--relative")
        fields = git_paths(root, "diff-tree", "-r", *options, base, head) or []  # code, path, code, path, ...
        status_codes.update({path: code for code, path in zip(fields[::2], fields[1::2]) if not is_excluded(path)})
    found = {}
    for path in {*status_codes, *dirty_before}:
        full_path, old = os.path.join(root, path), dirty_before.get(path)
        current = signature(full_path)
        is_untouched = old and current == old["signature"] and not os.path.isdir(full_path)
        if old and (is_untouched or _content_digest(full_path) == old["digest"]):
            continue
        is_new = (old["digest"] is None) if old else (status_codes[path][0] in "?A")  # untracked or added
        if current is not None:
            found[path] = "added" if is_new else "modified"
        elif not is_new:
            found[path] = "deleted"
    return dict(sorted(found.items()))
