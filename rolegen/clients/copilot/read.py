"""Read a role file the way Copilot CLI does."""

from typing import Any

from rolegen.clients import config, yamlheader
from rolegen.clients.base import KEY_SIMILARITY, MAX_CHECKED, Context, RoleFile, blank_role
from rolegen.clients.protocol import Tools
from rolegen.clients.yamlheader import FLAG, MAP, MAP_OF_MAPS, TEXT, TEXT_LIST, ValueType
from rolegen.core import rule_ids
from rolegen.core.findings import clip, nearest
from rolegen.core.source import Source

FOLDER = ".github/agents"
SUFFIX = ".agent.md"
READONLY_HINT = "set `tools: [read, search]`"
KEYS = frozenset(
    """name description tools model infer disable-model-invocation user-invocable mcp-servers skills metadata target
    include-custom-instructions argument-hint handoffs agents hooks github user-invokable reasoning-effort
    model-policy deferred-tool-loading strict-tools-list""".split()  # noqa: SIM905
)
_DROPS = "Copilot CLI drops this file"
# Tool names in lower case, including aliases and the names that VS Code uses.
_EDITING = ("edit", "create", "write", "multiedit", "notebookedit", "apply_patch", "editfiles", "createfile")
_SHELLS = ("execute", "shell", "bash", "powershell", "runcommands", "runinterminal")
_OTHER_TOOLS = ("read", "view", "search", "grep", "glob", "agent", "task", "web", "todo", "skill")
_TOOLS = (*_EDITING, *_SHELLS, *_OTHER_TOOLS)
TOOLS = Tools(keys=("tools",), names=_TOOLS, editing=_EDITING, shells=_SHELLS)
# Keys that restrict a role on other clients, and that Copilot CLI ignores.
_IGNORED_RESTRICTIONS = ("disallowedTools", "allowed-tools", "allowedTools", "readonly")
_KNOWN_KEYS = KEYS.union(_IGNORED_RESTRICTIONS)
# How similar an unknown tool must be to a valid one, from 0 to 1, to be treated as a typo.
_TOOL_SIMILARITY = 0.85
# A call to one of these names always goes to the built-in agent.
_BUILT_IN_AGENTS = ("code-review", "explore", "general-purpose", "research", "rubber-duck", "security-review", "task")
# The limit on GitHub.com. Copilot CLI and VS Code have none.
_MAX_PROMPT_CHARS = 30_000


def _are_hooks(value: Any) -> bool:
    """Return whether Copilot CLI accepts a value for `hooks`. It does not require a hook to have a `type`."""
    if not MAP.accepts(value):
        return False
    faults = (config.hook_fault(groups, may_be_flat=True) for groups in value.values())
    return all(fault in (None, config.HOOK_WITHOUT_TYPE) for fault in faults)


def _is_complete_server(server: dict[str, Any]) -> bool:
    has_transport = "url" in server or ("command" in server and "args" in server)
    return has_transport and "tools" in server


def _are_servers(value: Any) -> bool:
    return MAP_OF_MAPS.accepts(value) and all(map(_is_complete_server, value.values()))


_TEXT_OR_LIST = ValueType("text or a list", lambda value: TEXT.accepts(value) or TEXT_LIST.accepts(value))
# The type of each key whose value Copilot CLI validates.
VALUES = {
    **dict.fromkeys(("name", "description", "reasoning-effort"), TEXT),
    **dict.fromkeys(("deferred-tool-loading", "strict-tools-list"), FLAG),
    "model-policy": yamlheader.one_of("preferred", "required"),
    **dict.fromkeys(("infer", "disable-model-invocation", "user-invocable", "include-custom-instructions"), FLAG),
    "tools": _TEXT_OR_LIST,
    "model": ValueType(_TEXT_OR_LIST.description, lambda value: _TEXT_OR_LIST.accepts(value) and value != []),
    "skills": TEXT_LIST,
    "github": MAP,
    "hooks": ValueType("a map from events to lists of hooks", _are_hooks),
    "mcp-servers": ValueType(
        "a map of servers, each with `tools`, and a `url` or a `command` and `args`", _are_servers
    ),
}


def entries(tools: Any) -> list[str]:
    """Return the entries in a value of `tools`, which is a list or a comma-separated string."""
    if isinstance(tools, str):
        tools = tools.split(",")
    if not isinstance(tools, list):
        return []
    return [entry.strip() for entry in tools if isinstance(entry, str) and entry.strip()]


def _has_any_tool(values: dict[str, Any], names: tuple[str, ...]) -> bool:
    """Return whether the header gives the role any of these tools. Without `tools` it has all of them.

    VS Code names a tool in a tool set like `edit/editFiles`, which counts as `edit`.
    """
    listed = {entry.lower().partition("/")[0] for entry in entries(values.get("tools"))}
    return values.get("tools") is None or not listed.isdisjoint(("*", *names))


