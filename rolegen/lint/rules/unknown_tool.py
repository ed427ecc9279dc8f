"""A role lists a tool that its client does not have.

The role does not get the tool that was meant. Roles for Claude Code and Copilot CLI are checked. In Claude Code, tool
names are case-sensitive. It is an error if a Claude Code role is left with no tool at all, because Claude Code then
refuses to call it. A tool that no role gets, such as Gemini CLI's `invoke_agent`, is a warning.

In Claude Code, the only pattern is `mcp__SERVER__*`, a server's name must be spelled as in `.mcp.json`, and a plugin's
own server is `plugin_PLUGIN_SERVER`.

If a client added the tool after this release of rolegen, list it under `lint.known` in `rolegen.yaml`.

### Bad

`.claude/agents/triage.md`

    ---
    name: triage
    description: Use when a nightly job has failed.
    tools: Read, Gerp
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

from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Severity
from rolegen.project.model import Project

ID = rule_ids.UNKNOWN_TOOL
SEVERITY: Severity = "warning"


def check(project: Project) -> Iterator[Finding]:
    yield from project.defects.get(ID, ())
