"""A role is told to write a file, and cannot.

Its caller then writes the verdict for it, and the gate is a decoration. The cause may be the role's tools,
Cursor's `readonly`, the role's zone in a spec, or an `Edit(…)` denial in Claude Code's settings.

### Bad

`.cursor/agents/verifier.md`

    ---
    name: verifier
    description: Use when work is claimed done.
    readonly: true
    ---
    Write your verdict to `reviews/latest.md`.

### Good

`.cursor/agents/verifier.md`

    ---
    name: verifier
    description: Use when work is claimed done.
    ---
    Write your verdict to `reviews/latest.md`.
"""

import re
from collections.abc import Iterator

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile
from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Place, Related, Severity
from rolegen.lint.finding import finding
from rolegen.lint.highlight import order_place
from rolegen.project.model import Project
from rolegen.project.roles import clients_of
from rolegen.prose.reading import reading
from rolegen.prose.scope import as_glob
from rolegen.runtime.kernel import globs

ID = rule_ids.UNWRITABLE_VERDICT
SEVERITY: Severity = "error"


def _example(path: str) -> str:
    """A real path for one with wildcards or placeholders."""
    return globs.fill(as_glob(path), "x")


def _denial(project: Project, role: RoleFile, place: Place, path: str) -> Finding | None:
    for client in clients_of(role):
        for glob, where in project.settings[client].denied:
            if re.fullmatch(r"[\w*./-]+", glob) and globs.matches(glob, _example(path)):
                message = f"`{role.name}` must write `{path}`, which the settings deny to every agent"
                found = finding(role, place, message, "narrow the denial, or move the file out from under it")
                return found._replace(related=(Related(where, "denied here"),))
    return None


def _obstacle(role: RoleFile, path: str) -> tuple[str, str] | None:
    declared = role.declared
    if declared and path.startswith(("/", "~", "$")):
        return None
    if declared and not declared.writes:
        return "it has `write: none`", "give it that file as its `write`, or have it reply instead"
    if declared and declared.zone and "/" in path and not globs.covers(declared.zone, _example(path)):
        return "that is outside its zone", "add the file to its `write`"
    if not declared and not role.can_edit and not role.has_shell:
        hint = CLIENTS[role.client].format.editing_hint
        return "it has no tool to write with", f"{hint} and state its zone, or have it reply instead"
    return None


def check(project: Project) -> Iterator[Finding]:
    yield from project.defects.get(ID, ())
    for role in project.roles:
        verdict = role.declared.verdict_file if role.declared else None
        if verdict and (denied := _denial(project, role, role.place("write"), verdict)):
            yield denied
            continue
        for order in reading(role.prompt.text).writes:
            path = order.subject
            if obstacle := _obstacle(role, path):
                message = f"`{role.name}` is told to write {f'`{path}`' if path else 'a file'}, but {obstacle[0]}"
                yield finding(role, order_place(role.prompt, order), message, obstacle[1])
                break
            if path and (denied := _denial(project, role, order_place(role.prompt, order), path)):
                yield denied
                break
