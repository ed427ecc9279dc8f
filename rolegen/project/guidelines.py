"""The files that hold a project's own rules for its agents: its guidelines."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile
from rolegen.core.files import relative
from rolegen.core.findings import Finding, Refusal
from rolegen.core.source import Source
from rolegen.core.workspace import Workspace
from rolegen.runtime.kernel import globs

# The files that count in any folder, those that count in one place, and the folders all of whose files count.
NAMES = tuple(sorted({name for client in CLIENTS.values() for name in client.main_agent.instructions}))
PLACES = (
    "CONTRIBUTING.md",
    ".github/CONTRIBUTING.md",
    *(path for client in CLIENTS.values() for path in client.main_agent.guideline_files),
)
FOLDERS = tuple(folder for client in CLIENTS.values() for folder in client.main_agent.guideline_dirs)
_MAX_IMPORT_DEPTH = 10
_MAX_FOLLOWED = 40
_DOCUMENT = re.compile(r"(?<![\w./:-])[\w./-]+\.(?:md|mdc|markdown|txt|rst)\b")
_RECORD = re.compile(
    r"change_?log|history|archive|journal|\b(?:adrs?|plans?|reports?|logs?|sessions?)\b", re.IGNORECASE
)
_PROSE = (".md", ".mdc", ".markdown", ".txt", ".rst")
_IMPORT = re.compile(r"(?<![\w`\\])@([\w./-]*\w)")


def is_rules_file(path: str) -> bool:
    if path.rpartition("/")[2] in NAMES or path in PLACES:
        return True
    if path.startswith(".github/") and path.endswith("-instructions.md"):
        return True
    return path.endswith(_PROSE) and any(f"/{folder}" in f"/{path}" for folder in FOLDERS)


def _documents_in(text: str) -> list[str]:
    lines = [line for line in text.split("\n") if ".m" in line or ".txt" in line or ".rst" in line]
    return list(dict.fromkeys(_DOCUMENT.findall("\n".join(lines))))


class Guidelines:
    """`sources` are the rules by path. `unreadable` are rules files that had to be left out."""

    def __init__(
        self,
        workspace: Workspace,
        listing: Iterable[str],
        extra: tuple[str, ...],
        roles: Sequence[RoleFile],
        skip: list[str],
    ) -> None:
        self._workspace = workspace
        self.sources: dict[str, Source] = {}
        self.unreadable: list[Finding] = []
        self._bound = workspace.repository_root or workspace.root
        self._seen: set[Path] = set()
        self._skip = {*skip, *(source.path for role in roles for source in role.prompt.sources)}
        above = [relative(folder.root / name, workspace.root) for folder in workspace.ancestors() for name in NAMES]
        own = [path for path in listing if is_rules_file(path) or (extra and globs.covers(extra, path))]
        for path in sorted({*own, *above}, key=lambda path: (path.count("/"), path)):
            self._add(path, report=True)
        loaded = list(self.sources.values())
        for role in roles:
            self._add_named_by(role)
        self._follow(loaded)

    def _follow(self, loaded: list[Source]) -> None:
        """Add the documents that the rules point to. Records of past work are no rules."""
        limit = len(self.sources) + _MAX_FOLLOWED
        for source in loaded:
            for path in _documents_in(source.text):
                if len(self.sources) < limit and not _RECORD.search(path):
                    self._add(path)
                    self._add(posixpath.join(posixpath.dirname(source.path), path))

    def _add_named_by(self, role: RoleFile) -> None:
        if role.declared:
            for rule in role.declared.rules:
                self._add(rule.file)
        for path in _documents_in(role.prompt.text):
            self._add(path)
            self._add(posixpath.join(posixpath.dirname(role.prompt.source.path), path))

    def _add(self, path: str, report: bool = False, depth: int = 0) -> None:
        path = posixpath.normpath(path)
        if path in self._skip or not self._workspace.is_file(path):
            return
        self._skip.add(path)
        real = self._workspace.resolve(path)
        if real in self._seen or not real.is_relative_to(self._bound):
            return
        self._seen.add(real)
        try:
            source = self.sources[path] = self._workspace.read(path)
        except Refusal as refused:
            if report:
                self.unreadable += refused.findings
            return
        if not report or depth >= _MAX_IMPORT_DEPTH:
            return
        for imported in _IMPORT.findall(source.text):
            if imported.endswith(_PROSE) or "." not in imported.rpartition("/")[2]:
                self._add(posixpath.join(posixpath.dirname(path), imported), True, depth + 1)
                self._add(imported, True, depth + 1)
