"""The versions of a project that a check compares: on disk, staged, or in a commit."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from rolegen.core.cache import cached
from rolegen.core.findings import Place, refusal
from rolegen.core.source import MAX_PROSE_BYTES
from rolegen.core.workspace import Workspace, check_size
from rolegen.guard.kernel import trees, work
from rolegen.guard.kernel.git import GitError, git_text, head_commit, run_git, split_output, too_old
from rolegen.guard.kernel.paths import within
from rolegen.guard.kernel.trees import Tree, commit_tree

# A workspace whose files come from git: those of a commit, or those that are staged.

_MAX_LINKS = 40
# How many changed files are read with one call of git.
_GROUP_SIZE = 100


class _Repository:
    """A tree that starts at the top of the repository, with its folders.

    If `changed` is given, all other files are the same on disk, where they are faster to read.
    """

    def __init__(self, tree: Tree, commit: str = "HEAD", changed: Collection[str] | None = None) -> None:
        self.tree, self.top, self.commit = tree, Path(tree.root), commit
        self.unchanged = set() if changed is None else set(tree.files).difference(changed)
        stored = [path for path in changed or () if path in tree.files]
        groups = (tuple(stored[start : start + _GROUP_SIZE]) for start in range(0, len(stored), _GROUP_SIZE))
        self._group_of = {path: group for group in groups for path in group}

    def read(self, path: str) -> bytes | None:
        """Return a file as git stores it. Changed files are read in groups, because a search reads most of them."""
        group = self._group_of.get(path)
        data = self._read_group(group).get(self.tree.version(path)) if group else None
        return self.tree.read(path) if data is None else data

    @cached
    def _read_group(self, paths: tuple[str, ...]) -> dict[str, bytes]:
        return trees.read_versions(self.tree.root, map(self.tree.version, paths), MAX_PROSE_BYTES)

    @cached_property
    def names(self) -> dict[str, set[str]]:
        """The names inside each folder. The top folder is the empty string."""
        names: dict[str, set[str]] = {"": set()}
        for path in self.tree.files:
            while path:
                path, _, name = path.rpartition("/")
                is_known = path in names
                names.setdefault(path, set()).add(name)
                if is_known:
                    break
        return names

    @cached_property
    def links(self) -> dict[str, str]:
        """The path that each link leads to."""
        paths = [path for path in self.tree.files if self.tree.version(path).startswith(trees.LINK)]
        self.tree.preload_texts(paths)
        return {path: self.tree.link_target(path) or "" for path in paths}

    def follow(self, full: str) -> str | None:
        """Return the path from the top, with every link followed. Return None if it leads outside."""
        top = self.tree.root
        path = within(os.path.normpath(full), top)
        for _ in range(_MAX_LINKS):
            if path is None or path.startswith("../"):
                return None
            link = path if self.links else ""
            while link and link not in self.links:  # git has nothing below a link, so at most one is on the way
                link = link.rpartition("/")[0]
            if not link:
                return path
            path = within(os.path.normpath(os.path.join(top, self.links[link] + path[len(link) :])), top)
        return None


class StoredWorkspace(Workspace):
    """The files under `root` as `tree` has them. `tree` starts at the top of the repository."""

    def __init__(self, root: Path, tree: Tree | _Repository) -> None:
        super().__init__(root)
        self._repository = tree if isinstance(tree, _Repository) else _Repository(tree)
        self.commit = self._repository.commit

    @staticmethod
    def of_commit(root: Path, top: Path, commit: str) -> "StoredWorkspace":
        """Return the files under `root` as they are in a commit. `top` is the repository's top folder."""
        tree = commit_tree(str(top), commit)
        changed = split_output(run_git(top, "diff-index", "-z", "--name-only", "--no-renames", commit, "--"))
        return StoredWorkspace(root, _Repository(tree, commit, changed))

    def at(self, folder: Path | str) -> "StoredWorkspace":
        return StoredWorkspace(self.root / folder, self._repository)

    def _stored_path(self, path: str) -> str | None:
        return self._repository.follow(self._full(path))

    def is_file(self, path: str) -> bool:
        return self._stored_path(path) in self._repository.tree.files

    def is_folder(self, path: str) -> bool:
        return self._stored_path(path) in self._repository.names

    def is_link(self, path: str) -> bool:
        folder, name = os.path.split(path)
        stored = self._stored_path(folder)
        return stored is not None and f"{stored}/{name}".lstrip("/") in self._repository.links

    def exists(self, path: str) -> bool:
        return self.is_file(path) or self.is_folder(path)

    def has_entry(self, path: str) -> bool:
        return self.exists(path) or self.is_link(path)

    def size(self, path: str) -> int:
        if self._stored_path(path) in self._repository.unchanged:
            return os.path.getsize(self._full(path)) if super().is_file(path) else 0
        return len(self.try_bytes(path) or b"")

    def resolve(self, path: str) -> Path:
        stored = self._stored_path(path)
        return Path(os.path.normpath(self._full(path))) if stored is None else self._repository.top / stored

    def read_bytes(self, path: str, limit: int) -> bytes:
        data = self.try_bytes(path)
        if data is None:
            raise refusal("git does not have this file", "add it with `git add`", Place(path))
        check_size(path, len(data), limit)
        return data

    def try_bytes(self, path: str, count: int = -1) -> bytes | None:
        stored = self._stored_path(path) or ""
        data = super().try_bytes(path) if stored in self._repository.unchanged else None
        if data is None:
            data = self._repository.read(stored)
        return data if data is None or count < 0 else data[:count]

    def names_in(self, folder: str) -> list[str]:
        stored = self._stored_path(folder)
        return [] if stored is None else sorted(self._repository.names.get(stored, ()))

    def walk(self, folder: str = "") -> list[str]:
        stored = self._stored_path(folder)
        if stored is None:
            return []
        start, prefix = f"{stored}/".lstrip("/"), f"{folder}/".lstrip("/")
        return sorted(
            prefix + path.removeprefix(start) for path in self._repository.tree.files if path.startswith(start)
        )

    def changed_files(self) -> list[str]:
        return []

    def visible_files(self) -> list[str]:
        return self.walk()


