"""Ask git about a tree without changing it and without running the programs that its config names."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterable

_SETTINGS = ("core.fsmonitor=false", "core.quotePath=false", "log.showSignature=false", "protocol.allow=never")
_QUIET = [part for setting in _SETTINGS for part in ("-c", setting)]
# Inside a git hook these point at the caller's repository, whatever folder is asked about.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")


def git(root: str | os.PathLike[str], *args: str, stdin: bytes = b"", timeout: float = 30) -> bytes | None:
    """The command's output, or None where git is missing, fails or takes too long."""
    env = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    env.update(GIT_OPTIONAL_LOCKS="0", GIT_NO_LAZY_FETCH="1", GIT_TERMINAL_PROMPT="0")
    try:
        done = subprocess.run(
            ["git", *_QUIET, *args], cwd=root, env=env, input=stdin, capture_output=True, timeout=timeout
        )
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
    return done.stdout if done.returncode == 0 else None


def git_text(root: str | os.PathLike[str], *args: str) -> str | None:
    output = git(root, *args)
    return None if output is None else os.fsdecode(output).rstrip("\r\n")


def git_paths(root: str | os.PathLike[str], *args: str) -> list[str] | None:
    """The entries that a command given `-z` prints."""
    output = git(root, *args)
    return None if output is None else [entry for entry in os.fsdecode(output).split("\0") if entry]


def listed_files(root: str | os.PathLike[str]) -> list[str] | None:
    """The files under `root` that git tracks or does not ignore."""
    return git_paths(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")


def head_commit(root: str | os.PathLike[str]) -> str | None:
    return git_text(root, "rev-parse", "--verify", "-q", "HEAD")


def empty_tree(root: str | os.PathLike[str]) -> str | None:
    """What a repository with no commit yet is compared with."""
    return git_text(root, "hash-object", "-t", "tree", "--stdin")


def ignored(root: str | os.PathLike[str], paths: Iterable[str]) -> set[str]:
    """Those of `paths` that git ignores, whether or not they exist."""
    asked = "".join(f"{path}\0" for path in paths if not path.startswith(("..", "/", ":")))
    answer = git(root, "check-ignore", "-z", "--stdin", stdin=asked.encode("utf-8", "replace")) if asked else None
    return set(filter(None, os.fsdecode(answer or b"").split("\0")))
