"""A role lacks what its job needs: a shell, a tool that its prompt names, or the work that it must check.

The role will skip the step, or report a result that it never saw. In Cursor, `readonly: true` also removes the shell.

A role that lists a tool from an MCP server is not reported, because that tool may be able to run commands. If the
prompt names no command, as in "Run the tests", it is a warning only for a reviewer and for a role in a spec. It is a
note if the text around each command suggests an example or an option.

An order such as "Call the `WebFetch` tool" is reported if the role's header or the settings withhold that tool, or if
only the main agent gets it, as with `AskUserQuestion`. Claude Code, Gemini CLI and OpenCode roles are checked.

A verifier is reported if it has no tool to read with. A verifier or reviewer with `isolation` starts in another
checkout, without the work. It is not reported if it is hand-written and its prompt checks a branch out.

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

import re
from collections.abc import Iterator
from dataclasses import replace

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile
from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Severity, clip
from rolegen.core.regex import regex
from rolegen.lint.finding import finding, instruction_place
from rolegen.project.model import Project
from rolegen.project.roles import SpecRole, is_reviewer, is_verifier
from rolegen.prose.analysis import analyse_prompt
from rolegen.prose.instructions import Instruction, uses
from rolegen.prose.mention_context import mention_context
from rolegen.prose.sentences import sentences

ID = rule_ids.UNRUNNABLE_COMMAND
SEVERITY: Severity = "warning"

# Only the first commands of a prompt are examined, because one is enough for a finding.
_MAX_COMMANDS = 30
_CHECKS_OUT = regex(r"\bgh pr\b|\bgit (?:checkout|switch|fetch)\b|(?i:\bcheck out\b)")


def _how_to_add_shell(role: RoleFile) -> str:
    """Return the steps that give the role a shell. In a spec, a client's own keys can override `shell: true`."""
    if not isinstance(role, SpecRole):
        return CLIENTS[role.client].format.shell_hint
    steps = [] if role.definition.shell or role.client else ["set `shell: true`"]
    with_shell = replace(role.definition, shell=True)
    for name in role.clients:
        if not CLIENTS[name].guard.grants_shell(with_shell):
            steps.append(f"under `{name}:`, {CLIENTS[name].format.shell_hint}")
    return "; ".join(steps)


def _is_in_doubt(role: RoleFile, order: Instruction) -> bool:
    """Return whether the text around the command suggests an example or an option."""
    line_start = role.prompt.line_start(order.sentence.line)
    start = max(line_start, role.prompt.text.find(order.subject, line_start))
    return mention_context(role.prompt.text, start, start + len(order.subject)).doubt is not None


def _missing_tools(project: Project, role: RoleFile) -> Iterator[Finding]:
    if role.client and not CLIENTS[role.client].format.tools.reading:
        return
    orders = {order.subject: order for order in reversed(uses(sentences(role.prompt.text)))}
    for file in project.as_loaded(role) if orders else ():
        client = CLIENTS[file.client]
        for name, order in orders.items() if file.loads and not file.has_no_valid_tool else ():
            if hint := client.format.tools.lacks(file, name, project.settings[file.client]):
                message = f"`{role.name}` is told to use `{clip(name)}`, but {client.title} does not give it that tool"
                yield finding(role, instruction_place(role.prompt, order), message, hint)._replace(mistake=name)


def _missing_work(project: Project, role: RoleFile) -> Iterator[Finding]:
    """Yield a finding if a role that checks work cannot see it."""
    for file in project.as_loaded(role, "isolation"):
        if (
            file.is_isolated
            and is_reviewer(role)
            and (role.kind == "verifier" or not _CHECKS_OUT.search(role.prompt.text))
        ):
            message = f"with `isolation`, `{role.name}` starts in another checkout, without the work that it must check"
            yield finding(role, role.place_on(file.client, "isolation"), message, "remove `isolation`")
    for file in project.as_loaded(role, "tools"):
        tools = CLIENTS[file.client].format.tools
        has_other_way = file.has_shell or re.search("(?i)mcp_|grep", str(file.values.get("tools")))
        hint = None if has_other_way else tools.lacks(file, tools.reading, project.settings[file.client])
        if hint and file.loads and not file.has_no_valid_tool and is_verifier(role):
            message = f"`{role.name}` has no tool to read the work that it must check"
            yield finding(role, role.place_on(file.client, "tools"), message, hint)


def check(project: Project) -> Iterator[Finding]:
    for role in project.checked_roles:
        yield from _missing_tools(project, role)
        yield from _missing_work(project, role)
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
