"""A spec once it has been read and its defaults filled in."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from rolegen.core.findings import Finding, Place, Severity
from rolegen.core.source import Excerpt, Source
from rolegen.core.workspace import Workspace
from rolegen.core.yamltree import Node
from rolegen.spec.targets import DEFAULT_TARGETS

SPEC_NAMES = ("rolegen.yaml", "rolegen.yml")
KINDS = ("coordinator", "executor", "verifier", "reader")
LANGUAGES = ("en", "ru")
WRITE_WORDS = ("none", "anywhere", "undecided")
_JOURNAL = re.compile(r"journal|журнал|(?<![a-z])(?:run|work)?log(?![a-z])", re.IGNORECASE)


class Verdict(NamedTuple):
    """`file` is None for a verdict that is replied."""

    file: str | None
    key: str = "verdict"
    passing: tuple[str, ...] = ("PASS",)
    failing: tuple[str, ...] = ("FAIL",)

    @property
    def form(self) -> dict[str, Any]:
        """As the guard takes it, and as `zones.json` holds it."""
        return {"file": self.file, "key": self.key, "pass": self.passing, "fail": self.failing}


class RuleRef(NamedTuple):
    """Rules that a role is held to. `embedded` is their text, where it is copied into the prompt."""

    file: str
    heading: str
    embedded: str | None
    place: Place


@dataclass(slots=True, eq=False)
class Role:
    """`write` is one of `WRITE_WORDS`, or `zone` when `zone` holds the globs."""

    name: str
    description: str
    prompt: Excerpt
    kind: str
    write: str
    zone: tuple[str, ...]
    shell: bool
    models: dict[str, str]
    rules: tuple[RuleRef, ...]
    verdict: Verdict | None
    returns: str | None
    main: bool
    targets: tuple[str, ...]
    extras: dict[str, dict[str, Any]]
    output: dict[str, str]
    links_from: str | None
    source: Source
    node: Node
    is_guarded: bool = False

    @property
    def verdict_file(self) -> str | None:
        return self.verdict.file if self.verdict else None

    @property
    def writes(self) -> bool:
        return self.write != "none"

    def place(self, *keys: str) -> Place:
        """Where the value under `keys` stands, or the nearest thing above it that exists."""
        node = self.node
        for key in keys:
            node = node.get(key) or node
        if node is self.node or isinstance(node.value, dict):
            node = node.key or node.get("name") or node
        return node.place()


class PathSettings(NamedTuple):
    glob: str
    ignore: tuple[str, ...]
    severity: dict[str, Severity]


@dataclass(slots=True)
class LintSettings:
    """`mentions` holds every rule id that the settings use, so that the linter can check them."""

    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    severity: dict[str, Severity] = field(default_factory=dict)
    per_path: tuple[PathSettings, ...] = ()
    exclude: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    known: frozenset[str] = frozenset()
    fail_on: Severity | None = None
    mentions: tuple[tuple[str, Place], ...] = ()


class GateSettings(NamedTuple):
    """`require`, `require_receipt` and `journals` are None where the spec leaves them to their defaults."""

    tasks: tuple[str, ...] = ("docs/task-*.md",)
    require: tuple[str, ...] | None = None
    require_receipt: bool | None = None
    ducks: str | None = None
    covers: tuple[str, ...] = ()
    on_stop: bool = False
    journals: tuple[str, ...] | None = None


class AuditSettings(NamedTuple):
    conversations: int = 3
    commits: int = 30
    days: int = 60
    passes: int = 10


class VerifySettings(NamedTuple):
    """`peer_command` is a command that the project names, so it runs only with the user's consent."""

    author: str | None = None
    peer_provider: str | None = None
    peer_command: tuple[str, ...] = ()
    peer_model: dict[str, str] | None = None


@dataclass(slots=True, eq=False)
class Spec:
    """`only` names the one role to render; `standalone` marks a role file that no spec includes.

    A spec that has neither `roles` nor `include` may be truncated, so it must not retire any file.
    """

    workspace: Workspace
    source: Source
    roles: list[Role] = field(default_factory=list)
    targets: tuple[str, ...] = DEFAULT_TARGETS
    lang: str = "en"
    enforce: bool = False
    delegation: tuple[str, ...] = ()
    output: dict[str, str] = field(default_factory=dict)
    lint: LintSettings = field(default_factory=LintSettings)
    gate: GateSettings = field(default_factory=GateSettings)
    audit: AuditSettings = field(default_factory=AuditSettings)
    verify: VerifySettings = field(default_factory=VerifySettings)
    problems: list[Finding] = field(default_factory=list)
    only: str | None = None
    standalone: bool = False
    lists_roles: bool = True

    @property
    def root(self) -> Path:
        return self.workspace.root

    @property
    def verdict_files(self) -> list[str]:
        return [role.verdict_file for role in self.roles if role.verdict_file]

    @property
    def needs_receipts(self) -> bool:
        return self.enforce if self.gate.require_receipt is None else self.gate.require_receipt

    @property
    def journals(self) -> tuple[str, ...]:
        """Files that are written after a verdict, and so are no part of what it is about."""
        if self.gate.journals is not None:
            return self.gate.journals
        kept = (glob for role in self.roles if role.kind == "coordinator" for glob in role.zone)
        return tuple(dict.fromkeys(glob for glob in kept if _JOURNAL.search(glob) and glob[0] != "!"))

    @property
    def required_verifiers(self) -> list[Role]:
        verifiers = [role for role in self.roles if role.verdict]
        if self.gate.require:
            return [role for role in verifiers if role.name in self.gate.require]
        return [role for role in verifiers if role.verdict_file] or verifiers
