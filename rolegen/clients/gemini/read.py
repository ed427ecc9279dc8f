"""Read a role file the way Gemini CLI does. It drops the whole role for any unknown key, value or tool."""

import re
from collections.abc import Iterator
from typing import Any

from rolegen.clients import config, header, yamlheader
from rolegen.clients.base import KEY_SIMILARITY, MAX_CHECKED, Context, RoleFile, blank_role, unknown_name_help
from rolegen.clients.protocol import Tools
from rolegen.clients.yamlheader import COUNT, MAP, MAP_OF_MAPS, NUMBER, TEXT, TEXT_LIST, ValueType
from rolegen.core import rule_ids
from rolegen.core.findings import clip, nearest
from rolegen.core.source import Source
from rolegen.core.yamltree import Node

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
)
# Matches the valid names that are not built in, such as `*`, `mcp_*`, `mcp_wiki_*` and `mcp_wiki_lookup`.
_EXTERNAL_TOOL = re.compile(r"\*|discovered_tool_.*|mcp_\*|mcp_[^\W_][a-zA-Z0-9.:-]*_(?:\*|_*[^\W_][\w.:-]*)")
_DROPS = "Gemini CLI drops this file"
# The type of each key of an MCP server.
_SERVER_VALUES = {
    **dict.fromkeys(("command", "cwd", "url", "http_url"), TEXT),
    **dict.fromkeys(("args", "include_tools", "exclude_tools"), TEXT_LIST),
    **dict.fromkeys(("env", "headers"), MAP),
    "type": yamlheader.one_of("sse", "http"),
}
# Every valid header key, with its type.
VALUES = {
    "name": ValueType(
        "lower-case letters, digits, `-` and `_`",
        lambda name: TEXT.accepts(name) and bool(re.fullmatch(r"[a-z0-9_-]+", name)),
    ),
    "description": ValueType("text", lambda text: TEXT.accepts(text) and text != ""),
    "kind": yamlheader.one_of("local"),
    "display_name": TEXT,
    "tools": TEXT_LIST,
    "mcp_servers": MAP_OF_MAPS,
    "model": TEXT,
    "temperature": NUMBER,
    "max_turns": COUNT,
    "timeout_mins": COUNT,
}
# A remote agent has exactly one of these keys.
_CARD_KEYS = ("agent_card_url", "agent_card_json")
_REMOTE_VALUES = {
    **dict.fromkeys(("description", "display_name", *_CARD_KEYS), TEXT),
    "name": VALUES["name"],
    "kind": yamlheader.one_of("remote"),
    "auth": MAP,
}
_BUILT_IN_AGENTS = ("codebase_investigator", "cli_help", "generalist")
# Gemini CLI treats the prompt as a template. There is no way to escape a placeholder.
_PLACEHOLDER = re.compile(r"\$\{(\w+)\}", re.ASCII)
_TEMPLATE_INPUTS = ("query", "cliVersion", "activeModel", "today")


def lists_gemini_tools(source: Source) -> bool:
    """Return whether the header lists tools that no other client has."""
    head = source.text[:4000].partition("\n---")[0]
    return re.search(r"^tools:(?:.|\n[ -])*\b(?:run_shell_command|list_directory)\b", head, re.MULTILINE) is not None


def _has_any_tool(values: dict[str, Any], *names: str) -> bool:
    """Return whether the header gives the role any of these tools. Without a list of `tools` it has all of them."""
    tools = values.get("tools")
    return not isinstance(tools, list) or any(name in tools for name in ("*", *names))


def can_edit(values: dict[str, Any]) -> bool:
    return _has_any_tool(values, *EDITING_TOOLS)


def has_shell(values: dict[str, Any]) -> bool:
    return _has_any_tool(values, SHELL)


def header_errors(values: dict[str, Any], known: frozenset[str]) -> Iterator[tuple[str, str, str]]:
    """Yield the key, a message and a hint for each thing that Gemini CLI would reject in a header."""
    for key in list(values)[:MAX_CHECKED]:
        if key not in VALUES and key not in known:
            hint = unknown_name_help(nearest(key, VALUES, KEY_SIMILARITY))
            yield key, f"it does not recognise the key `{clip(key)}`", hint
    for key, error in yamlheader.value_errors(values, VALUES).items():
        yield key, error, "correct the value"
    for name, server in config.table(values, "mcp_servers").items():
        if MAP.accepts(server):
            for error in yamlheader.value_errors(server, _SERVER_VALUES).values():
                yield "mcp_servers", f"in the server `{clip(name)}`, {error}", "correct the value"
    if TEXT_LIST.accepts(values.get("tools")):
        for tool in values["tools"][:MAX_CHECKED]:
            if tool not in _BUILT_IN_TOOLS and tool not in known and not _EXTERNAL_TOOL.fullmatch(tool):
                hint = unknown_name_help(nearest(tool, _BUILT_IN_TOOLS, KEY_SIMILARITY))
                yield "tools", f"it has no tool `{clip(tool)}`", hint


