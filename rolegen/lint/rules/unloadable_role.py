"""The client does not load a role file, or cannot start the role.

Claude Code and Cursor skip such a file without any warning. The causes include:

- a header that is missing, or is not at the start of the file;
- a required key that is missing;
- a key or a value that Codex does not support;
- a model's display name in place of its id;
- a plugin manifest that lists its roles incorrectly;
- a Codex role file that is a symbolic link.

The rule also reports a role file that rolegen cannot read, or that exceeds its limits on size.

### Bad

`.codex/agents/triage.toml`

    name = "triage"
    description = "Use when a nightly job has failed."
    color = "red"
    developer_instructions = "Find the first error in the log."

### Good

`.codex/agents/triage.toml`

    name = "triage"
    description = "Use when a nightly job has failed."
    developer_instructions = "Find the first error in the log."
"""

from collections.abc import Iterator

from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Severity
from rolegen.project.model import Project

ID = rule_ids.UNLOADABLE_ROLE
SEVERITY: Severity = "error"


def check(project: Project) -> Iterator[Finding]:
    yield from project.defects.get(ID, ())
