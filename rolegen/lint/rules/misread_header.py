"""A client loads a different value from the one that is written in the header.

Some clients do not read a header as standard YAML, and some characters have a special meaning in it. For example:

- Cursor reads a header line by line. It loads only the `>` of a multi-line value, and treats quotes and trailing
  comments as part of a value.
- Claude Code cuts an unquoted value at ` #`, and ends the header at any `---`, even inside a value.

Cursor also loads Claude Code's role files. So in a project that has `.cursor/agents`, a Claude Code file is also
checked as Cursor reads it, unless Cursor has its own file for that role.

`--fix` quotes the value, or puts it on one line.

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
    for role, in_other_client in read_by_other_clients(project):
        for defect in in_other_client.defects:
            # The other client cannot use this client's model names, so it does not matter how it reads `model`.
            if defect.rule == ID and in_other_client.key_on(defect.place.line) != "model":
                yield defect._replace(message=f"{defect.message} (it reads this file too)", role=role.name)
