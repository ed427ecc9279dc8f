"""What Claude Code makes of each header key."""

from rolegen.clients import config
from rolegen.clients.base import KEY_LIKENESS, MAX_REPORTED, Context, RoleFile, unknown_name_help
from rolegen.clients.claude import tools
from rolegen.clients.yamlheader import COUNT, FLAG, Expected, misfits, one_of
from rolegen.core import rule_ids
from rolegen.core.findings import Edit, Fix, Place, clip, nearest

KEYS = frozenset(
    """name description tools disallowedTools model permissionMode maxTurns skills mcpServers hooks memory
    background isolation color effort initialPrompt omitClaudeMd autoCompactWindow observer observerMessage
    observeSubagents experimental""".split()  # noqa: SIM905
)
# Keys that restrict a skill, or a role of another client, and the key that does the job here.
_LOOKALIKES = {
    "allowedtools": "tools",
    "disallowedtools": "disallowedTools",
    "deniedtools": "disallowedTools",
    "readonly": "",
    "sandboxmode": "",
}
_EFFORTS = ("low", "medium", "high", "xhigh", "max")
# A value that does not fit is passed over in silence.
_VALUES = {
    "permissionMode": one_of("default", "manual", "acceptEdits", "auto", "dontAsk", "bypassPermissions", "plan"),
    "memory": one_of("user", "project", "local"),
    "isolation": one_of("worktree", "remote"),
    "background": Expected(FLAG.words, lambda value: str(value).lower() in ("true", "false")),
    "maxTurns": Expected(COUNT.words, lambda value: str(value).isdecimal() and str(value).strip("0") != ""),
    "effort": Expected(one_of(*_EFFORTS).words, lambda value: str(value).lower() in _EFFORTS or COUNT.fits(value)),
}
_NOT_IN_PLUGINS = ("permissionMode", "hooks", "mcpServers")
_TOOL_LIKENESS = 0.7
READONLY_HINT = "set `tools: Read, Grep, Glob`, or disallow all of Write, Edit and NotebookEdit"


def check_keys(role: RoleFile, context: Context) -> None:
    values = role.values
    role.can_edit, role.has_shell = tools.can_edit(values), tools.has_shell(values)
    role.rights_keys = ("tools", "disallowedTools")
    role.says_readonly = not role.can_edit
    role.grants_writing = role.can_edit and not {"tools", "disallowedTools", "memory"}.isdisjoint(values)
    meant = [value for key, value in values.items() if _meant_by(key) == "tools"]
    role.grants_writing |= role.can_edit and any(tools.can_edit({"tools": value}) for value in meant)
    if role.can_edit and not tools.can_edit(values | {"memory": None}):
        role.editing_cause = "`memory` gives it Write and Edit"
    role.hooked = "hooks" in values and bool(config.edit_hooks(values))
    for key in list(values)[:MAX_REPORTED]:
        if key not in KEYS and key not in context.known:
            _foreign_key(role, key)
    for key in ("tools", "disallowedTools"):
        if key in values:
            _check_tools(role, key, context.known)
    _check_values(role, context)
    if values.get("permissionMode") == "plan" and role.can_edit:
        message = "`permissionMode: plan` stops no write once the caller accepts edits"
        role.defect(rule_ids.INEFFECTIVE_RESTRICTION, role.place("permissionMode"), message, READONLY_HINT)


def _check_values(role: RoleFile, context: Context) -> None:
    given = {
        key: value for key, value in role.values.items() if value not in (None, "", []) and key not in context.known
    }
    for key, fault in misfits(given, _VALUES).items():
        role.defect(
            rule_ids.UNKNOWN_KEY,
            role.place(key),
            f"Claude Code ignores this value: {fault}",
            "correct it, or remove the key",
        )
    _check_hooks(role)
    model = given.get("model")
    if isinstance(model, str) and len(model.split()) > 1:
        message = f"Claude Code cannot start this role: it sends `{clip(model)}` as the model's id"
        role.defect(
            rule_ids.UNLOADABLE_ROLE,
            role.place("model"),
            message,
            "write an alias such as `opus`, a full id, or `inherit`",
        )
    for key in _NOT_IN_PLUGINS if context.in_plugin else ():
        if key in given:
            hint = "move it to the plugin's own files, or ship the role for .claude/agents"
            role.defect(
                rule_ids.INEFFECTIVE_RESTRICTION,
                role.key_place(key),
                f"Claude Code ignores `{key}` in a plugin's role",
                hint,
            )
    role.hooked &= not context.in_plugin


