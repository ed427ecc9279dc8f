"""A workspace whose files come from git: those of a commit, or those that are staged."""

import os
from collections.abc import Container
from functools import cached_property
from pathlib import Path

from rolegen.core.findings import Place, refusal
from rolegen.core.workspace import Workspace, check_size
from rolegen.guard.kernel.git import run_git, split_output
from rolegen.guard.kernel.paths import within
from rolegen.guard.kernel.trees import Tree, commit_tree

_MAX_LINKS = 40


class _Repository:
    """A tree that starts at the top of the repository, with its folders.

    `unchanged` are the files that are the same on disk, where they are faster to read.
    """

    def __init__(self, tree: Tree, commit: str = "HEAD", unchanged: Container[str] = ()) -> None:
        self.tree, self.top, self.commit, self.unchanged = tree, Path(tree.root), commit, unchanged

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

    def follow(self, full: str) -> str | None:
        """Return the path from the top, with every link followed. Return None if it leads outside."""
        path = within(os.path.normpath(full), str(self.top))
        for _ in range(_MAX_LINKS):
            if path is None or path.startswith("../"):
                return None
            parts = path.split("/")
            starts = ("/".join(parts[:depth]) for depth in range(1, len(parts) + 1))
            link = next((start for start in starts if self.tree.link_target(start)), None)
            if link is None:
                return path
            path = within(
                os.path.normpath(self.top / f"{self.tree.link_target(link)}{path[len(link) :]}"), str(self.top)
            )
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
        return StoredWorkspace(root, _Repository(tree, commit, set(tree.files).difference(changed)))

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
        return stored is not None and self._repository.tree.link_target(f"{stored}/{name}".lstrip("/")) is not None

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
            data = self._repository.tree.read(stored)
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
