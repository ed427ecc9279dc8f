"""One project as the linter and the audit see it: its specs, role files, settings and rules."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from rolegen.clients import CLIENTS
from rolegen.clients.base import Context, RoleFile, Settings, blank_role
from rolegen.core.findings import Finding, Place, Refusal
from rolegen.core.source import Source, read_source, try_source
from rolegen.project.guidelines import Guidelines
from rolegen.project.marker import Stamp, digest, read_stamp
from rolegen.prose import duties
from rolegen.spec.model import LintSettings, Role, Spec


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

    @property
    def spec(self) -> Spec | None:
        return next((spec for spec in self.specs if not spec.standalone), None)

    @property
    def config(self) -> LintSettings:
        return self.spec.lint if self.spec else LintSettings()

    def read(self, found: Iterable[tuple[str, str]], skip_generated: bool = False) -> None:
        """Read each (client, path). Generated files need no parsing where their spec is judged instead."""
        known = self.config.known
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
            self.files.append(CLIENTS[name].parse(source, Context(known, self.settings[name], linked)))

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
        """A file with no header is no role if it is a README, or if a role points at it."""
        name = file.source.path.rpartition("/")[2]
        if name.upper().startswith(("README", "AGENTS.", "CLAUDE.", "CHANGELOG", "LICENSE", "CONTRIBUTING")):
            return True
        return any(name in other.source.text for other in self.files if other.has_header)

    @cached_property
    def roles(self) -> list[RoleFile]:
        declared = [as_file(role) for spec in self.specs for role in spec.roles]
        return declared + [file for file in self.written if file.loads or (file.has_header and file.description)]

    def spec_of(self, role: Role) -> Spec:
        return next(spec for spec in self.specs if len(self.specs) == 1 or role in spec.roles)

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
        for spec in self.specs:
            for problem in spec.problems:
                found.setdefault(problem.rule, []).append(problem._replace(severity="error"))
        return found

    @cached_property
    def read_by_others(self) -> list[tuple[RoleFile, RoleFile]]:
        """Each Claude file that Cursor loads too, with Cursor's reading of it."""
        cursor = CLIENTS["cursor"]
        if not (self.root / cursor.agents_dir).is_dir():
            return []
        shadowing = {file.name for file in self.files if file.client == "cursor" and file.loads}
        return [
            (file, cursor.parse(file.source, Context()))
            for file in self.written
            if file.client == "claude" and file.loads and file.name not in shadowing and not self.is_loose(file)
        ]

    def passed_through(self, rule: str) -> Iterator[Finding]:
        """One rule's findings on the keys that specs pass through to a client, placed in the spec."""
        return (found for found in self._passed_through if found.rule == rule)

    @cached_property
    def _passed_through(self) -> list[Finding]:
        found = []
        for role in (role for spec in self.specs if not spec.problems for role in spec.roles):
            for client in (CLIENTS[name] for name in role.extras if name in role.targets):
                source = Source(f"role{client.suffixes[0]}", client.render(role, "prompt"))
                file = client.parse(source, Context(self.config.known))
                keys = {file.spots[key].line: key for key in role.extras[client.name] if key in file.spots}
                found += [
                    defect._replace(place=role.place(client.name, keys[defect.place.line]), role=role.name, fix=None)
                    for defect in file.defects
                    if defect.place.line in keys and keys[defect.place.line] != "sandbox_mode"
                ]
        return found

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


def as_file(role: Role) -> RoleFile:
    file = RoleFile("", role.source, role.prompt, role.name, role.description, declared=role)
    file.can_edit, file.says_readonly = role.writes, not role.writes
    file.has_shell = all(CLIENTS[name].grants_shell(role) for name in role.targets)
    return file


def clients_of(role: RoleFile) -> tuple[str, ...]:
    return role.declared.targets if role.declared else (role.client,)


def is_verifier(role: RoleFile) -> bool:
    if role.declared and role.declared.node.get("kind"):
        return role.declared.kind == "verifier"
    return duties.verifies(role.name, role.description, role.prompt.text)


def is_reviewer(role: RoleFile) -> bool:
    return is_verifier(role) or duties.reviews(role.name, role.description)


def finding(role: RoleFile, place: Place, message: str, help: str, is_error: bool = False) -> Finding:
    return Finding(place, message, help, severity="error" if is_error else None, role=role.name)
