"""Read and write an OpenCode role: Markdown with a YAML header.

An invalid value keeps OpenCode from starting at all. If a header cannot be parsed, it loads the role without it.

Zones are not rendered as OpenCode's own permissions by path. Those do not stop a patch from moving a file out of the
zone, and the guard does.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

from rolegen.clients import config, header
from rolegen.clients.base import (
    MAX_CHECKED,
    Conflict,
    Context,
    RoleFile,
    Settings,
    blank_role,
    header_of,
    model_key,
    permission_conflicts,
    reserved_key_conflicts,
)
from rolegen.clients.opencode.settings import last_match
from rolegen.clients.table import (
    COUNT,
    FLAG,
    MAP,
    NUMBER,
    TEXT,
    Mistake,
    Table,
    check_header,
    each,
    is_map_of,
    must_be,
    one_of,
)
from rolegen.core.findings import clip
from rolegen.core.regex import regex
from rolegen.core.rule_ids import (
    BROKEN_REFERENCE,
    DUPLICATE_NAME,
    INEFFECTIVE_RESTRICTION,
    MISREAD_HEADER,
    UNKNOWN_KEY,
    UNLOADABLE_ROLE,
)
from rolegen.core.source import Source
from rolegen.core.yamltext import double_quoted
from rolegen.prose import markdown
from rolegen.spec.model import Role

READONLY_HINT = "set `permission: {edit: deny}`"
_IGNORES_HEADER = "OpenCode loads this role with no description and no restriction"
_UNKNOWN_KEY = "OpenCode does not recognise `{key}`, and sends it to the model's API"
# Matches a pattern that is absolute, starts with `./`, ends in `/`, or lists several paths.
_DEAD_PATH = r"^(?:[/~]|\$HOME|[A-Za-z]:|\./)|/$|\{[^{}]*,|, "
# Matches `git push:*`, but not the name of a task such as `npm run test:*`.
_COMMAND_WITH_COLON = r"(?:(?:git|gh|rm|docker|kubectl|cargo|go)(?: [a-z-]+)+|npm (?:test|install|publish)|\w+):\*"
_ACTIONS = ("allow", "ask", "deny")
_COLOUR = regex(r"#[0-9a-fA-F]{6}|primary|secondary|accent|success|warning|error|info")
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
_CODE_OR_VARIABLE = regex(r"`[^`]*`|(?<!\$)(\{(?:env|file):[^\s{}]+\})")


def _is_permission(value: Any, depth: int = 2) -> bool:
    """Return whether a value is a valid `permission`, such as `deny`, `{edit: deny}` or `{edit: {"*": deny}}`."""
    if isinstance(value, dict):
        return depth > 0 and all(_is_permission(inner, depth - 1) for inner in value.values())
    return value in _ACTIONS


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
    pair = header.KEY_VALUE_LINE.fullmatch(line)
    if pair is None or ":" not in pair[2] or pair[2][0] in "\"'":
        return line
    return line[: pair.start(2)] + double_quoted(pair[2].rstrip())


def _only_enables_tools(tools: Any) -> bool:
    """Return whether `tools` is written like a list of the only tools that the role should have."""
    if not isinstance(tools, dict) or not tools.keys().isdisjoint(("write", "edit", "patch", "*")):
        return False
    # A name with `_` is a tool of an MCP server, which an author turns on without meaning to turn others off.
    return any("_" not in name for name in tools) and all(tools.values())


def _allows_some_edits(role: RoleFile) -> bool:
    patterns = _permission_for(role.values, "edit")
    return isinstance(patterns, dict) and "allow" in patterns.values()


def _patterns(permission: str) -> Callable[[Any], list[str]]:
    return lambda permissions: list(config.table(permissions, permission))


def _misses_files(pattern: str, role: RoleFile) -> bool:
    """Return whether a file directly in `src` gets another action than that of a pattern such as `src/**/*`."""
    patterns = config.table(role.values["permission"], "edit")
    shorter = re.sub(r"(?<![^/])\*\*/", "", pattern)
    if shorter == pattern or re.search(_DEAD_PATH, pattern) or not role.can_edit:
        return False
    return bool((last_match(patterns, re.sub(r"\*+", "x", shorter)) or "allow") != patterns[pattern])


def _merged_with(name: str, effect: str, applies: Callable[[RoleFile], bool], may_be_intended: bool) -> Mistake:
    return Mistake(
        "name",
        lambda _, role: role.name == name and not role.is_manual and applies(role),
        DUPLICATE_NAME,
        f"OpenCode merges this role with its built-in agent `{name}`, {effect}",
        "rename the role, unless it is meant to change that agent",
        "note" if may_be_intended else "warning",
    )


TABLE: Table = Table(
    keys={
        **each("name description model variant", TEXT),
        **each("temperature top_p", NUMBER),
        **each("steps maxSteps", COUNT),
        **each("disable hidden", FLAG),
        "options": MAP,
        "mode": one_of("subagent", "primary", "all"),
        "color": must_be("`#RRGGBB` in quotes, or a theme's colour", lambda value: _COLOUR.fullmatch(str(value))),
        "tools": must_be("a map to `true` or `false`", lambda value: is_map_of(bool, value)),
        "permission": must_be("a map to `allow`, `ask` or `deny`", _is_permission),
    },
    rejection="OpenCode does not start at all with this file",
    on_invalid="stops",
    unknown_key=_UNKNOWN_KEY,
    on_unknown="forwards",
    permission_keys=("permission", "tools"),
    can_edit=lambda values: allows(values, "edit"),
    has_shell=lambda values: allows(values, "bash"),
    chooses_tools=lambda values: _permission_for(values, "edit") is not None,
    mistakes=(
        Mistake(
            "permission",
            lambda pattern, role: re.search(_DEAD_PATH, pattern),
            INEFFECTIVE_RESTRICTION,
            "`{value}` matches no file in OpenCode",
            "write one path from the top of the repository, with only `*` and `?` as wildcards, such as `src/*`",
            at="entry",
            entries=_patterns("edit"),
        ),
        Mistake(
            "permission",
            _misses_files,
            INEFFECTIVE_RESTRICTION,
            "in OpenCode `**/` stands for at least one folder, so `{value}` misses the files directly there",
            lambda pattern: f"add `{clip(pattern.replace('**/', ''))}`: a single `*` also matches `/`",
            at="entry",
            entries=_patterns("edit"),
            group="**/",
        ),
        Mistake(
            "permission",
            lambda pattern, role: re.fullmatch(_COMMAND_WITH_COLON, pattern),
            INEFFECTIVE_RESTRICTION,
            "`{value}` matches no command in OpenCode, which takes the colon literally",
            lambda pattern: f"write `{clip(pattern[:-2])} *`",
            at="entry",
            entries=_patterns("bash"),
            group=":*",
        ),
        *(
            _merged_with(name, effect, lambda role: role.values.get("mode") == "subagent", name == "plan")
            for name, effect in _MERGE_EFFECTS.items()
        ),
        _merged_with("explore", "which cannot edit files", lambda role: not TABLE.chooses_tools(role.values), True),
        Mistake(
            "model",
            lambda model, role: isinstance(model, str) and not re.fullmatch(r"\S+/\S+|", model),
            UNLOADABLE_ROLE,
            "OpenCode cannot start a role with the model `{value}`",
            "write PROVIDER/MODEL, or remove the key",
        ),
        Mistake(
            "prompt",
            lambda prompt, role: prompt,
            UNKNOWN_KEY,
            "OpenCode ignores `prompt` in a role's file: the prompt is the text under the header",
            "move the text there",
            at="key",
        ),
        Mistake(
            "readonly disallowedTools allowed-tools allowedTools permissionMode sandbox_mode",
            lambda value, role: True,
            INEFFECTIVE_RESTRICTION,
            _UNKNOWN_KEY,
            READONLY_HINT,
            at="key",
        ),
        Mistake(
            "tools",
            lambda tools, role: role.can_edit and _only_enables_tools(tools),
            INEFFECTIVE_RESTRICTION,
            "in OpenCode, listing the allowed tools does not remove the others, so the role can edit",
            READONLY_HINT,
        ),
        Mistake(
            "permission",
            lambda _, role: _allows_some_edits(role) and not role.can_edit,
            MISREAD_HEADER,
            'OpenCode uses the last pattern that matches, so with `"*": deny` last the role cannot edit any file',
            'put `"*": deny` first',
        ),
    ),
)


def parse(source: Source, context: Context) -> RoleFile:
    role = blank_role("opencode", source)
    # The default name includes any subfolder: `.opencode/agents/team/scout.md` is `team/scout`.
    if in_folder := re.search(r"\.opencode/agents?/(.+)\.md$", source.path):
        role.name = in_folder[1]
    if not header.read_header(role, "OpenCode", _IGNORES_HEADER, _repair_line):
        return role
    values = role.values
    role.is_manual = values.get("mode") == "primary" or values.get("disable") is True
    check_header(role, TABLE, context)
    _check_edit_patterns(role, context.settings)
    _check_permission_names(role)
    _check_pattern_order(role)
    _check_variables(role)
    return role


def _check_edit_patterns(role: RoleFile, settings: Settings) -> None:
    """Set `role.has_edit_check`, and record patterns that only allow what is allowed anyway."""
    patterns = _permission_for(role.values, "edit")
    if not isinstance(patterns, dict):
        return
    limits = [pattern for pattern, action in patterns.items() if action != "allow"]
    is_exception = settings.limits_edits or config.table(role.values, "permission").get("*") in ("deny", "ask")
    role.has_edit_check = is_exception or any(not re.search(_DEAD_PATH, pattern) for pattern in limits)
    if patterns and "*" not in patterns and not limits and not is_exception:
        message = "OpenCode allows every edit by default, so patterns that only allow limit nothing"
        role.defect(INEFFECTIVE_RESTRICTION, role.place("permission"), message, 'put `"*": deny` above them')


def lacks(role: RoleFile, name: str, settings: Settings) -> str | None:
    is_denied = name in ("bash", "webfetch", "websearch", "skill", "read") and not allows(role.values, name)
    return f"allow `{name}` under `permission`" if is_denied else None


def _check_variables(role: RoleFile) -> None:
    """Record the variables in the prompt, which work in opencode.json but not in a role's file."""
    if "{env:" not in role.prompt.text and "{file:" not in role.prompt.text:
        return
    prose = ((index, line) for index, line, kind in markdown.scan(role.prompt.lines) if kind == "text")
    variables = [(index, found) for index, line in prose for found in _CODE_OR_VARIABLE.findall(line) if found]
    for index, variable in variables[:MAX_CHECKED]:
        message = f"OpenCode does not replace `{clip(variable)}` in a role's file, so the role gets it as written"
        hint = "write the text itself, or tell the role where to read it"
        role.defect(BROKEN_REFERENCE, role.prompt.place(index, variable), message, hint)


