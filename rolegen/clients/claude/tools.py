"""Claude Code's tools, and which of them a header leaves a role."""

import re
from typing import Any

EDITING = ("Write", "Edit", "NotebookEdit", "MultiEdit")
SHELLS = ("Bash", "PowerShell")
# Names from older versions stay known: listing one does no harm.
KNOWN = frozenset(
    """Agent AskUserQuestion Bash BashOutput CronCreate CronDelete CronList Edit EnterPlanMode EnterWorktree
    ExitPlanMode ExitWorktree Glob Grep KillBash KillShell ListAgents ListMcpResourcesTool LS LSP Monitor
    MultiEdit NotebookEdit NotebookRead PowerShell PushNotification Read ReadMcpResourceTool RemoteTrigger
    ReportFindings ScheduleWakeup SendMessage Skill SlashCommand Task TaskCreate TaskGet TaskList TaskOutput
    TaskStop TaskUpdate TeamCreate TeamDelete TodoRead TodoWrite ToolSearch WebFetch WebSearch Workflow
    Write""".split()  # noqa: SIM905
)

_ENTRY = re.compile(r"[^\s,(]+(?:\([^)]{0,300}\))?")


def entries(value: Any) -> list[str]:
    """A list or a string of tools, separated by commas or spaces. `Write(docs/**)` is one entry."""
    items = value if isinstance(value, list) else [value]
    return [entry for item in items if isinstance(item, str) for entry in _ENTRY.findall(item)]


def bare(entry: str) -> str:
    return entry.partition("(")[0]


def granted(header: dict[str, Any]) -> frozenset[str]:
    """The known tools that the role ends up with. What stands in brackets is discarded, in both lists."""
    listed = {bare(entry) for entry in entries(header.get("tools"))}
    tools = KNOWN - {"MultiEdit", "PowerShell"} if "tools" not in header or "*" in listed else KNOWN & listed
    if header.get("memory"):
        tools |= {"Read", "Write", "Edit"}
    return tools - {bare(entry) for entry in entries(header.get("disallowedTools"))}


def can_edit(header: dict[str, Any]) -> bool:
    return not granted(header).isdisjoint(EDITING)


def has_shell(header: dict[str, Any]) -> bool:
    return not granted(header).isdisjoint(SHELLS)
