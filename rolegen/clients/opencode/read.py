"""Read a role file the way OpenCode does.

An invalid value keeps OpenCode from starting at all. If a header cannot be parsed, it loads the role without it.
"""

import re
from typing import Any

from rolegen.clients import config, yamlheader
from rolegen.clients.base import KEY_SIMILARITY, MAX_CHECKED, Context, RoleFile, blank_role
from rolegen.clients.opencode.settings import last_match
from rolegen.clients.yamlheader import COUNT, FLAG, MAP, NUMBER, TEXT, ValueType
from rolegen.core import rule_ids
from rolegen.core.findings import clip, nearest
from rolegen.core.source import Source
from rolegen.core.yamltext import double_quoted
from rolegen.prose import markdown

READONLY_HINT = "set `permission: {edit: deny}`"
_IGNORES_HEADER = "OpenCode loads this role with no description and no restriction"
_ACTIONS = ("allow", "ask", "deny")
_COLOUR = re.compile(r"#[0-9a-fA-F]{6}|primary|secondary|accent|success|warning|error|info")
# Keys that restrict a role on other clients, and that have no such effect in OpenCode.
_IGNORED_RESTRICTIONS = (
    "readonly",
    "disallowedTools",
    "allowed-tools",
    "allowedTools",
    "permissionMode",
    "sandbox_mode",
)
# Names that look like a permission and are not, in lower case, each with the permission that was meant.
_MEANT_PERMISSIONS = {
    **dict.fromkeys(("edit", "write", "patch", "apply_patch"), "edit"),
    **dict.fromkeys(("bash", "shell"), "bash"),
    "webfetch": "webfetch",
}
# What happens to a subagent that has the name of one of OpenCode's own main agents. The two are merged.
_MERGE_EFFECTS = {
    "build": "which is then no longer offered as the main agent",
    "plan": "which cannot edit the project's files, and is then no longer offered as a main agent",
    **dict.fromkeys(("compaction", "summary", "title"), "which is for its internal use and has no tools"),
}
# Matches inline code, or a variable that OpenCode replaces only in its JSON settings. Group 1 is the variable.
_CODE_OR_VARIABLE = re.compile(r"`[^`]*`|(?<!\$)(\{(?:env|file):[^\s{}]+\})")


def _is_permission(value: Any, depth: int = 2) -> bool:
    """Return whether a value is a valid `permission`, such as `deny`, `{edit: deny}` or `{edit: {"*": deny}}`."""
    if isinstance(value, dict):
        return depth > 0 and all(_is_permission(inner, depth - 1) for inner in value.values())
    return value in _ACTIONS


# The type of each key whose value OpenCode validates.
VALUES = {
    **dict.fromkeys(("name", "description", "model", "variant"), TEXT),
    **dict.fromkeys(("temperature", "top_p"), NUMBER),
    **dict.fromkeys(("steps", "maxSteps"), COUNT),
    **dict.fromkeys(("disable", "hidden"), FLAG),
    "options": MAP,
    "mode": yamlheader.one_of("subagent", "primary", "all"),
    "color": ValueType("`#RRGGBB` in quotes, or a theme's colour", lambda value: bool(_COLOUR.fullmatch(str(value)))),
    "tools": ValueType(
        "a map to `true` or `false`", lambda value: MAP.accepts(value) and all(map(FLAG.accepts, value.values()))
    ),
    "permission": ValueType("a map to `allow`, `ask` or `deny`", _is_permission),
}


def recognises(source: Source) -> bool:
    has_mode = re.search(r"^mode: *(?:subagent|primary|all)\b", source.text[:4000], re.MULTILINE)
    return ".opencode" in source.path or has_mode is not None


def _permission_for(values: dict[str, Any], tool: str) -> Any:
    """Return the header's permission for a tool: an action such as `deny`, a map from patterns to actions, or None.

    `tools` is the older form of `permission`. In it, `write` and `patch` also mean `edit`.
    """
    permissions: dict[str, Any] = {}
    for name, is_enabled in config.table(values, "tools").items():
        permission_name = "edit" if name in ("write", "patch") else name
        permissions[permission_name] = "allow" if is_enabled else "deny"
    if isinstance(values.get("permission"), str):
        permissions["*"] = values["permission"]
    else:
        permissions |= config.table(values, "permission")
    return last_match(permissions, tool)


