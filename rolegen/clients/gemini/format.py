"""Read and write a Gemini CLI role. Gemini CLI drops the whole role for any unknown key, value or tool."""

import re
from collections.abc import Iterator
from typing import Any

from rolegen.clients import header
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
    COUNT,
    KEY_SIMILARITY,
    MAP,
    NUMBER,
    TEXT,
    TEXT_LIST,
    Fault,
    Mistake,
    Table,
    all_of,
    check_header,
    each,
    is_map_of,
    is_model_alias,
    must_be,
    one_of,
    unknown_name_help,
)
from rolegen.core.findings import clip, nearest
from rolegen.core.regex import regex
from rolegen.core.rule_ids import (
    UNKNOWN_TOOL,
    UNLOADABLE_ROLE,
)
from rolegen.core.source import Source
from rolegen.core.yamltree import Node
from rolegen.spec.model import Role

FOLDER = ".gemini/agents"
READONLY_HINT = "set `tools: [read_file, list_directory, glob, grep_search]`"
EDITING_TOOLS = ("write_file", "replace")
SHELL = "run_shell_command"
# The tools that a restricted role keeps. None of them changes the project.
READ_ONLY_TOOLS = (
    "read_file",
    "list_directory",
    "glob",
    "grep_search",
    "web_fetch",
    "google_web_search",
    "write_todos",
    "activate_skill",
)
_OTHER_BUILT_IN_TOOLS = """read_many_files search_file_content ask_user get_internal_docs enter_plan_mode exit_plan_mode
    update_topic complete_task invoke_agent read_mcp_resource list_mcp_resources tracker_create_task tracker_update_task
    tracker_get_task tracker_list_tasks tracker_add_dependency tracker_visualize"""
_BUILT_IN_TOOLS = (*EDITING_TOOLS, SHELL, *READ_ONLY_TOOLS, *_OTHER_BUILT_IN_TOOLS.split())
TOOLS = Tools(
    keys=("tools",),
    names=tuple(name for name in _BUILT_IN_TOOLS if name != "invoke_agent"),
    editing=EDITING_TOOLS,
    shells=(SHELL,),
    reading="read_file",
    lacks=lambda role, name, settings: f"add `{name}` to its tools" if _lacks(role.values, name) else None,
)
# Matches the valid names that are not built in, such as `*`, `mcp_*`, `mcp_wiki_*` and `mcp_wiki_lookup`.
_EXTERNAL_TOOL = regex(r"\*|discovered_tool_.*|mcp_\*|mcp_[^\W_][a-zA-Z0-9.:-]*_(?:\*|_*[^\W_][\w.:-]*)")
_DROPS = "Gemini CLI drops this file"
_SERVER_KEYS = {
    **each("command cwd url http_url", TEXT),
    **each("args include_tools exclude_tools", TEXT_LIST),
    **each("env headers", MAP),
    "type": one_of("sse", "http"),
}
# A remote agent has exactly one of these keys.
_CARD_KEYS = ("agent_card_url", "agent_card_json")
BUILT_IN_AGENTS = ("codebase_investigator", "cli_help", "generalist")
# Gemini CLI treats the prompt as a template. There is no way to escape a placeholder.
_PLACEHOLDER = regex(r"\$\{(\w+)\}", re.ASCII)
_TEMPLATE_INPUTS = ("query", "cliVersion", "activeModel", "today")


def lists_gemini_tools(source: Source) -> bool:
    """Return whether the header lists tools that no other client has."""
    head = source.text[:4000].partition("\n---")[0]
    return re.search(r"^tools:(?:.|\n[ -])*\b(?:run_shell_command|list_directory)\b", head, re.MULTILINE) is not None


def _has_any_tool(values: dict[str, Any], *names: str) -> bool:
    """Return whether the header gives the role any of these tools. Without a list of `tools` it has all of them."""
    tools = values.get("tools")
    return not isinstance(tools, list) or any(name in tools for name in ("*", *names))


