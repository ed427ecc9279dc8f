"""Ask git what the current work is: where it started, and which files it has changed."""

from __future__ import annotations

import os
from collections.abc import Callable, Container, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from . import files, snapshot
from .git import git_paths, git_text, head_commit, run_git, split_output
from .trees import Tree, commit_tree
from .zones import FILE as ZONES_FILE

_MAIN_BRANCHES = ("main", "master", "develop", "trunk")
# With `-c`, a merge lists only the files that differ from all of its parents.
_NAMES = ("-z", "--format=", "--name-only", "--no-renames", "--relative", "-c")
_COMMITTING = ("commit", "cherry-pick", "revert", "am")
_MAX_RECENT_COMMITS = 100
_MAX_EARLIER_COMMITS = 2000
_MAX_DELETING_COMMITS = 500
_MAX_MERGES = 3
_LOG_TIMEOUT = 600

Changes = dict[str, tuple[str, str]]
"""The version in the first parent and the version in a commit, for each file that differs."""


class Commit(NamedTuple):
    id: str
    """Empty for the uncommitted changes."""
    parents: list[str]
    author: str
    email: str
    changes: Changes
    is_rewritten: bool = False
    """Whether another person than its author has amended, rebased or picked it."""


def read_log(root: str, *revisions: str, known: Mapping[str, Changes] | None = None) -> list[Commit]:
    """Return the commits that `git rev-list` selects with these arguments. A commit comes after its parents.

    `known` has changes that were read before. Those of a merge are not used.
    """
    form = ("--topo-order", "--reverse", "--encoding=UTF-8", "--format=%H %P%x00%an%x00%ae%x00%ce%x00%at%x00%ct")
    listed = run_git(root, "rev-list", *form, *revisions, "--", timeout=_LOG_TIMEOUT).decode("utf-8", "replace")
    commits = []
    for line in listed.split("\n")[1::2]:
        ids, author, email, committer, written, committed = line.split("\0")
        commit, *parents = ids.split()
        is_rewritten = written != committed and committer not in (email, "noreply@github.com")
        commits.append(Commit(commit, parents, author, email, {}, is_rewritten))
    changes = {each.id: known[each.id] for each in commits if known and each.id in known and len(each.parents) < 2}
    if query := "".join(" ".join([each.id, *each.parents[:1]]) + "\n" for each in commits if each.id not in changes):
        options = ("--stdin", "-r", "-z", "--raw", "--root", "--no-renames", "--relative", "--ignore-submodules=none")
        output = run_git(root, "diff-tree", *options, stdin=query.encode(), timeout=_LOG_TIMEOUT)
        changes.update(changes_by_commit(split_output(output)))
    return [each._replace(changes=changes.get(each.id, {})) for each in commits]


def changes_by_commit(raw: Iterable[str], folder: str = "") -> dict[str, Changes]:
    """Parse git's `--raw -z` output: a commit's id, then `:MODE MODE BLOB BLOB STATUS` and the path for each file.

    `folder` is removed from the start of each path. The changes of a merge against several parents are skipped.
    """
    found: dict[str, Changes] = {}
    fields = iter(raw)
    changes: Changes = {}
    for words in filter(None, map(str.split, fields)):
        if words[0][0] != ":":
            changes = found[words[0]] = {}
        elif (path := next(fields)[len(folder) :]) and len(words) == 5:
            old_mode, new_mode, old, new, status = words
            changes[path] = f"{old_mode[1:]}:{old}" * (status != "A"), f"{new_mode}:{new}" * (status != "D")
    return found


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


