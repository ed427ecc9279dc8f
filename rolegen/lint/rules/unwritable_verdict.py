"""A role is told to write a file, but is not allowed to.

This matters most for a verifier, the role that checks work before it is accepted. If it cannot write its verdict, the
agent that called it writes the verdict instead, so the author ends up approving its own work.

The cause can be the role's `tools`, Cursor's `readonly`, the role's `write` in a spec, or an `Edit(…)` entry under
`permissions.deny` in Claude Code's settings.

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

from collections.abc import Iterator

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile
from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Place, Related, Severity
from rolegen.core.regex import regex
from rolegen.guard.kernel import globs
from rolegen.lint.finding import finding, instruction_place
from rolegen.project.model import Project
from rolegen.project.roles import SpecRole
from rolegen.prose.analysis import analyse_prompt
from rolegen.prose.scope import as_glob

ID = rule_ids.UNWRITABLE_VERDICT
SEVERITY: Severity = "error"

# Matches a glob of plain characters and `*`. Other patterns in a client's settings are not interpreted.
_SIMPLE_GLOB = regex(r"[\w*./-]+")


def _sample_path(path: str) -> str:
    """Return a concrete path for one with wildcards or placeholders, such as `docs/x.md` for `docs/<task>.md`."""
    return globs.fill(as_glob(path), "x")


def _denied_by_settings(project: Project, role: RoleFile, place: Place, path: str) -> Finding | None:
    """Return a finding if the settings of one of the role's clients forbid edits to `path`."""
    for client in role.clients:
        for glob, entry_place in project.settings[client].denied:
            if _SIMPLE_GLOB.fullmatch(glob) and globs.matches(glob, _sample_path(path)):
                message = f"`{role.name}` must write `{path}`, but the settings forbid every agent to edit it"
                hint = "narrow that entry in the settings, or use a path that it does not match"
                return finding(role, place, message, hint)._replace(related=(Related(entry_place, "denied here"),))
    return None


def _reason_and_hint(role: RoleFile, path: str) -> tuple[str, str] | None:
    """Return why the role's own definition keeps it from writing `path`, and a hint. Return None if it does not."""
    declared = role.definition if isinstance(role, SpecRole) else None
    if declared and path.startswith(("/", "~", "$")):  # this may be the temporary folder, where any role may write
        return None
    if declared and not declared.writes:
        return "it has `write: none`", "set its `write` to that file, or have it reply instead"
    if declared and declared.zone and "/" in path and not globs.covers(declared.zone, _sample_path(path)):
        return "that is outside its zone", "add the file to its `write`"
    if role.client and role.loads and not (role.can_edit or role.has_shell or role.has_no_valid_tool):
        allow_editing = CLIENTS[role.client].format.editing_hint
        return "it has no tool to write with", f"{allow_editing} and say where it may write, or have it reply instead"
    return None


def check(project: Project) -> Iterator[Finding]:
    yield from project.defects.get(ID, ())
    for role in project.roles:
        verdict_file = role.definition.verdict_file if isinstance(role, SpecRole) else None
        if verdict_file and (denied := _denied_by_settings(project, role, role.place("write"), verdict_file)):
            yield denied
            continue
        # Only the first file that a role cannot write is reported.
        for order in analyse_prompt(role.prompt.text).writes:
            path = order.subject
            if problem := _reason_and_hint(role, path):
                reason, hint = problem
                file = f"`{path}`" if path else "a file"
                message = f"`{role.name}` is told to write {file}, but {reason}"
                yield finding(role, instruction_place(role.prompt, order), message, hint)
                break
            if path and (denied := _denied_by_settings(project, role, instruction_place(role.prompt, order), path)):
                yield denied
                break
