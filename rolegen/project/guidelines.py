"""The files that hold a project's rules."""

import os
import posixpath
import re
from pathlib import Path

from rolegen.clients.base import RoleFile
from rolegen.core import tree
from rolegen.core.files import relative
from rolegen.core.findings import Finding, Refusal
from rolegen.core.source import Source, read_source
from rolegen.prose.reading import reading
from rolegen.runtime.kernel import globs

NAMES = ("AGENTS.md", "CLAUDE.md")
PLACES = (".cursorrules", "CONTRIBUTING.md", ".github/CONTRIBUTING.md", ".github/copilot-instructions.md")
FOLDERS = (".claude/rules/", ".cursor/rules/")
_PROSE = (".md", ".mdc", ".markdown", ".txt", ".rst")
_IMPORT = re.compile(r"(?<![\w`\\])@([\w./-]*\w)")


def is_rules_file(path: str) -> bool:
    if path.rpartition("/")[2] in NAMES or path in PLACES:
        return True
    return path.endswith(_PROSE) and any(f"/{folder}" in f"/{path}" for folder in FOLDERS)


class Guidelines:
    """`sources` are the rules by path. `unreadable` are rules files that had to be left out."""

    def __init__(self, root: Path, listing: list[str], extra: tuple[str, ...], roles: list[RoleFile], skip: list[str]):
        self.root = root
        self.sources: dict[str, Source] = {}
        self.unreadable: list[Finding] = []
        self._bound = os.path.join(tree.repository_root(root) or root, "")
        self._seen: set[str] = set()
        self._skip = {*skip, *(role.prompt.source.path for role in roles)}
        above = [relative(folder / name, root) for folder in tree.ancestors(root) for name in NAMES]
        own = [path for path in listing if is_rules_file(path) or (extra and globs.covers(extra, path))]
        for path in sorted({*own, *above}, key=lambda path: (path.count("/"), path)):
            self._add(path, report=True)
        for role in roles:
            for rule in role.declared.rules if role.declared else ():
                self._add(rule.file)
            for named in reading(role.prompt.text).paths:
                if (path := named.partition("#")[0]).endswith(_PROSE):
                    self._add(path)
                    self._add(posixpath.join(posixpath.dirname(role.prompt.source.path), path))

    def _add(self, path: str, report: bool = False, depth: int = 0) -> None:
        path = posixpath.normpath(path)
        full = os.path.join(self.root, path)
        if path in self._skip or not os.path.isfile(full):
            return
        self._skip.add(path)
        real = os.path.realpath(full)
        if real in self._seen or not real.startswith(self._bound):
            return
        self._seen.add(real)
        try:
            source = self.sources[path] = read_source(self.root, path)
        except Refusal as refused:
            self.unreadable += refused.findings if report else []
            return
        for imported in _IMPORT.findall(source.text) if report and depth < 10 else ():
            if imported.endswith(_PROSE) or "." not in imported.rpartition("/")[2]:
                self._add(posixpath.join(posixpath.dirname(path), imported), True, depth + 1)
                self._add(imported, True, depth + 1)
