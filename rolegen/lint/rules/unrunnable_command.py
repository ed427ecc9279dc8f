"""A role is told to run a command, but has no shell.

The role will skip the step, or report a result that it never saw. In Cursor, `readonly: true` also removes the shell.

A role that lists a tool from an MCP server is not reported, because that tool may be able to run commands. If the
prompt names no command, as in "Run the tests", it is a warning only for a reviewer and for a role in a spec. It is a
note if the text around each command suggests an example or an option.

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
from dataclasses import replace

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile
from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Severity, clip
from rolegen.lint.finding import finding, instruction_place
from rolegen.project.model import Project
from rolegen.project.roles import is_reviewer
from rolegen.prose.analysis import analyse_prompt
from rolegen.prose.instructions import Instruction
from rolegen.prose.mention_context import mention_context

ID = rule_ids.UNRUNNABLE_COMMAND
SEVERITY: Severity = "warning"

# Only the first commands of a prompt are examined, because one is enough for a finding.
_MAX_COMMANDS = 30


def _how_to_add_shell(role: RoleFile) -> str:
    """Return the steps that give the role a shell. In a spec, a client's own keys can override `shell: true`."""
    if not role.declared:
        return CLIENTS[role.client].format.shell_hint
    steps = [] if role.declared.shell or role.client else ["set `shell: true`"]
    with_shell = replace(role.declared, shell=True)
    for name in role.declared_for:
        if not CLIENTS[name].guard.grants_shell(with_shell):
            steps.append(f"under `{name}:`, {CLIENTS[name].format.shell_hint}")
    return "; ".join(steps)


def _is_in_doubt(role: RoleFile, order: Instruction) -> bool:
    """Return whether the text around the command suggests an example or an option."""
    line_start = role.prompt.line_start(order.sentence.line)
    start = max(line_start, role.prompt.text.find(order.subject, line_start))
    return mention_context(role.prompt.text, start, start + len(order.subject)).doubt is not None


def check(project: Project) -> Iterator[Finding]:
    for role in project.roles:
        if role.has_shell or role.has_no_valid_tool or "mcp__" in str(role.values.get("tools", "")):
            continue
        if not role.loads:  # its header must be corrected first, and may then give it a shell
            continue
        orders = analyse_prompt(role.prompt.text).runs[:_MAX_COMMANDS]
        if not orders:
            continue
        required = [order for order in orders if not _is_in_doubt(role, order)]
        candidates = required or orders
        first = next((order for order in candidates if order.subject), candidates[0])
        command = f"`{clip(first.subject)}`" if first.subject else "a command"
        message = f"`{role.name}` is told to run {command}, but has no shell"
        hint = f"{_how_to_add_shell(role)}, or have the caller run the command and pass on its output"
        found = finding(role, instruction_place(role.prompt, first), message, hint)
        # With no command, the words may mean a tool, or may not be meant literally.
        is_certain = required and (first.subject or not role.client or is_reviewer(role))
        yield found if is_certain else found._replace(severity="note")
