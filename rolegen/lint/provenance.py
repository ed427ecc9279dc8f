"""Tell whether a role was written for this repository, and what it contained at an earlier commit."""

import posixpath
from functools import cached_property

from rolegen.clients.base import RoleFile
from rolegen.core.files import relative
from rolegen.project.history import Commit
from rolegen.project.layout import is_client_config
from rolegen.project.model import Project
from rolegen.prose.references import PATH_LIKE

_MIN_REPO_PATHS = 3


class Provenance:
    """Answers both questions for the roles of one project, and caches the answers."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._is_repo_specific: dict[RoleFile, bool] = {}

    def is_repo_specific(self, role: RoleFile) -> bool:
        """Return whether the role names several of this repository's files, and so was probably written for it."""
        if role not in self._is_repo_specific:
            named = {path.rstrip("./") for path in PATH_LIKE.findall(role.prompt.text)}
            in_repo = [
                path for path in named if "/" in path and not is_client_config(path) and path in self._project.paths
            ]
            self._is_repo_specific[role] = len(in_repo) >= _MIN_REPO_PATHS and not self._project.is_loose(role)
        return self._is_repo_specific[role]

    def said_before(self, role: RoleFile, text: str, commit: Commit) -> bool:
        """Return whether the role already contained `text` when `commit` was made."""
        blobs = {self._project.history.blob_before(source.path, commit) for source in role.sources}
        return any(text in self._committed_texts.get(blob, "") for blob in blobs)

    @cached_property
    def _committed_texts(self) -> dict[str, str]:
        """Every committed version of every role file, by git blob id."""
        history = self._project.history
        paths = {source.path for role in self._project.roles for source in role.sources}
        blobs = {revision.after for path in paths for revision in history.revisions.get(path, ())}
        history.preload(blobs)
        return {blob: history.text(blob) for blob in blobs}


def locate(project: Project, role: RoleFile, path: str) -> str | None:
    """Return the existing file or folder that a path in a prompt refers to, or None.

    The path is tried relative to the project's root, the prompt's folder, the role's `links_from` folder, and then
    each folder above the root in the same repository.
    """
    folders = ["", posixpath.dirname(role.prompt.source.path)]
    if role.declared and role.declared.links_from:
        folders.append(role.declared.links_from)
    if project.workspace.repository_root:
        folders += [relative(above.root, project.root) for above in project.workspace.ancestors()][1:]
    candidates = (posixpath.join(folder, path) for folder in folders)
    return next((posixpath.normpath(found) for found in candidates if project.workspace.exists(found)), None)
