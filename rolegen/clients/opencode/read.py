"""Read a role file the way OpenCode does. A bad value stops the whole client, and a broken header is passed over."""

import re
from typing import Any

from rolegen.clients import config, yamlheader
from rolegen.clients.base import KEY_LIKENESS, MAX_REPORTED, Context, RoleFile, blank_role
from rolegen.clients.opencode.settings import last_match
from rolegen.clients.yamlheader import COUNT, FLAG, MAP, NUMBER, TEXT, Expected
from rolegen.core import rule_ids
from rolegen.core.findings import clip, nearest
from rolegen.core.source import Source
from rolegen.core.yamltext import double_quoted

READONLY_HINT = "set `permission: {edit: deny}`"
_HEADLESS = "OpenCode loads this role with no description and no restriction"
_ACTIONS = ("allow", "ask", "deny")
_COLOUR = re.compile(r"#[0-9a-fA-F]{6}|primary|secondary|accent|success|warning|error|info")
# Keys of other clients. Any unknown key goes to the model's API, which is how a provider's options are set.
_FOREIGN = ("readonly", "disallowedTools", "allowed-tools", "allowedTools", "permissionMode", "sandbox_mode")


def _is_permission(value: Any, depth: int = 2) -> bool:
    if isinstance(value, dict):
        return depth > 0 and all(_is_permission(rule, depth - 1) for rule in value.values())
    return value in _ACTIONS


VALUES = {
    **dict.fromkeys(("name", "description", "model", "variant"), TEXT),
    **dict.fromkeys(("temperature", "top_p"), NUMBER),
    **dict.fromkeys(("steps", "maxSteps"), COUNT),
    **dict.fromkeys(("disable", "hidden"), FLAG),
    "options": MAP,
    "mode": yamlheader.one_of("subagent", "primary", "all"),
    "color": Expected("`#RRGGBB` in quotes, or a theme's colour", lambda value: bool(_COLOUR.fullmatch(str(value)))),
    "tools": Expected(
        "a map to `true` or `false`", lambda value: MAP.fits(value) and all(map(FLAG.fits, value.values()))
    ),
    "permission": Expected("a map to `allow`, `ask` or `deny`", _is_permission),
}


def recognises(source: Source) -> bool:
    has_mode = re.search(r"^mode: *(?:subagent|primary|all)\b", source.text[:4000], re.MULTILINE)
    return ".opencode" in source.path or has_mode is not None


def _rule(values: dict[str, Any], tool: str) -> Any:
    """`tools` is the older way to say it, in which `write` and `patch` stand for `edit`."""
    rules = {
        "edit" if name in ("write", "patch") else name: "allow" if is_on else "deny"
        for name, is_on in config.table(values, "tools").items()
    }
    given = values.get("permission")
    return last_match(rules | ({"*": given} if isinstance(given, str) else config.table(values, "permission")), tool)


def allows(values: dict[str, Any], tool: str) -> bool:
    rule = _rule(values, tool)
    return list(rule.items())[-1:] != [("*", "deny")] if isinstance(rule, dict) else rule != "deny"


def _mended(line: str) -> str:
    pair = yamlheader.PAIR.fullmatch(line)
    if pair is None or ":" not in pair[2] or pair[2][0] in "\"'":
        return line
    return line[: pair.start(2)] + double_quoted(pair[2].rstrip())


def parse(source: Source, context: Context) -> RoleFile:
    role = blank_role("opencode", source)
    if inside := re.search(r"\.opencode/agents?/(.+)\.md$", source.path):
        role.name = inside[1]
    if not yamlheader.read(role, "OpenCode", _HEADLESS, _mended):
        return role
    values = role.values
    for key, fault in yamlheader.misfits(values, VALUES).items():
        role.drop(role.place(key), f"OpenCode does not start at all with this file: {fault}", "correct the value")
    if TEXT.fits(values.get("model")) and not re.fullmatch(r"\S+/\S+|", values["model"]):
        message = f"OpenCode cannot start a role with the model `{clip(values['model'])}`"
        role.defect(rule_ids.UNLOADABLE_ROLE, role.place("model"), message, "write PROVIDER/MODEL, or remove the key")
    role.can_edit, role.has_shell = allows(values, "edit"), allows(values, "bash")
    role.rights_keys, role.says_readonly = ("permission", "tools"), not role.can_edit
    editing = _rule(values, "edit")
    role.grants_writing, role.hooked = role.can_edit and editing is not None, isinstance(editing, dict)
    role.is_manual = values.get("mode") == "primary" or values.get("disable") is True
    _check_ignored(role, context.known)
    return role


def _check_ignored(role: RoleFile, known: frozenset[str]) -> None:
    values = role.values
    for key in list(values)[:MAX_REPORTED]:
        if key in (*VALUES, "prompt") or key in known:
            continue
        message = f"OpenCode does not know `{clip(key)}`, and sends it to the model's API"
        if key in _FOREIGN:
            role.defect(rule_ids.INEFFECTIVE_RESTRICTION, role.key_place(key), message, READONLY_HINT)
        elif close := nearest(key, VALUES, KEY_LIKENESS):
            role.defect(rule_ids.UNKNOWN_KEY, role.key_place(key), message, f"did you mean `{close}`?")
    if config.table(values, "permission").get("write") == "deny" and role.can_edit:
        role.defect(
            rule_ids.INEFFECTIVE_RESTRICTION,
            role.place("permission"),
            "OpenCode has no permission `write`",
            READONLY_HINT,
        )
    tools = config.table(values, "tools")
    if tools and all(tools.values()) and role.can_edit and tools.keys().isdisjoint(("write", "edit", "patch", "*")):
        message = "in OpenCode a list of allowed tools takes none away: the role can edit"
        role.defect(rule_ids.INEFFECTIVE_RESTRICTION, role.place("tools"), message, READONLY_HINT)
    editing = _rule(values, "edit")
    if isinstance(editing, dict) and "allow" in editing.values() and not role.can_edit:
        message = 'the last match wins, so `"*": deny` undoes the rules above it: the role can edit nothing'
        role.defect(rule_ids.MISREAD_HEADER, role.place("permission"), message, 'put `"*": deny` first')
