"""A role has the same name as another role for its client, or as a built-in agent.

The client loads only one of them, and gives no warning. Files for different clients may share a name, and so may the
roles of different plugins.

The name of a built-in agent is a warning, and only where it does harm:

- Copilot CLI calls its own `code-review`, `explore`, `general-purpose`, `research`, `rubber-duck`, `security-review`
  or `task` instead of the role. A role with `target: vscode` is not reported.
- OpenCode merges the role with its own agent. A subagent named `build` or `plan` removes that main agent, `explore`
  and `plan` cannot edit, and `compaction`, `summary` and `title` have no tools. A hand-written `explore` or `plan` is
  only a note, because it may be meant to change the built-in agent.
- In Claude Code and Codex the role replaces the built-in agent, which is not reported. Gemini CLI drops the role, which
  `unloadable-role` reports.

### Bad

`.claude/agents/triage.md`

    ---
    name: triage
    description: Use when a nightly job has failed.
    tools: Read, Grep
    ---
    Find the first error in the log.

`.claude/agents/ops/triage.md`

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

import posixpath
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
    yield from project.defects.get(ID, ())
    # The first file with a name is not reported. Generated files come first, then those in the shallowest folder.
    files = sorted(project.files, key=lambda f: (f.source.path not in project.generated, f.source.path.count("/")))
    first_with_name: dict[tuple[str, str, str], RoleFile] = {}
    for file in files:
        if not file.loads or (file.is_remote and not file.values):  # a list of remote agents has no name of its own
            continue
        # Each plugin has a namespace of its own.
        namespace = file.source.path.rpartition("/")[0] if project.is_loose(file) else ""
        first = first_with_name.setdefault((file.client, namespace, file.name), file)
        if first is not file:
            message = f"{CLIENTS[file.client].title} has two roles named `{file.name}`, and loads only one"
            found = finding(file, file.place("name"), message, "rename one, or move it out of the agents folder")
            # A whole set of roles is usually duplicated at once, by copying a folder or changing the files' ending.
            folders = f"{posixpath.dirname(first.source.path)} {posixpath.dirname(file.source.path)}"
            yield found._replace(related=(Related(first.place("name"), "the other one"),), mistake=folders)