def allows(values: dict[str, Any], tool: str) -> bool:
    """Return whether the header lets the role use a tool, at least for some paths or commands."""
    permission = _permission_for(values, tool)
    if isinstance(permission, dict):
        # The last pattern that matches applies, so only a final `"*": deny` denies everything.
        last_entry = next(reversed(permission.items()), None)
        return last_entry != ("*", "deny")
    return bool(permission != "deny")


def _repair_line(line: str) -> str:
    """Return a line as OpenCode repairs it: an unquoted value that contains `:` is quoted."""
    pair = yamlheader.KEY_VALUE_LINE.fullmatch(line)
    if pair is None or ":" not in pair[2] or pair[2][0] in "\"'":
        return line
    return line[: pair.start(2)] + double_quoted(pair[2].rstrip())


def parse(source: Source, context: Context) -> RoleFile:
    role = blank_role("opencode", source)
    # The default name includes any subfolder: `.opencode/agents/team/scout.md` is `team/scout`.
    if in_folder := re.search(r"\.opencode/agents?/(.+)\.md$", source.path):
        role.name = in_folder[1]
    if not yamlheader.read_header(role, "OpenCode", _IGNORES_HEADER, _repair_line):
        return role
    values = role.values
    for key, fault in yamlheader.value_errors(values, VALUES).items():
        role.drop(role.place(key), f"OpenCode does not start at all with this file: {fault}", "correct the value")
        role.stops_client = True
    if TEXT.accepts(values.get("model")) and not re.fullmatch(r"\S+/\S+|", values["model"]):
        message = f"OpenCode cannot start a role with the model `{clip(values['model'])}`"
        role.defect(rule_ids.UNLOADABLE_ROLE, role.place("model"), message, "write PROVIDER/MODEL, or remove the key")
    role.can_edit = allows(values, "edit")
    role.has_shell = allows(values, "bash")
    role.permission_keys = ("permission", "tools")
    role.says_readonly = not role.can_edit
    edit_permission = _permission_for(values, "edit")
    role.grants_writing = role.can_edit and edit_permission is not None
    role.has_edit_check = isinstance(edit_permission, dict)
    role.is_manual = values.get("mode") == "primary" or values.get("disable") is True
    _check_unknown_keys(role, context.known)
    _check_permissions(role)
    _check_permission_names(role)
    _check_pattern_order(role)
    _check_name(role)
    _check_prompt(role)
    return role


def _check_name(role: RoleFile) -> None:
    """Record a harmful merge with a built-in agent. It is only a note if the merge may well be intended."""
    if role.is_manual:
        return
    if role.name in _MERGE_EFFECTS and role.values.get("mode") == "subagent":
        effect, may_be_intended = _MERGE_EFFECTS[role.name], role.name == "plan"
    elif role.name == "explore" and _permission_for(role.values, "edit") is None:
        effect, may_be_intended = "which cannot edit files", True
    else:
        return
    message = f"OpenCode merges this role with its built-in agent `{role.name}`, {effect}"
    hint = "rename the role, unless it is meant to change that agent"
    role.defect(rule_ids.DUPLICATE_NAME, role.place("name"), message, hint, "note" if may_be_intended else "warning")


def _check_prompt(role: RoleFile) -> None:
    """Record the ways to write a prompt that work in opencode.json, but not in a role's file."""
    if role.values.get("prompt"):
        message = "OpenCode ignores `prompt` in a role's file: the prompt is the text under the header"
        role.defect(rule_ids.UNKNOWN_KEY, role.key_place("prompt"), message, "move the text there")
    if "{env:" not in role.prompt.text and "{file:" not in role.prompt.text:
        return
    prose = ((index, line) for index, line, kind in markdown.scan(role.prompt.lines) if kind == "text")
    variables = [(index, found) for index, line in prose for found in _CODE_OR_VARIABLE.findall(line) if found]
    for index, variable in variables[:MAX_CHECKED]:
        message = f"OpenCode does not replace `{clip(variable)}` in a role's file, so the role gets it as written"
        hint = "write the text itself, or tell the role where to read it"
        role.defect(rule_ids.BROKEN_REFERENCE, role.prompt.place(index, variable), message, hint)


