"""Claude Code's tools, which of them a role gets from its header, and the entries that do not work."""

import re
from collections.abc import Iterable
from typing import Any

from rolegen.clients.base import (
    MAX_CHECKED,
    Context,
    RoleFile,
    Settings,
)
from rolegen.clients.table import (
    Mistake,
    entry_place,
    unknown_name_help,
)
from rolegen.core.findings import Edit, Fix, clip, nearest
from rolegen.core.regex import regex
from rolegen.core.rule_ids import (
    INEFFECTIVE_RESTRICTION,
    UNKNOWN_TOOL,
)

EDITING_TOOLS = ("Write", "Edit", "NotebookEdit", "MultiEdit")
SHELLS = ("Bash", "PowerShell")
# This includes the tools of older versions, because listing one of those does no harm.
KNOWN = frozenset(
    """Agent Artifact AskUserQuestion Bash BashOutput CronCreate CronDelete CronList Edit EndConversation EnterPlanMode
    EnterWorktree ExitPlanMode ExitWorktree Glob Grep KillBash KillShell ListAgents ListMcpResourcesTool LS LSP Monitor
    MultiEdit NotebookEdit NotebookRead PowerShell PushNotification Read ReadMcpResourceTool RemoteTrigger
    ReportFindings ScheduleWakeup SendMessage SendUserFile SendUserMessage ShareOnboardingGuide Skill SlashCommand
    SubagentHandback Task TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate TeamCreate TeamDelete TodoRead
    TodoWrite ToolSearch WaitForMcpServers WebFetch WebSearch Workflow Write""".split()  # noqa: SIM905
)

_ONLY_FOR_MAIN_AGENT = ("AskUserQuestion", "EnterPlanMode", "ScheduleWakeup", "Workflow")
# Valid names that give a role nothing.
NOT_FOR_ROLES = (*_ONLY_FOR_MAIN_AGENT, "LS", "NotebookRead")
# The tools that a prompt may need, each with the others that can do the same job.
_STAND_INS = {
    **dict.fromkeys(EDITING_TOOLS, EDITING_TOOLS),
    **dict.fromkeys(SHELLS, SHELLS),
    **dict.fromkeys(("Read", "Grep", "Glob"), SHELLS),
    **dict.fromkeys(("Agent", "Task"), ("Agent", "Task")),
    **dict.fromkeys(("WebFetch", "WebSearch", "Skill", "LSP", "Monitor", "Artifact"), ()),
}
# Matches a server, all of its tools or one tool: `mcp__wiki`, `mcp__wiki__*` or `mcp__wiki__get_page`.
_MCP_ENTRY = regex(r"mcp__[\w-]*[^\W_](?:__\*)?")

# The tools that a role gets if its header does not list any.
_DEFAULT = KNOWN - {"MultiEdit", "PowerShell"}
# Matches one entry in a list of tools, such as `Read` or `Bash(git diff:*)`.
_ENTRY = regex(r"[^\s,(]+(?:\([^)]{0,300}\))?")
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


def _covers(listed: Iterable[str], tool: str) -> bool:
    """Return whether a list has an MCP tool, or its whole server."""
    return any(name == tool or tool.startswith(f"{name.removesuffix('__*')}__") for name in map(tool_name, listed))


def lacks(role: RoleFile, name: str, settings: Settings) -> str | None:
    values = role.values
    if name in _ONLY_FOR_MAIN_AGENT and role.name != settings.main_role:
        return "only the main agent gets it, so have the role hand that step back to its caller"
    if name in settings.denied_tools or _covers(settings.denied_tools, name):
        return "remove it from `permissions.deny` in the settings"
    if name in _STAND_INS:
        is_given = not granted(values).isdisjoint((name, *_STAND_INS[name]))
    elif re.fullmatch(r"mcp__[\w-]+__[\w-]+", name) and not _covers(entries(values.get("disallowedTools")), name):
        listed = entries(values.get("tools", "*"))
        # A prompt often shortens the server's name, and `mcpServers` adds tools whatever the list says.
        is_listed = any(entry.endswith(f"__{name.rpartition('__')[2]}") for entry in listed)
        server = name.split("__")[1]
        has_server = any(entry.removesuffix("__*").endswith(server) for entry in listed)
        is_given = "*" in listed or is_listed or has_server or server in str(values.get("mcpServers"))
    else:
        is_given = not re.fullmatch(r"mcp__[\w-]+__[\w-]+", name)
    return None if is_given else f"give it `{name}` in `tools`, and do not disallow that"


