"""A header has a key or a value that the client does not know.

It does nothing. List a key that a client has newly gained under `lint.known`.

### Bad

`.claude/agents/triage.md`

    ---
    name: triage
    description: Use when a nightly job has failed.
    tools: Read
    maxturn: 5
    ---
    Find the first error in the log.

### Good

`.claude/agents/triage.md`

    ---
    name: triage
    description: Use when a nightly job has failed.
    tools: Read
    maxTurns: 5
    ---
    Find the first error in the log.
"""

from collections.abc import Iterator

from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Severity
from rolegen.project.model import Project

ID = rule_ids.UNKNOWN_KEY
SEVERITY: Severity = "warning"


def check(project: Project) -> Iterator[Finding]:
    yield from project.defects.get(ID, ())