def _lacks(values: dict[str, Any], name: str) -> bool:
    stand_ins = EDITING_TOOLS if name in EDITING_TOOLS else ("read_many_files",) if name == "read_file" else ()
    is_listable = name in (*READ_ONLY_TOOLS, *EDITING_TOOLS, SHELL) and "_" in name  # `glob` is also a plain word
    return is_listable and not _has_any_tool(values, name, *stand_ins)


def _unknown_tools(_: str, tools: list[str]) -> Iterator[Fault]:
    for tool in tools[:MAX_CHECKED]:
        if tool not in _BUILT_IN_TOOLS and not _EXTERNAL_TOOL.fullmatch(tool):
            hint = unknown_name_help(nearest(tool, _BUILT_IN_TOOLS, KEY_SIMILARITY))
            yield Fault(f"it has no tool `{clip(tool)}`", hint, tool)


def _server_faults(_: str, servers: dict[str, dict[str, Any]]) -> Iterator[Fault]:
    for name, server in servers.items():
        faults = (fault for key, value in server.items() for fault in _SERVER_KEYS.get(key, ANY)(key, value))
        yield from (Fault(f"in the server `{clip(name)}`, {fault.message}") for fault in faults)


TABLE = Table(
    keys={
        "name": must_be(
            "lower-case letters, digits, `-` and `_`",
            lambda name: isinstance(name, str) and re.fullmatch(r"[a-z0-9_-]+", name),
        ),
        "description": must_be("text", lambda text: isinstance(text, str) and text),
        "kind": one_of("local"),
        **each("display_name model", TEXT),
        **each("max_turns timeout_mins", COUNT),
        "temperature": NUMBER,
        "tools": all_of(TEXT_LIST, _unknown_tools),
        "mcp_servers": all_of(must_be("a map of maps", lambda value: is_map_of(dict, value)), _server_faults),
    },
    required=("name", "description"),
    rejection=_DROPS,
    unknown_key="it does not recognise the key `{key}`",
    on_unknown="drops",
    permission_keys=("tools",),
    can_edit=lambda values: _has_any_tool(values, *EDITING_TOOLS),
    has_shell=lambda values: _has_any_tool(values, SHELL),
    mistakes=(
        Mistake(
            "model",
            lambda model, role: is_model_alias(model) or re.fullmatch(r"(?:claude|gpt)-\S+", str(model)),
            UNLOADABLE_ROLE,
            "Gemini CLI cannot start this role: it sends `{value}` as the model's id",
            "write the id of a Gemini model, or `inherit`",
            "warning",
        ),
        Mistake(
            "model",
            lambda model, role: len(str(model).split()) > 1,
            UNLOADABLE_ROLE,
            "Gemini CLI cannot start this role: it sends `model` as the model's id, and an id has no spaces",
            "write the model's id, or `inherit`",
        ),
        Mistake(
            "tools",
            lambda tools, role: isinstance(tools, list) and "invoke_agent" in tools,
            UNKNOWN_TOOL,
            "Gemini CLI never gives a role `invoke_agent`, so this role cannot call another",
            "remove it, and let the main agent do the calling",
        ),
    ),
)
_REMOTE_TABLE = TABLE._replace(
    keys={
        **dict.fromkeys(("description", "display_name", *_CARD_KEYS), TEXT),
        "name": TABLE.keys["name"],
        "kind": one_of("remote"),
        "auth": MAP,
    },
    unknown_key="a remote agent cannot have the key `{key}`",
)


def parse(source: Source, context: Context) -> RoleFile:
    role = blank_role("gemini", source)
    if (agents := header.header_list(source)) is not None:
        return _read_remote_list(role, agents, context.known)
    if not header.read_header(role, "Gemini CLI", _DROPS):
        return role
    values = role.values
    if values.get("name") in BUILT_IN_AGENTS:
        role.drop(role.place("name"), f"{_DROPS}: it has a built-in agent named `{role.name}`", "rename the role")
    if values.get("kind") == "remote" or any(key in values for key in _CARD_KEYS):
        _mark_remote(role)
        for fault, hint in _remote_errors(values, context.known):
            role.drop(source.place(), f"{_DROPS}: {fault}", hint)
        return role
    check_header(role, TABLE, context)
    path_in_folder = source.path.partition(f"{FOLDER}/")[2]
    if "/" in path_in_folder or path_in_folder.startswith("_") or context.linked:
        message = f"{_DROPS}: it skips links, subfolders, and names that start with `_`"
        role.drop(source.place(), message, f"put a regular file directly in {FOLDER}")
    if not role.prompt.text:
        message = "Gemini CLI cannot start a role that has no prompt"
        role.defect(UNLOADABLE_ROLE, source.place(), message, "write one under the header")
    _check_placeholders(role)
    return role


