"""Treat the roles of a spec and hand-written role files alike, and collect what their parsers found."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields

from rolegen.clients import CLIENTS
from rolegen.clients.base import Context, RoleFile, Settings
from rolegen.core import rule_ids
from rolegen.core.cache import cached
from rolegen.core.findings import Finding, Place
from rolegen.core.source import Excerpt, Source
from rolegen.project.layout import role_folder, role_path
from rolegen.prose import role_kind
from rolegen.spec.model import GuidelineRef, Role, Spec

# The rules that also apply to the keys that a spec passes on to a client, such as `claude: {tools: …}`.
_CLIENT_KEY_RULES = (rule_ids.INEFFECTIVE_RESTRICTION, rule_ids.UNKNOWN_KEY, rule_ids.UNKNOWN_TOOL)
# The rules for which a client's parser checks the prompt.
_PROMPT_RULES = (rule_ids.BROKEN_REFERENCE, rule_ids.LONG_DESCRIPTION)


def defects_by_rule(
    files: Iterable[RoleFile], settings: Mapping[str, Settings], specs: Iterable[Spec]
) -> dict[str, list[Finding]]:
    """Return the findings in the role files, the clients' settings and the specs, by rule id."""
    found = [defect._replace(role=file.name) for file in files for defect in file.defects]
    for client_settings in settings.values():
        found += [fault._replace(rule=rule_ids.UNLOADABLE_ROLE) for fault in client_settings.faults]
    for spec in specs:
        found += [problem._replace(severity="error") for problem in spec.problems]
        if not spec.problems:
            found += [defect for role in spec.roles for defect in _defects_in_role(spec, role)]
    by_rule: dict[str, list[Finding]] = {}
    for defect in found:
        by_rule.setdefault(defect.rule, []).append(defect)
    return by_rule


@cached
def settings_of(spec: Spec, client: str) -> Settings:
    """Return a client's shared settings in the spec's project."""
    return CLIENTS[client].format.read_settings(spec.workspace, False)


def context_for(spec: Spec, client: str, path: str) -> Context:
    """Return what a client's parser needs to read the file that the spec renders to `path`."""
    settings = settings_of(spec, client)
    return Context(spec.lint.known, settings, in_plugin=path in settings.plugin_files)


@cached
def as_rendered(spec: Spec, role: Role, client: str) -> RoleFile:
    """Return a spec's role as the client would load it, without the sections that rolegen adds to its prompt."""
    path, file_format = role_path(CLIENTS[client], role), CLIENTS[client].format
    embedded = [guideline.embedded for guideline in role.rules if guideline.embedded]
    prompt = "\n\n".join([role.prompts.get(client, role.prompt).text, *embedded])
    return file_format.parse(Source(path, file_format.render(role, prompt)), context_for(spec, client, path))


def _defects_in_role(spec: Spec, role: Role) -> Iterator[Finding]:
    """Yield the findings in the role's name, prompt and client-specific keys, at their places in the spec.

    They are found by rendering the role, and parsing the result as each client would.
    """
    for name in role.targets:
        if role.main and name not in role.extras:
            continue
        file = as_rendered(spec, role, name)
        for defect in file.defects:
            found = defect._replace(role=role.name, fix=None)
            key = file.key_on(defect.place.line)
            if defect.rule in _CLIENT_KEY_RULES:
                if key and key in role.extras.get(name, {}) and key not in CLIENTS[name].format.intent_keys:
                    yield found._replace(place=role.place(name, key))
            elif defect.rule == rule_ids.DUPLICATE_NAME and not role.main:
                # A spec defines a whole role, so it is not meant as a change to a built-in agent.
                yield found._replace(
                    place=role.place(), severity=found.severity if name in role.as_written else "warning"
                )
            elif defect.rule == rule_ids.UNLOADABLE_ROLE and defect.severity and key and not role.main:
                is_own_key = key in role.extras.get(name, {})
                yield found._replace(place=role.place(name, key) if is_own_key else role.place("model"))
            elif defect.rule in _PROMPT_RULES and not role.main:
                yield found._replace(place=role.place("prompt"))


@dataclass(slots=True, eq=False, kw_only=True)
class SpecRole(RoleFile):
    """A spec's role with one description and prompt, in the shape of a file. Its places are in the spec.

    `client` is empty, and there are no header values, unless the role is kept as written for that client.
    """

    definition: Role
    targets: tuple[str, ...]
    """The clients that get this description and prompt."""

    @property
    def clients(self) -> tuple[str, ...]:
        return self.targets

    @property
    def kind(self) -> str:
        return self.definition.kind

    @property
    def rules(self) -> Sequence[GuidelineRef]:
        return self.definition.rules

    @property
    def link_folder(self) -> str:
        role = self.definition
        own = role_folder(CLIENTS[self.client], role) if self.client else posixpath.dirname(self.prompt.source.path)
        return role.links_from or own

    def name_on(self, client: str) -> str:
        return self.definition.name_on(client)

    def place(self, *keys: str) -> Place:
        role, client = self.definition, self.targets[0] if self.targets else ""
        for key in keys:
            if key in role.extras.get(client, ()):
                return role.place(client, key)
            if role.node.get(key):
                return role.place(key)
        return role.place()

    def place_on(self, client: str, key: str) -> Place:
        return self.definition.place(client, key)


def spec_roles(spec: Spec, role: Role) -> list[SpecRole]:
    """Return one for each client that keeps the role as written, and one for each different text on the others."""
    found = []
    by_text: dict[tuple[str, Excerpt], list[str]] = {}
    for client in role.targets:
        description, prompt = role.description_on(client), role.prompts[client]
        if client in role.as_written and not role.main and not spec.problems:
            file = as_rendered(spec, role, client)
            values = {field.name: getattr(file, field.name) for field in fields(file)}
            values |= {"source": role.source, "prompt": prompt, "name": role.name, "description": description}
            found.append(SpecRole(**values, definition=role, targets=(client,)))
        else:
            by_text.setdefault((description, prompt), []).append(client)
    for (description, prompt), clients in by_text.items():
        one = SpecRole("", role.source, prompt, role.name, description, definition=role, targets=tuple(clients))
        one.can_edit, one.says_readonly = role.writes, not role.writes
        one.has_shell = all(CLIENTS[name].guard.grants_shell(role) for name in clients)
        found.append(one)
    return found or [SpecRole("", role.source, role.prompt, role.name, role.description, definition=role, targets=())]


def twin_name(name: str) -> str:
    """Return the name that a role's twins share. `log-reader`, `log_reader` and `Log Reader` are one role."""
    return re.sub(r"[\s_-]+", "-", name.casefold())


def is_verifier(role: RoleFile) -> bool:
    """Return whether the role is a verifier: by its `kind` if the spec sets one, and otherwise by its wording."""
    if isinstance(role, SpecRole) and role.definition.node.get("kind"):
        return role.kind == "verifier"
    return role_kind.verifies(role.name, role.description, role.prompt.text)


def is_reviewer(role: RoleFile) -> bool:
    """Return whether the role is a verifier, or its name or description says that it reviews work."""
    return is_verifier(role) or role_kind.reviews(role.name, role.description)
