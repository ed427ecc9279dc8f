"""The audit's rows, and the verifiers that they are about."""

import re
from typing import Any, Literal, NamedTuple

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile
from rolegen.project.layout import role_path
from rolegen.project.model import Project
from rolegen.project.roles import is_verifier
from rolegen.prose.reading import scope
from rolegen.prose.scope import as_glob
from rolegen.runtime.kernel import verdicts
from rolegen.spec.model import AuditSettings, Role, Verdict

Status = Literal["ok", "fail", "unknown"]
EVERY_CLIENT = "all"


class Check(NamedTuple):
    """An `ok` row with `help` is advice. `figures` holds the numbers behind `detail`."""

    check: str
    client: str
    role: str | None
    status: Status
    detail: str
    help: str = ""
    figures: dict[str, Any] | None = None


class Verifier(NamedTuple):
    """A gate's verifier on one client. `file` is None if the spec has it and the disk does not."""

    client: str
    name: str
    path: str
    file: RoleFile | None
    declared: Role | None
    verdict: Verdict

    def row(self, check: str, status: Status, detail: str, help: str = "") -> Check:
        return Check(check, self.client, self.name, status, detail, help)

    def outcome(self, text: str) -> bool | None:
        """Whether a verdict passes. A hand-written verifier has no declared form, so the usual words are read."""
        verdict = verdicts.parse(text.strip(), self.verdict.form)
        if verdict.value or (self.declared and self.declared.verdict):
            return verdict.passed if verdict.value else None
        first_line = text.strip().partition("\n")[0]
        words = set(re.findall(r"\b(PASS|APPROVE|ACCEPT|FAIL|REJECT|REVISE)(?:E?D)?\b", first_line))
        return words <= {"PASS", "APPROVE", "ACCEPT"} if len(words) == 1 else None


def limits(project: Project) -> AuditSettings:
    return project.spec.audit if project.spec else AuditSettings()


def is_required(project: Project, verifier: Verifier) -> bool:
    """Whether all work should pass it. A spec's other verifiers are called only when they are wanted."""
    required = project.spec_of(verifier.declared).required_verifiers if verifier.declared else []
    return not required or verifier.declared in required


def clients_in(project: Project) -> list[str]:
    """The clients that the project means to serve."""
    targeted = {name for spec in project.specs for role in spec.roles for name in role.targets}
    used = {file.client for file in project.files}
    has_folder = {
        name
        for name, client in CLIENTS.items()
        if not targeted and project.workspace.is_folder(client.layout.agents_dir)
    }
    return [name for name in CLIENTS if name in targeted | used | has_folder]


def _stated_verdict(file: RoleFile) -> Verdict:
    paths = [as_glob(path) for path in scope(file.prompt.text, "").paths]
    return Verdict(next((p for p in paths if not p.startswith(("/", "~")) and ".." not in p and "{" not in p), None))


def verifiers_on(project: Project, client: str) -> list[Verifier]:
    files = {file.source.path: file for file in project.files if file.client == client}
    found = []
    for role in project.roles:
        if role.declared and client in role.declared.targets:
            path = role_path(CLIENTS[client], role.declared)
            file = files.pop(path, None)
            if is_verifier(role):
                verdict = role.declared.verdict or _stated_verdict(role)
                found.append(Verifier(client, role.name, path, file, role.declared, verdict))
    for path, file in files.items():
        if is_verifier(file):
            found.append(Verifier(client, file.name, path, file, None, _stated_verdict(file)))
    return found
