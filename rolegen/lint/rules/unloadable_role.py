"""The client drops a role file, or cannot spawn the role.

Claude Code and Cursor do so in silence. The causes include a missing or late header, a missing key, a key
or value that Codex does not know, a model's display name, a plugin's manifest that names
its roles wrongly, a linked Codex file, and a file that cannot be read or is past rolegen's limits.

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
