"""Tell whether a role was written for this repository, and which commit wrote a part of it."""

import posixpath
from functools import cached_property
from itertools import chain

from rolegen.clients.base import RoleFile
from rolegen.core.cache import cached
from rolegen.project.history import WORKING_TREE, Commit, History, Revision
from rolegen.project.layout import is_client_config
from rolegen.project.manifests import is_manifest
from rolegen.project.model import Project
from rolegen.prose.analysis import PATH_LIKE

_MIN_REPO_PATHS = 3


class Provenance:
    """Answers both questions for the roles of one project. Use `provenance_in` to get one."""

    def __init__(self, project: Project) -> None:
        self._project = project

    @cached
    def is_repo_specific(self, role: RoleFile) -> bool:
        """Return whether the role names several of this repository's files, and so was probably written for it."""
        named = {path.rstrip("./") for path in PATH_LIKE.findall(role.prompt.text)}
        in_repo = [path for path in named if "/" in path and not is_client_config(path) and path in self._project.paths]
        return len(in_repo) >= _MIN_REPO_PATHS and not self._project.is_loose(role)

    @cached
    def first_commit_with(self, role: RoleFile, text: str) -> Commit:
        """Return the commit that wrote `text` into the role, or `WORKING_TREE` if no commit has it."""
        history = self._history_with_roles
        first = WORKING_TREE
        for revisions in self._revisions[role]:
            # The text may have been removed and written again, so go back only to the latest commit that added it.
            for revision in revisions:
                if text in history.text(revision.after):
                    first = max(first, revision.commit)
                    if text not in history.text(revision.before):
                        break
        return first

    @cached
    def was_committed(self, role: RoleFile, text: str) -> bool:
        """Return whether any committed version of the role has `text`."""
        files = self._revisions[role]
        if any(text in self._latest_texts[changes[0].after] for changes in files):
            return True
        history = self._history_with_roles
        return any(text in history.text(revision.after) for changes in files for revision in changes)

    @cached_property
    def _latest_texts(self) -> dict[str, str]:
        """The last committed version of each role's files, by blob id."""
        blobs = {changes[0].after for files in self._revisions.values() for changes in files}
        self._project.history.preload(blobs)
        return {blob: self._project.history.text(blob) for blob in blobs}

    def said_before(self, role: RoleFile, text: str, commit: Commit) -> bool:
        """Return whether `text` was written into the role without knowledge of `commit`."""
        return not self._project.history.contains(self.first_commit_with(role, text), commit)

    @cached_property
    def oldest_commit(self) -> Commit:
        """The first commit of any role."""
        return max(
            (changes[-1].commit for files in self._revisions.values() for changes in files), default=WORKING_TREE
        )

    def read_ahead(self) -> None:
        """Have git read in the background the earlier versions of the roles, the guidelines and the manifests."""
        history = self._project.history
        roles = (changes[0].path for files in self._revisions.values() for changes in files)
        paths = chain(roles, self._project.guidelines.sources, filter(is_manifest, history.revisions))
        history.read_ahead(paths, self.oldest_commit)

    @cached_property
    def _history_with_roles(self) -> History:
        """The history, after it has read all versions of all roles with one call to git."""
        revisions = [revision for files in self._revisions.values() for changes in files for revision in changes]
        self._project.history.preload(blob for revision in revisions for blob in (revision.before, revision.after))
        return self._project.history

    @cached_property
    def _revisions(self) -> dict[RoleFile, list[list[Revision]]]:
        """The changes to each file that a role is or was in. A role keeps its name when it is moved or imported."""
        history = self._project.history
        paths_by_name: dict[str, set[str]] = {}
        for path in history.revisions:
            if "agent" in path:
                paths_by_name.setdefault(_stem(path), set()).add(path)
        for file in self._project.files:
            paths_by_name.setdefault(file.name, set()).add(file.source.path)
        deleted_roles: dict[Commit, list[str]] = {}
        for path, deletion in history.deleted_files.items():
            if "agents/" in path:
                deleted_roles.setdefault(deletion.commit, []).append(path)
        found = {}
        for role in self._project.roles:
            paths = {source.path for source in role.sources}.union(paths_by_name.get(role.name, ()))
            paths.update(paths_by_name.get(_stem(role.source.path), ()))
            # A role that was renamed was added by the commit that deleted its earlier file.
            added = [history.revisions[path][-1].commit for path in paths if path in history.revisions]
            paths.update(path for commit in added for path in deleted_roles.get(commit, ()))
            found[role] = [history.revisions[path] for path in paths if path in history.revisions]
        return found


@cached
def provenance_in(project: Project) -> Provenance:
    """Return the `Provenance` that all rules share."""
    return Provenance(project)


def _stem(path: str) -> str:
    """Return a file's name up to its first dot. For `triage/AGENT.md`, return its folder's name."""
    *folders, name = path.split("/")
    stem = name.partition(".")[0]
    return folders[-1] if stem.isupper() and folders else stem


def locate(project: Project, role: RoleFile, path: str) -> str | None:
    """Return the existing file or folder that a path in a prompt refers to, or None.

    The path is tried relative to the project's root, the folder that its links start from, the prompt's, and then
    each folder above the root in the same repository.
    """
    folders = ["", role.link_folder, posixpath.dirname(role.prompt.source.path)]
    depth = len(project.root.parts) - len((project.workspace.repository_root or project.root).parts)
    folders += ["../" * level for level in range(1, depth + 1)]
    candidates = (posixpath.join(folder, path) for folder in folders)
    return next((posixpath.normpath(found) for found in candidates if project.workspace.exists(found)), None)
