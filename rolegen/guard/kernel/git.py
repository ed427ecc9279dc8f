"""Run git commands that change nothing in the repository, and never use the network."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterable

_SETTINGS = ("core.fsmonitor=false", "core.quotePath=false", "log.showSignature=false", "protocol.allow=never")
_CONFIG_OPTIONS = [part for setting in _SETTINGS for part in ("-c", setting)]
# Inside a git hook, these would make git use the hook's repository instead of the given folder.
REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")


class GitError(Exception):
    """Git is missing, failed or timed out. The message is what git said."""


def run_git(
    root: str | os.PathLike[str], *args: str, stdin: bytes = b"", timeout: float = 30, index: str | None = None
) -> bytes:
    """Return the command's output, or raise `GitError`. `index` is an index file to use in place of the usual one."""
    env = {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}
    env.update(GIT_OPTIONAL_LOCKS="0", GIT_NO_LAZY_FETCH="1", GIT_TERMINAL_PROMPT="0")
    if index:
        env["GIT_INDEX_FILE"] = index
    try:
        result = subprocess.run(
            ["git", *_CONFIG_OPTIONS, *args], cwd=root, env=env, input=stdin, capture_output=True, timeout=timeout
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise GitError(f"git could not be run: {error}") from None
    if result.returncode:
        raise GitError(" ".join(os.fsdecode(result.stderr).split()))
    return result.stdout


def git(root: str | os.PathLike[str], *args: str, stdin: bytes = b"", timeout: float = 30) -> bytes | None:
    """Return the command's output, or None if git is missing, fails or times out."""
    try:
        return run_git(root, *args, stdin=stdin, timeout=timeout)
    except GitError:
        return None


def split_output(output: bytes) -> list[str]:
    """Return the entries of output that is separated by NUL."""
    return [entry for entry in os.fsdecode(output).split("\0") if entry]


def git_text(root: str | os.PathLike[str], *args: str) -> str | None:
    """Return the command's output as text, without the final newline."""
    output = git(root, *args)
    return None if output is None else os.fsdecode(output).rstrip("\r\n")


def git_paths(root: str | os.PathLike[str], *args: str) -> list[str] | None:
    """Return the NUL-separated entries that a command prints. `args` must include `-z`."""
    output = git(root, *args)
    return None if output is None else split_output(output)


def listed_files(root: str | os.PathLike[str]) -> list[str] | None:
    """Return the files under `root` that git tracks or does not ignore."""
    return git_paths(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")


def untracked_files(root: str | os.PathLike[str]) -> set[str]:
    """Return the files under `root` that git neither tracks nor ignores."""
    return {path.rstrip("/") for path in git_paths(root, "ls-files", "-z", "--others", "--exclude-standard") or ()}


def head_commit(root: str | os.PathLike[str]) -> str | None:
    return git_text(root, "rev-parse", "--verify", "-q", "HEAD")


def empty_tree(root: str | os.PathLike[str]) -> str | None:
    """Return the id of the empty tree, which is the base for a diff in a repository with no commits."""
    return git_text(root, "hash-object", "-t", "tree", "--stdin")


def ignored(root: str | os.PathLike[str], paths: Iterable[str]) -> set[str]:
    """Return those of `paths` that git ignores, whether or not they exist. A folder's path ends in `/`."""
    # With CRLF line endings, git takes a blank line of .gitignore to match every `folder/`. So ask about a file in it.
    asked = {path + "any" * path.endswith("/"): path for path in paths if not path.startswith(("..", "/", ":"))}
    query = "".join(f"{path}\0" for path in asked)
    command = ("check-ignore", "--no-index", "-z", "--stdin")  # with the index, each path costs a pass over all files
    output = git(root, *command, stdin=query.encode("utf-8", "replace")) if query else None
    return {asked.get(path, path) for path in split_output(output or b"")}


def read_blobs(root: str | os.PathLike[str], blobs: Iterable[str]) -> dict[str, bytes]:
    """Return the content of each blob that this clone has, with one call of git."""
    query = "".join(f"{blob}\n" for blob in blobs).encode()
    output = (git(root, "cat-file", "--batch", "--buffer", stdin=query) if query else None) or b""
    found, offset = {}, 0
    while offset < len(output):  # each answer is `BLOB blob SIZE`, then the content; or `BLOB missing`
        end = output.index(b"\n", offset)
        name, kind, *size = output[offset:end].decode().split()
        offset = end + 1
        if size:
            if kind == "blob":
                found[name] = output[offset : offset + int(size[0])]
            offset += int(size[0]) + 1
    return found
