"""A zone is only words, or the shell can get round it.

No client has path zones of its own. A spec with `enforce: true` installs a guard that holds them.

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
from rolegen.lint.user_hooks import UserHooks
from rolegen.project.model import Project
from rolegen.prose.reading import scope
from rolegen.render.enforcement import advice_only

ID = rule_ids.UNENFORCED_SCOPE
SEVERITY: Severity = "note"


def check(project: Project) -> Iterator[Finding]:
    user_hooks = UserHooks(project)
    for role in project.roles:
        if role.declared:
            if clients := advice_only(project.spec_of(role.declared), role.declared):
                where = ", ".join(CLIENTS[name].title for name in clients)
                message = f"the zone of `{role.name}` is only advice on {where}"
                if not role.declared.main:
                    yield finding(role, role.place("write"), message, "add `enforce: true` to the spec")
            continue
        hint = "to hold it, run `rolegen import` and add `enforce: true` to the spec"
        if role.says_readonly and not role.can_edit and role.has_shell:
            message = f"`{role.name}` has no editing tool, but its shell can write anywhere"
            yield finding(role, role.rights_place(), message, hint)
        is_open = role.can_edit and not role.says_readonly and not user_hooks.check_edits_of(role)
        if is_open and (zone := scope(role.prompt.text, "").zone):
            message = f"the zone of `{role.name}` is only words: nothing stops a write outside it"
            yield finding(role, role.prompt.place(zone.line), message, hint)