def branch_base(root: str) -> str | None:
    """Return the commit where the current branch left the usual main branches, or None if there is none.

    The guard is not told where the work will be merged. A main branch is compared with its own copies on the remotes.
    """
    current = (git_text(root, "symbolic-ref", "-q", "HEAD") or "").removeprefix("refs/heads/")
    patterns = [f"refs/{place}/{name}" for place in ("heads", "remotes/*") for name in (*_MAIN_BRANCHES, "HEAD")]
    listed = git_text(root, "for-each-ref", "--format=%(refname) %(symref)", *patterns) or ""
    targets = {line.split()[-1] for line in listed.splitlines()}
    own = {ref for ref in targets if ref.split("/", 3 if ref.startswith("refs/remotes/") else 2)[-1] == current}
    others = sorted((own or targets) - {f"refs/heads/{current}"})
    if not others:
        return None
    bases = list(filter(None, (git_text(root, "merge-base", head, *others) for head in ("HEAD", *merge_heads(root)))))
    if len(bases) > 1:
        bases = (git_text(root, "merge-base", "--independent", *bases) or "").split()
    return bases[0] if bases else None


class Work:
    """The changes that lead from the commit `base` to `tree`. With no base, those of the latest commits."""

    def __init__(self, tree: Tree, base: str | None, max_commits: int = _MAX_RECENT_COMMITS) -> None:
        self.tree, self.root, self.base, self._max_commits = tree, tree.root, base, max_commits

    @cached_property
    def head(self) -> str | None:
        return head_commit(self.root)

    @cached_property
    def base_tree(self) -> Tree:
        return commit_tree(self.root, self.base or self.head)

    @cached_property
    def commits(self) -> list[Commit]:
        if self.base:
            return read_log(self.root, "--ancestry-path", f"{self.base}..HEAD")
        set_up = git_text(self.root, "log", "-1", "--format=%H", "--diff-filter=A", "--", ZONES_FILE, "rolegen.y*ml")
        return read_log(self.root, f"-{self._max_commits}", f"{set_up}..HEAD") if set_up else []

    @cached_property
    def _merged_trees(self) -> list[Tree]:
        """Those of the branches that were last merged into the work. One of them may be where it will be merged."""
        merged = [parent for commit in self.commits for parent in commit.parents[1:]] + merge_heads(self.root)
        return [commit_tree(self.root, commit) for commit in merged[-_MAX_MERGES:] if commit != self.base]

    def versions(
        self, is_wanted: Callable[[str], object], passed: Container[tuple[str, str, str]] = ()
    ) -> dict[str, list[str]]:
        """Return the earlier versions of each wanted file that the work has changed, oldest first.

        With no base, a file's work starts after its latest commit that is in `passed`, as a path and two versions.
        """
        found: dict[str, list[str]] = {}
        if self.base:
            found = {path: [before] for path, (before, _) in self.tree.changes_from(self.base_tree, is_wanted).items()}
        for commit in self.commits:
            for path, (before, after) in commit.changes.items() if not self.base or len(commit.parents) == 1 else ():
                if not self.base and (path, before, after) in passed:
                    found.pop(path, None)
                elif is_wanted(path):
                    found.setdefault(path, [self.base_tree.version(path)] if self.base else []).append(before)
        if self.commits or not self.base:
            head = commit_tree(self.root, self.head) if self.base else self.base_tree
            merged = [commit_tree(self.root, commit) for commit in merge_heads(self.root)]
            for path, (before, after) in self.tree.changes_from(head, is_wanted).items():
                if all(tree.version(path) != after for tree in merged):
                    found.setdefault(path, [self.base_tree.version(path)] if self.base else []).append(before)
        for path, versions in found.items():
            versions += [tree.version(path) for tree in self._merged_trees if path in tree.files]
        self.tree.preload(found)
        earlier = {path: dict.fromkeys(versions) for path, versions in sorted(found.items())}
        kept = {path: [each for each in earlier[path] if each != self.tree.version(path)] for path in earlier}
        return {path: versions for path, versions in kept.items() if versions}


def earlier_work(tree: Tree) -> Work:
    """Return all the work since the gate was set up. A verdict that lists no current change is about that."""
    return Work(tree, None, _MAX_EARLIER_COMMITS)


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
    commits = [commit for commit, action in entries if action.startswith(_COMMITTING) or "(continue): " in action]
    return set(git_paths(root, "show", *_NAMES, *commits, "--") or ()) if commits else set()
