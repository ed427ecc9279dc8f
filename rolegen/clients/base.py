"""The model that a role file and the settings of any client are read into."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Fix, Place, Severity
from rolegen.core.source import Excerpt, Source
from rolegen.spec.model import Role

# How many keys or tools of one file are looked at one by one.
MAX_REPORTED = 200
# How close an unknown key must be to a known one, from 0 to 1, to be taken for a slip.
KEY_LIKENESS = 0.75


class Spot(NamedTuple):
    """Where a key stands: its line, and the columns at which the key and its value start."""

    line: int
    key_column: int
    column: int


@dataclass(slots=True, eq=False)
class RoleFile:
    """A role as its client loads it.

    `can_edit` and `has_shell` are what really holds. `says_readonly`, `grants_writing` and `says_unconfined` are what
    the header states, in its `rights_keys`.
    A role that is judged through a spec has `declared`, and no client.
    """

    client: str
    source: Source
    prompt: Excerpt
    name: str
    description: str = ""
    values: dict[str, Any] = field(default_factory=dict)
    spots: dict[str, Spot] = field(default_factory=dict)
    has_header: bool = True
    loads: bool = True
    can_edit: bool = True
    has_shell: bool = True
    says_readonly: bool = False
    grants_writing: bool = False
    says_unconfined: bool = False
    rights_keys: tuple[str, ...] = ()
    editing_cause: str = ""
    """Why it can edit, where its list of tools does not show it."""
    hooked: bool = False
    is_manual: bool = False
    """Whether its header lets only a person call it."""
    defects: list[Finding] = field(default_factory=list)
    declared: Role | None = None

    def place(self, *keys: str) -> Place:
        """The value of the first of `keys` that is there; failing that, of the name."""
        if self.declared:
            return self.declared.place(next((key for key in keys if self.declared.node.get(key)), ""))
        spot = next((self.spots[key] for key in (*keys, "name") if key in self.spots), None)
        if spot is None:
            return self.source.place()
        width = len(self.source.lines[spot.line - 1].rstrip()) - spot.column + 1
        return self.source.place(spot.line, spot.column, max(width, 0))

    @property
    def sources(self) -> list[Source]:
        """Every file that it is written in."""
        return [self.source, *self.prompt.sources]

    def rights_place(self) -> Place:
        """Where the header says what the role may do."""
        return self.place(*self.rights_keys)

    def key_on(self, line: int) -> str | None:
        """The key that stands on a line of the file."""
        return next((key for key, spot in self.spots.items() if spot.line == line), None)

    def key_place(self, key: str) -> Place:
        spot = self.spots.get(key)
        return self.source.place(spot.line, spot.key_column, len(key)) if spot else self.source.place()

    def defect(
        self,
        rule: str,
        place: Place,
        message: str,
        help: str,
        severity: Severity | None = None,
        fix: Fix | None = None,
    ) -> None:
        self.defects.append(Finding(place, message, help, rule, severity, fix=fix))

    def drop(self, place: Place, message: str, help: str, fix: Fix | None = None) -> "RoleFile":
        """Record that the client does not load this file."""
        self.loads = False
        self.defect(rule_ids.UNLOADABLE_ROLE, place, message, help, fix=fix)
        return self


@dataclass(slots=True)
class Settings:
    """What a client's project settings do to its roles.

    `off` switches every role off and `hidden` single ones. `denied` are globs that no agent may edit.
    `declared` gives the name and description of files that the settings register themselves.
    """

    off: list[Finding] = field(default_factory=list)
    hidden: dict[str, Finding] = field(default_factory=dict)
    denied: list[tuple[str, Place]] = field(default_factory=list)
    hooks_off: list[Finding] = field(default_factory=list)
    edit_hooks: list[str] = field(default_factory=list)
    declared: dict[str, tuple[str, str]] = field(default_factory=dict)
    unreadable: list[Finding] = field(default_factory=list)
    advice: list[Finding] = field(default_factory=list)
    plugin_files: list[str] = field(default_factory=list)
    """The role files of the plugins here."""
    faults: list[Finding] = field(default_factory=list)
    """What keeps a plugin's roles from loading."""


@dataclass(slots=True)
class Context:
    """What a parser needs besides the file. `known` are names that the user vouches for."""

    known: frozenset[str] = frozenset()
    settings: Settings = field(default_factory=Settings)
    linked: bool = False
    in_plugin: bool = False


class Conflict(NamedTuple):
    """A passed-through key that contradicts the rest of the role. `rule` is the linter's name for it."""

    key: str
    message: str
    help: str
    rule: str = ""


def blank_role(client: str, source: Source) -> RoleFile:
    """A role that is so far only its file: all of it is prompt, and its name is the file's."""
    stem = source.path.rpartition("/")[2].rpartition(".")[0]
    return RoleFile(client, source, Excerpt(source.text, source), stem)


def reserved_keys(extras: dict[str, Any], *more: str) -> Iterator[Conflict]:
    for key in extras:
        if key.lower() in ("name", "description", *more):
            yield Conflict(key, f"rolegen writes `{key}` itself", "set it on the role, or remove it")


def unknown_name_help(meant: str | None) -> str:
    """The way out for a key or a tool that a client does not know."""
    return f"did you mean `{meant}`?" if meant else "remove it; if it is new, add it to `lint.known`"


def plain_keys(file: RoleFile, write: str) -> dict[str, Any]:
    return {key: value for key, value in file.values.items() if key not in ("name", "description")}


def rights_conflicts(role: Role, key: str, can_edit: bool, has_shell: bool) -> Iterator[Conflict]:
    """Where the client's own `key` leaves the role other rights than the spec gives it."""
    if not role.writes and can_edit:
        yield Conflict(
            key,
            "an editing tool undoes `write: none`",
            "take it out, or give the role a zone",
            rule_ids.MISSING_WRITE_SCOPE,
        )
    if role.write in ("zone", "anywhere") and not (can_edit or has_shell):
        hint = "leave it one, or say `write: none`"
        yield Conflict(key, "the role is left with no tool to write with", hint, rule_ids.UNWRITABLE_VERDICT)
    if not role.shell and role.node.get("shell") and has_shell:
        yield Conflict(key, "a shell undoes `shell: false`", "remove one of the two", rule_ids.MISSING_WRITE_SCOPE)
