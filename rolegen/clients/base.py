"""The client-independent model of a role file and of a client's settings, and helpers that all clients share."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rolegen.clients.guidelines import Reading
from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Fix, Place, Severity
from rolegen.core.source import Excerpt, Source
from rolegen.spec.model import GuidelineRef, Role

# Only this many of a file's keys, or of its tools, are checked. This limits the time spent on a huge header.
MAX_CHECKED = 200


class KeyPosition(NamedTuple):
    """The position of a top-level key in a role file. Lines and columns count from 1."""

    line: int
    key_column: int
    value_column: int


class Hook(NamedTuple):
    """A command that the user has a client run."""

    command: str
    place: Place
    before_tool: bool
    is_async: bool
    checks_edits: bool
    """Whether it runs before a file is written, and is waited for."""


@dataclass(slots=True, eq=False)
class RoleFile:
    """A role as its client loads it."""

    client: str
    source: Source
    prompt: Excerpt
    name: str
    description: str = ""
    values: dict[str, Any] = field(default_factory=dict)
    """The header's keys and values, as the client reads them."""
    key_positions: dict[str, KeyPosition] = field(default_factory=dict)
    has_header: bool = True
    """Whether the file has a header, even one that is invalid or in the wrong place."""
    loads: bool = True
    """Whether the client loads the file as a role."""
    can_edit: bool = True
    """Whether the client really gives the role a tool that edits files, whatever the header says."""
    has_shell: bool = True
    """Whether the client really gives the role a shell."""
    says_readonly: bool = False
    """Whether the header says that the role is read-only. The client may not enforce that."""
    grants_writing: bool = False
    """Whether the header explicitly lets the role edit, as opposed to leaving that to the client's default."""
    says_unconfined: bool = False
    """Whether the header explicitly removes all limits on where the role writes."""
    permission_keys: tuple[str, ...] = ()
    """The header keys that say what a role may do on this client, such as `tools`."""
    editing_cause: str = ""
    """Why the role can edit, if its list of tools does not show that."""
    in_plugin: bool = False
    has_edit_check: bool = False
    """Whether the header has its own permissions by path."""
    hooks: list[Hook] = field(default_factory=list)
    is_isolated: bool = False
    """Whether the role works in a separate checkout, so that it neither sees nor changes its caller's files."""
    called_roles: list[tuple[str, Place]] = field(default_factory=list)
    """The roles that the header names, such as the targets of a handoff."""
    stops_client: bool = False
    """Whether this file keeps the client from starting."""
    is_manual: bool = False
    """Whether the header keeps other agents from calling the role, so that at most a person can."""
    is_remote: bool = False
    """Whether the file only points to agents that run on another service. It then needs no description or prompt."""
    prompt_file: str = ""
    """The file that has the prompt, relative to this one, if the header names one and has no prompt itself."""
    preloaded_skills: tuple[str, ...] = ()
    """The skills that the header adds to the prompt, on a client that skips those that only a person may use."""
    defects: list[Finding] = field(default_factory=list)
    """The findings that the parser made."""
    lost_text: Finding | None = None
    """The defect, if any, through which some of the header's text is in none of `values`."""

    @property
    def clients(self) -> tuple[str, ...]:
        return (self.client,)

    @property
    def kind(self) -> str:
        """The `kind` that a spec gives the role."""
        return ""

    @property
    def rules(self) -> Sequence[GuidelineRef]:
        """The guidelines that a spec lists under the role's `rules`."""
        return ()

    @property
    def link_folder(self) -> str:
        """The folder that the relative links in the prompt start from."""
        return posixpath.dirname(self.prompt.source.path)

    def name_on(self, client: str) -> str:
        return self.name

    def place(self, *keys: str) -> Place:
        """Return the position of the value of the first of `keys` that is present, or else of the role's name."""
        for key in (*keys, "name"):
            if position := self.key_positions.get(key):
                line = self.source.lines[position.line - 1].rstrip()
                width = len(line) - position.value_column + 1
                return self.source.place(position.line, position.value_column, max(width, 0))
        return self.source.place()

    def place_on(self, client: str, key: str) -> Place:
        """Return the position of a key that only one client gets."""
        return self.place(key)

    @property
    def has_no_valid_tool(self) -> bool:
        return any(each.rule == rule_ids.UNKNOWN_TOOL and each.severity == "error" for each in self.defects)

    @property
    def sources(self) -> list[Source]:
        """The file that defines the role, and the files that its prompt comes from."""
        return [self.source, *self.prompt.sources]

    def permissions_place(self) -> Place:
        """Return the position at which the header says what the role may do."""
        return self.place(*self.permission_keys)

    def key_on(self, line: int) -> str | None:
        """Return the top-level key on this line of the file, if there is one."""
        return next((key for key, position in self.key_positions.items() if position.line == line), None)

    @property
    def file_stem(self) -> str:
        return file_stem(self.source.path)

    def key_place(self, key: str) -> Place:
        """Return the position of the key itself, or the start of the file if the key is absent."""
        position = self.key_positions.get(key)
        return self.source.place(position.line, position.key_column, len(key)) if position else self.source.place()

    def defect(
        self,
        rule: str,
        place: Place,
        message: str,
        help: str,
        severity: Severity | None = None,
        fix: Fix | None = None,
        mistake: str = "",
    ) -> None:
        """Record a finding, which the lint rule with the id `rule` reports later."""
        self.defects.append(Finding(place, message, help, rule, severity, fix=fix, mistake=mistake))

    def drop(self, place: Place, message: str, help: str, fix: Fix | None = None) -> "RoleFile":
        """Record that the client does not load this file, and why. Returns `self`."""
        self.loads = False
        self.defect(rule_ids.UNLOADABLE_ROLE, place, message, help, fix=fix)
        return self


