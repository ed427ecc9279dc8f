"""Check the keys, values and tools in the header of a Claude Code role."""

import re
from typing import Any

from rolegen.clients import config
from rolegen.clients.base import KEY_SIMILARITY, MAX_CHECKED, Context, RoleFile, unknown_name_help
from rolegen.clients.claude import tools
from rolegen.clients.yamlheader import COUNT, FLAG, ValueType, one_of, value_errors
from rolegen.core import rule_ids
from rolegen.core.findings import Edit, Fix, Place, clip, nearest

KEYS = frozenset(
    """name description tools disallowedTools model permissionMode maxTurns skills mcpServers hooks memory
    background isolation color effort initialPrompt omitClaudeMd autoCompactWindow observer observerMessage
    observeSubagents experimental""".split()  # noqa: SIM905
)
# Keys that restrict a skill or another client's role, but that Claude Code ignores in a role. They are in lower case,
# without `-` and `_`. Each maps to the key that has the intended effect, or to "" if there is no such key.
_IGNORED_RESTRICTIONS = {
    "allowedtools": "tools",
    "disallowedtools": "disallowedTools",
    "deniedtools": "disallowedTools",
    "readonly": "",
    "sandboxmode": "",
}
_EFFORTS = ("low", "medium", "high", "xhigh", "max")
# Claude Code silently ignores a value that is not of its type.
_VALUE_TYPES = {
    "permissionMode": one_of("default", "manual", "acceptEdits", "auto", "dontAsk", "bypassPermissions", "plan"),
    "memory": one_of("user", "project", "local"),
    "isolation": one_of("worktree", "remote"),
    "background": ValueType(FLAG.description, lambda value: str(value).lower() in ("true", "false")),
    "maxTurns": ValueType(COUNT.description, lambda value: str(value).isdecimal() and str(value).strip("0") != ""),
    "effort": ValueType(
        one_of(*_EFFORTS).description, lambda value: str(value).lower() in _EFFORTS or COUNT.accepts(value)
    ),
}
_IGNORED_IN_PLUGINS = ("permissionMode", "hooks", "mcpServers")
# The events that roles commonly have hooks for. There are more, so only a misspelling of one of these is reported.
_TOOL_EVENTS = ("PreToolUse", "PostToolUse")
_COMMON_EVENTS = {event.lower(): event for event in (*_TOOL_EVENTS, "Stop", "SubagentStop")}
_TOOLS_BY_LOWER_CASE = {name.lower(): name for name in tools.KNOWN}
# Matches a name, which is group 1, with or without a pattern: `Bash` or `Bash(git push:*)`.
_NAME_AND_PATTERN = re.compile(r"(\w+)(?:\([\w/][^()|]*\))?")
# How similar an unknown tool must be to a valid one, from 0 to 1, to be treated as a typo.
_TOOL_SIMILARITY = 0.7
# How many lines after a key are searched for one of its entries.
_MAX_LIST_LINES = 60
READONLY_HINT = "set `tools: Read, Grep, Glob`, or disallow all of Write, Edit and NotebookEdit"


def check_keys(role: RoleFile, context: Context) -> None:
    """Set the role's permissions from its header, and record a finding for each key or value that has no effect."""
    values = role.values
    _set_permissions(role)
    role.preloaded_skills = tuple(dict.fromkeys(tools.entries(values.get("skills"))))[:MAX_CHECKED]
    role.has_edit_check = not context.in_plugin and bool(config.edit_hooks(values))
    for key in list(values)[:MAX_CHECKED]:
        if key not in KEYS and key not in context.known:
            _report_unknown_key(role, key)
    for key in ("tools", "disallowedTools"):
        if key in values:
            _check_tools(role, key, context.known)
    _check_values(role, context)
    if values.get("permissionMode") == "plan" and role.can_edit:
        message = "`permissionMode: plan` does not block writes when the caller accepts edits"
        role.defect(rule_ids.INEFFECTIVE_RESTRICTION, role.place("permissionMode"), message, READONLY_HINT)


def _set_permissions(role: RoleFile) -> None:
    values = role.values
    role.can_edit = tools.can_edit(values)
    role.has_shell = tools.has_shell(values)
    role.permission_keys = ("tools", "disallowedTools")
    role.says_readonly = not role.can_edit
    if not role.can_edit:
        return
    chooses_tools = any(key in values for key in ("tools", "disallowedTools", "memory"))
    # Claude Code ignores a key such as `allowed-tools`, but an editing tool in it still shows the author's intent.
    ignored_lists = [value for key, value in values.items() if _intended_key(key) == "tools"]
    role.grants_writing = chooses_tools or any(tools.can_edit({"tools": listed}) for listed in ignored_lists)
    if not tools.can_edit(values | {"memory": None}):
        role.editing_cause = "`memory` gives it Write and Edit"
    elif tools.granted(values).intersection(tools.EDITING_TOOLS) == {"NotebookEdit"}:
        role.editing_cause = "it has NotebookEdit"