def _check_hooks(role: RoleFile) -> None:
    place, hint = role.place("hooks"), "write `EVENT: [{matcher: …, hooks: [{type: command, command: …}]}]`"
    if role.values.get("hooks") not in (None, "", False) and not isinstance(role.values["hooks"], dict):
        role.drop(place, "Claude Code drops this file: `hooks` must be a map", hint)
    for event, groups in config.table(role.values, "hooks").items():
        fault = config.hook_fault(groups)
        if fault and event == "PreToolUse":
            role.drop(place, f"Claude Code drops this file: `{event}` {fault}", hint)
        elif fault:
            role.defect(rule_ids.UNKNOWN_KEY, place, f"Claude Code ignores this hook: `{clip(event)}` {fault}", hint)


def _meant_by(key: str) -> str | None:
    return _LOOKALIKES.get(key.lower().replace("-", "").replace("_", ""))


def _foreign_key(role: RoleFile, key: str) -> None:
    meant = _meant_by(key)
    if meant is None:
        close = nearest(key, KEYS, KEY_LIKENESS)
        message = f"Claude Code does not know `{clip(key)}`"
        role.defect(
            rule_ids.UNKNOWN_KEY, role.key_place(key), message, unknown_name_help(close), fix=_rename(role, key, close)
        )
    elif meant or (role.can_edit and role.values[key] in (True, "read-only")):
        _ignored_restriction(role, key, meant)


def _rename(role: RoleFile, key: str, right: str | None) -> Fix | None:
    if not right or right in role.values:
        return None
    place = role.key_place(key)
    return Fix(Edit(place.line, place.column, place.line, place.column + len(key), right), safe=False)


def _ignored_restriction(role: RoleFile, key: str, meant: str) -> None:
    message = f"Claude Code ignores `{key}` in a role"
    if "tools" not in role.values:
        message += ": it has every tool"
    fix = _rename(role, key, meant)
    if fix:
        hint = f"rename it to `{meant}`"
    elif meant:
        hint = f"`{meant}` is what counts: remove this"
    else:
        hint = READONLY_HINT
    role.defect(rule_ids.INEFFECTIVE_RESTRICTION, role.key_place(key), message, hint, fix=fix)


def _entry_place(role: RoleFile, key: str, entry: str) -> Place:
    first = role.spots[key].line
    for number, line in enumerate(role.source.lines[first - 1 : first + 60], first):
        if (start := line.find(entry, role.spots[key].column - 1 if number == first else 0)) >= 0:
            return role.source.place(number, start + 1, len(entry))
    return role.place(key)


def _check_tools(role: RoleFile, key: str, known: frozenset[str]) -> None:
    entries = list(dict.fromkeys(tools.entries(role.values[key])))[:MAX_REPORTED]
    unknown = [
        entry
        for entry in entries
        if (name := tools.bare(entry)) not in tools.KNOWN and name not in known and name[:5] not in ("*", "mcp__")
    ]
    is_toolless = key == "tools" and len(unknown) == len(entries)
    if is_toolless and not entries:
        message = "an empty `tools` leaves the role with no tool, though its caller is told that it has all"
        role.defect(rule_ids.UNKNOWN_TOOL, role.key_place(key), message, "list the tools, or remove the key", "error")
    for entry in unknown:
        place, close = _entry_place(role, key, entry), nearest(tools.bare(entry), tools.KNOWN, _TOOL_LIKENESS)
        message = f"Claude Code has no tool `{clip(entry)}`"
        message += ", and refuses to call a role that is left with none" if is_toolless else ""
        hint = unknown_name_help(close)
        fix = None
        if close and place.text.startswith(entry, place.column - 1):
            end = place.column + len(tools.bare(entry))
            fix = Fix(Edit(place.line, place.column, place.line, end, close), safe=False)
        role.defect(rule_ids.UNKNOWN_TOOL, place, message, hint, "error" if is_toolless else None, fix)
    for entry in entries:
        if "(" in entry and not entry.endswith("(*)") and tools.bare(entry) in (*tools.EDITING, "Bash"):
            _discarded_brackets(role, key, entry)


def _discarded_brackets(role: RoleFile, key: str, entry: str) -> None:
    if tools.bare(entry) == "Bash":
        what, effect = "pattern", "runs anything"
        hint = "rules on single commands belong under `permissions` in the settings"
    else:
        what, effect = "path", "writes anywhere"
        hint = "a path zone needs a hook: give the role a `write` in a spec with `enforce: true`"
    if key != "tools":
        effect = "is gone altogether"
    message = f"Claude Code discards the {what} in `{clip(entry)}`: the tool {effect}"
    role.defect(rule_ids.INEFFECTIVE_RESTRICTION, _entry_place(role, key, entry), message, hint)
