"""The versions of a project that a check compares: its files now, and the commits that its branch started from."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from rolegen.core.findings import refusal
from rolegen.core.stored import StoredWorkspace
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel import trees, work
from rolegen.guard.kernel.git import GitError, git_text, head_commit, run_git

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
        run_git(self._top, "rev-parse", "--git-dir")  # if git refuses the repository, that is the error to show
        commit = git_text(self._top, "rev-parse", "--verify", "-q", "--end-of-options", f"{self.since}^{{commit}}")
        if not commit:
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
