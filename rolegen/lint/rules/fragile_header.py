"""A header loads today only by the client's leniency.

Invalid YAML, a repeated key or a tab breaks other tools, and has broken earlier versions of the client. A
byte order mark is a note. `--fix` quotes the value.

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
