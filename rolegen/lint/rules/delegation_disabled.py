"""A client's settings disable a role, or turn subagents off.

The role cannot be called. This is easy to miss, because Claude Code still lists a denied role at start-up. The
rule also reports settings with which the client does not start, such as `[[agents]]` for Codex, and an `agent` setting
that gives Claude Code a main agent which may not call the role. Any other unreadable settings file is a warning.

This rule reads only the project's shared settings. `rolegen audit` also reads `settings.local.json`.

### Bad

`.claude/agents/triage.md`

    ---
    name: triage
    description: Use when a nightly job has failed.
    tools: Read, Grep
    ---
    Find the first error in the log.

`.claude/settings.json`

    {"permissions": {"deny": ["Agent(triage)"]}}

### Good

`.claude/agents/triage.md`

    ---
    name: triage
    description: Use when a nightly job has failed.
    tools: Read, Grep
    ---
    Find the first error in the log.

`.claude/settings.json`

    {"permissions": {"deny": ["WebFetch"]}}
"""

from collections.abc import Iterator

from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Related, Severity
from rolegen.project.model import Project

ID = rule_ids.DELEGATION_DISABLED
SEVERITY: Severity = "error"

_MAX_RELATED = 3


def check(project: Project) -> Iterator[Finding]:
    for client, settings in project.settings.items():
        roles = [role for role in project.roles if client in role.clients and not project.is_loose(role)]
        if not roles:
            continue
        related = tuple(Related(role.place(), f"`{role.name}` cannot be called") for role in roles[:_MAX_RELATED])
        for off in settings.off:
            yield off._replace(related=related)
        for problem in settings.unreadable:
            yield problem._replace(
                message=f"these settings could not be checked: {problem.message}", severity="warning"
            )
        for role in roles:
            if hidden := settings.hidden.get(role.name):
                yield hidden._replace(role=role.name, related=(Related(role.place(), "the role"),))