class Registration(NamedTuple):
    """An entry in a client's settings that names a role's file. The file's own name and description override it."""

    name: str
    description: str
    place: Place


@dataclass(slots=True)
class Settings:
    """The parts of a client's project settings that affect roles and the guard."""

    off: list[Finding] = field(default_factory=list)
    """The settings that disable all roles. One that does so only for some models is a warning."""
    hidden: dict[str, Finding] = field(default_factory=dict)
    """The settings that disable one role, by the role's name."""
    denied: list[tuple[str, Place]] = field(default_factory=list)
    """Globs for the files that no agent may edit, each with the position of its setting."""
    hooks_off: list[Finding] = field(default_factory=list)
    """The settings that disable all hooks, and therefore the guard."""
    limited_roles: set[str] = field(default_factory=set)
    """The names of the roles to which the settings give tools or permissions."""
    defined_roles: set[str] = field(default_factory=set)
    """The names of the roles that the settings themselves describe. A file of the same name needs no header."""
    instructions: tuple[str, ...] = ()
    """Globs for more guideline files that the main agent loads."""
    reading: Reading | None = None
    """How the main agent's guidelines are found, if the settings change that."""
    hooks: list[Hook] = field(default_factory=list)
    """The user's hooks that can deny a call, or send a role back to work."""
    denied_tools: set[str] = field(default_factory=set)
    """The tools that no agent gets."""
    limits_edits: bool = False
    """Whether the settings restrict every agent's edits, so that a role's header may only add exceptions."""
    mcp_servers: list[str] = field(default_factory=list)
    main_role: str = ""
    """The role that the client starts as its main agent."""
    named_roles: list[tuple[str, Place]] = field(default_factory=list)
    """The roles that the settings refer to."""
    declared: dict[str, Registration] = field(default_factory=dict)
    """The roles that the settings register, by the path of their file."""
    unreadable: list[Finding] = field(default_factory=list)
    """The errors from settings files that could not be read or parsed."""
    advice: list[Finding] = field(default_factory=list)
    """Suggestions that the audit prints. They are not faults."""
    plugin_files: list[str] = field(default_factory=list)
    """The paths of the role files that belong to the project's plugins."""
    name_prefixes: dict[str, str] = field(default_factory=dict)
    """What a caller must put before the name of each of those roles, such as `PLUGIN:`, by path."""
    faults: list[Finding] = field(default_factory=list)
    """The errors in the settings, or in a plugin's manifest, that keep a role from loading."""


