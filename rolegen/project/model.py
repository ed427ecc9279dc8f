"""One project as the linter and the audit see it: its specs, role files, settings and rules."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from rolegen.clients import CLIENTS
from rolegen.clients.base import Context, RoleFile, Settings, blank_role
from rolegen.core import tree
from rolegen.core.files import relative
from rolegen.core.findings import Finding, Refusal
from rolegen.core.source import Source, read_source, try_source
from rolegen.project.guidelines import NAMES, Guidelines
from rolegen.project.history import Commit, History
from rolegen.project.layout import is_setup
from rolegen.project.marker import Stamp, digest, read_stamp
from rolegen.project.roles import as_file, faults_in_extras
from rolegen.prose.references import PATH_LIKE, Resolver
from rolegen.spec.model import LintSettings, Role, Spec

_PATHS_AT_HOME = 3
_NEVER_ROLES = ("README", "CHANGELOG", "LICENSE", "CONTRIBUTING")


@dataclass(eq=False)
class Project:
    """`files` is what is on disk for each client; `roles` is what gets judged, a spec standing for its output.

    `loose` are role files outside the clients' own folders, such as a plugin's.
    """

    root: Path
    listing: list[str]
    specs: list[Spec] = field(default_factory=list)
    settings: dict[str, Settings] = field(default_factory=dict)
    files: list[RoleFile] = field(default_factory=list)
    stamps: dict[str, Stamp] = field(default_factory=dict)
    imported: dict[str, str] = field(default_factory=dict)
    loose: set[str] = field(default_factory=set)
    _is_at_home: dict[RoleFile, bool] = field(default_factory=dict)

    @property
    def spec(self) -> Spec | None:
        return next((spec for spec in self.specs if not spec.standalone), None)

    @property
    def config(self) -> LintSettings:
        return self.spec.lint if self.spec else LintSettings()

    def read(self, found: Iterable[tuple[str, str]], skip_generated: bool = False) -> None:
        """Read each (client, path). Generated files need no parsing where their spec is judged instead."""
        known = self.config.known
        in_plugins = {path for settings in self.settings.values() for path in settings.plugin_files}
        for name, path in found:
            try:
                source = read_source(self.root, path)
            except Refusal as refused:
                cause = refused.findings[0]
                self.files.append(blank_role(name, Source(path, "")).drop(cause.place, cause.message, cause.help))
                continue
            linked = os.path.islink(os.path.join(self.root, path))
            if not linked and (stamp := read_stamp(source.text)):
                self.stamps[path] = stamp
            if path in self.imported and self.imported[path] != digest(source.text):
                del self.imported[path]
            if skip_generated and self.is_generated(path):
                self.files.append(blank_role(name, source))
                continue
            context = Context(known, self.settings[name], linked, path in in_plugins)
            self.files.append(CLIENTS[name].parse(source, context))

    def is_generated(self, path: str) -> bool:
        """Whether a spec stands for this file: it rendered it, or imported it, and nobody has edited it since."""
        stamp = self.stamps.get(path)
        return path in self.imported or bool(
            stamp and stamp.intact and any(spec.source.path == stamp.source for spec in self.specs)
        )

    @cached_property
    def written(self) -> list[RoleFile]:
        """The hand-written role files, whether they load or not."""
        own = [file for file in self.files if not self.is_generated(file.source.path)]
        return [file for file in own if file.has_header or not self._is_companion(file)]

    def _is_companion(self, file: RoleFile) -> bool:
        """A file with no header is no role if it is a README, or if a role points at it or at its subfolder."""
        name = file.source.path.rpartition("/")[2]
        if name.upper().startswith(_NEVER_ROLES) or name in NAMES:
            return True
        folder = posixpath.dirname(file.source.path)
        names = [name] if folder == CLIENTS[file.client].agents_dir else [name, f"{folder}/"]
        return any(name in other.source.text for other in self.files if other.has_header for name in names)

    @cached_property
    def roles(self) -> list[RoleFile]:
        declared = [as_file(role) for spec in self.specs for role in spec.roles]
        return declared + [file for file in self.written if file.loads or (file.has_header and file.description)]

    def spec_of(self, role: Role) -> Spec:
        return next(spec for spec in self.specs if len(self.specs) == 1 or role in spec.roles)

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(self.root, self.listing)

    @cached_property
    def history(self) -> History:
        return History(self.root, self.listing)

    def is_at_home(self, role: RoleFile) -> bool:
        """Whether the role was written for this repository: it names several of its files."""
        if role not in self._is_at_home:
            named = {path.rstrip("./") for path in PATH_LIKE.findall(role.prompt.text)}
            own = [path for path in named if "/" in path and not is_setup(path) and path in self.resolver.paths]
            self._is_at_home[role] = len(own) >= _PATHS_AT_HOME and not self.is_loose(role)
        return self._is_at_home[role]

    def said_before(self, role: RoleFile, text: str, commit: Commit) -> bool:
        """Whether the role already said `text` when `commit` was made."""
        blobs = {self.history.blob_before(source.path, commit) for source in role.sources}
        return any(text in self._earlier_roles.get(blob, "") for blob in blobs)

    @cached_property
    def _earlier_roles(self) -> dict[str, str]:
        """Every committed text of a role, by its blob."""
        paths = {source.path for role in self.roles for source in role.sources}
        blobs = {revision.after for path in paths for revision in self.history.revisions.get(path, ())}
        self.history.preload(blobs)
        return {blob: self.history.text(blob) for blob in blobs}

    def locate(self, role: RoleFile, path: str) -> str | None:
        """Where a path in a role's prompt leads: from the root, from the role's folder, or from a project above."""
        folders = [posixpath.dirname(role.prompt.source.path)]
        if role.declared and role.declared.links_from:
            folders.append(role.declared.links_from)
        return self.resolver.find(path, folders + self._folders_above)

    @cached_property
    def _folders_above(self) -> list[str]:
        if tree.repository_root(self.root) is None:
            return []
        return [relative(folder, self.root) for folder in tree.ancestors(self.root) if folder != self.root]

    @cached_property
    def guidelines(self) -> Guidelines:
        return Guidelines(self.root, self.listing, self.config.rules, self.roles, [f.source.path for f in self.files])

    @cached_property
    def defects(self) -> dict[str, list[Finding]]:
        """What was found while reading, by rule."""
        found: dict[str, list[Finding]] = {}
        for file in self.written:
            for defect in file.defects:
                found.setdefault(defect.rule, []).append(defect._replace(role=file.name))
        for settings in self.settings.values():
            found.setdefault("unloadable-role", []).extend(settings.faults)
        for spec in self.specs:
            for problem in spec.problems:
                found.setdefault(problem.rule, []).append(problem._replace(severity="error"))
        return found

    @cached_property
    def read_by_others(self) -> list[tuple[RoleFile, RoleFile]]:
        """Each hand-written file that another client of the project loads too, with that client's reading of it."""
        found = []
        for client in CLIENTS.values():
            if not client.also_reads or not (self.root / client.agents_dir).is_dir():
                continue
            own_names = {file.name for file in self.files if file.client == client.name and file.loads}
            for file in self.written:
                is_loaded = file.client in client.also_reads and file.loads and not self.is_loose(file)
                if is_loaded and file.name not in own_names:
                    found.append((file, client.parse(file.source, Context())))
        return found

    def passed_through(self, rule: str) -> Iterator[Finding]:
        """One rule's findings on the keys that specs pass through to a client, placed in the spec."""
        return (found for found in self._passed_through if found.rule == rule)

    @cached_property
    def _passed_through(self) -> list[Finding]:
        roles = [role for spec in self.specs if not spec.problems for role in spec.roles]
        return [found for role in roles for found in faults_in_extras(role, self.config.known)]

    def is_hooked(self, role: RoleFile) -> bool:
        """Whether a hook of the user's looks at this role's edits: its own, or one that names it."""
        hooks = self._hook_texts[role.client]
        return role.hooked or bool(hooks and re.search(rf"(?<![\w-]){re.escape(role.name)}(?![\w-])", hooks))

    @cached_property
    def _hook_texts(self) -> dict[str, str]:
        """The commands that run before an edit, and the project's scripts that they name."""
        texts = {}
        for name, settings in self.settings.items():
            commands = " ".join(command for command in settings.edit_hooks if ".rolegen/" not in command)
            paths = re.findall(r"(?<![\w$])\.?[\w-]+(?:/[\w.-]+)*\.\w+", commands[:20_000])
            scripts = filter(None, (try_source(self.root, path) for path in paths))
            texts[name] = commands + "".join(script.text for script in scripts)
        return texts

    def is_loose(self, role: RoleFile) -> bool:
        return role.source.path in self.loose
