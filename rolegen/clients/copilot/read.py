"""Read a role file the way Copilot CLI does."""

from typing import Any

from rolegen.clients import config, yamlheader
from rolegen.clients.base import KEY_LIKENESS, MAX_REPORTED, Context, RoleFile, blank_role, unknown_name_help
from rolegen.clients.yamlheader import FLAG, MAP, MAPS, TEXT, TEXTS, Expected
from rolegen.core import rule_ids
from rolegen.core.findings import clip, nearest
from rolegen.core.source import Source

SUFFIX = ".agent.md"
READONLY_HINT = "set `tools: [read, search]`"
KEYS = frozenset(
    """name description tools model infer disable-model-invocation user-invocable mcp-servers skills metadata target
    include-custom-instructions argument-hint handoffs agents hooks github user-invokable""".split()  # noqa: SIM905
)
_DROPS = "Copilot CLI drops this file"
_EDITING = ("edit", "create", "write", "multiedit", "notebookedit", "apply_patch", "editfiles", "createfile")
_SHELLS = ("execute", "shell", "bash", "powershell", "runcommands", "runinterminal")
_OTHERS = ("read", "view", "search", "grep", "glob", "agent", "task", "web", "todo", "skill")
_IGNORED = ("disallowedTools", "allowed-tools", "allowedTools", "readonly")
_KNOWN_KEYS = KEYS.union(_IGNORED)
_TOOL_LIKENESS = 0.85


def _are_hooks(value: Any) -> bool:
    if not MAP.fits(value):
        return False
    return all(config.hook_fault(groups, may_be_flat=True) in (None, config.NO_TYPE) for groups in value.values())


def _are_servers(value: Any) -> bool:
    return MAPS.fits(value) and all(
        "tools" in each and ("url" in each or {"command", "args"} <= each.keys()) for each in value.values()
    )


_TEXT_OR_LIST = Expected("text or a list", lambda value: TEXT.fits(value) or TEXTS.fits(value))
VALUES = {
    **dict.fromkeys(("name", "description"), TEXT),
    **dict.fromkeys(("infer", "disable-model-invocation", "user-invocable", "include-custom-instructions"), FLAG),
    "tools": _TEXT_OR_LIST,
    "model": Expected(_TEXT_OR_LIST.words, lambda value: _TEXT_OR_LIST.fits(value) and value != []),
    "skills": TEXTS,
    "github": MAP,
    "hooks": Expected("a map from events to lists of hooks", _are_hooks),
    "mcp-servers": Expected("a map of servers, each with `tools`, and a `url` or a `command` and `args`", _are_servers),
}


def entries(tools: Any) -> list[str]:
    listed = tools.split(",") if isinstance(tools, str) else tools if isinstance(tools, list) else []
    return [entry.strip() for entry in listed if isinstance(entry, str) and entry.strip()]


def _has(values: dict[str, Any], names: tuple[str, ...]) -> bool:
    """VS Code writes a tool of a set as `edit/editFiles`."""
    listed = {entry.lower().partition("/")[0] for entry in entries(values.get("tools"))}
    return values.get("tools") is None or not listed.isdisjoint(("*", *names))


def can_edit(values: dict[str, Any]) -> bool:
    return _has(values, _EDITING)


def has_shell(values: dict[str, Any]) -> bool:
    return _has(values, _SHELLS)


def parse(source: Source, context: Context) -> RoleFile:
    role = blank_role("copilot", source)
    role.name = role.name.removesuffix(".agent")
    if not yamlheader.read(role, "Copilot CLI", _DROPS):
        return role
    values = role.values
    for key, fault in yamlheader.misfits(values, VALUES).items():
        role.drop(role.place(key), f"{_DROPS}: {fault}", "correct the value")
    if "description" not in values:
        role.drop(source.place(), f"{_DROPS}: it has no `description`", "add `description:` to the header")
    role.can_edit, role.has_shell = can_edit(values), has_shell(values)
    role.rights_keys, role.says_readonly = ("tools",), not role.can_edit
    role.grants_writing = role.can_edit and "tools" in values
    role.is_manual = values.get("disable-model-invocation") is True or values.get("infer") is False
    for key in list(values)[:MAX_REPORTED]:
        if key not in _KNOWN_KEYS and key not in context.known:
            hint = unknown_name_help(nearest(key, _KNOWN_KEYS, KEY_LIKENESS))
            role.defect(rule_ids.UNKNOWN_KEY, role.key_place(key), f"Copilot CLI does not know `{clip(key)}`", hint)
    for key in _IGNORED:
        if values.get(key) and role.can_edit:
            role.defect(
                rule_ids.INEFFECTIVE_RESTRICTION, role.key_place(key), f"Copilot CLI ignores `{key}`", READONLY_HINT
            )
    for entry in entries(values.get("tools"))[:MAX_REPORTED]:
        _check_tool(role, entry, context.known)
    return role


def _check_tool(role: RoleFile, entry: str, known: frozenset[str]) -> None:
    """A name that it does not know may be VS Code's or a server's, so only what is surely a slip is reported."""
    names = (*_EDITING, *_SHELLS, *_OTHERS)
    name = entry.partition("(")[0].lower()
    if name in names and "(" in entry:
        message = f"Copilot CLI has no patterns in `tools`: `{clip(entry)}` gives the role nothing"
        role.defect(
            rule_ids.UNKNOWN_TOOL,
            role.place("tools"),
            message,
            f"write `{name}`; a zone needs a spec with `enforce: true`",
        )
    elif entry.isalpha() and entry.removesuffix("s") not in names and entry not in (*names, *known):
        close = nearest(entry, names, _TOOL_LIKENESS) if entry.islower() else None
        if close:
            message = f"Copilot CLI has no tool `{clip(entry)}`"
            role.defect(rule_ids.UNKNOWN_TOOL, role.place("tools"), message, f"did you mean `{close}`?")
