"""Convert the path in a tool call to a path in the project, in whichever git worktree it is."""

from __future__ import annotations

import os

from .files import read_bytes

LOCAL = ".rolegen/local"
"""For what stays on one machine and cannot be in git's folder."""


def within(path: str, folder: str, ignore_case: bool = False) -> str | None:
    """Return `path` relative to `folder`, with `/` as the separator. Return None if it is outside the folder."""
    start = os.path.join(folder, "")
    head = (path + os.sep)[: len(start)]
    if head == start or (ignore_case and head.lower() == start.lower()):
        return path[len(start) :].replace(os.sep, "/")
    return None


def is_checkout(folder: str) -> bool:
    """Return whether the folder is the top of a git checkout.

    An empty `.git` does not count, because Codex's sandbox puts one in each writable folder, including /tmp.
    """
    git = os.path.join(folder, ".git")
    return os.path.exists(os.path.join(git, "HEAD")) or (os.path.isfile(git) and os.path.getsize(git) > 0)


def _find_checkout(path: str) -> tuple[str, str] | None:
    """Return the top of the git checkout that contains `path`, and the git folder that all its worktrees share."""
    while not is_checkout(path):
        if path == os.path.dirname(path):
            return None
        path = os.path.dirname(path)
    folder = os.path.join(path, ".git")
    try:
        if os.path.isfile(folder):  # in a worktree or a submodule, `.git` is a file that says `gitdir: PATH`
            with open(folder, "rb") as stream:
                folder = os.path.join(path, os.fsdecode(stream.read()).partition(":")[2].strip())
            with open(os.path.join(folder, "commondir"), "rb") as stream:
                folder = os.path.join(folder, os.fsdecode(stream.read()).strip())
    except (OSError, ValueError):
        pass  # a submodule has no `commondir`
    return path, os.path.realpath(folder)


def checkout_top(path: str) -> str:
    return (_find_checkout(path) or [path])[0]


def worktree_root(root: str, path: str) -> str:
    """Return the project's root in the worktree that contains `path`. That is `root`, unless it is another worktree."""
    project_checkout, path_checkout = _find_checkout(root), _find_checkout(path)
    if project_checkout and path_checkout:
        project_top, project_git_folder = project_checkout
        path_top, path_git_folder = path_checkout
        if path_git_folder == project_git_folder and path_top != project_top:
            return os.path.normpath(os.path.join(path_top, within(root, project_top) or ""))
    return root


def worktrees(root: str) -> list[str]:
    """Return the project's root in each of its worktrees: `root`, then the most recently used first."""
    checkout = _find_checkout(root)
    if checkout is None:
        return [root]
    tops = {os.path.dirname(checkout[1]): checkout[1]}
    listing = os.path.join(checkout[1], "worktrees")
    for name in os.listdir(listing) if os.path.isdir(listing) else ():
        folder = os.path.join(listing, name)
        if link := read_bytes(folder, "gitdir"):
            tops[os.path.realpath(os.path.join(folder, os.fsdecode(link).strip(), ".."))] = folder
    newest_first = sorted(tops, key=lambda top: os.path.getmtime(tops[top]), reverse=True)
    found = dict.fromkeys([root, *(worktree_root(root, top) for top in newest_first)])
    return [each for each in found if os.path.isdir(each)]


def local_folder(root: str) -> str:
    """Return the folder for the guard's own state. It is in git's folder, so all worktrees and branches share it."""
    checkout = _find_checkout(root)
    if checkout is None:
        return os.path.join(root, LOCAL)
    project = (within(root, checkout[0]) or "").replace("/", "%")
    return os.path.join(checkout[1], f"rolegen-{project}" if project else "rolegen")


def resolve(path: str, cwd: str) -> str:
    """Return the absolute path that a write would reach, with `~`, `..` and links resolved."""
    if os.name == "nt":
        path, cwd = with_drive_letter(path), with_drive_letter(cwd)
    return os.path.realpath(os.path.join(cwd, os.path.expanduser(path)))


def with_drive_letter(path: str) -> str:
    """Return a Windows path that starts like `C:/`, if it starts like `/c/`, `/c:/` or `//?/C:/`."""
    slashed = path.replace("\\", "/")
    if slashed.startswith("//?/") and slashed[5:6] == ":":
        return slashed[4:]
    parts = slashed.split("/")
    drive = parts[1].removesuffix(":") if len(parts) > 1 and not parts[0] else ""
    return f"{drive}:/{'/'.join(parts[2:])}" if len(drive) == 1 and drive.isalpha() else path


def is_temporary(path: str) -> bool:
    """Return whether the path is inside one of the system's temporary folders."""
    folders = [os.environ.get(name) for name in ("TMPDIR", "TEMP", "TMP")] + ["/tmp", "/var/tmp"]
    return any(folder and within(path, os.path.realpath(folder)) for folder in folders)
