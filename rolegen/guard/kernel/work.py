"""Ask git which files the current work has changed."""

from __future__ import annotations

import os

from . import files, snapshot
from .git import git_paths, git_text
from .zones import FILE as ZONES_FILE

_MAIN_BRANCHES = ("main", "master", "develop", "trunk")
# With `-c`, a merge lists only the files that differ from all of its parents.
_NAMES = ("-z", "--format=", "--name-only", "--no-renames", "--relative", "-c")
# Limits for the commits that count as current work when there is no other branch to compare with.
_MAX_RECENT_COMMITS = 20
_MAX_RECENT_FILES = 100
_MAX_DELETING_COMMITS = 500


def merge_heads(root: str) -> list[str]:
    """Return the commits that are being merged into HEAD, if a merge is in progress."""
    path = git_text(root, "rev-parse", "--git-path", "MERGE_HEAD")
    return os.fsdecode(files.read_bytes(root, path) or b"").split() if path else []


def uncommitted_files(root: str) -> set[str]:
    """Return the files that differ from HEAD, except those that are as a merge in progress brought them."""
    status = {path.rstrip("/"): code for path, code in snapshot.dirty(root).items()}
    found = set(status)
    for commit in merge_heads(root):
        differing = git_paths(root, "diff", "-z", "--name-only", "--no-renames", "--relative", commit, "--") or []
        found &= {*differing, *(path for path, code in status.items() if code == "??")}
    return found


def branch_files(root: str) -> set[str]:
    """Return the files that this branch has changed, committed or not.

    The guard is not told where the branch will be merged, so it compares with the usual main branches.
    """
    patterns = [f"refs/{place}/{name}" for place in ("heads", "remotes/*") for name in (*_MAIN_BRANCHES, "HEAD")]
    current = git_text(root, "symbolic-ref", "-q", "HEAD")
    listed = git_text(root, "for-each-ref", "--format=%(refname)", *patterns) or ""
    others = [ref for ref in listed.split() if ref != current]
    committed = git_paths(root, "log", *_NAMES, "HEAD", "--not", *others, "--") if others else _recent_files(root)
    return uncommitted_files(root) | set(committed or ())


def _recent_files(root: str) -> list[str]:
    """Return the files of the latest commits since the gate was set up, as many commits as fit within the limits."""
    set_up = git_text(root, "log", "-1", "--format=%H", "--diff-filter=A", "--", ZONES_FILE)
    commits = git_text(root, "rev-list", f"-{_MAX_RECENT_COMMITS}", f"{set_up}..HEAD") if set_up else None
    found: set[str] = set()
    for commit in (commits or "").split():
        more = found.union(git_paths(root, "show", *_NAMES, commit) or ())
        if len(more) > _MAX_RECENT_FILES:
            break
        found = more
    return list(found)


def deleted_files(root: str) -> set[str]:
    """Return the files that a recent commit deleted, or that git knows and that are no longer on disk."""
    in_history = git_paths(root, "log", *_NAMES, "--diff-filter=D", f"-{_MAX_DELETING_COMMITS}", "--", ".") or []
    return {*in_history, *(path for path, code in snapshot.dirty(root).items() if "D" in code)}


def reflog_length(root: str) -> int:
    return int(git_text(root, "rev-list", "--walk-reflogs", "--count", "HEAD", "--") or 0)


def files_committed_here(root: str, reflog_length_before: int, head_before: str | None) -> set[str]:
    """Return the files of the commits that were made in this checkout since then, and not pulled or merged in."""
    length = reflog_length(root)
    if not length:  # the reflog is turned off, so every new commit counts
        return set(git_paths(root, "log", *_NAMES, f"{head_before}..HEAD" if head_before else "HEAD", "--") or ())
    count = max(length - reflog_length_before, 0)
    reflog = git_text(root, "log", "--walk-reflogs", f"-{count}", "--format=%H %gs", "HEAD", "--") or ""
    entries = (line.split(" ", 1) for line in reflog.splitlines())
    commits = [commit for commit, action in entries if action.startswith(("commit", "cherry-pick", "revert", "am"))]
    return set(git_paths(root, "show", *_NAMES, *commits, "--") or ()) if commits else set()
