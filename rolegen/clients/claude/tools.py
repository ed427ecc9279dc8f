"""Claude Code's tools, and which of them a role gets from its header."""

import re
from typing import Any

EDITING_TOOLS = ("Write", "Edit", "NotebookEdit", "MultiEdit")
SHELLS = ("Bash", "PowerShell")
# This includes the tools of older versions, because listing one of those does no harm.
KNOWN = frozenset(
    """Agent AskUserQuestion Bash BashOutput CronCreate CronDelete CronList Edit EnterPlanMode EnterWorktree
    ExitPlanMode ExitWorktree Glob Grep KillBash KillShell ListAgents ListMcpResourcesTool LS LSP Monitor
    MultiEdit NotebookEdit NotebookRead PowerShell PushNotification Read ReadMcpResourceTool RemoteTrigger
    ReportFindings ScheduleWakeup SendMessage Skill SlashCommand Task TaskCreate TaskGet TaskList TaskOutput
    TaskStop TaskUpdate TeamCreate TeamDelete TodoRead TodoWrite ToolSearch WebFetch WebSearch Workflow
    Write""".split()  # noqa: SIM905
)

# Valid names that give a role nothing: the tool is gone, or only the main agent gets it.
NOT_FOR_ROLES = ("AskUserQuestion", "EnterPlanMode", "LS", "NotebookRead")

# The tools that a role gets if its header does not list any.
_DEFAULT = KNOWN - {"MultiEdit", "PowerShell"}
# Matches one entry in a list of tools, such as `Read` or `Bash(git diff:*)`.
_ENTRY = re.compile(r"[^\s,(]+(?:\([^)]{0,300}\))?")


def entries(value: Any) -> list[str]:
    """Return the entries in a list or a string of tools. Commas or spaces separate them, except inside brackets."""
    items = value if isinstance(value, list) else [value]
    return [entry for item in items if isinstance(item, str) for entry in _ENTRY.findall(item)]


def tool_name(entry: str) -> str:
    """Return an entry without its brackets: `Write` for `Write(docs/**)`."""
    return entry.partition("(")[0]


def granted(header: dict[str, Any]) -> frozenset[str]:
    """Return the built-in tools that a role with this header gets.

    Claude Code ignores the part of an entry that is in brackets, both in `tools` and in `disallowedTools`.
    """
    listed = {tool_name(entry) for entry in entries(header.get("tools"))}
    tools = _DEFAULT if "tools" not in header or "*" in listed else KNOWN & listed
    if header.get("memory"):
        tools |= {"Read", "Write", "Edit"}
    return tools - {tool_name(entry) for entry in entries(header.get("disallowedTools"))}


def can_edit(header: dict[str, Any]) -> bool:
    return not granted(header).isdisjoint(EDITING_TOOLS)


def has_shell(header: dict[str, Any]) -> bool:
    return not granted(header).isdisjoint(SHELLS)


def reach(header: dict[str, Any]) -> tuple[set[str], set[str]]:
    """Return the tools that a role gets, and those that are denied to it."""
    listed = entries(header.get("tools", "*"))
    others = {entry for entry in listed if tool_name(entry) not in KNOWN}
    return {*granted(header), *others}, set(map(tool_name, entries(header.get("disallowedTools"))))