def _check_unknown_keys(role: RoleFile, known: frozenset[str]) -> None:
    """Record a finding for each unknown key that is another client's restriction or a likely typo.

    Other unknown keys are valid: OpenCode sends them to the model's API, which is how a provider's options are set.
    """
    for key in list(role.values)[:MAX_CHECKED]:
        if key in (*VALUES, "prompt") or key in known:
            continue
        message = f"OpenCode does not recognise `{clip(key)}`, and sends it to the model's API"
        if key in _IGNORED_RESTRICTIONS:
            role.defect(rule_ids.INEFFECTIVE_RESTRICTION, role.key_place(key), message, READONLY_HINT)
        elif suggestion := nearest(key, VALUES, KEY_SIMILARITY):
            role.defect(rule_ids.UNKNOWN_KEY, role.key_place(key), message, f"did you mean `{suggestion}`?")


def _check_permissions(role: RoleFile) -> None:
    """Record a finding if `permission` or `tools` does not limit editing in the way that its author intended."""
    values = role.values
    tools = config.table(values, "tools")
    # A name with `_` is a tool of an MCP server, which an author turns on without meaning to turn others off.
    only_enables_tools = any("_" not in name for name in tools) and all(tools.values())
    if only_enables_tools and role.can_edit and tools.keys().isdisjoint(("write", "edit", "patch", "*")):
        message = "in OpenCode, listing the allowed tools does not remove the others, so the role can edit"
        role.defect(rule_ids.INEFFECTIVE_RESTRICTION, role.place("tools"), message, READONLY_HINT)
    edit_permission = _permission_for(values, "edit")
    if isinstance(edit_permission, dict) and "allow" in edit_permission.values() and not role.can_edit:
        message = 'OpenCode uses the last pattern that matches, so with `"*": deny` last the role cannot edit any file'
        role.defect(rule_ids.MISREAD_HEADER, role.place("permission"), message, 'put `"*": deny` first')


def _check_permission_names(role: RoleFile) -> None:
    """Record each denial of a name such as `write` or `Bash`, if the header does not also limit the real permission."""
    for key, denial in (("permission", "deny"), ("tools", False)):
        for name, action in list(config.table(role.values, key).items())[:MAX_CHECKED]:
            meant = _MEANT_PERMISSIONS.get(name.lower())
            if meant and action == denial and _permission_for(role.values, meant) in (None, "allow"):
                is_valid = name == meant or (key == "tools" and name in ("write", "patch"))
                if not is_valid:
                    message, hint = f"OpenCode has no permission `{name}`", f"set `permission: {{{meant}: deny}}`"
                    role.defect(rule_ids.INEFFECTIVE_RESTRICTION, role.place(key), message, hint)


def _check_pattern_order(role: RoleFile) -> None:
    """Record each permission in which `"*"` overrides a pattern above it."""
    for name, patterns in list(config.table(role.values, "permission").items())[:MAX_CHECKED]:
        is_reported_as_misread = name == "edit" and not role.can_edit
        if not isinstance(patterns, dict) or "*" not in patterns or is_reported_as_misread:
            continue
        above = list(patterns)[: list(patterns).index("*")]
        if lost := next((pattern for pattern in above if patterns[pattern] != patterns["*"]), None):
            message = f'OpenCode uses the last pattern that matches, so `"*"` overrides `{clip(lost)}` '
            message += f"under `{clip(name)}`"
            role.defect(rule_ids.INEFFECTIVE_RESTRICTION, role.place("permission"), message, 'put `"*"` first')