def _check_values(role: RoleFile, context: Context) -> None:
    """Record a finding for each value that Claude Code ignores or cannot use. Empty values are not checked."""
    given = {
        key: value for key, value in role.values.items() if value not in (None, "", []) and key not in context.known
    }
    for key, error in value_errors(given, _VALUE_TYPES).items():
        message = f"Claude Code ignores this value: {error}"
        role.defect(rule_ids.UNKNOWN_KEY, role.place(key), message, "correct it, or remove the key")
    _check_hooks(role)
    if isinstance(given.get("mcpServers"), dict) and given["mcpServers"] and not context.in_plugin:
        message = "Claude Code ignores this value: `mcpServers` must be a list"
        role.defect(rule_ids.UNKNOWN_KEY, role.key_place("mcpServers"), message, "put `- ` before each server's name")
    model = given.get("model")
    if isinstance(model, str) and len(model.split()) > 1:
        message = f"Claude Code cannot start this role: it sends `{clip(model)}` as the model's id"
        hint = "write an alias such as `opus`, a full id, or `inherit`"
        role.defect(rule_ids.UNLOADABLE_ROLE, role.place("model"), message, hint)
    for key in _IGNORED_IN_PLUGINS:
        if context.in_plugin and key in given and given[key] != "default":
            message = f"Claude Code ignores `{key}` in a plugin's role"
            hint = "move the setting to the plugin's own files, or have users install the role in .claude/agents"
            role.defect(rule_ids.INEFFECTIVE_RESTRICTION, role.key_place(key), message, hint)


def _check_hooks(role: RoleFile) -> None:
    """Check `hooks`. Claude Code drops the file for an invalid `PreToolUse` hook, and ignores other invalid hooks."""
    place = role.place("hooks")
    hint = "write `EVENT: [{matcher: …, hooks: [{type: command, command: …}]}]`"
    if role.values.get("hooks") not in (None, "", False) and not isinstance(role.values["hooks"], dict):
        role.drop(place, "Claude Code drops this file: `hooks` must be a map", hint)
    for event, groups in config.table(role.values, "hooks").items():
        fault = config.hook_fault(groups)
        if fault and event == "PreToolUse":
            role.drop(place, f"Claude Code drops this file: `{event}` {fault}", hint)
        elif fault:
            message = f"Claude Code ignores this hook: `{clip(event)}` {fault}"
            role.defect(rule_ids.UNKNOWN_KEY, place, message, hint, mistake=fault)
        else:
            _check_hook_fires(role, event, groups)


def _check_hook_fires(role: RoleFile, event: str, groups: list[dict[str, Any]]) -> None:
    """Record a hook that is well-formed, but whose event or matcher never occurs."""
    place = role.place("hooks")
    meant_event = _COMMON_EVENTS.get(event.lower().replace("_", "").replace("-", ""), event)
    if meant_event != event:
        message = f"Claude Code has no hook event `{clip(event)}`"
        role.defect(rule_ids.UNKNOWN_KEY, place, message, unknown_name_help(meant_event))
    if event not in _TOOL_EVENTS:
        return
    for group in groups[:MAX_CHECKED]:
        choices = str(group.get("matcher", "")).split("|")[:MAX_CHECKED]
        for found in filter(None, map(_NAME_AND_PATTERN.fullmatch, choices)):
            meant = _TOOLS_BY_LOWER_CASE.get(found[1].lower())
            if meant and meant not in choices:
                message = f"the hook never runs for `{clip(found[0])}`: Claude Code matches only the tool's exact name"
                role.defect(rule_ids.INEFFECTIVE_RESTRICTION, place, message, f"write `{meant}` in the matcher")


def _intended_key(key: str) -> str | None:
    """Return the key to use instead of an ignored restriction, such as `tools` for `allowed-tools`.

    Return "" if Claude Code has no equivalent, and None if `key` is not such a restriction.
    """
    return _IGNORED_RESTRICTIONS.get(key.lower().replace("-", "").replace("_", ""))


def _report_unknown_key(role: RoleFile, key: str) -> None:
    """Record an unknown key, or an ignored restriction. A `readonly` or `sandbox_mode` that is harmless is skipped."""
    intended = _intended_key(key)
    if intended is None:
        suggestion = nearest(key, KEYS, KEY_SIMILARITY)
        message = f"Claude Code does not recognise `{clip(key)}`"
        role.unknown_key(key, message, suggestion, _rename_fix(role, key, suggestion))
    elif intended or (role.can_edit and role.values[key] in (True, "read-only")):
        _report_ignored_restriction(role, key, intended)


def _rename_fix(role: RoleFile, key: str, new_key: str | None) -> Fix | None:
    """Return an unsafe fix that renames a key, or None if there is no new name or the header already has it."""
    if not new_key or new_key in role.values:
        return None
    place = role.key_place(key)
    return Fix(Edit(place.line, place.column, place.line, place.column + len(key), new_key), safe=False)


