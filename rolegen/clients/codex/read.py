"""Read a role file the way Codex does."""

import re
from typing import Any

from rolegen.clients import config, header
from rolegen.clients.base import MAX_CHECKED, Context, KeyPosition, RoleFile, blank_role
from rolegen.clients.codex import keys
from rolegen.core import rule_ids
from rolegen.core.findings import Refusal
from rolegen.core.source import Excerpt, Source

READONLY_HINT = 'set `sandbox_mode = "read-only"`'
_DROPS = "Codex drops this role"
_MULTILINE_QUOTES = ('"""', "'''")
# Matches the start of `key = …`, `key.sub = …` or `[key]`. Group 1 is the opening brackets, and group 2 is the key.
_KEY = re.compile(r"""[ \t]*(\[*)[ \t]*["']?([\w-]+)["']?[ \t]*(?:=[ \t]*|[.\]])""")


def recognises(source: Source) -> bool:
    return re.search(r"^developer_instructions\b", source.text, re.MULTILINE) is not None


def parse(source: Source, context: Context) -> RoleFile:
    role = blank_role("codex", source)
    if not header.check_encoding(role, "Codex"):
        return role
    try:
        role.values = config.parse_toml(source)
    except Refusal as refused:
        cause = refused.findings[0]
        return role.drop(cause.place, f"{_DROPS}: {cause.message}", cause.help)
    prompt_last_line = _locate_keys(role)
    registered = context.settings.declared.get(source.path)
    if registered:
        role.name, role.description = registered.name, registered.description
    for key, value in list(role.values.items())[:MAX_CHECKED]:
        if fault := keys.check_key(key, value, context.known):
            role.drop(role.key_place(key), f"{_DROPS}: {fault.message}", fault.help)
        elif key in ("name", "description"):
            setattr(role, key, str(value).strip())
    missing = [f"`{key}`" for key in keys.REQUIRED if key not in role.values]
    if missing and not registered:
        hint = "add what is missing, or register the file under `[agents.NAME]` in .codex/config.toml"
        role.drop(source.place(), f"{_DROPS}: it has no {' and no '.join(missing)}", hint)
    _set_prompt(role, prompt_last_line)
    if not role.prompt.text:
        role.prompt_file = str(role.values.get("model_instructions_file", ""))
    if context.linked:
        message = "Codex lists a role that is a symbolic link, but cannot spawn it"
        role.drop(source.place(), message, "replace the link with a copy, or render the role from a spec")
    role.permission_keys = ("sandbox_mode",)
    role.says_unconfined = role.values.get("sandbox_mode") == "danger-full-access"
    role.grants_writing = role.values.get("sandbox_mode", "read-only") != "read-only"
    if role.values.get("sandbox_mode") == "read-only":
        role.says_readonly = True
        message = "Codex ignores a role's `sandbox_mode`: the role runs in its caller's sandbox, and can write"
        hint = "keep it to document the intent, and enforce it with a spec that has `enforce: true`"
        role.defect(rule_ids.INEFFECTIVE_RESTRICTION, role.place("sandbox_mode"), message, hint, "note")
    if role.loads:
        _check_ignored_keys(role)
    return role


def _check_ignored_keys(role: RoleFile) -> None:
    """Record the keys that Codex accepts in a role, but always takes from the role's caller."""
    values = role.values
    move = "remove it, or move it to .codex/config.toml, where it applies to every agent"
    servers = config.table(values, "mcp_servers")
    if "mcp_servers" in values and (not servers or any(map(_limits_server, servers.values()))):
        message = "Codex ignores a role's `mcp_servers`: the role keeps all of its caller's MCP tools"
        role.defect(rule_ids.INEFFECTIVE_RESTRICTION, role.key_place("mcp_servers"), message, move)
    elif servers:  # the caller may have the same servers, from the user's own settings
        message = "Codex ignores a role's `mcp_servers`: the role has only the servers that its caller has"
        hint = "make sure that the servers are in .codex/config.toml, or in each user's own settings"
        role.defect(rule_ids.UNKNOWN_KEY, role.key_place("mcp_servers"), message, hint, "note")
    if values.get("web_search") == "disabled":
        message = "Codex ignores a role's `web_search`: the role can search the web if its caller can"
        role.defect(rule_ids.INEFFECTIVE_RESTRICTION, role.key_place("web_search"), message, move)
    if config.table(values, "hooks").get("PreToolUse"):
        message = "Codex does not run the `hooks` in a role's file"
        role.defect(rule_ids.INEFFECTIVE_RESTRICTION, role.key_place("hooks"), message, move)
    if "model_instructions_file" in values:
        message = "Codex ignores a role's `model_instructions_file`, so the role never gets that text"
        hint = "put the text in `developer_instructions`, or tell the role there to read the file"
        role.defect(rule_ids.UNKNOWN_KEY, role.key_place("model_instructions_file"), message, hint)


def _limits_server(server: Any) -> bool:
    """Return whether an entry of `mcp_servers` switches off the server or some of its tools."""
    if not isinstance(server, dict):
        return False
    return server.get("enabled") is False or "enabled_tools" in server or bool(server.get("disabled_tools"))


def _set_prompt(role: RoleFile, last_line: int) -> None:
    """Set the role's prompt from `developer_instructions`, whose value ends on `last_line`."""
    position = role.key_positions.get("developer_instructions", KeyPosition(1, 1, 1))
    after_key = role.source.lines[position.line - 1][position.value_column - 1 :]
    starts_on_next_line = after_key.rstrip("\\ ") in _MULTILINE_QUOTES
    first_line = position.line + 1 if starts_on_next_line else position.line
    text = str(role.values.get("developer_instructions", "")).replace("\r\n", "\n").rstrip()
    role.prompt = Excerpt(text, role.source, first_line, last_line)


def _locate_keys(role: RoleFile) -> int:
    """Fill in `role.key_positions`, which tomllib does not provide, and return the number of the prompt's last line."""
    open_quotes = ""  # the quotes that will end the current multi-line string
    key = ""  # the current top-level key, or "" for a key inside a table
    in_table = False
    prompt_last_line = 0
    for number, line in enumerate(role.source.lines, 1):
        if open_quotes:
            if open_quotes in line:
                open_quotes = ""
        elif found := _KEY.match(line):
            is_table_header = bool(found[1])
            in_table = in_table or is_table_header
            key = found[2] if is_table_header or not in_table else ""
            role.key_positions.setdefault(key, KeyPosition(number, found.start(2) + 1, found.end() + 1))
            value_start = line[found.end() : found.end() + 3]
            if value_start in _MULTILINE_QUOTES and line.count(value_start) == 1:
                open_quotes = value_start
        if key == "developer_instructions":
            prompt_last_line = number
    return prompt_last_line


def own_keys(file: RoleFile) -> dict[str, Any]:
    return {key: value for key, value in file.values.items() if key != "developer_instructions"}
