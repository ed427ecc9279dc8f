"""Read one project: its specs, its clients' settings and its role files."""

import posixpath
from collections.abc import Collection, Iterable
from dataclasses import replace
from types import MappingProxyType

from rolegen.clients import CLIENTS
from rolegen.clients.base import Context, RoleFile, blank_role
from rolegen.core import rule_ids
from rolegen.core.cache import cached
from rolegen.core.files import working_in
from rolegen.core.findings import Refusal
from rolegen.core.source import Excerpt, Source
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel import globs
from rolegen.project import imported
from rolegen.project.history import History
from rolegen.project.layout import RolePath, role_paths, shared_file_behind
from rolegen.project.marker import Stamp, digest, read_stamp
from rolegen.project.model import Project
from rolegen.project.specs import load_spec
from rolegen.spec.find import spec_in
from rolegen.spec.model import MARKDOWN_SUFFIXES, LintSettings, Spec


def whole_project(workspace: Workspace, local: bool = False) -> Project:
    """Return a project with every role file that its clients would load, even one that git ignores."""
    loader = Loader(workspace, workspace.visible_files(), local)
    return loader.load(role_paths(workspace, loader.spec), parse_generated=True)


@cached
def _parse(client: str, source: Source, context: Context) -> RoleFile:
    return CLIENTS[client].format.parse(source, context)


class Loader:
    """Reads a project in two steps, because the spec and the settings say where to look for role files.

    The constructor reads the spec and the settings, and `load` reads the role files.
    `local` adds the settings that the user keeps out of git.
    """

    def __init__(self, workspace: Workspace, listing: list[str], local: bool = False) -> None:
        self.workspace, self.listing, self.all_files, self._local = workspace, listing, listing, local
        self.archived: set[str] = set()
        self.spec: Spec | None = None
        self._imported_digests: dict[str, str] = {}
        if name := spec_in(workspace):
            with working_in(workspace.root):
                self.spec = load_spec(workspace, name)
            self._imported_digests = {path: entry.digest for path, entry in imported.valid_entries(self.spec).items()}
        self.specs = [self.spec] if self.spec else []
        self.config = self.spec.lint if self.spec else LintSettings()
        self.settings = {name: client.format.read_settings(workspace, local) for name, client in CLIENTS.items()}
        self._in_plugins = {path for settings in self.settings.values() for path in settings.plugin_files}
        self._stamps: dict[str, Stamp] = {}
        self._imported: set[str] = set()

    def add_spec(self, path: str) -> None:
        """Add a spec, or a file that defines a single role, unless the project already has it."""
        if any(path == role.source.path for spec in self.specs for role in spec.roles):
            return
        spec = load_spec(self.workspace, path)
        if spec.root == self.workspace.root and all(spec.source.path != other.source.path for other in self.specs):
            self.specs.append(spec)

    def load(self, found: list[RolePath], loose: Iterable[str] = (), parse_generated: bool = False) -> Project:
        """Read these role files, those that the settings register, and the specs that they were rendered from."""
        found = [*found, *self._registered({path for _, path in found})]
        wanted = [entry for entry in found if not globs.covers(self.config.exclude, entry.path)]
        files = tuple(self._read(entry, parse_generated) for entry in wanted)
        self._add_specs_of_stamps()
        for spec in self.specs:
            # A problem with a rule id becomes a lint finding. Any other makes the spec unusable.
            if any(not problem.rule for problem in spec.problems):
                raise Refusal(spec.problems, self.workspace.root)
        return Project(
            workspace=self.workspace,
            listing=tuple(self.listing),
            all_files=tuple(self.all_files),
            history=History(self.workspace),
            specs=tuple(self.specs),
            settings=MappingProxyType(self.settings),
            files=files,
            stamps=MappingProxyType(self._stamps),
            imported=frozenset(self._imported),
            generated=frozenset(path for _, path in wanted if self._is_generated(path)),
            loose=frozenset(loose),
            archived=frozenset(self.archived),
            local=self._local,
        )

    def _registered(self, known: Collection[str]) -> list[RolePath]:
        """Return the role files that a client's settings name, and that are not in `known`."""
        return [
            RolePath(name, path)
            for name, settings in self.settings.items()
            for path in settings.declared
            if path not in known and self.workspace.is_file(path)
        ]

    def _read(self, entry: RolePath, parse_generated: bool) -> RoleFile:
        """Return the parsed role file, and record whether it has a marker or was imported.

        An unedited generated file is parsed only with `parse_generated`, because lint checks its spec instead.
        Without it, a prompt that is in a file of its own is read from there.
        """
        client, path = entry
        try:
            source = self.workspace.read(path)
        except Refusal as refused:
            cause = refused.findings[0]
            return blank_role(client, Source(path, "")).drop(cause.place, cause.message, cause.help)
        is_link = self.workspace.is_link(path)
        if (not is_link or shared_file_behind(self.workspace, path)) and (
            stamp := read_stamp(source.path, source.text)
        ):
            self._stamps[path] = stamp
        if path in self._imported_digests and self._imported_digests[path] == digest(source.text):
            self._imported.add(path)
        if self._is_generated(path) and not parse_generated:
            return blank_role(client, source)
        context = Context(self.config.known, self.settings[client], is_link, path in self._in_plugins)
        role = _parse(client, source, context)
        if role.prompt_file and not parse_generated:
            role = replace(role, defects=list(role.defects))  # The cached one must not change.
            prompt_path = posixpath.normpath(posixpath.join(posixpath.dirname(path), role.prompt_file))
            if prompt := self.workspace.try_read(prompt_path):
                role.prompt = Excerpt(prompt.text, prompt)
            elif not role.prompt_file.startswith(("/", "~")):
                message = f"the role's prompt is in `{prompt_path}`, which cannot be read"
                role.defect(rule_ids.BROKEN_REFERENCE, source.find(role.prompt_file), message, "correct the path")
        return role

    def _is_generated(self, path: str) -> bool:
        if path in self._imported:
            return True
        stamp = self._stamps.get(path)
        return stamp is not None and stamp.intact and any(spec.source.path == stamp.source for spec in self.specs)

    def _add_specs_of_stamps(self) -> None:
        """Add the specs that the markers of the generated files name."""
        known = {spec.source.path for spec in self.specs}
        for path in sorted({stamp.source for stamp in self._stamps.values()} - known):
            if (
                path.endswith((".yaml", ".yml", *MARKDOWN_SUFFIXES))
                and ".." not in path
                and self.workspace.is_file(path)
            ):
                self.add_spec(path)
