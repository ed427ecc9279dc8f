"""A role's header is malformed, and loads only because the client tolerates it.

Invalid YAML, a repeated key or a tab used as indentation breaks other tools, and broke earlier versions of the client.
A byte order mark is only a note, and so is a description with unquoted `<example>` text, which Claude Code
itself writes.

If a value is invalid because it has no quotes, `--fix` adds them.

### Bad

`.claude/agents/triage.md`

    ---
    name: triage
    description: Use when: a nightly job has failed.
    tools: Read
    ---
    Find the first error in the log.

### Good

`.claude/agents/triage.md`

    ---
    name: triage
    description: "Use when: a nightly job has failed."
    tools: Read
    ---
    Find the first error in the log.
"""

from collections.abc import Iterator

from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Severity
from rolegen.project.model import Project

ID = rule_ids.FRAGILE_HEADER
SEVERITY: Severity = "warning"


def check(project: Project) -> Iterator[Finding]:
    yield from project.defects.get(ID, ())
