"""A role is told to run a command, but has no shell.

The role will skip the step, or report a result that it never saw. In Cursor, `readonly: true` also removes the shell.

A role that lists a tool from an MCP server is not reported, because that tool may be able to run commands.

### Bad

`.claude/agents/checks.md`

    ---
    name: checks
    description: Use when work is claimed done.
    tools: Read
    ---
    Run `cargo test` and report the failures.

### Good

`.claude/agents/checks.md`

    ---
    name: checks
    description: Use when work is claimed done.
    tools: Read, Bash
    ---
    Run `cargo test` and report the failures.
"""

from collections.abc import Iterator

from rolegen.clients import CLIENTS
from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Severity, clip
from rolegen.lint.finding import finding
from rolegen.lint.highlight import instruction_place
from rolegen.project.model import Project
from rolegen.prose.analysis import analyse_prompt

ID = rule_ids.UNRUNNABLE_COMMAND
SEVERITY: Severity = "warning"


def check(project: Project) -> Iterator[Finding]:
    for role in project.roles:
        if role.has_shell or "mcp__" in str(role.values.get("tools", "")):
            continue
        orders = analyse_prompt(role.prompt.text).runs
        if not orders:
            continue
        first = orders[0]
        command = f"`{clip(first.subject)}`" if first.subject else "a command"
        message = f"`{role.name}` is told to run {command}, but has no shell"
        add_shell = "set `shell: true`" if role.declared else CLIENTS[role.client].format.shell_hint
        hint = f"{add_shell}, or have the caller run the command and pass on its output"
        yield finding(role, instruction_place(role.prompt, first), message, hint)
