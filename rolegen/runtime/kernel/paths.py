"""From the path in a tool call to a path in the project, whichever worktree it is in."""

from __future__ import annotations

import os


def within(path: str, folder: str, fold: bool = False) -> str | None:
    """`path` relative to `folder`, with `/`; None if it is not inside."""
    start = os.path.join(folder, "")
    head = (path + os.sep)[: len(start)]
    if head == start or (fold and head.lower() == start.lower()):
        return path[len(start) :].replace(os.sep, "/")
    return None


def is_checkout(folder: str) -> bool:
    """An empty `.git` is none: Codex's sandbox puts such placeholders in writable folders, /tmp included."""
    git = os.path.join(folder, ".git")
    return os.path.exists(os.path.join(git, "HEAD")) or (os.path.isfile(git) and os.path.getsize(git) > 0)


def _checkout(path: str) -> tuple[str, str] | None:
    """The top of the git checkout that holds `path`, and the git folder that all its worktrees share."""
    while not is_checkout(path):
        if path == os.path.dirname(path):
            return None
        path = os.path.dirname(path)
    folder = os.path.join(path, ".git")
    try:
        if os.path.isfile(folder):
            with open(folder, "rb") as stream:
                folder = os.path.join(path, os.fsdecode(stream.read()).partition(":")[2].strip())
            with open(os.path.join(folder, "commondir"), "rb") as stream:
                folder = os.path.join(folder, os.fsdecode(stream.read()).strip())
    except (OSError, ValueError):
        pass  # a submodule has no `commondir`
    return path, os.path.realpath(folder)


def root_for(root: str, path: str) -> str:
    """The project's root in the worktree that holds `path`; `root` itself if that is no other worktree."""
    ours, theirs = _checkout(root), _checkout(path)
    if ours and theirs and ours[1] == theirs[1] and ours[0] != theirs[0]:
        return os.path.normpath(os.path.join(theirs[0], within(root, ours[0]) or ""))
    return root


def resolve(path: str, cwd: str) -> str:
    """With `..` and every link followed, as the write itself would."""
    return os.path.realpath(os.path.join(cwd, os.path.expanduser(path)))


def is_scratch(path: str) -> bool:
    folders = [os.environ.get(name) for name in ("TMPDIR", "TEMP", "TMP")] + ["/tmp", "/var/tmp"]
    return any(folder and within(path, os.path.realpath(folder)) for folder in folders)
