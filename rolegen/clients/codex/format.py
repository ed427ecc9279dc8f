"""Read and write a Codex role: a TOML file. Codex drops the whole role for an unknown key or an invalid value."""

import re
from collections.abc import Iterator
from typing import Any

from rolegen.clients import config, header
from rolegen.clients.base import (
    Conflict,
    Context,
    KeyPosition,
    RoleFile,
    blank_role,
    header_of,
    model_key,
    reserved_key_conflicts,
)
from rolegen.clients.codex import keys
from rolegen.clients.table import (
    Mistake,
    Table,
    check_header,
    is_model_alias,
)
from rolegen.core.findings import Refusal, suggest
from rolegen.core.regex import regex
from rolegen.core.rule_ids import (
    INEFFECTIVE_RESTRICTION,
    MISSING_WRITE_SCOPE,
    UNKNOWN_KEY,
    UNLOADABLE_ROLE,
)
from rolegen.core.source import Excerpt, Source
from rolegen.spec.model import Role

READONLY_HINT = 'set `sandbox_mode = "read-only"`'
_DROPS = "Codex drops this role"
_MULTILINE_QUOTES = ('"""', "'''")
# Matches the start of `key = …`, `key.sub = …` or `[key]`. Group 1 is the opening brackets, and group 2 is the key.
_KEY = regex(r"""[ \t]*(\[*)[ \t]*["']?([\w-]+)["']?[ \t]*(?:=[ \t]*|[.\]])""")
# The `sandbox_mode` for each value of a role's `write`.
_SANDBOX_MODES = {"none": "read-only", "zone": "workspace-write", "anywhere": "workspace-write"}
# Matches what a TOML literal string cannot contain: three single quotes, or a control character.
_NEEDS_ESCAPES = regex("'''|[\x00-\x08\x0b-\x1f\x7f]")
_EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra", "persistent")
_MOVE_IT = "remove it, or move it to .codex/config.toml, where it applies to every agent"


def _limits_servers(role: RoleFile) -> bool:
    """Return whether `mcp_servers` is empty, or switches off a server or some of its tools."""
    servers = [each for each in config.table(role.values, "mcp_servers").values() if isinstance(each, dict)]
    limits = (each.get("enabled") is False or "enabled_tools" in each or each.get("disabled_tools") for each in servers)
    return not servers or any(limits)


TABLE = Table(
    keys=keys.CHECKS,
    rejection=_DROPS,
    unknown_key="it does not recognise the key `{key}`",
    on_unknown="drops",
    hints={
        "readonly": READONLY_HINT,
        **dict.fromkeys(("prompt", "system_prompt"), "rename it to `developer_instructions`"),
    },
    permission_keys=("sandbox_mode",),
    chooses_tools=lambda values: values.get("sandbox_mode", "read-only") != "read-only",
    mistakes=(
        Mistake(
            "model",
            lambda model, role: role.loads and (is_model_alias(model) or model == "inherit" or len(model.split()) != 1),
            UNLOADABLE_ROLE,
            "Codex cannot start this role: it sends `{value}` as the model's id",
            "write the id of a model that Codex has, or remove the key to use the caller's",
            "warning",
        ),
        Mistake(
            "model_reasoning_effort",
            lambda effort, role: role.loads and effort not in _EFFORTS,
            UNLOADABLE_ROLE,
            "Codex cannot start this role: none of its models has the effort `{value}`",
            lambda effort: suggest(effort, _EFFORTS),
            "warning",
        ),
        Mistake(
            "permissions default_permissions",
            lambda _, role: role.loads,
            INEFFECTIVE_RESTRICTION,
            "Codex ignores a role's `{key}`: the role has the permissions of its caller",
            _MOVE_IT,
            at="key",
            group="permissions",
        ),
        Mistake(
            "sandbox_mode",
            lambda mode, role: mode == "read-only",
            INEFFECTIVE_RESTRICTION,
            "Codex ignores a role's `sandbox_mode`: the role runs in its caller's sandbox, and can write",
            "keep it to document the intent, and enforce it with a spec that has `enforce: true`",
            "note",
        ),
        Mistake(
            "mcp_servers",
            lambda _, role: role.loads and _limits_servers(role),
            INEFFECTIVE_RESTRICTION,
            "Codex ignores a role's `mcp_servers`: the role keeps all of its caller's MCP tools",
            _MOVE_IT,
            at="key",
        ),
        Mistake(
            "mcp_servers",
            lambda _, role: role.loads and not _limits_servers(role),
            UNKNOWN_KEY,
            "Codex ignores a role's `mcp_servers`: the role has only the servers that its caller has",
            "make sure that the servers are in .codex/config.toml, or in each user's own settings",
            "note",
            at="key",
        ),
        Mistake(
            "web_search",
            lambda value, role: role.loads and value == "disabled",
            INEFFECTIVE_RESTRICTION,
            "Codex ignores a role's `web_search`: the role can search the web if its caller can",
            _MOVE_IT,
            at="key",
        ),
        Mistake(
            "hooks",
            lambda hooks, role: role.loads and config.array(hooks, "PreToolUse"),
            INEFFECTIVE_RESTRICTION,
            "Codex does not run the `hooks` in a role's file",
            _MOVE_IT,
            at="key",
        ),
        Mistake(
            "model_instructions_file",
            lambda _, role: role.loads,
            UNKNOWN_KEY,
            "Codex ignores a role's `model_instructions_file`, so the role never gets that text",
            "put the text in `developer_instructions`, or tell the role there to read the file",
            at="key",
        ),
    ),
)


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
    for key in ("name", "description"):
        if isinstance(role.values.get(key), str) and role.values[key].strip():
            setattr(role, key, role.values[key].strip())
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
    check_header(role, TABLE, context)
    role.says_readonly = role.values.get("sandbox_mode") == "read-only"
    role.says_unconfined = role.values.get("sandbox_mode") == "danger-full-access"
    return role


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


