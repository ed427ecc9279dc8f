"""The client loads a different value from the one that is written.

Cursor reads a header line by line, so folded text, quotes and trailing comments end up in the value. Claude
Code cuts an unquoted value at ` #`, and ends the header at any `---`. In a project that has `.cursor/agents`,
a Claude file with no Cursor twin is also judged as Cursor reads it. `--fix` quotes or unfolds the value.

### Bad

`.cursor/agents/triage.md`

    ---
    name: triage
    description: >
      Use when a nightly job has failed.
    readonly: true
    ---
    Find the first error in the log.

### Good

`.cursor/agents/triage.md`

    ---
    name: triage
    description: Use when a nightly job has failed.
    readonly: true
    ---
    Find the first error in the log.
"""

from collections.abc import Iterator

from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Severity
from rolegen.lint.other_clients import read_by_other_clients
from rolegen.project.model import Project

ID = rule_ids.MISREAD_HEADER
SEVERITY: Severity = "error"


def check(project: Project) -> Iterator[Finding]:
    yield from project.defects.get(ID, ())
    for role, seen in read_by_other_clients(project):
        for defect in seen.defects:
            # Another client's model is of no use to this one, however it is read.
            if defect.rule == ID and seen.key_on(defect.place.line) != "model":
                yield defect._replace(message=f"{defect.message} (it reads this file too)", role=role.name)