def can_edit(values: dict[str, Any]) -> bool:
    return _has_any_tool(values, _EDITING)


def has_shell(values: dict[str, Any]) -> bool:
    return _has_any_tool(values, _SHELLS)


def parse(source: Source, context: Context) -> RoleFile:
    role = blank_role("copilot", source)
    role.name = role.name.removesuffix(".agent")
    if not yamlheader.read_header(role, "Copilot CLI", _DROPS):
        return role
    values = role.values
    for key, fault in yamlheader.value_errors(values, VALUES).items():
        role.drop(role.place(key), f"{_DROPS}: {fault}", "correct the value")
    if "description" not in values:
        role.drop(source.place(), f"{_DROPS}: it has no `description`", "add `description:` to the header")
    role.can_edit = can_edit(values)
    role.has_shell = has_shell(values)
    role.permission_keys = ("tools",)
    role.says_readonly = not role.can_edit
    role.grants_writing = role.can_edit and "tools" in values
    role.is_manual = values.get("disable-model-invocation") is True or values.get("infer") is False
    _check_keys(role, context.known)
    if values.get("model-policy") == "required" and "model" not in values:
        message = "Copilot CLI ignores `model-policy` in a role that has no `model`"
        role.defect(rule_ids.UNKNOWN_KEY, role.key_place("model-policy"), message, "add `model`, or remove the key")
    for key in _IGNORED_RESTRICTIONS:
        if values.get(key) and role.can_edit:
            message = f"Copilot CLI ignores `{key}`"
            role.defect(rule_ids.INEFFECTIVE_RESTRICTION, role.key_place(key), message, READONLY_HINT)
    for entry in entries(values.get("tools"))[:MAX_CHECKED]:
        _check_tool(role, entry, context.known)
    if values.get("target") != "vscode":
        _check_name(role)
        _check_prompt_length(role)
    return role


def _check_keys(role: RoleFile, known: frozenset[str]) -> None:
    unknown = [key for key in list(role.values)[:MAX_CHECKED] if key not in _KNOWN_KEYS and key not in known]
    # Copilot CLI warns about each of them, but an author who wrote several has a format of their own.
    is_stray = len(unknown) == 1 and role.source.path.startswith(f"{FOLDER}/")
    for key in unknown:
        suggestion = nearest(key, _KNOWN_KEYS, KEY_SIMILARITY)
        role.unknown_key(key, f"Copilot CLI does not recognise `{clip(key)}`", suggestion, client_warns=is_stray)


def _check_name(role: RoleFile) -> None:
    if role.name in _BUILT_IN_AGENTS and not role.is_manual:
        message = f"Copilot CLI has a built-in agent named `{role.name}`, and calls that instead of this role"
        role.defect(rule_ids.DUPLICATE_NAME, role.place("name"), message, "rename the role", "warning")


def _check_prompt_length(role: RoleFile) -> None:
    """Record a prompt that is too long for GitHub.com. It is only a note unless the role says that it is for there."""
    if (length := len(role.prompt.text)) > _MAX_PROMPT_CHARS:
        message = f"the prompt of `{role.name}` has {length:,} characters, "
        message += f"and Copilot on GitHub.com accepts at most {_MAX_PROMPT_CHARS:,}"
        hint = "to use the role there, move part of the prompt to a file that it reads"
        is_for_github = role.values.get("target") == "github-copilot"
        role.defect(rule_ids.LONG_DESCRIPTION, role.prompt.place(), message, hint, "warning" if is_for_github else None)


def _check_tool(role: RoleFile, entry: str, known: frozenset[str]) -> None:
    """Record a finding for an entry with a pattern, such as `edit(docs/**)`, or for an obvious typo.

    Other unknown names are not reported, because they may be tools of VS Code or of an MCP server.
    """
    name = entry.partition("(")[0].lower()
    if name in _TOOLS and "(" in entry:
        message = f"Copilot CLI does not support patterns in `tools`, so `{clip(entry)}` gives the role no tool"
        hint = f"write `{name}`; a zone needs a spec with `enforce: true`"
        role.defect(rule_ids.UNKNOWN_TOOL, role.place("tools"), message, hint)
        return
    is_valid = entry in _TOOLS or entry.removesuffix("s") in _TOOLS or entry in known
    if is_valid or not entry.isalpha() or not entry.islower():
        return
    if suggestion := nearest(entry, _TOOLS, _TOOL_SIMILARITY):
        message = f"Copilot CLI has no tool `{clip(entry)}`"
        role.defect(rule_ids.UNKNOWN_TOOL, role.place("tools"), message, f"did you mean `{suggestion}`?")
