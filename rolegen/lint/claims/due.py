"""Tell which roles a model has to read again: those whose text, guidelines or files have changed."""

import posixpath
from functools import cached_property

from rolegen.clients.base import RoleFile
from rolegen.core.digest import sha256
from rolegen.core.source import MAX_BYTES
from rolegen.lint.claims.store import Reading, Store, digest
from rolegen.project.model import Project
from rolegen.prose.analysis import PATH_LIKE

_CHANGES = ("it has changed", "a guideline has changed", "a file that it names has changed")


def files_named(project: Project, text: str, folder: str) -> list[str]:
    """Return the existing files and folders that a text in `folder` names, in its order."""
    mentions = dict.fromkeys(each.lstrip("@").rstrip("./]>") for each in PATH_LIKE.findall(text))
    return [path for written in mentions for path in _existing(project, written, folder)]


def _existing(project: Project, written: str, folder: str) -> list[str]:
    candidates = [posixpath.normpath(written), posixpath.normpath(posixpath.join(folder, written))]
    unique_end = project.paths.ending_in(written)
    candidates += unique_end if len(unique_end) == 1 else []
    return [path for path in candidates if path in project.paths][:1]


class Readings:
    """What each role of a project depends on now. Twins have one name, and are read together."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.twins: dict[str, list[RoleFile]] = {}
        for role in project.roles:
            self.twins.setdefault(role.name, []).append(role)
        self._digests: dict[str, str] = {}

    def current(self, name: str) -> Reading:
        roles = self.twins[name]
        texts = sorted({" ".join(f"{role.description} {role.prompt.text}".split()) for role in roles})
        files = {path: self._digest_of(path) for path in sorted(self.named_paths(name))}
        return Reading(digest(texts), self._guidelines_digest, digest(files))

    def due(self, store: Store) -> dict[str, str]:
        """Return why each role that is due has to be read, by its name."""
        reasons = {}
        for name in self.twins:
            stored, current = store.readings.get(name), self.current(name)
            if not stored:
                reasons[name] = "it has not been read"
            elif current not in stored:
                changes = zip(_CHANGES, current, stored[0], strict=True)
                reasons[name] = next(change for change, now, then in changes if now != then)
        return reasons

    def named_paths(self, name: str) -> set[str]:
        """Return the existing files and folders that a role names."""
        found = set()
        for role in self.twins[name]:
            folder = posixpath.dirname(role.prompt.source.path)
            found.update(files_named(self._project, role.prompt.text, folder))
            found.update(path for rule in role.rules for path in _existing(self._project, rule.file, folder))
        return {path for path in found if not path.startswith(".rolegen")}

    @cached_property
    def _guidelines_digest(self) -> str:
        guidelines = self._project.guidelines
        return digest([(path, guidelines.sources[path].text.split()) for path in sorted(guidelines.for_all_roles)])

    def _digest_of(self, path: str) -> str:
        """Return a digest that is the same in every checkout. For a folder it shows only that it exists."""
        if path not in self._digests:
            data = self._project.workspace.try_bytes(path, MAX_BYTES) or b""
            self._digests[path] = sha256(data.replace(b"\r\n", b"\n"))
        return self._digests[path]
