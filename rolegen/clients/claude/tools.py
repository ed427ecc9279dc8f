"""Claude Code's tools, which of them a role gets from its header, and the entries that do not work."""

import re
from collections.abc import Iterable
from typing import Any

from rolegen.clients.base import (
    MAX_CHECKED,
    RoleFile,
)
from rolegen.clients.table import (
    Mistake,
    entry_place,
    unknown_name_help,
)
from rolegen.core.findings import Edit, Fix, clip, nearest
from rolegen.core.rule_ids import (
    INEFFECTIVE_RESTRICTION,
    UNKNOWN_TOOL,
)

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
# How similar an unknown tool must be to a valid one, from 0 to 1, to be treated as a typo.
_SIMILARITY = 0.7


def entries(value: Any) -> list[str]:
    """Return the entries in a list or a string of tools. Commas or spaces separate them, except inside brackets."""
    items = value if isinstance(value, list) else [value]
    return list(dict.fromkeys(entry for item in items if isinstance(item, str) for entry in _ENTRY.findall(item)))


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


def _discarded_brackets(key: str, names: Iterable[str], what: str, effect: str, hint: str) -> Mistake:
    """Return the row for entries such as `Bash(git:*)` or `Write(docs/**)`."""
    return Mistake(
        key,
        lambda entry, role: "(" in entry and not entry.endswith("(*)") and tool_name(entry) in names,
        INEFFECTIVE_RESTRICTION,
        f"Claude Code discards the {what} in `{{value}}`: the tool {effect}",
        hint,
        at="entry",
        entries=entries,
        group=effect,
    )


_FOR_COMMANDS = "to allow or deny single commands, use `permissions` in the settings"
_FOR_PATHS = "limiting writes to a path needs a hook: give the role a `write` in a spec with `enforce: true`"
_FOR_USES = "to deny only some uses of a tool, use `permissions` in the settings"
_REMOVED = "is removed completely"
MISTAKES = (
    Mistake(
        "tools",
        lambda value, role: not entries(value),
        UNKNOWN_TOOL,
        "an empty `tools` gives the role no tools, although its caller is told that it has all of them",
        "list the tools, or remove the key",
        "error",
        at="key",
    ),
    Mistake(
        "tools",
        lambda value, role: entries(value) and set(entries(value)).issubset(NOT_FOR_ROLES),
        UNKNOWN_TOOL,
        "Claude Code gives a role none of these tools, and refuses to call a role that has no tool",
        "add a tool such as `Read`",
    ),
    _discarded_brackets("tools", ["Bash"], "pattern", "runs anything", _FOR_COMMANDS),
    _discarded_brackets("tools", EDITING_TOOLS, "path", "writes anywhere", _FOR_PATHS),
    _discarded_brackets("tools", ["Read"], "pattern", "reads any file", _FOR_USES),
    _discarded_brackets("disallowedTools", ["Bash"], "pattern", _REMOVED, _FOR_COMMANDS),
    _discarded_brackets("disallowedTools", EDITING_TOOLS, "path", _REMOVED, _FOR_PATHS),
    _discarded_brackets("disallowedTools", KNOWN - {"Bash", *EDITING_TOOLS}, "pattern", _REMOVED, _FOR_USES),
)


def check_names(role: RoleFile, key: str, known: frozenset[str]) -> None:
    """Record each unknown tool under `key`. It is an error if the role has no valid tool at all."""
    listed = entries(role.values.get(key))[:MAX_CHECKED]
    valid = {*KNOWN, *known, "*"}
    unknown = [entry for entry in listed if tool_name(entry) not in valid and not entry.startswith("mcp__")]
    has_no_tools = key == "tools" and len(unknown) == len(listed)
    for entry in unknown:
        name, place = tool_name(entry), entry_place(role, key, entry)
        suggestion = nearest(name, KNOWN, _SIMILARITY)
        message = f"Claude Code has no tool `{clip(entry)}`"
        if has_no_tools:
            message += ", and refuses to call a role that has no valid tool"
        fix = None
        if suggestion and place.text.startswith(entry, place.column - 1):
            fix = Fix(Edit(place.line, place.column, place.line, place.column + len(name), suggestion), safe=False)
        group = "" if suggestion and not has_no_tools else "the tools of another client"
        role.defect(
            UNKNOWN_TOOL, place, message, unknown_name_help(suggestion), "error" if has_no_tools else None, fix, group
        )