def _is_dead_pattern(entry: str) -> bool:
    return entry.startswith("mcp__") and not _MCP_ENTRY.fullmatch(tool_name(entry))


def _is_left_with_none(role: RoleFile) -> bool:
    listed, denied = (set(map(tool_name, entries(role.values.get(key)))) for key in ("tools", "disallowedTools"))
    return bool(listed) and listed <= denied and not granted(role.values) and "*" not in listed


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
_FOR_SERVERS = "write `mcp__SERVER__TOOL` or `mcp__SERVER__*`, with `_` for a dot in the server's name"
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
    Mistake(
        "disallowedTools",
        lambda _, role: _is_left_with_none(role),
        UNKNOWN_TOOL,
        "this removes every tool under `tools`, and Claude Code refuses to call a role that has no tool",
        "keep a tool such as `Read`",
        "error",
    ),
    Mistake(
        "tools",
        lambda entry, role: _is_dead_pattern(entry),
        UNKNOWN_TOOL,
        "`{value}` matches no tool in Claude Code, so it gives the role nothing",
        _FOR_SERVERS,
        at="entry",
        entries=entries,
    ),
    Mistake(
        "disallowedTools",
        lambda entry, role: entry == "*" or (_is_dead_pattern(entry) and entry != "mcp__*"),
        INEFFECTIVE_RESTRICTION,
        "`{value}` matches no tool in Claude Code, so it denies nothing",
        lambda entry: "list the tools" if entry == "*" else _FOR_SERVERS,
        at="entry",
        entries=entries,
    ),
    _discarded_brackets("tools", ["WebFetch", "Skill"], "pattern", "is not limited", _FOR_USES),
    _discarded_brackets("tools", ["Bash"], "pattern", "runs anything", _FOR_COMMANDS),
    _discarded_brackets("tools", EDITING_TOOLS, "path", "writes anywhere", _FOR_PATHS),
    _discarded_brackets("tools", ["Read"], "pattern", "reads any file", _FOR_USES),
    _discarded_brackets("disallowedTools", ["Bash"], "pattern", _REMOVED, _FOR_COMMANDS),
    _discarded_brackets("disallowedTools", EDITING_TOOLS, "path", _REMOVED, _FOR_PATHS),
    _discarded_brackets("disallowedTools", KNOWN - {"Bash", *EDITING_TOOLS}, "pattern", _REMOVED, _FOR_USES),
)


def _meant_mcp_entry(role: RoleFile, entry: str, settings: Settings) -> str | None:
    """Return an entry with the server's name corrected, if it has a wrong form of one of the project's servers."""
    plugin = settings.name_prefixes.get(role.source.path, "").partition(":")[0]
    written = {
        re.sub(r"[^\w-]", "_", f"plugin_{plugin}_{name}" if plugin else name): name for name in settings.mcp_servers
    }
    if entry.split("__")[1] in written:
        return None
    for server, name in written.items():
        for spelling in (server, name):
            pattern = "[-_]?".join(map(re.escape, re.split(r"[^a-zA-Z0-9]+", spelling)))
            if found := re.fullmatch(rf"mcp__{pattern}(__.+)?", entry, re.IGNORECASE):
                return f"mcp__{server}{found[1] or ''}"
        if entry.startswith(f"mcp__{server}_") and entry.count("__") == 1:
            return entry.replace(f"mcp__{server}_", f"mcp__{server}__")
    return None


def check_servers(role: RoleFile, key: str, context: Context) -> None:
    """Record each entry under `key` that misses one of the project's MCP servers, unless the right one is there too."""
    listed = entries(role.values.get(key))[:MAX_CHECKED]
    for entry in filter(_MCP_ENTRY.fullmatch, listed):
        meant = _meant_mcp_entry(role, entry, context.settings)
        if meant and not _covers(listed, meant) and entry not in context.known:
            rule, effect = (UNKNOWN_TOOL, "gives") if key == "tools" else (INEFFECTIVE_RESTRICTION, "denies")
            message = f"`{clip(entry)}` {effect} nothing: Claude Code has another name for that server's tools"
            role.defect(rule, entry_place(role, key, entry), message, f"write `{meant}`", mistake=meant.split("__")[1])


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