def _check_permission_names(role: RoleFile) -> None:
    """Record each denial of a name such as `write` or `Bash`, if the header does not also limit the real permission."""
    for key, denial in (("permission", "deny"), ("tools", False)):
        for name, action in list(config.table(role.values, key).items())[:MAX_CHECKED]:
            meant = _MEANT_PERMISSIONS.get(name.lower())
            is_limit = action == denial or (isinstance(action, dict) and denial in action.values())
            if meant and is_limit and _permission_for(role.values, meant) in (None, "allow"):
                is_valid = name == meant or (key == "tools" and name in ("write", "patch"))
                if not is_valid:
                    message, hint = f"OpenCode has no permission `{name}`", f"set `permission: {{{meant}: deny}}`"
                    role.defect(INEFFECTIVE_RESTRICTION, role.place(key), message, hint)


def _check_pattern_order(role: RoleFile) -> None:
    """Record each permission in which `"*"` overrides a pattern above it."""
    permissions = config.table(role.values, "permission")
    for name, patterns in [("permission", permissions), *permissions.items()][:MAX_CHECKED]:
        is_reported_as_misread = name == "edit" and not role.can_edit
        if not isinstance(patterns, dict) or "*" not in patterns or is_reported_as_misread:
            continue
        above = list(patterns)[: list(patterns).index("*")]
        if lost := next((pattern for pattern in above if patterns[pattern] != patterns["*"]), None):
            message = f'OpenCode uses the last pattern that matches, so `"*"` overrides `{clip(lost)}` '
            message += f"under `{clip(name)}`"
            role.defect(INEFFECTIVE_RESTRICTION, role.place("permission"), message, 'put `"*"` first')


