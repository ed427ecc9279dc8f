"""A description says what the role is or does, not when to call it.

A caller picks a role by its description, and nothing reports a role that is never picked. For a
gate's verifier this is an error.

A time or condition clause, a purpose ("use for …"), a named caller, a stage of the work or an example
request all count. A bare "use proactively" does not. Where the wording is doubtful, it is a note.
English, Russian, Chinese and Japanese are judged;
any other language is left alone.

### Bad

`.claude/agents/triage.md`

    ---
    name: triage
    description: Build failure specialist
    tools: Read, Grep
    ---
    Find the first error in the log.

### Good

`.claude/agents/triage.md`

    ---
    name: triage
    description: Use when a nightly job has failed.
    tools: Read, Grep
    ---
    Find the first error in the log.
"""

import re
from collections.abc import Iterator

from rolegen.clients.base import RoleFile
from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Severity, clip
from rolegen.lint.finding import finding
from rolegen.project.model import Project
from rolegen.project.roles import is_reviewer, is_verifier
from rolegen.prose.conditions import hints_at_condition, states_condition

ID = rule_ids.TITLE_DESCRIPTION
SEVERITY: Severity = "warning"


def _shape(role: RoleFile) -> str:
    kind = role.declared.kind if role.declared else ""
    if is_verifier(role):
        return "Use when work is claimed done, before the task is closed."
    if is_reviewer(role):
        return "Use after <what> has changed, before it is merged."
    if kind == "coordinator" or re.search("coordinat|orchestr|plann|manager|lead", role.name.lower()):
        return "Use when a task needs several steps, before any of them starts."
    if role.can_edit:
        return "Use when <which task> is ready to be built."
    return "Use when you need to know <what>, before <which step>."


def check(project: Project) -> Iterator[Finding]:
    yield from project.defects.get(ID, ())
    for role in project.roles:
        if role.is_manual:  # a person picks it, so a title serves
            continue
        if role.description and states_condition(role.description) is False:
            message = f'"{clip(role.description, 48)}" says what `{role.name}` is, not when to call it'
        elif not role.description and role.client and role.loads:
            message = f"`{role.name}` has no description, so nothing says when to call it"
        else:
            continue
        hint = f'name the moment, as in "{_shape(role)}"'
        found = finding(role, role.place("description"), message, hint, is_verifier(role))
        yield found._replace(severity="note") if hints_at_condition(role.description) else found
