"""Two files of one client share a name.

One of them wins, in silence.

### Bad

`.claude/agents/triage.md`

    ---
    name: triage
    description: Use when a nightly job has failed.
    tools: Read, Grep
    ---
    Find the first error in the log.

`.claude/agents/archive/triage-old.md`

    ---
    name: triage
    description: Use when a nightly job has failed.
    tools: Read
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
from rolegen.clients.base import RoleFile
from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Related, Severity
from rolegen.lint.finding import finding
from rolegen.project.model import Project

ID = rule_ids.DUPLICATE_NAME
SEVERITY: Severity = "error"


def check(project: Project) -> Iterator[Finding]:
    firsts: dict[tuple[str, str, str], RoleFile] = {}
    for file in sorted(project.files, key=lambda f: (f.source.path not in project.generated, f.source.path.count("/"))):
        # Each plugin has a namespace of its own.
        folder = file.source.path.rpartition("/")[0] if project.is_loose(file) else ""
        first = firsts.setdefault((file.client, folder, file.name), file) if file.loads else file
        if first is not file:
            message = f"{CLIENTS[file.client].title} has two roles named `{file.name}`, and loads only one"
            found = finding(file, file.place("name"), message, "rename one, or move it out of the agents folder")
            yield found._replace(related=(Related(first.place("name"), "the other one"),))
