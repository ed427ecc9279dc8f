"""A description says what the role is or does, but not when to call it.

The main agent chooses a role by its description. If that is only a title, the role may never be chosen, and no client
warns about it. This is an error for a role with `kind: verifier` in a spec.

A role is not reported if something else will call it: a command, a skill, a guideline, a workflow or another role that
names it, or a person who picks it from a menu. People pick Copilot's roles, and Codex calls a role only when it is
asked to. A verifier is still reported there, because nobody notices when it is not called. The finding is a note if
only a document, such as the README, names the role.

Any of these counts as saying when to call the role:

- a time or a condition, such as "Use when a build fails";
- a purpose, such as "Use for slow queries";
- the agent that calls it, or a stage of the work;
- an example request.

"Use proactively" alone does not count. If the wording is unclear, the finding is only a note. Descriptions in English,
Russian, Chinese and Japanese are checked. Those in other languages, and roles that only a person can call, are skipped.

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

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile
from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Severity, clip
from rolegen.core.words import names_in
from rolegen.lint.finding import finding
from rolegen.project.callers import callers_in
from rolegen.project.layout import has_document_name
from rolegen.project.model import Project
from rolegen.project.roles import is_reviewer, is_verifier
from rolegen.prose.conditions import hints_at_condition, states_condition
from rolegen.prose.markdown import slug

ID = rule_ids.TITLE_DESCRIPTION
SEVERITY: Severity = "warning"

# Keys that have an effect only when a person picks the role from a menu.
_HAND_PICKED_KEYS = {"argument-hint", "handoffs"}


def _sample_description(role: RoleFile) -> str:
    """Return a description to suggest in the hint, chosen by the kind of role."""
    if is_verifier(role):
        return "Use when work is claimed done, before the task is closed."
    if is_reviewer(role):
        return "Use after <what> has changed, before it is merged."
    if role.kind == "coordinator" or re.search("coordinat|orchestr|plann|manager|lead", role.name.lower()):
        return "Use when a task needs several steps, before any of them starts."
    if role.can_edit:
        return "Use when <which task> is ready to be built."
    return "Use when you need to know <what>, before <which step>."


def _is_chosen_by_name(role: RoleFile, other_names: set[str]) -> bool:
    """Return whether the role's header, description or client suggests that it is not chosen by its description."""
    if _HAND_PICKED_KEYS.intersection(role.values):
        return True
    if other_names.intersection(names_in(role.description.lower())) - {role.name}:
        return True  # it is a step in a sequence of roles
    if not role.client or is_verifier(role):
        return False
    main_agent = CLIENTS[role.client].main_agent
    return main_agent.people_pick_roles or main_agent.calls_only_when_asked


def check(project: Project) -> Iterator[Finding]:
    yield from project.defects.get(ID, ())
    callers = callers_in(project)
    distinctive_names = {role.name for role in project.roles if "-" in role.name}
    for role in project.checked_roles:
        if role.is_manual or has_document_name(role) or not role.loads:  # the main agent will not call it anyway
            continue
        if role.description and not slug(role.description):  # such as `>-`, which misread-header reports
            continue
        # `states_condition` returns None for a language that it cannot read.
        if role.description and states_condition(role.description) is False:
            message = f'"{clip(role.description, 48)}" says what `{role.name}` is, not when to call it'
        elif not role.description and role.client:
            message = f"`{role.name}` has no description, so nothing says when to call it"
        else:
            continue
        if _is_chosen_by_name(role, distinctive_names) or callers.of(role):
            continue
        hint = f'say when to call it, as in "{_sample_description(role)}"'
        found = finding(role, role.place("description"), message, hint, is_error=role.kind == "verifier")
        if hints_at_condition(role.description):
            found = found._replace(severity="note")
        elif role.kind != "verifier" and (document := callers.document_that_names(role)):
            found = found._replace(severity="note", help=f"{document} names it; to have it chosen too, {hint}")
        yield found
