"""The result of reading a spec: its roles and settings, with the defaults filled in."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from rolegen.core.findings import Finding, Place, Severity
from rolegen.core.regex import regex
from rolegen.core.source import Excerpt, Source
from rolegen.core.workspace import Workspace
from rolegen.core.yamltree import Node
from rolegen.spec.targets import DEFAULT_TARGETS

SPEC_NAMES = ("rolegen.yaml", "rolegen.yml")
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdc")
# Where the copies of shared roles are.
SHARED_FOLDER = ".rolegen/shared"
KINDS = ("coordinator", "executor", "verifier", "reader")
LANGUAGES = ("en", "ru")
# The values of `write` that are keywords rather than globs.
WRITE_KEYWORDS = ("none", "anywhere", "undecided")
# Matches the name of a journal, such as `docs/journal.md` or `worklog.md`, but not `changelog.md`.
_JOURNAL = regex(r"journal|журнал|(?<![a-z])(?:run|work)?log(?![a-z])", re.IGNORECASE)
_BREAK_OR_TAB = regex("[\n\r\t\u2028\u2029]")


def one_line(description: str) -> str:
    """Return the text with each run of line breaks and tabs, and the spaces around it, replaced by one space."""
    parts = [part.strip(" ") for part in _BREAK_OR_TAB.split(description)]
    return " ".join(part for part in parts if part).strip()


class Verdict(NamedTuple):
    """Where a verifier puts its verdict, and the format of the first line, such as `verdict: PASS`."""

    file: str | None
    """A glob whose `*` is the task's name. None if the verifier gives the verdict in its reply."""
    key: str = "verdict"
    """The word before the colon."""
    passing: tuple[str, ...] = ("PASS",)
    """The words after the colon that mean that the work passed."""
    failing: tuple[str, ...] = ("FAIL",)
    """The words after the colon that mean that the work failed."""

    @property
    def form(self) -> dict[str, Any]:
        """The same values as a dict, in the form that the guard uses and that `zones.json` stores."""
        return {"file": self.file, "key": self.key, "pass": self.passing, "fail": self.failing}


class GuidelineRef(NamedTuple):
    """One entry of a role's `rules` key: a guideline file, or a section of one, that the role must follow."""

    file: str
    heading: str
    """The title of the section. Empty for the whole file."""
    embedded: str | None
    """The text to copy into the prompt, for `{embed: …}`. None if the role is told to open the file instead."""
    place: Place
    """Where the entry is in the spec."""


@dataclass(slots=True, eq=False)
class Role:
    """One role of a spec, with its inherited keys and its defaults filled in."""

    name: str
    description: str
    """When to call the role, as one line."""
    prompt: Excerpt
    """The author's prompt as it is written, with the parts for every client."""
    prompts: dict[str, Excerpt]
    """What each of its clients gets of `prompt`, without the sections that render adds."""
    kind: str
    """One of `KINDS`."""
    write: str
    """One of `WRITE_KEYWORDS`, or "zone" if the spec gives globs."""
    zone: tuple[str, ...]
    """The globs of the files that it may write, including its verdict file. Empty unless `write` is "zone"."""
    shell: bool
    """Whether it may run commands."""
    models: dict[str, str]
    """The model id, by client. A client for which it is `inherit` has no entry."""
    rules: tuple[GuidelineRef, ...]
    """The guidelines that it must follow."""
    verdict: Verdict | None
    """None if it is not a verifier, or has `verdict: none`."""
    returns: str | None
    """The format that its reply must have: "report" or "review"."""
    main: bool
    """Whether it is the main agent, which is rendered as a skill."""
    targets: tuple[str, ...]
    """The clients that it is rendered for."""
    extras: dict[str, dict[str, Any]]
    """The keys that are copied into one client's role file, by client. They may have a `name` and a `description`."""
    omitted: dict[str, tuple[str, ...]]
    """The keys, of `name` and `description`, that one client's role file must not have, by client."""
    as_written: tuple[str, ...]
    """The clients whose files get no header key and no section from `write` and `shell`."""
    has_sections: bool
    """Whether render may add sections to its prompt."""
    output: dict[str, str]
    """The folder or the path of its role file, by client. A client that uses its standard folder has no entry."""
    links_from: str | None
    """The folder that the relative links in its prompt start from."""
    source: Source
    """The file that defines it: the spec, an included file, or a copy of shared roles."""
    node: Node
    """Its YAML map, including the inherited keys."""
    is_guarded: bool = False
    """Whether the spec has `enforce: true`."""
    call_requests: tuple[str, ...] = ()
    """Sample requests for which it should be called."""
    skip_requests: tuple[str, ...] = ()
    """Sample requests for which it should not be called."""

    @property
    def verdict_file(self) -> str | None:
        return self.verdict.file if self.verdict else None

    @property
    def writes(self) -> bool:
        return self.write != "none"

    def name_on(self, client: str) -> str:
        return str(self.extras.get(client, {}).get("name") or self.name)

    def description_on(self, client: str) -> str:
        """Return the description that a client gets, as one line."""
        own = self.extras.get(client, {}).get("description")
        return one_line(str(own)) if own else self.description

    def place(self, *keys: str) -> Place:
        """Return where the value under the nested `keys` is written, or its nearest parent if it is not set.

        For a map, or for the role itself, this is the place of its key.
        """
        node = self.node
        for key in keys:
            node = node.get(key) or node
        if node is self.node or isinstance(node.value, dict):
            node = node.key or node.get("name") or node
        return node.place()


