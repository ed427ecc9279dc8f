"""The one place that runs git. It overrides the user's settings that would change a result.

The settings that say what a commit would hold still apply: ignored files, attributes, filters and line endings.
"""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Iterable

OLDEST_VERSION = (2, 31)
_SETTINGS = (
    # These would start a program, or refuse a file.
    *("core.fsmonitor=false", "core.hooksPath=/dev/null", "core.safecrlf=false", "log.showSignature=false"),
    # These change the form of the output.
    *("color.ui=false", "color.diff=false", "color.grep=false", "core.abbrev=auto", "core.quotePath=false"),
    *("diff.orderFile=/dev/null", "diff.relative=false", "grep.fullName=false", "i18n.logOutputEncoding=UTF-8"),
    # These change which commits and files are listed.
    *("core.bigFileThreshold=512m", "diff.autoRefreshIndex=true", "diff.ignoreSubmodules=none", "diff.renames=true"),
    *("diff.renameLimit=1000", "log.diffMerges=separate", "log.follow=false", "log.showRoot=true"),
    *("status.showUntrackedFiles=normal", "submodule.recurse=false"),
    # These change which lines count as changed.
    *("diff.algorithm=myers", "diff.indentHeuristic=true"),
)
_CONFIG_OPTIONS = [part for setting in _SETTINGS for part in ("-c", setting)]
# No setting turns off the programs with which these commands would compare files.
_COMPARING_COMMANDS = ("diff", "log", "show")
# The variables that would lead git to another repository, as they do inside a git hook, or hide a part of this one.
REPOSITORY_VARIABLES = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"),
    *("GIT_NAMESPACE", "GIT_CEILING_DIRECTORIES", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_ATTR_SOURCE"),
)
# The variables that change how git reads a path, which settings it shows, or what it prints.
_OTHER_VARIABLE = re.compile(r"GIT_(?:\w+_PATHSPECS|CONFIG|DIFF_OPTS|EXTERNAL_DIFF|TRACE\w*|REDIRECT_\w+)")
_OFFLINE = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"}


class GitError(Exception):
    """Git is missing, too old, failed or timed out. The message says which, or is what git said."""


def run_git(
    root: str | os.PathLike[str],
    *args: str,
    stdin: bytes = b"",
    timeout: float = 30,
    index: str | None = None,
    may_fetch: bool = False,
) -> bytes:
    """Return the command's output, or raise `GitError`. `index` is an index file to use in place of the usual one.

    Git reads no other repository, and asks for no password, unless it `may_fetch`.
    """
    env = {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}
    env = {name: value for name, value in env.items() if not _OTHER_VARIABLE.fullmatch(name)}
    env.update({} if may_fetch else _OFFLINE, GIT_OPTIONAL_LOCKS="0", GIT_NO_REPLACE_OBJECTS="1")
    if index:
        env["GIT_INDEX_FILE"] = index
    if args[0] in _COMPARING_COMMANDS:
        args = (args[0], "--no-ext-diff", "--no-textconv", *args[1:])
    try:
        result = subprocess.run(
            ["git", *_CONFIG_OPTIONS, *args], cwd=root, env=env, input=stdin, capture_output=True, timeout=timeout
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise GitError(f"git could not be run: {error}") from None
    if result.returncode:
        said = " ".join(os.fsdecode(result.stderr).split())
        if said and args[0] != "--version" and (cause := too_old()):
            said = f"{cause} ({said[:200]})"
        raise GitError(said)
    return result.stdout


def too_old() -> str:
    """Return a clause that names git's version if that is older than `OLDEST_VERSION`. Ask once a call has failed."""
    found = re.search(r"(\d+)\.(\d+)[.\d]*", git_text(os.sep, "--version") or "")
    if not found or (int(found[1]), int(found[2])) >= OLDEST_VERSION:
        return ""
    return f"git {found[0].rstrip('.')} is too old: rolegen needs {OLDEST_VERSION[0]}.{OLDEST_VERSION[1]} or later"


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