def _report_ignored_restriction(role: RoleFile, key: str, intended: str) -> None:
    message = f"Claude Code ignores `{key}` in a role"
    if "tools" not in role.values:
        message += ": it has every tool"
    fix = _rename_fix(role, key, intended)
    if fix:
        hint = f"rename it to `{intended}`"
    elif intended:
        hint = f"remove it: Claude Code uses `{intended}`, which the header also has"
    else:
        hint = READONLY_HINT
    role.defect(rule_ids.INEFFECTIVE_RESTRICTION, role.key_place(key), message, hint, fix=fix)


def _entry_place(role: RoleFile, key: str, entry: str) -> Place:
    """Return the position of one entry in the list of tools under `key`, or else of the whole value."""
    position = role.key_positions[key]
    lines = role.source.lines[position.line - 1 : position.line + _MAX_LIST_LINES]
    for number, line in enumerate(lines, position.line):
        search_from = position.value_column - 1 if number == position.line else 0
        if (start := line.find(entry, search_from)) >= 0:
            return role.source.place(number, start + 1, len(entry))
    return role.place(key)


def _is_valid_tool(name: str, known: frozenset[str]) -> bool:
    return name in tools.KNOWN or name in known or name == "*" or name.startswith("mcp__")


def _check_tools(role: RoleFile, key: str, known: frozenset[str]) -> None:
    """Check the entries under `key`, which is `tools` or `disallowedTools`."""
    entries = list(dict.fromkeys(tools.entries(role.values[key])))[:MAX_CHECKED]
    unknown = [entry for entry in entries if not _is_valid_tool(tools.tool_name(entry), known)]
    has_no_tools = key == "tools" and len(unknown) == len(entries)
    if has_no_tools and not entries:
        message = "an empty `tools` gives the role no tools, although its caller is told that it has all of them"
        role.defect(rule_ids.UNKNOWN_TOOL, role.key_place(key), message, "list the tools, or remove the key", "error")
    if key == "tools" and entries and all(entry in tools.NOT_FOR_ROLES for entry in entries):
        message = "Claude Code gives a role none of these tools, and refuses to call a role that has no tool"
        role.defect(rule_ids.UNKNOWN_TOOL, role.place(key), message, "add a tool such as `Read`")
    for entry in unknown:
        _report_unknown_tool(role, key, entry, has_no_tools)
    for entry in entries:
        has_pattern = "(" in entry and not entry.endswith("(*)")
        # `Agent(NAME)` under `tools` does work, in a role that is run as the main agent.
        takes_no_pattern = (*tools.EDITING_TOOLS, "Bash", "Read") if key == "tools" else tools.KNOWN
        if has_pattern and tools.tool_name(entry) in takes_no_pattern:
            _report_ignored_pattern(role, key, entry)


def _report_unknown_tool(role: RoleFile, key: str, entry: str, has_no_tools: bool) -> None:
    """Record an unknown tool. It is an error if the role has no valid tool at all."""
    name = tools.tool_name(entry)
    place = _entry_place(role, key, entry)
    suggestion = nearest(name, tools.KNOWN, _TOOL_SIMILARITY)
    message = f"Claude Code has no tool `{clip(entry)}`"
    if has_no_tools:
        message += ", and refuses to call a role that has no valid tool"
    fix = None
    if suggestion and place.text.startswith(entry, place.column - 1):
        fix = Fix(Edit(place.line, place.column, place.line, place.column + len(name), suggestion), safe=False)
    hint = unknown_name_help(suggestion)
    mistake = "" if suggestion and not has_no_tools else "the tools of another client"
    role.defect(rule_ids.UNKNOWN_TOOL, place, message, hint, "error" if has_no_tools else None, fix, mistake)


def _report_ignored_pattern(role: RoleFile, key: str, entry: str) -> None:
    """Record that Claude Code ignores the brackets in an entry such as `Bash(git:*)` or `Write(docs/**)`."""
    if tools.tool_name(entry) == "Bash":
        what, effect = "pattern", "runs anything"
        hint = "to allow or deny single commands, use `permissions` in the settings"
    elif tools.tool_name(entry) in tools.EDITING_TOOLS:
        what, effect = "path", "writes anywhere"
        hint = "limiting writes to a path needs a hook: give the role a `write` in a spec with `enforce: true`"
    else:
        what, effect = "pattern", "reads any file"
        hint = "to deny only some uses of a tool, use `permissions` in the settings"
    if key != "tools":
        effect = "is removed completely"
    message = f"Claude Code discards the {what} in `{clip(entry)}`: the tool {effect}"
    role.defect(rule_ids.INEFFECTIVE_RESTRICTION, _entry_place(role, key, entry), message, hint, mistake=effect)
