"""Read and write a Copilot CLI role: Markdown with a YAML header."""

from collections.abc import Iterator
from typing import Any

from rolegen.clients import config, header
from rolegen.clients.base import (
    MAX_CHECKED,
    Conflict,
    Context,
    RoleFile,
    blank_role,
    header_of,
    model_key,
    permission_conflicts,
    reserved_key_conflicts,
)
from rolegen.clients.protocol import Tools
from rolegen.clients.table import (
    ANY,
    FLAG,
    MAP,
    TEXT,
    TEXT_LIST,
    Mistake,
    Table,
    check_header,
    each,
    entry_place,
    is_map_of,
    is_model_alias,
    is_text_list,
    must_be,
    one_of,
    unknown_name_help,
)
from rolegen.core.findings import nearest
from rolegen.core.rule_ids import (
    DUPLICATE_NAME,
    INEFFECTIVE_RESTRICTION,
    LONG_DESCRIPTION,
    UNKNOWN_KEY,
    UNKNOWN_TOOL,
    UNLOADABLE_ROLE,
)
from rolegen.core.source import Source
from rolegen.spec.model import Role

FOLDER = ".github/agents"
SUFFIX = ".agent.md"
READONLY_HINT = "set `tools: [read, search]`"
_DROPS = "Copilot CLI drops this file"
# Tool names in lower case, including aliases and the names that VS Code uses.
_EDITING = ("edit", "create", "write", "multiedit", "notebookedit", "apply_patch", "editfiles", "createfile")
_SHELLS = ("execute", "shell", "bash", "powershell", "runcommands", "runinterminal")
_OTHER_TOOLS = ("read", "view", "search", "grep", "glob", "agent", "task", "web", "todo", "skill")
_CALLING = ("agent", "task", "custom-agent", "runsubagent", "runsubagent2")
_TOOLS = (*_EDITING, *_SHELLS, *_OTHER_TOOLS)
TOOLS = Tools(keys=("tools",), names=_TOOLS, editing=_EDITING, shells=_SHELLS)
# Keys that restrict a role on other clients, and that Copilot CLI ignores.
_IGNORED_RESTRICTIONS = "disallowedTools allowed-tools allowedTools readonly"
# How similar an unknown tool must be to a valid one, from 0 to 1, to be treated as a typo.
_TOOL_SIMILARITY = 0.85
# A call to one of these names always goes to the built-in agent.
BUILT_IN_AGENTS = ("code-review", "explore", "general-purpose", "research", "rubber-duck", "security-review", "task")
# The limit on GitHub.com. Copilot CLI and VS Code have none.
_MAX_PROMPT_CHARS = 30_000
# The tools that a restricted role keeps.
_BASIC_TOOLS = ("read", "search", "web", "todo", "agent", "skill")


def _are_hooks(value: Any) -> bool:
    """Return whether Copilot CLI accepts a value for `hooks`. It does not require a hook to have a `type`."""
    if not isinstance(value, dict):
        return False
    faults = (config.hook_fault(groups, may_be_flat=True) for groups in value.values())
    return all(fault in (None, config.HOOK_WITHOUT_TYPE) for fault in faults)


def _is_complete_server(server: dict[str, Any]) -> bool:
    has_transport = "url" in server or ("command" in server and "args" in server)
    return has_transport and "tools" in server


def _are_servers(value: Any) -> bool:
    return is_map_of(dict, value) and all(map(_is_complete_server, value.values()))


def _is_text_or_list(value: Any) -> bool:
    return isinstance(value, str) or is_text_list(value)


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


def _tool_name(entry: str) -> str:
    return entry.partition("(")[0].lower()


def _meant_tool(entry: str) -> str | None:
    """Return the tool that an entry is an obvious typo of. Other unknown names may be VS Code's or an MCP server's."""
    is_valid = entry in _TOOLS or entry.removesuffix("s") in _TOOLS
    return nearest(entry, _TOOLS, _TOOL_SIMILARITY) if entry.isalpha() and entry.islower() and not is_valid else None


def _is_for_command_line(role: RoleFile) -> bool:
    return role.values.get("target") != "vscode"