def render(role: Role, prompt: str) -> str:
    """Return the role's TOML file. Codex ignores `sandbox_mode` in it, which is written to document the intent."""
    import tomlkit

    sandbox = {"sandbox_mode": _SANDBOX_MODES[role.write]} if role.write in _SANDBOX_MODES else {}
    values = header_of(role, "codex", model_key(role, "codex") | sandbox)
    tables = {key: values.pop(key) for key, value in list(values.items()) if _has_table(value)}
    lines = [f"{tomlkit.key(key).as_string()} = {_one_line(value)}\n" for key, value in values.items()]
    # Most people write double quotes, so an imported file keeps those unless they would need escapes.
    keeps_quotes = "codex" in role.as_written and "\\" not in prompt and '"""' not in prompt
    is_literal = not keeps_quotes and not _NEEDS_ESCAPES.search(prompt)
    quoted = tomlkit.string(f"{prompt}\n", multiline=True, literal=is_literal).as_string()
    opening_quotes, rest = quoted[:3], quoted[3:]
    # TOML ignores a line break that directly follows the opening quotes.
    lines.append(f"developer_instructions = {opening_quotes}\n{rest}\n")
    return "".join(lines) + (tomlkit.dumps(tables) if tables else "")  # tables must follow all top-level keys


def _one_line(value: Any) -> str:
    import tomlkit

    if isinstance(value, str):
        return tomlkit.string(value, literal='"' in value and "'" not in value and value.isprintable()).as_string()
    return str(tomlkit.item(value).as_string())


def _has_table(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(map(_has_table, value)))


def _has_null(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(_has_null, value.values()))
    if isinstance(value, list):
        return any(map(_has_null, value))
    return value is None


def conflicts(role: Role, known: frozenset[str]) -> Iterator[Conflict]:
    """Yield the keys under `codex:` that are invalid or that contradict the role."""
    extras = role.extras["codex"]
    yield from reserved_key_conflicts(extras, "developer_instructions")
    for key, value in extras.items():
        if _has_null(value):
            yield Conflict(key, f"`{key}` has an empty value, which TOML cannot represent", "fill it in, or remove it")
        elif fault := next((fault for _, fault in TABLE.faults({key: value}, known)), None):
            yield Conflict(key, f"Codex would drop the role: {fault.message}", fault.help)
        elif key == "sandbox_mode" and value != _SANDBOX_MODES.get(role.write, value):
            if role.write == "anywhere" and value == "danger-full-access":
                continue
            hint = "remove it: rolegen sets it from `write`"
            yield Conflict(key, f"`sandbox_mode: {value}` contradicts `write`", hint, MISSING_WRITE_SCOPE)