def parse(source: Source, context: Context) -> RoleFile:
    role = blank_role("gemini", source)
    if (agents := yamlheader.header_list(source)) is not None:
        return _read_remote_list(role, agents, context.known)
    if not yamlheader.read_header(role, "Gemini CLI", _DROPS):
        return role
    values = role.values
    if values.get("name") in _BUILT_IN_AGENTS:
        role.drop(role.place("name"), f"{_DROPS}: it has a built-in agent named `{role.name}`", "rename the role")
    if values.get("kind") == "remote" or any(key in values for key in _CARD_KEYS):
        _mark_remote(role)
        for fault, hint in _remote_errors(values, context.known):
            role.drop(source.place(), f"{_DROPS}: {fault}", hint)
        return role
    for key, fault, hint in header_errors(values, context.known):
        role.drop(role.key_place(key), f"{_DROPS}: {fault}", hint)
    for key in ("name", "description"):
        if key not in values:
            role.drop(source.place(), f"{_DROPS}: it has no `{key}`", f"add `{key}:` to the header")
    path_in_folder = source.path.partition(f"{FOLDER}/")[2]
    if "/" in path_in_folder or path_in_folder.startswith("_") or context.linked:
        message = f"{_DROPS}: it skips links, subfolders, and names that start with `_`"
        role.drop(source.place(), message, f"put a regular file directly in {FOLDER}")
    if not role.prompt.text:
        message = "Gemini CLI cannot start a role that has no prompt"
        role.defect(rule_ids.UNLOADABLE_ROLE, source.place(), message, "write one under the header")
    if len(str(values.get("model", "")).split()) > 1:
        message = "Gemini CLI cannot start this role: it sends `model` as the model's id, and an id has no spaces"
        role.defect(rule_ids.UNLOADABLE_ROLE, role.place("model"), message, "write the model's id, or `inherit`")
    _check_placeholders(role)
    if "invoke_agent" in config.array(values, "tools"):
        message = "Gemini CLI never gives a role `invoke_agent`, so this role cannot call another"
        role.defect(
            rule_ids.UNKNOWN_TOOL, role.place("tools"), message, "remove it, and let the main agent do the calling"
        )
    role.can_edit = can_edit(values)
    role.has_shell = has_shell(values)
    role.permission_keys = ("tools",)
    role.says_readonly = not role.can_edit
    role.grants_writing = role.can_edit and "tools" in values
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
        role.defect(rule_ids.UNLOADABLE_ROLE, role.prompt.place_at(offset, written), message, hint, mistake="template")


def _mark_remote(role: RoleFile) -> None:
    """Record that the role runs on another service, which has its tools and may supply its description."""
    role.can_edit = role.has_shell = False
    role.is_remote = True


def _remote_errors(values: Any, known: frozenset[str]) -> Iterator[tuple[str, str]]:
    """Yield a message and a hint for each thing that Gemini CLI would reject in a remote agent."""
    if not MAP.accepts(values) or "name" not in values or sum(key in values for key in _CARD_KEYS) != 1:
        hint = "add what is missing; a role with a prompt needs a header of plain `key: value` lines"
        yield "a remote agent needs `name`, and either `agent_card_url` or `agent_card_json`", hint
        return
    for key in list(values)[:MAX_CHECKED]:
        if key not in _REMOTE_VALUES and key not in known:
            hint = unknown_name_help(nearest(key, _REMOTE_VALUES, KEY_SIMILARITY))
            yield f"a remote agent cannot have the key `{clip(key)}`", hint
    for error in yamlheader.value_errors(values, _REMOTE_VALUES).values():
        yield error, "correct the value"


def _read_remote_list(role: RoleFile, agents: list[Node], known: frozenset[str]) -> RoleFile:
    """Check a file whose header is a list of remote agents. Returns `role`, which stands for the whole file."""
    _mark_remote(role)
    if header.check_encoding(role, "Gemini CLI"):
        header.set_prompt(role, len(role.source.lines))
        for agent in agents[:MAX_CHECKED]:
            for fault, hint in _remote_errors(agent.plain(), known):
                role.drop(role.source.place(agent.line, agent.column), f"{_DROPS}: {fault}", hint)
    return role
