"""Read a role file the way Gemini CLI does: any key, value or tool that it does not know costs the whole role."""

import re
from collections.abc import Iterator
from typing import Any

from rolegen.clients import config, yamlheader
from rolegen.clients.base import KEY_LIKENESS, MAX_REPORTED, Context, RoleFile, blank_role, unknown_name_help
from rolegen.clients.yamlheader import COUNT, MAP, MAPS, NUMBER, TEXT, TEXTS, Expected
from rolegen.core import rule_ids
from rolegen.core.findings import clip, nearest
from rolegen.core.source import Source

FOLDER = ".gemini/agents"
READONLY_HINT = "set `tools: [read_file, list_directory, glob, grep_search]`"
EDITING, SHELL = ("write_file", "replace"), "run_shell_command"
HARMLESS = (
    "read_file",
    "list_directory",
    "glob",
    "grep_search",
    "web_fetch",
    "google_web_search",
    "write_todos",
    "activate_skill",
)
_RARE = """read_many_files search_file_content ask_user get_internal_docs enter_plan_mode exit_plan_mode update_topic
    complete_task invoke_agent read_mcp_resource list_mcp_resources tracker_create_task tracker_update_task
    tracker_get_task tracker_list_tasks tracker_add_dependency tracker_visualize"""
_TOOLS = (*EDITING, SHELL, *HARMLESS, *_RARE.split())
_OTHER_TOOL = re.compile(r"\*|discovered_tool_.*|mcp_\*|mcp_[^\W_][a-zA-Z0-9.:-]*_(?:\*|_*[^\W_][\w.:-]*)")
_DROPS = "Gemini CLI drops this file"
_SERVER = {
    **dict.fromkeys(("command", "cwd", "url", "http_url"), TEXT),
    **dict.fromkeys(("args", "include_tools", "exclude_tools"), TEXTS),
    **dict.fromkeys(("env", "headers"), MAP),
    "type": yamlheader.one_of("sse", "http"),
}
VALUES = {
    "name": Expected(
        "lower-case letters, digits, `-` and `_`",
        lambda name: TEXT.fits(name) and bool(re.fullmatch(r"[a-z0-9_-]+", name)),
    ),
    "description": Expected("text", lambda text: TEXT.fits(text) and text != ""),
    "kind": yamlheader.one_of("local"),
    "display_name": TEXT,
    "tools": TEXTS,
    "mcp_servers": MAPS,
    "model": TEXT,
    "temperature": NUMBER,
    "max_turns": COUNT,
    "timeout_mins": COUNT,
}


def names_own_tools(source: Source) -> bool:
    """Whether the header lists tools that no other client has."""
    head = source.text[:4000].partition("\n---")[0]
    return re.search(r"^tools:(?:.|\n[ -])*\b(?:run_shell_command|list_directory)\b", head, re.MULTILINE) is not None


def _has(values: dict[str, Any], *names: str) -> bool:
    tools = values.get("tools")
    return not isinstance(tools, list) or any(name in tools for name in ("*", *names))


def can_edit(values: dict[str, Any]) -> bool:
    return _has(values, *EDITING)


def has_shell(values: dict[str, Any]) -> bool:
    return _has(values, SHELL)


def faults(values: dict[str, Any], known: frozenset[str]) -> Iterator[tuple[str, str, str]]:
    """Each key that Gemini CLI would refuse, why, and the way out."""
    for key in list(values)[:MAX_REPORTED]:
        if key not in VALUES and key not in known:
            yield key, f"it does not know the key `{clip(key)}`", unknown_name_help(nearest(key, VALUES, KEY_LIKENESS))
    for key, fault in yamlheader.misfits(values, VALUES).items():
        yield key, fault, "correct the value"
    for name, server in config.table(values, "mcp_servers").items():
        for fault in yamlheader.misfits(server, _SERVER).values() if MAP.fits(server) else ():
            yield "mcp_servers", f"in the server `{clip(name)}`, {fault}", "correct the value"
    for tool in values["tools"][:MAX_REPORTED] if TEXTS.fits(values.get("tools")) else ():
        if tool not in _TOOLS and tool not in known and not _OTHER_TOOL.fullmatch(tool):
            yield "tools", f"it has no tool `{clip(tool)}`", unknown_name_help(nearest(tool, _TOOLS, KEY_LIKENESS))


def parse(source: Source, context: Context) -> RoleFile:
    role = blank_role("gemini", source)
    if not yamlheader.read(role, "Gemini CLI", _DROPS):
        return role
    values = role.values
    if values.get("kind") == "remote" or "agent_card_url" in values:  # it runs elsewhere, with keys of its own
        role.can_edit = role.has_shell = False
        return role
    for key, fault, hint in faults(values, context.known):
        role.drop(role.key_place(key), f"{_DROPS}: {fault}", hint)
    for key in ("name", "description"):
        if key not in values:
            role.drop(source.place(), f"{_DROPS}: it has no `{key}`", f"add `{key}:` to the header")
    inside = source.path.partition(f"{FOLDER}/")[2]
    if "/" in inside or inside.startswith("_") or context.linked:
        message = f"{_DROPS}: it skips links, subfolders, and names that start with `_`"
        role.drop(source.place(), message, f"keep a plain file directly in {FOLDER}")
    if not role.prompt.text:
        role.defect(
            rule_ids.UNLOADABLE_ROLE,
            source.place(),
            "Gemini CLI cannot start a role that has no prompt",
            "write one under the header",
        )
    if len(str(values.get("model", "")).split()) > 1:
        message = "Gemini CLI sends the model as written, and no model's id has a space: the role cannot start"
        role.defect(rule_ids.UNLOADABLE_ROLE, role.place("model"), message, "write the model's id, or `inherit`")
    role.can_edit, role.has_shell = can_edit(values), has_shell(values)
    role.rights_keys, role.says_readonly = ("tools",), not role.can_edit
    role.grants_writing = role.can_edit and "tools" in values
    return role