class Origin(NamedTuple):
    """One entry under `shared`: a repository that roles are copied from."""

    name: str
    """The entry's key, which is also the file name of its copy."""
    url: str
    ref: str | None
    """The branch or tag to follow. None for the repository's default branch."""
    roles: tuple[str, ...]
    """The names of the roles to copy. Empty for all of them."""
    commit: str = ""
    """The commit to copy from. Empty for the newest commit of `ref`."""
    policy: bool = False
    """Whether the project also uses the repository's `enforce`, `delegation`, `gate` and `lint`."""


class SharedRole(NamedTuple):
    """Where a shared role comes from, and what the project has changed in it."""

    origin: Origin
    is_verifier: bool
    """Whether it is a verifier in the repository that it comes from."""
    overrides: tuple[str, ...]
    """The keys to which a local role of the same name gives another value."""


class PathSettings(NamedTuple):
    """One entry of `lint.per_path`: the lint settings for the files that a glob matches."""

    glob: str
    ignore: tuple[str, ...]
    severity: dict[str, Severity]


@dataclass(slots=True)
class LintSettings:
    """The keys under `lint:`."""

    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    severity: dict[str, Severity] = field(default_factory=dict)
    per_path: tuple[PathSettings, ...] = ()
    exclude: tuple[str, ...] = ()
    """Globs of the files and nested projects that are not read."""
    rules: tuple[str, ...] = ()
    """Globs of additional guideline files."""
    known: frozenset[str] = frozenset()
    """Header keys and tool names that are not reported as unknown."""
    fail_on: Severity | None = None
    mentions: tuple[tuple[str, Place], ...] = ()
    """Every rule id in these settings, with its place, so that the linter can report an unknown id."""


class GateSettings(NamedTuple):
    """The keys under `gate:`."""

    tasks: tuple[str, ...] = ("docs/task-*.md",)
    """Globs of the task files. A gate that has `covers` has none by default."""
    require: tuple[str, ...] | None = None
    """None if it is not set. `Spec.required_verifiers` applies the default."""
    require_receipt: bool | None = None
    """None if it is not set. `Spec.needs_receipts` applies the default."""
    ducks: str | None = None
    """The folder of sample work for `audit --ducks`."""
    covers: tuple[str, ...] = ()
    """Globs of the files that need a passing verdict whenever they change."""
    on_stop: bool = False
    """Whether the guard checks the covered files when the main agent stops."""
    journals: tuple[str, ...] | None = None
    """None if it is not set. `Spec.journals` applies the default."""
    exempt: tuple[str, ...] = ()
    """The names or email addresses of the authors whose commits need no verdict."""
    approvals: bool = False
    """Whether an approving review of a pull request counts as a sign-off."""


class AuditSettings(NamedTuple):
    """The keys under `audit:`."""

    conversations: int = 3
    """The audit fails after this many conversations in a row that edit files without calling the verifier."""
    commits: int = 30
    """The audit fails after this many commits without a verdict, once `days` is reached too."""
    days: int = 60
    """The audit fails after this many days without a verdict, once `commits` is reached too."""
    passes: int = 10
    """The audit suggests `--ducks` after this many passing verdicts in a row."""


