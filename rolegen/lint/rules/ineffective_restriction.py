"""A role has a restriction that its client ignores.

The role looks restricted, but can do more than its header says. For example:

- Claude Code ignores `allowed-tools` in a role. The key that it reads is `tools`.
- Claude Code discards the part in parentheses in `Write(docs/**)`, `Read(docs/**)` and `Bash(git log:*)`, and allows
  the whole tool. Under `disallowedTools` it removes the whole tool.
- Claude Code never runs a hook whose matcher names no tool, such as `bash`, `Bash(git push:*)` or `*.md`.
- A hook's script is missing, is not executable, has CRLF line endings, or exits with 1 where only 2 blocks a call.
  The hooks of a role are checked, and the project's `PreToolUse` and `SubagentStop` hooks for Claude Code and Codex.
- An entry under `disallowedTools` matches nothing, such as `mcp__wiki__delete*`, or `mcp__Wiki` for the server `wiki`.
- Claude Code ignores `disabled: true`. It ignores the list in `Agent(NAME)` unless the role is the main agent.
- Claude Code does not apply `permissionMode: plan` when the caller accepts edits.
- Cursor ignores `tools`, both in its own files and in the Claude Code files that it loads.
- Codex ignores a role's `sandbox_mode`. This is only a note, because Codex has no setting that works in its place.
- Codex ignores a role's `hooks`, `permissions` and `web_search = "disabled"`, and an `mcp_servers` that removes a tool.
- OpenCode has no permission `write`, `shell` or `Bash`, and a `"*"` overrides the patterns above it.
- An OpenCode pattern misses its files, as `./src/*`, `{src,lib}/*`, `src/**/*` and an absolute path do, or its
  commands, as `git push:*` does. Patterns that only allow limit nothing.
- In a spec, a list such as `claude.tools` does not limit the role on its other clients. This is a note.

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
from rolegen.lint.user_hooks import dead_hooks
from rolegen.project.model import Project
from rolegen.render.enforcement import limits_not_kept

ID = rule_ids.INEFFECTIVE_RESTRICTION
SEVERITY: Severity = "warning"


def check(project: Project) -> Iterator[Finding]:
    yield from project.defects.get(ID, ())
    yield from dead_hooks(project)
    yield from (found for spec in project.specs for found in limits_not_kept(spec))
    for role, in_other_client in read_by_other_clients(project):
        if not role.can_edit and not role.has_shell and in_other_client.can_edit:
            other = CLIENTS[in_other_client.client]
            key = "tools" if "tools" in role.values else "disallowedTools"
            message = f"{other.title} also loads `{role.name}` from this file, and lets it edit: "
            message += f"it does not enforce `{key}`"
            hint = f"{other.format.readonly_hint} here, or give the role its own file in {other.layout.agents_dir}"
            yield finding(role, role.permissions_place(), message, hint)