@dataclass(frozen=True, slots=True)
class Context:
    """What a role file's parser needs besides the file's text."""

    known: frozenset[str] = frozenset()
    """The keys and tools that the user lists under `lint.known`. They are accepted as valid."""
    settings: Settings = field(default_factory=Settings, hash=False)
    linked: bool = False
    """Whether the file is a symbolic link."""
    in_plugin: bool = False
    """Whether the file belongs to a plugin."""


class Conflict(NamedTuple):
    """A client-specific key in a spec, such as `claude: {tools: …}`, that is invalid or contradicts its role."""

    key: str
    message: str
    help: str
    rule: str = ""
    """The id of the lint rule that covers this conflict, if there is one."""


def file_stem(path: str) -> str:
    """Return a file's name up to its first dot."""
    return path.rpartition("/")[2].partition(".")[0]


def blank_role(client: str, source: Source) -> RoleFile:
    """Return a role for a file that is not parsed yet: it is named after the file, and the whole text is its prompt."""
    stem = source.path.rpartition("/")[2].rpartition(".")[0]
    return RoleFile(client, source, Excerpt(source.text, source), stem)


def header_of(role: Role, client: str, implied: dict[str, Any], has_name: bool = True) -> dict[str, Any]:
    """Return the keys and values of a role's file for a client.

    `implied` are the keys that follow from `write`, `shell` and `model`. A role that is kept as written gets only its
    model from them, and keeps the line breaks of its description.
    """
    values: dict[str, Any] = {"name": role.name} if has_name else {}
    values["description"] = role.description
    if client not in role.as_written:
        values |= implied | role.extras.get(client, {}) | {"description": role.description_on(client)}
    else:
        if client in role.models:
            values["model"] = role.models[client]
        if written := role.node.get("description"):
            values["description"] = written.text
        values |= role.extras.get(client, {})
        values["description"] = values["description"].strip()
    return {key: value for key, value in values.items() if key not in role.omitted.get(client, ())}


def model_key(role: Role, client: str) -> dict[str, Any]:
    """Return the `model` key, for a client that needs none to inherit the model."""
    return {"model": role.models[client]} if client in role.models else {}


def reserved_key_conflicts(extras: dict[str, Any], *also_reserved: str) -> Iterator[Conflict]:
    """Yield a conflict for each client-specific key that rolegen writes itself, such as `Name`."""
    for key in extras:
        if key not in ("name", "description") and key.lower() in ("name", "description", *also_reserved):
            yield Conflict(key, f"rolegen writes `{key}` itself", "set it on the role, or remove it")


def permission_conflicts(role: Role, key: str, can_edit: bool, has_shell: bool) -> Iterator[Conflict]:
    """Yield a conflict for each way in which the client-specific `key` contradicts the role's `write` or `shell`.

    `can_edit` and `has_shell` describe the role as it would be rendered with that key.
    """
    if not role.writes and can_edit:
        hint = "remove the tool, or give the role a zone"
        yield Conflict(key, "an editing tool contradicts `write: none`", hint, rule_ids.MISSING_WRITE_SCOPE)
    if role.write in ("zone", "anywhere") and not (can_edit or has_shell):
        hint = "give it an editing tool or a shell, or set `write: none`"
        yield Conflict(key, "the role has no tool to write with", hint, rule_ids.UNWRITABLE_VERDICT)
    if not role.shell and role.node.get("shell") and has_shell:
        yield Conflict(key, "a shell contradicts `shell: false`", "remove one of the two", rule_ids.MISSING_WRITE_SCOPE)