class VerifySettings(NamedTuple):
    """The keys under `verify:`, or the same keys in the user's own settings file."""

    author: str | None = None
    """The client that wrote the files under review."""
    peer_provider: str | None = None
    """The client to run as the reviewer, with an optional `:MODEL`."""
    peer_command: tuple[str, ...] = ()
    """A command to run as the reviewer. One that comes from a project's spec needs the user's consent."""
    peer_model: dict[str, str] | None = None
    """The reviewer's model, by client, for when the author's client is also the reviewer."""


@dataclass(slots=True, eq=False)
class Spec:
    """A spec after it has been read. If it has `problems`, the other fields may be incomplete."""

    workspace: Workspace
    source: Source
    keys: dict[str, Node] = field(default_factory=dict)
    """The top-level keys that passed validation, including those from a shared policy."""
    roles: list[Role] = field(default_factory=list)
    """All roles: its own, the included ones and the shared ones."""
    targets: tuple[str, ...] = DEFAULT_TARGETS
    lang: str = "en"
    enforce: bool = False
    """Whether render installs the guard."""
    delegation: tuple[str, ...] = ()
    """The files in which render maintains the block that says when to call each role."""
    delegation_roles: tuple[str, ...] = ()
    """The names of the roles that the block lists. If empty, it lists all."""
    shared: dict[str, Origin] = field(default_factory=dict)
    """Its entries under `shared`, by name."""
    shared_roles: dict[str, SharedRole] = field(default_factory=dict)
    """The roles that come from those entries, by name."""
    shared_covers: str | None = None
    """The path of the shared copy that supplies `gate.covers`, if one does."""
    policy_overrides: tuple[str, ...] = ()
    """The shared settings to which the spec gives another value, such as `gate.covers`."""
    defaults: dict[str, Any] = field(default_factory=dict)
    """The keys under `defaults`, as they are written. The roles already include them."""
    output: dict[str, str] = field(default_factory=dict)
    """The folder for the role files, by client. A client that uses its standard folder has no entry."""
    lint: LintSettings = field(default_factory=LintSettings)
    gate: GateSettings = field(default_factory=GateSettings)
    audit: AuditSettings = field(default_factory=AuditSettings)
    verify: VerifySettings = field(default_factory=VerifySettings)
    problems: list[Finding] = field(default_factory=list)
    """The errors that were found while it was read."""
    only: str | None = None
    """The name of the only role to render. It is set when the user names one of the spec's included files."""
    standalone: bool = False
    """Whether it was read from a single-role file that no spec includes."""
    lists_roles: bool = True
    """Whether it has `roles`, `include` or `shared`. If not, it may be truncated, so render must not delete files."""

    @property
    def root(self) -> Path:
        return self.workspace.root

    def delegates_to(self, role: Role) -> bool:
        """Return whether the delegation block, if there is one, lists the role."""
        return not self.delegation_roles or role.name in self.delegation_roles

    @property
    def verdict_files(self) -> list[str]:
        return [role.verdict_file for role in self.roles if role.verdict_file]

    @property
    def needs_receipts(self) -> bool:
        """Whether the gate rejects a verdict that has no receipt."""
        return self.enforce if self.gate.require_receipt is None else self.gate.require_receipt

    @property
    def journals(self) -> tuple[str, ...]:
        """Globs of the files that can change without making a verdict stale, because they are written after it."""
        if self.gate.journals is not None:
            return self.gate.journals
        coordinator_globs = [glob for role in self.roles if role.kind == "coordinator" for glob in role.zone]
        journals = [glob for glob in coordinator_globs if _JOURNAL.search(glob) and not glob.startswith("!")]
        return tuple(dict.fromkeys(journals))

    @property
    def required_verifiers(self) -> list[Role]:
        """The verifiers that the gate needs: those in `gate.require`, else those with a verdict file, else all."""
        verifiers = [role for role in self.roles if role.verdict]
        if self.gate.require:
            return [role for role in verifiers if role.name in self.gate.require]
        return [role for role in verifiers if role.verdict_file] or verifiers
