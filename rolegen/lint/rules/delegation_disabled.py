"""A client's settings hide a role, or switch subagents off.

Claude Code still lists a denied role at start-up, so nothing looks wrong. Only the project's shared settings
are read here; `rolegen audit` reads `settings.local.json` too.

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
from rolegen.project.roles import clients_of

ID = rule_ids.DELEGATION_DISABLED
SEVERITY: Severity = "error"


def check(project: Project) -> Iterator[Finding]:
    for client, settings in project.settings.items():
        roles = [role for role in project.roles if client in clients_of(role) and not project.is_loose(role)]
        if not roles:
            continue
        related = tuple(Related(role.place(), f"`{role.name}` cannot be called") for role in roles[:3])
        for off in settings.off:
            yield off._replace(related=related)
        for damage in settings.unreadable:
            yield damage._replace(message=f"these settings could not be checked: {damage.message}", severity="warning")
        for role in roles:
            if hidden := settings.hidden.get(role.name):
                yield hidden._replace(role=role.name, related=(Related(role.place(), "the role"),))
