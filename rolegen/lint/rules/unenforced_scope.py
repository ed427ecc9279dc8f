"""A role is told where it may write, but nothing enforces the limit.

The paths where a role may write are its zone. A zone that is only stated in the prompt does not stop a write outside
it. Likewise, a read-only role that has a shell can still write files through the shell.

To enforce zones, use a spec with `enforce: true`. `rolegen render` then installs the guard, a hook script that checks
each role's writes. A hand-written role whose edits are checked by a hook of your own is not reported for its zone.

### Bad

`.claude/agents/triage.md`

    ---
    name: triage
    description: Use when a nightly job has failed.
    tools: Read, Write
    ---
    Find the first error in the log. Write only `notes/triage.md`.

### Good

`.claude/agents/triage.md`

    ---
    name: triage
    description: Use when a nightly job has failed.
    tools: Read, Grep
    ---
    Find the first error in the log.
"""

from collections.abc import Iterator

from rolegen.clients import CLIENTS
from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Severity
from rolegen.lint.finding import finding
from rolegen.lint.user_hooks import checks_edits_of
from rolegen.project.model import Project
from rolegen.project.roles import SpecRole
from rolegen.prose.analysis import scope
from rolegen.render.enforcement import unenforced_clients

ID = rule_ids.UNENFORCED_SCOPE
SEVERITY: Severity = "note"


def check(project: Project) -> Iterator[Finding]:
    for role in project.roles:
        if isinstance(role, SpecRole):
            clients = unenforced_clients(project.spec_of(role.definition), role.definition)
            if clients and not role.definition.main:  # the guard cannot enforce the main agent's zone either
                titles = ", ".join(CLIENTS[name].title for name in clients)
                message = f"the zone of `{role.name}` is not enforced on {titles}"
                yield finding(role, role.place("write"), message, "add `enforce: true` to the spec")
            continue
        hint = "to enforce its zone, run `rolegen import` and add `enforce: true` to the spec"
        if role.says_readonly and not role.can_edit and role.has_shell:
            message = f"`{role.name}` has no editing tool, but its shell can write anywhere"
            yield finding(role, role.permissions_place(), message, hint)
        has_unchecked_edits = role.can_edit and not role.says_readonly and not checks_edits_of(project, role)
        if has_unchecked_edits and (zone := scope(role.prompt.text, "").zone):
            message = f"the zone of `{role.name}` is not enforced: nothing stops a write outside it"
            yield finding(role, role.prompt.place(zone.line), message, hint)
