"""The result of an audit, and the verifiers that it is about."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile
from rolegen.core.regex import regex
from rolegen.guard.kernel import verdicts
from rolegen.project.layout import role_path
from rolegen.project.model import Project
from rolegen.project.roles import is_verifier
from rolegen.prose.analysis import scope
from rolegen.prose.scope import as_glob
from rolegen.spec.model import AuditSettings, Origin, Role, Verdict

if TYPE_CHECKING:
    from rolegen.audit.activity import Week

Status = Literal["ok", "fail", "unknown", "none"]
"""`none` means that there is nothing to check. Only the audit of many checkouts uses it."""
EVERY_CLIENT = "all"
"""The `client` of a check that reads the repository, and so is the same for every client."""
ADVICE_PREFIX = "advice: "
"""Starts the `detail` of a check that only suggests something. Such a check is shown with `--verbose`."""

# Matches "PASS", "APPROVED" or "REJECTED", and captures the word without its ending.
_VERDICT_WORD = regex(r"\b(PASS|APPROVE|ACCEPT|FAIL|REJECT|REVISE)(?:E?D)?\b")
_PASSING_WORDS = {"PASS", "APPROVE", "ACCEPT"}


class Check(NamedTuple):
    """The result of one check. The field names are keys in the JSON output."""

    check: str
    """The check's name, such as `called`."""
    client: str
    """The client's name, or `EVERY_CLIENT`."""
    role: str | None
    """The role's name, or None if the check is not about one role."""
    status: Status
    detail: str
    """What the check found."""
    help: str = ""
    """What the user should do, one step a line. On an `ok` check it is optional advice."""
    figures: dict[str, Any] | None = None
    """The numbers behind `detail`, for programs to read."""


class Answer(NamedTuple):
    """Whether one verifier is being called. The field names are keys in the JSON output."""

    role: str | None
    """None if the answer is about a missing verifier, or about a checkout that could not be audited."""
    answer: Literal["no", "yes", "unknown"]
    detail: str
    """The evidence, as one or two sentences that follow "Yes: ", "No: " or "Cannot tell: "."""
    help: str = ""
    """How to find out, if the answer is `unknown`."""
    required: bool = True


class Audit(NamedTuple):
    """The audit of one checkout."""

    answers: list[Answer]
    checks: list[Check]
    weeks: "Sequence[Week]" = ()
    origins: Sequence[Origin] = ()
    """Its spec's entries under `shared`."""

    @property
    def failures(self) -> list[Check]:
        return [check for check in self.checks if check.status == "fail"]


class Verifier(NamedTuple):
    """One verifier on one client."""

    client: str
    name: str
    path: str
    """The path of its role file for this client."""
    file: RoleFile | None
    """The parsed role file, or None if the spec declares the verifier but the file is missing."""
    declared: Role | None
    """The role in the spec, or None if the verifier is hand-written."""
    verdict: Verdict
    """Where it writes its verdict, and in what format."""

    @property
    def called_as(self) -> str:
        """Its name on this client."""
        return self.declared.name_on(self.client) if self.declared else self.name

    def result(self, check: str, status: Status, detail: str, help: str = "") -> Check:
        """Return a check result about this verifier."""
        return Check(check, self.client, self.name, status, detail, help)

    def is_pass(self, text: str) -> bool | None:
        """Return whether `text` is a passing verdict, or None if it is not a well-formed verdict.

        If no spec declares the verdict's format, a first line with one common word such as "APPROVED" also counts.
        """
        verdict = verdicts.parse(text.strip(), self.verdict.form)
        if verdict.value:
            return verdict.passed
        if self.declared and self.declared.verdict:
            return None
        first_line = text.strip().partition("\n")[0]
        words = set(_VERDICT_WORD.findall(first_line))
        if len(words) != 1:
            return None
        return words.pop() in _PASSING_WORDS


def limits(project: Project) -> AuditSettings:
    """Return the spec's `audit` limits, or the defaults if there is no spec."""
    return project.spec.audit if project.spec else AuditSettings()


def is_required(project: Project, verifier: Verifier) -> bool:
    """Return whether all work should get this verifier's verdict.

    If a spec requires some verifiers, its other verifiers are optional. Hand-written verifiers count as required.
    """
    required = project.spec_of(verifier.declared).required_verifiers if verifier.declared else []
    return not required or verifier.declared in required


def clients_in(project: Project) -> list[str]:
    """Return the clients that a spec targets or that have role files.

    If no spec targets any client, a client whose folder for roles is empty counts too.
    """
    names = {name for spec in project.specs for role in spec.roles for name in role.targets}
    if not names:
        names = {name for name, client in CLIENTS.items() if project.workspace.is_folder(client.layout.agents_dir)}
    names |= {file.client for file in project.files}
    return [name for name in CLIENTS if name in names]


def _verdict_from_prompt(file: RoleFile) -> Verdict:
    """Return a verdict whose file is the first path inside the project that the prompt lets the role write."""
    for path in scope(file.prompt.text, "").paths:
        glob = as_glob(path)
        is_outside_project = glob.startswith(("/", "~")) or ".." in glob
        if not is_outside_project and "{" not in glob:
            return Verdict(glob)
    return Verdict(None)


def verifiers_on(project: Project, client: str) -> list[Verifier]:
    """Return a client's verifiers: first those that a spec declares, then the hand-written ones."""
    remaining_files = {file.source.path: file for file in project.files if file.client == client}
    found = []
    for role in project.spec_roles:
        if client in role.clients:
            path = role_path(CLIENTS[client], role.definition)
            if path not in remaining_files:  # The client also finds a file that was moved or renamed.
                name = role.definition.name_on(client)
                path = next((other for other, file in remaining_files.items() if file.name == name), path)
            file = remaining_files.pop(path, None)
            if is_verifier(role):
                verdict = role.definition.verdict or _verdict_from_prompt(role)
                found.append(Verifier(client, role.name, path, file, role.definition, verdict))
    for path, file in remaining_files.items():
        if is_verifier(file):
            found.append(Verifier(client, file.name, path, file, None, _verdict_from_prompt(file)))
    return found