def header_values(role: Role) -> dict[str, Any]:
    """Return the keys and values of the role's header, with `edit` and `bash` denied if the role must not have them."""
    extras = role.extras.get("opencode", {})
    values = header_of(role, "opencode", {"mode": "subagent"} | model_key(role, "opencode"), has_name=False)
    if "opencode" in role.as_written:
        return values
    spec_permissions = config.table(extras, "permission")
    denied = {}
    for tool, is_needed in (("edit", role.writes), ("bash", role.shell)):
        if not is_needed and tool not in spec_permissions and allows(values, tool):
            denied[tool] = "deny"
    if denied:
        values["permission"] = spec_permissions | denied
    return values


def render(role: Role, prompt: str) -> str:
    values = header_values(role)
    nested: dict[str, Any] = {key: values.pop(key) for key in ("tools", "permission") if key in values}
    return header.document(values, prompt, nested=nested)


def conflicts(role: Role, known: frozenset[str]) -> Iterator[Conflict]:
    """Yield the keys under `opencode:` that are invalid or that contradict the role."""
    extras, values = role.extras["opencode"], header_values(role)
    yield from reserved_key_conflicts(extras, "prompt")
    yield from header.invalid_key_conflicts(extras)
    for key, fault in TABLE.faults(extras, known):
        yield Conflict(key, f"OpenCode would not start: {fault.message}", fault.help)
    yield from permission_conflicts(role, "permission", allows(values, "edit"), allows(values, "bash"))
