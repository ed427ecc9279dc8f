"""Have git list a project's commits and their changes, if need be while the caller does something else."""

import threading

from rolegen.core.workspace import Workspace
from rolegen.guard.kernel.git import git_paths

MAX_COMMITS = 5000
RAW_FORMAT = ("--raw", "-z", "--no-abbrev")


class RawLog:
    """One run of `git log` for a workspace. It starts in the background when this object is made."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._fields: list[str] | None = None
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def fields(self) -> list[str] | None:
        """Wait for git, and return the NUL-separated fields that it printed. Return None if there is no history."""
        self._thread.join()
        return self._fields

    def _run(self) -> None:
        root, repository = self.workspace.root, self.workspace.repository_root
        if repository is None:
            return
        options = ("--no-renames", "--no-relative", "--root", "-c", "--date-order", "--parents", "--ignore-missing")
        limits = (f"--max-count={MAX_COMMITS}", self.workspace.commit, "--", *([] if root == repository else ["."]))
        self._fields = git_paths(root, "log", "--format=%H %aI %P", *RAW_FORMAT, *options, *limits)