# The versions of a project that a check compares: its files now, and the commits that its branch started from.

_FETCH_HISTORY = "fetch the whole history: `git fetch --unshallow`, or `fetch-depth: 0` in GitHub Actions"


@contextmanager
def git_errors_refused() -> Iterator[None]:
    """Turn a failure of git into a `Refusal`. It quotes git, which usually says what to do."""
    try:
        yield
    except GitError as error:
        raise refusal(f"git failed: {error}", "fix what git reports, then run this again") from None


class Versions:
    """`start` is the working folder on disk, and `since` the branch or commit to compare with (default: HEAD).

    With `staged`, the current files are those of git's index, or of the file `index`.
    """

    def __init__(self, start: Workspace, since: str | None = None, staged: bool = False, index: str = "") -> None:
        self.on_disk, self.since, self.staged = start, since, staged
        self._index = str(self._top / index) if index and staged else None

    @property
    def _top(self) -> Path:
        if self.on_disk.repository_root is None:
            raise refusal("this is not a git repository, so changes cannot be found", "run it in a git repository")
        return self.on_disk.repository_root

    @cached_property
    def current(self) -> Workspace:
        """The working folder, with the files that are checked."""
        if not self.staged:
            return self.on_disk
        return StoredWorkspace(self.on_disk.root, trees.staged_tree(str(self._top), self._index))

    def current_tree(self, root: Path) -> trees.Tree:
        """Return the files that are checked, in the project at `root`."""
        if self.staged:
            return trees.staged_tree(str(root), self._index)
        tree = trees.WorkingTree(str(root))
        if tree.git_error and self.on_disk.repository_root:
            raise tree.git_error
        return tree

    def at_commit(self, commit: str) -> Workspace:
        """Return the working folder as it is in a commit."""
        return StoredWorkspace(self.on_disk.root, trees.commit_tree(str(self._top), commit))

    @cached_property
    def since_commit(self) -> str | None:
        if self.since is None:
            return None
        commit = git_text(self._top, "rev-parse", "--verify", "-q", "--end-of-options", f"{self.since}^{{commit}}")
        if not commit:
            run_git(self._top, "rev-parse", "--git-dir")  # if git refuses the repository, that is the error to show
            if cause := too_old():
                raise refusal(cause, "upgrade git")
            raise refusal(f"git does not know the commit `{self.since}`", f"check the name; in CI, {_FETCH_HISTORY}")
        return commit

    @cached_property
    def bases(self) -> list[str]:
        """The commits to compare with. A file is part of the work if it differs from all of them.

        During a merge, the files that the merge brings are not part of the work.
        """
        heads = [*filter(None, [head_commit(self._top)]), *work.merge_heads(str(self._top))]
        if self.since_commit is None:
            return heads
        found = (git_text(self._top, "merge-base", "--all", self.since_commit, *heads) or "").split()
        if found:
            return found
        if git_text(self._top, "rev-parse", "--is-shallow-repository") == "true":
            raise refusal(f"this shallow clone has no merge base of `{self.since}` and HEAD", _FETCH_HISTORY)
        raise refusal(f"`{self.since}` and HEAD have no merge base", "name a branch that shares history with this one")
