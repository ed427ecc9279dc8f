"""A role has a restriction that its client ignores.

Claude Code ignores `allowed-tools` in a role, discards what stands in brackets in `Write(docs/**)` and
`Bash(git log:*)`, and lifts `permissionMode: plan` when the caller accepts edits. Cursor ignores `tools`, also in a
Claude file that it loads. Codex ignores a role's `sandbox_mode`.

### Bad

`.claude/agents/triage.md`

    ---
    name: triage
    description: Use when a nightly job has failed.
    allowed-tools: Read, Grep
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

from collections.abc import Iterator

from rolegen.clients import CLIENTS
from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Severity
from rolegen.lint.finding import finding
from rolegen.lint.other_clients import read_by_other_clients
from rolegen.project.model import Project

ID = rule_ids.INEFFECTIVE_RESTRICTION
SEVERITY: Severity = "warning"


def check(project: Project) -> Iterator[Finding]:
    yield from project.defects.get(ID, ())
    for role, seen in read_by_other_clients(project):
        if not role.can_edit and not role.has_shell and seen.can_edit:
            other = CLIENTS[seen.client]
            message = f"{other.title} loads `{role.name}` from this file too, and lets it edit: "
            message += f"it does not enforce `{'tools' if 'tools' in role.values else 'disallowedTools'}`"
            hint = f"{other.format.readonly_hint} here, or give the role a twin in {other.layout.agents_dir}"
            yield finding(role, role.rights_place(), message, hint)
