"""Read a role file the way Gemini CLI does. It drops the whole role for any unknown key, value or tool."""

import re
from collections.abc import Iterator
from typing import Any

from rolegen.clients import config, yamlheader
from rolegen.clients.base import KEY_SIMILARITY, MAX_CHECKED, Context, RoleFile, blank_role, unknown_name_help
from rolegen.clients.yamlheader import COUNT, MAP, MAP_OF_MAPS, NUMBER, TEXT, TEXT_LIST, ValueType
from rolegen.core import rule_ids
from rolegen.core.findings import clip, nearest
from rolegen.core.source import Source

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
    if not yamlheader.read_header(role, "Gemini CLI", _DROPS):
        return role
    values = role.values
    if values.get("kind") == "remote" or "agent_card_url" in values:  # a remote agent has different keys
        role.can_edit = role.has_shell = False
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
    role.can_edit = can_edit(values)
    role.has_shell = has_shell(values)
    role.permission_keys = ("tools",)
    role.says_readonly = not role.can_edit
    role.grants_writing = role.can_edit and "tools" in values
    return role