TABLE = Table(
    keys={
        **each("name description reasoning-effort", TEXT),
        **each("infer disable-model-invocation user-invocable include-custom-instructions", FLAG),
        **each("deferred-tool-loading strict-tools-list", FLAG),
        **each(f"metadata target argument-hint handoffs agents user-invokable {_IGNORED_RESTRICTIONS}", ANY),
        "model-policy": one_of("preferred", "required"),
        "tools": must_be("text or a list", _is_text_or_list),
        "model": must_be("text or a list", lambda value: _is_text_or_list(value) and value != []),
        "skills": TEXT_LIST,
        "github": MAP,
        "hooks": must_be("a map from events to lists of hooks", _are_hooks),
        "mcp-servers": must_be(
            "a map of servers, each with `tools`, and a `url` or a `command` and `args`", _are_servers
        ),
    },
    required=("description",),
    rejection=_DROPS,
    unknown_key="Copilot CLI does not recognise `{key}`",
    on_unknown="warns",
    permission_keys=("tools",),
    can_edit=lambda values: _has_any_tool(values, _EDITING),
    has_shell=lambda values: _has_any_tool(values, _SHELLS),
    mistakes=(
        Mistake(
            "agents",
            lambda agents, role: agents and not _has_any_tool(role.values, _CALLING),
            UNKNOWN_KEY,
            "`{name}` cannot call the roles under `agents`, because it lacks the tool `agent`",
            "add `agent` to its tools",
            at="key",
        ),
        Mistake(
            "model",
            lambda model, role: is_model_alias(model),
            UNLOADABLE_ROLE,
            "Copilot CLI sends `{value}` as the model's id, and no model has that id",
            "write a model's full name, or remove the key",
            "warning",
        ),
        Mistake(
            "name",
            lambda _, role: role.name in BUILT_IN_AGENTS and not role.is_manual and _is_for_command_line(role),
            DUPLICATE_NAME,
            "Copilot CLI has a built-in agent named `{name}`, and calls that instead of this role",
            "rename the role",
            "warning",
        ),
        Mistake(
            "model-policy",
            lambda policy, role: policy == "required" and "model" not in role.values,
            UNKNOWN_KEY,
            "Copilot CLI ignores `model-policy` in a role that has no `model`",
            "add `model`, or remove the key",
            at="key",
        ),
        Mistake(
            _IGNORED_RESTRICTIONS,
            lambda value, role: value and role.can_edit,
            INEFFECTIVE_RESTRICTION,
            "Copilot CLI ignores `{key}`",
            READONLY_HINT,
            at="key",
        ),
        Mistake(
            "tools",
            lambda entry, role: "(" in entry and _tool_name(entry) in _TOOLS,
            UNKNOWN_TOOL,
            "Copilot CLI does not support patterns in `tools`, so `{value}` gives the role no tool",
            lambda entry: f"write `{_tool_name(entry)}`; a zone needs a spec with `enforce: true`",
            entries=entries,
        ),
        Mistake(
            "tools",
            lambda entry, role: _meant_tool(entry),
            UNKNOWN_TOOL,
            "Copilot CLI has no tool `{value}`",
            lambda entry: unknown_name_help(_meant_tool(entry)),
            entries=entries,
        ),
    ),
)


def parse(source: Source, context: Context) -> RoleFile:
    role = blank_role("copilot", source)
    role.name = role.name.removesuffix(".agent")
    if not header.read_header(role, "Copilot CLI", _DROPS):
        return role
    values = role.values
    role.is_manual = values.get("disable-model-invocation") is True or values.get("infer") is False
    targets = [handoff.get("agent") for handoff in config.array(values, "handoffs") if isinstance(handoff, dict)]
    for key, names in (("handoffs", targets), ("agents", config.array(values, "agents"))):
        named = (name for name in names[:MAX_CHECKED] if isinstance(name, str) and name not in ("", "*"))
        role.called_roles += [(name, entry_place(role, key, name)) for name in named]
    is_in_own_folder = source.path.startswith(f"{FOLDER}/")
    check_header(role, TABLE if is_in_own_folder else TABLE._replace(on_unknown="ignores"), context)
    if _is_for_command_line(role):
        _check_prompt_length(role)
    return role


def _check_prompt_length(role: RoleFile) -> None:
    """Record a prompt that is too long for GitHub.com. It is only a note unless the role says that it is for there."""
    if (length := len(role.prompt.text)) > _MAX_PROMPT_CHARS:
        message = f"the prompt of `{role.name}` has {length:,} characters, "
        message += f"and Copilot on GitHub.com accepts at most {_MAX_PROMPT_CHARS:,}"
        hint = "to use the role there, move part of the prompt to a file that it reads"
        is_for_github = role.values.get("target") == "github-copilot"
        role.defect(LONG_DESCRIPTION, role.prompt.place(), message, hint, "warning" if is_for_github else None)


def header_values(role: Role) -> dict[str, Any]:
    """Return the keys and values of the role's header. Only a role that is restricted gets a list of `tools`."""
    implied: dict[str, Any] = {}
    if not (role.writes and role.shell):
        implied["tools"] = list(_BASIC_TOOLS)
        if role.writes:
            implied["tools"].append("edit")
        if role.shell:
            implied["tools"].append("execute")
    return header_of(role, "copilot", implied | model_key(role, "copilot"))


def render(role: Role, prompt: str) -> str:
    return header.document(header_values(role), prompt, header.one_line_without_dashes)


def conflicts(role: Role, known: frozenset[str]) -> Iterator[Conflict]:
    """Yield the keys under `copilot:` that are invalid or that contradict the role."""
    extras, values = role.extras["copilot"], header_values(role)
    yield from reserved_key_conflicts(extras)
    yield from header.invalid_key_conflicts(extras)
    for key, fault in TABLE.faults(extras, known):
        yield Conflict(key, f"Copilot CLI would drop the role: {fault.message}", fault.help)
    yield from permission_conflicts(role, "tools", TABLE.can_edit(values), TABLE.has_shell(values))
