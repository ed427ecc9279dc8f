"""Find and read a project's guidelines: its instruction files for agents, such as AGENTS.md."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile
from rolegen.core.cache import cached
from rolegen.core.files import relative
from rolegen.core.findings import Finding, Refusal
from rolegen.core.regex import regex
from rolegen.core.source import Source
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel import globs
from rolegen.prose.analysis import PATH_LIKE

# The file names that are guidelines in any folder, such as AGENTS.md.
NAMES = tuple(sorted({name for client in CLIENTS.values() for name in client.main_agent.instructions}))
# The guideline files that have a fixed path.
PLACES = (
    "CONTRIBUTING.md",
    ".github/CONTRIBUTING.md",
    *(path for client in CLIENTS.values() for path in client.main_agent.guideline_files),
)
# The folders in which every document is a guideline, such as `.cursor/rules/`.
_FOLDERS = tuple(folder for client in CLIENTS.values() for folder in client.main_agent.guideline_dirs)
_MAX_IMPORT_DEPTH = 10
_MAX_LINKED_DOCUMENTS = 40
# Matches the path of a document that records past work, such as `CHANGELOG.md` or `docs/adr/0001.md`.
_PAST_WORK = regex(r"change_?log|history|archive|journal|\b(?:adrs?|plans?|reports?|logs?|sessions?)\b", re.IGNORECASE)
_DOCUMENT_SUFFIXES = (".md", ".mdc", ".markdown", ".txt", ".rst")
# An import of another file, such as `@docs/style.md`. It does not match an email address.
_IMPORT = regex(r"@(?<![\w`\\]@)([\w./-]*\w)")


def is_guideline_file(path: str) -> bool:
    """Return whether the file is a guideline, going by its name and folder alone."""
    if path.rpartition("/")[2] in NAMES or path in PLACES:
        return True
    if path.startswith(".github/") and path.endswith("-instructions.md"):
        return True
    return path.endswith(_DOCUMENT_SUFFIXES) and any(f"/{folder}" in f"/{path}" for folder in _FOLDERS)


@cached
def _guideline_files(listing: tuple[str, ...], extra_globs: tuple[str, ...]) -> list[str]:
    return [path for path in listing if is_guideline_file(path) or (extra_globs and globs.covers(extra_globs, path))]


@cached
def _document_paths_in(text: str) -> list[str]:
    """Return the document paths that the text mentions, without duplicates."""
    # The substring tests spare most lines the much slower regular expression.
    lines = [line for line in text.split("\n") if ".m" in line or ".txt" in line or ".rst" in line]
    paths = (path.lstrip("@").rstrip(".]>") for path in PATH_LIKE.findall("\n".join(lines)))
    return [path for path in dict.fromkeys(paths) if path.endswith(_DOCUMENT_SUFFIXES)]


class Guidelines:
    """The text of a project's guidelines.

    The primary guidelines are the files that `is_guideline_file` or `extra_globs` selects from `listing`, those in the
    folders above the project, and the files that these import with `@path`. The documents that a primary guideline or
    a role refers to are added too. The paths in `skip` and the roles' own prompt files are never guidelines.
    """

    def __init__(
        self,
        workspace: Workspace,
        listing: Iterable[str],
        extra_globs: tuple[str, ...],
        roles: Sequence[RoleFile],
        skip: list[str],
    ) -> None:
        self._workspace = workspace
        self.sources: dict[str, Source] = {}
        """Each guideline file, by path."""
        self.unreadable: list[Finding] = []
        """A finding for each primary guideline that could not be read."""
        self.roles_with_documents: set[RoleFile] = set()
        """The roles that mention one of `sources` by a path with a folder."""
        self._boundary = workspace.repository_root or workspace.root
        self._seen_real_paths: set[Path] = set()
        self._skip = {*skip, *(source.path for role in roles for source in role.prompt.sources)}
        paths = {relative(folder.root / name, workspace.root) for folder in workspace.ancestors() for name in NAMES}
        paths.update(_guideline_files(tuple(listing), extra_globs))
        for path in sorted(paths, key=lambda path: (path.count("/"), path)):
            self._add(path, is_primary=True)
        self.primary = set(self.sources)
        self._add_linked_documents(list(self.sources.values()))
        self.for_all_roles = set(self.sources)
        """The primary guidelines, and the documents that they refer to."""
        for role in roles:
            self._add_documents_of_role(role)

    def _add_linked_documents(self, primary: list[Source]) -> None:
        """Add the documents that the primary guidelines refer to, except records of past work such as a changelog."""
        limit = len(self.sources) + _MAX_LINKED_DOCUMENTS
        for source in primary:
            for path in _document_paths_in(source.text):
                if len(self.sources) < limit and not _PAST_WORK.search(path):
                    self._add(path)
                    self._add(posixpath.join(posixpath.dirname(source.path), path))

    def _add_documents_of_role(self, role: RoleFile) -> None:
        """Add the files under the role's `rules` key, and the documents that its prompt mentions."""
        for rule in role.rules:
            self._add(rule.file)
        for path in _document_paths_in(role.prompt.text):
            for place in (path, posixpath.join(role.link_folder, path)):
                self._add(place)
                if posixpath.normpath(place) in self.sources and "/" in path:
                    self.roles_with_documents.add(role)

    def _add(self, path: str, is_primary: bool = False, depth: int = 0) -> None:
        """Read a file, unless it is missing, outside the repository, or already read under any name.

        Only for a primary guideline is a read error recorded, and are its `@path` imports followed.
        """
        path = posixpath.normpath(path)
        if path in self._skip or not self._workspace.is_file(path):
            return
        self._skip.add(path)
        real = self._workspace.resolve(path)
        if real in self._seen_real_paths or not real.is_relative_to(self._boundary):
            return
        self._seen_real_paths.add(real)
        try:
            source = self.sources[path] = self._workspace.read(path)
        except Refusal as refused:
            if is_primary:
                self.unreadable += refused.findings
            return
        if not is_primary or depth >= _MAX_IMPORT_DEPTH:
            return
        for imported in _IMPORT.findall(source.text):
            if imported.endswith(_DOCUMENT_SUFFIXES) or "." not in imported.rpartition("/")[2]:
                self._add(posixpath.join(posixpath.dirname(path), imported), is_primary=True, depth=depth + 1)
                self._add(imported, is_primary=True, depth=depth + 1)
