"""Convert the path in a tool call to a path in the project, in whichever git worktree it is."""

from __future__ import annotations

import os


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


def worktree_root(root: str, path: str) -> str:
    """Return the project's root in the worktree that contains `path`. That is `root`, unless it is another worktree."""
    project_checkout, path_checkout = _find_checkout(root), _find_checkout(path)
    if project_checkout and path_checkout:
        project_top, project_git_folder = project_checkout
        path_top, path_git_folder = path_checkout
        if path_git_folder == project_git_folder and path_top != project_top:
            return os.path.normpath(os.path.join(path_top, within(root, project_top) or ""))
    return root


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
