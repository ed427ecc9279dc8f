"""A role is told to run a command, and has no shell.

It will skip the step, or claim a result that it never saw. Cursor's `readonly` takes the shell away too.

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
from rolegen.lint.highlight import order_place
from rolegen.project.model import Project
from rolegen.prose.reading import reading

ID = rule_ids.UNRUNNABLE_COMMAND
SEVERITY: Severity = "warning"


def check(project: Project) -> Iterator[Finding]:
    for role in project.roles:
        # A tool from an MCP server may well run commands.
        if role.has_shell or "mcp__" in str(role.values.get("tools", "")):
            continue
        for order in reading(role.prompt.text).runs[:1]:
            hint = "say `shell: true`" if role.declared else CLIENTS[role.client].format.shell_hint
            what = f"`{clip(order.subject)}`" if order.subject else "a command"
            message = f"`{role.name}` is told to run {what}, but has no shell"
            yield finding(role, order_place(role.prompt, order), message, f"{hint}, or hand it the output to read")