def _check_placeholders(role: RoleFile) -> None:
    """Record each `${NAME}` in the prompt that Gemini CLI has no value for, at its first use."""
    unknown: dict[str, int] = {}
    for found in _PLACEHOLDER.finditer(role.prompt.text):
        if found[1] not in _TEMPLATE_INPUTS:
            unknown.setdefault(found[1], found.start())
    for name, offset in list(unknown.items())[:MAX_CHECKED]:
        written = f"${{{name}}}"
        message = f"Gemini CLI cannot start this role: it has no value for `{clip(written)}` in the prompt"
        hint = f"write `${clip(name)}`, without braces: Gemini CLI treats the whole prompt as a template, even code"
        role.defect(UNLOADABLE_ROLE, role.prompt.place_at(offset, written), message, hint, mistake="template")


def _mark_remote(role: RoleFile) -> None:
    """Record that the role runs on another service, which has its tools and may supply its description."""
    role.can_edit = role.has_shell = False
    role.is_remote = True


def _remote_errors(values: Any, known: frozenset[str]) -> Iterator[tuple[str, str]]:
    """Yield a message and a hint for each thing that Gemini CLI would reject in a remote agent."""
    if not isinstance(values, dict) or "name" not in values or sum(key in values for key in _CARD_KEYS) != 1:
        hint = "add what is missing; a role with a prompt needs a header of plain `key: value` lines"
        yield "a remote agent needs `name`, and either `agent_card_url` or `agent_card_json`", hint
        return
    yield from ((fault.message, fault.help) for _, fault in _REMOTE_TABLE.faults(values, known))


def _read_remote_list(role: RoleFile, agents: list[Node], known: frozenset[str]) -> RoleFile:
    """Check a file whose header is a list of remote agents. Returns `role`, which stands for the whole file."""
    _mark_remote(role)
    if header.check_encoding(role, "Gemini CLI"):
        header.set_prompt(role, len(role.source.lines))
        for agent in agents[:MAX_CHECKED]:
            for fault, hint in _remote_errors(agent.plain(), known):
                role.drop(role.source.place(agent.line, agent.column), f"{_DROPS}: {fault}", hint)
    return role


def header_values(role: Role) -> dict[str, Any]:
    """Return the keys and values of the role's header. Only a role that is restricted gets a list of `tools`."""
    implied: dict[str, Any] = {}
    if not (role.writes and role.shell):
        implied["tools"] = [*READ_ONLY_TOOLS, "mcp_*"]
        if role.writes:
            implied["tools"] += EDITING_TOOLS
        if role.shell:
            implied["tools"].append(SHELL)
    return header_of(role, "gemini", implied | model_key(role, "gemini"))


def render(role: Role, prompt: str) -> str:
    values = header_values(role)
    tools = {"tools": values.pop("tools")} if "tools" in values else {}
    return header.document(values, prompt, nested=tools)


def conflicts(role: Role, known: frozenset[str]) -> Iterator[Conflict]:
    """Yield the keys under `gemini:` that are invalid or that contradict the role."""
    extras, values = role.extras["gemini"], header_values(role)
    yield from reserved_key_conflicts(extras)
    for key, fault in TABLE.faults(extras, known):
        yield Conflict(key, f"Gemini CLI would drop the role: {fault.message}", fault.help)
    yield from permission_conflicts(role, "tools", TABLE.can_edit(values), TABLE.has_shell(values))
