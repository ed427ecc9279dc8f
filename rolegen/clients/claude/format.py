"""Read and write a Claude Code role: Markdown with a YAML header."""

import re
from collections.abc import Iterator
from typing import Any

from rolegen.clients import config, header
from rolegen.clients.base import (
    MAX_CHECKED,
    Conflict,
    Context,
    RoleFile,
    Settings,
    blank_role,
    header_of,
    reserved_key_conflicts,
)
from rolegen.clients.claude import hooks, settings, tools
from rolegen.clients.table import (
    ANY,
    COUNT,
    MODEL_ALIASES,
    Mistake,
    Table,
    check_header,
    each,
    entry_place,
    must_be,
    one_of,
    rename_fix,
    unknown_name_help,
)
from rolegen.core.findings import Finding, Fix, Place, clip, nearest
from rolegen.core.regex import regex
from rolegen.core.rule_ids import (
    FRAGILE_HEADER,
    INEFFECTIVE_RESTRICTION,
    MISREAD_HEADER,
    MISSING_WRITE_SCOPE,
    UNKNOWN_KEY,
    UNLOADABLE_ROLE,
    UNWRITABLE_VERDICT,
)
from rolegen.core.source import Source
from rolegen.core.workspace import Workspace
from rolegen.core.yamltext import double_quoted
from rolegen.core.yamltree import Node, YamlError
from rolegen.spec.model import Role

FOLDER = ".claude/agents"
# Matches what Claude Code treats as YAML syntax in a value, such as `#`, `*` or `: `.
_YAML_SYNTAX = regex(r"[{}\[\]*&#!|>%@`]|: ")
_MAX_NAME_LENGTH = 256
# A line that continues a header: its closing `---`, a key, or indented text.
_HEADER_LINE = regex(r"---|[\w-]+:|\s+\S")
_DROPS = "Claude Code drops this file"
_STILL_OFFERED = "Claude Code ignores `{key}` in a role, and still offers it"
_HOW_TO_DISABLE = "move the file out of the folder, or deny `Agent(NAME)` in the settings"
# Matches the list in an entry such as `Agent(reader, writer)`.
_CALLABLE_ROLES = regex(r"(?:Agent|Task)\(([^*]+)\)")
READONLY_HINT = "set `tools: Read, Grep, Glob`, or disallow all of Write, Edit and NotebookEdit"
# Keys that restrict a skill or another client's role, but that Claude Code ignores in a role. They are in lower case,
# without `-` and `_`. Each maps to the key that has the intended effect, or to "" if there is no such key.
_IGNORED_RESTRICTIONS = {
    "allowedtools": "tools",
    "disallowedtools": "disallowedTools",
    "deniedtools": "disallowedTools",
    "readonly": "",
    "sandboxmode": "",
}
_EFFORTS = ("low", "medium", "high", "xhigh", "max")
# The events that roles commonly have hooks for. There are more, so only a misspelling of one of these is reported.
_TOOL_EVENTS = ("PreToolUse", "PostToolUse")
_COMMON_EVENTS = {event.lower(): event for event in (*_TOOL_EVENTS, "Stop", "SubagentStop")}
_TOOLS_BY_LOWER_CASE = {name.lower(): name for name in tools.KNOWN}
# Matches a name, which is group 1, with or without a pattern: `Bash` or `Bash(git push:*)`.
_NAME_AND_PATTERN = regex(r"(\w+)(?:\([\w/][^()|]*\))?")
# The folder in which Claude Code keeps the memory of roles, for each value of `memory`.
_MEMORY_FOLDERS = {
    "project": ".claude/agent-memory",
    "local": ".claude/agent-memory-local",
    "user": "~/.claude/agent-memory",
}


def _meant_alias(model: Any) -> str | None:
    """Return the alias that a word such as `sonet` or `opus-4.5` was meant to be."""
    word, aliases = str(model).lower().removesuffix("[1m]"), (*MODEL_ALIASES, "inherit", "opusplan", "default")
    return None if word in aliases or " " in word else nearest(word.rstrip("-.0123456789"), aliases, 0.8)


def _chooses_tools(values: dict[str, Any]) -> bool:
    # Claude Code ignores a key such as `allowed-tools`, but an editing tool in it still shows the author's intent.
    ignored_lists = [value for key, value in values.items() if _intended_key(key) == "tools"]
    has_own_key = any(key in values for key in ("tools", "disallowedTools", "memory"))
    return has_own_key or any(tools.can_edit({"tools": listed}) for listed in ignored_lists)


TABLE = Table(
    keys={
        **each("name description tools disallowedTools model skills mcpServers hooks color initialPrompt", ANY),
        **each("omitClaudeMd autoCompactWindow observer observerMessage observeSubagents experimental", ANY),
        "permissionMode": one_of("default", "manual", "acceptEdits", "auto", "dontAsk", "bypassPermissions", "plan"),
        "memory": one_of("user", "project", "local"),
        "isolation": one_of("worktree", "remote"),
        "background": must_be("`true` or `false`", lambda value: str(value).lower() in ("true", "false")),
        "maxTurns": must_be("a whole number above 0", lambda value: str(value).isdecimal() and str(value).strip("0")),
        "effort": must_be(
            f"one of {', '.join(_EFFORTS)}", lambda value: str(value).lower() in _EFFORTS or not COUNT("", value)
        ),
    },
    rejection="Claude Code ignores this value",
    on_invalid="ignores",
    unknown_key="Claude Code does not recognise `{key}`",
    renames_keys=True,
    permission_keys=("tools", "disallowedTools"),
    can_edit=tools.can_edit,
    has_shell=tools.has_shell,
    chooses_tools=_chooses_tools,
    mistakes=(
        *tools.MISTAKES,
        Mistake(
            "model",
            lambda model, role: _meant_alias(model),
            UNLOADABLE_ROLE,
            "Claude Code sends `{value}` as the model's id, so the role cannot start",
            lambda model: unknown_name_help(_meant_alias(model)),
            "warning",
        ),
        Mistake(
            "model",
            lambda model, role: re.match(r"gpt-|gemini-|anthropic/", str(model)),
            UNKNOWN_KEY,
            "Claude Code sends `{value}` as the model's id, which works only through a gateway",
            "write an alias such as `opus`, or `inherit`",
            "note",
        ),
        Mistake(
            "disable disabled disable-model-invocation",
            lambda value, role: value is True,
            INEFFECTIVE_RESTRICTION,
            _STILL_OFFERED,
            _HOW_TO_DISABLE,
            at="key",
        ),
        Mistake(
            "enabled",
            lambda value, role: value is False,
            INEFFECTIVE_RESTRICTION,
            _STILL_OFFERED,
            _HOW_TO_DISABLE,
            at="key",
        ),
        Mistake(
            "name",
            lambda _, role: "name" in role.values and not role.in_plugin and re.search("^-|:", role.name),
            UNLOADABLE_ROLE,
            f"{_DROPS}: a name may not contain `:` or start with `-`",
            "rename the role",
            drops=True,
        ),
        Mistake(
            "name",
            lambda _, role: len(role.name) > _MAX_NAME_LENGTH,
            UNLOADABLE_ROLE,
            f"{_DROPS}: its name is over {_MAX_NAME_LENGTH} characters long",
            "shorten it",
            drops=True,
        ),
        Mistake(
            "model",
            lambda model, role: isinstance(model, str) and len(model.split()) > 1,
            UNLOADABLE_ROLE,
            "Claude Code cannot start this role: it sends `{value}` as the model's id",
            "write an alias such as `opus`, a full id, or `inherit`",
        ),
        Mistake(
            "mcpServers",
            lambda servers, role: isinstance(servers, dict) and servers and not role.in_plugin,
            UNKNOWN_KEY,
            "Claude Code ignores this value: `mcpServers` must be a list",
            "put `- ` before each server's name",
            at="key",
        ),
        Mistake(
            "permissionMode hooks mcpServers",
            lambda value, role: role.in_plugin and value not in (None, "", [], "default"),
            INEFFECTIVE_RESTRICTION,
            "Claude Code ignores `{key}` in a plugin's role",
            "move the setting to the plugin's own files, or have users install the role in .claude/agents",
            at="key",
        ),
        Mistake(
            "permissionMode",
            lambda mode, role: mode == "plan" and role.can_edit,
            INEFFECTIVE_RESTRICTION,
            "`permissionMode: plan` does not block writes when the caller accepts edits",
            READONLY_HINT,
        ),
    ),
)


def parse(source: Source, context: Context) -> RoleFile:
    role = blank_role("claude", source)
    role.in_plugin = context.in_plugin
    lines = _header_lines(role) if header.check_encoding(role, "Claude Code") else None
    top = None if lines is None else _parse_yaml(role, lines)
    if top is None:
        return role
    header.store_values(role, top)
    for repeated in top.repeated:
        message = f"`{clip(repeated.text)}` is given twice; Claude Code uses the last value"
        role.defect(FRAGILE_HEADER, source.place(repeated.line, 1, len(repeated.text)), message, "keep one")
        role.lost_text = role.defects[-1]
    for key in ("name", "description"):
        value = role.values.get(key)
        if not context.in_plugin or (isinstance(value, str) and value.strip()):  # a plugin's role needs neither
            _read_required_text(role, key, top.get(key))
    if not source.path.endswith(".md"):
        role.drop(source.place(), f"{_DROPS}: it reads only `.md` files", "rename it to end in `.md`")
    if source.bom:
        message = "the file starts with a byte order mark, so older versions of Claude Code drop it"
        role.defect(FRAGILE_HEADER, source.place(), message, "save it as UTF-8 without a BOM", "note")
    values = role.values
    misplaced = [key for key in values if key not in TABLE.keys and _intended_key(key) is not None]
    check_header(role, TABLE, context, [key for key in values if key not in misplaced])
    for key in misplaced[:MAX_CHECKED]:
        if key not in context.known:
            _check_ignored_restriction(role, key)
    for key in TABLE.permission_keys:
        tools.check_names(role, key, context.known)
        tools.check_servers(role, key, context)
    _check_hooks(role, context.known)
    _check_callable_roles(role, context)
    role.preloaded_skills = tuple(tools.entries(values.get("skills"))[:MAX_CHECKED])
    role.is_isolated = values.get("isolation") in ("worktree", "remote")
    if not context.in_plugin:
        editing_tool = "Write" if "Write" in tools.granted(values) else "Edit"
        role.hooks = config.user_hooks(source, values, config.table(values, "hooks"), editing_tool)
    if role.can_edit and not tools.can_edit(values | {"memory": None}):
        role.editing_cause = "`memory` gives it Write and Edit"
    elif tools.granted(values).intersection(tools.EDITING_TOOLS) == {"NotebookEdit"}:
        role.editing_cause = "it has NotebookEdit"
    return role


def _callable_roles(role: RoleFile) -> list[str]:
    found = filter(None, map(_CALLABLE_ROLES.fullmatch, tools.entries(role.values.get("tools"))[:MAX_CHECKED]))
    return [name.strip() for entry in found for name in entry[1].split(",")]


def _check_callable_roles(role: RoleFile, context: Context) -> None:
    """Record `Agent(NAME)` under `tools`. It is only a note, because a person may start the role as the main agent."""
    if (names := _callable_roles(role)) and role.name != context.settings.main_role:
        message = "Claude Code ignores the list in `Agent(…)` when this role is called: it can then start any role"
        hint = "the list works only with `claude --agent`; to hide a role from all agents, deny it in the settings"
        role.defect(INEFFECTIVE_RESTRICTION, entry_place(role, "tools", names[0]), message, hint, "note")


def read_settings(workspace: Workspace, local: bool) -> Settings:
    """Return the settings, including the effect of a role that they make the main agent."""
    found = settings.read_settings(workspace, local)
    sources = map(workspace.try_read, workspace.matching(f"{FOLDER}/**/*.md") if found.main_role else ())
    roles = {role.name: role for role in (parse(source, Context()) for source in sources if source) if role.loads}
    if main := roles.pop(found.main_role, None):
        cause = f"the settings make `{main.name}` the main agent, and its header does not let it call"
        place = dict(found.named_roles)[main.name]
        if roles and tools.lacks(main, "Agent", Settings()):
            found.off.append(Finding(place, f"{cause} any role", "add `Agent` to its tools"))
        elif allowed := _callable_roles(main):
            hint = "add it to the list in `Agent(…)`"
            found.hidden |= {name: Finding(place, f"{cause} `{name}`", hint) for name in roles if name not in allowed}
    return found


def _reject_header(role: RoleFile, place: Place, cause: str, hint: str, fix: Fix | None = None) -> None:
    """Record a header that Claude Code cannot read. In a plugin, it then loads the file without one."""
    effect = "Claude Code offers this file as a role with every tool and no description" if role.in_plugin else _DROPS
    role.drop(place, f"{effect}: {cause}", hint, fix)
    if role.in_plugin and not role.has_header:
        hint = "move a document out of the plugin's folder of roles, or give a role a header"
        role.defects[-1] = role.defects[-1]._replace(help=hint, severity="warning")


def _header_lines(role: RoleFile) -> list[str] | None:
    """Return the header's lines, and set the role's prompt. If there is no usable header, record that and return None.

    Claude Code ends the header at the first `---`, even in the middle of a line.
    """
    source, lines = role.source, role.source.lines
    if lines[0].rstrip() != "---":
        # Matches a later or indented `---` line that is followed by a key.
        late_start = re.search(r"^[ \t]*---[ \t]*\n(?:#.*\n)*[\w-]+:", source.text[:4000], re.M)
        role.has_header = bool(late_start) and bool(re.search(r"^(?:name|description):", source.text[:8000], re.M))
        if role.has_header:
            hint = "make `---` the very first line; a comment can go inside the header, after `#`"
            _reject_header(role, source.place(), "the header does not start on line 1", hint)
        else:
            _reject_header(role, source.place(), "it has no header", "start it with `name` and `description`")
        return None
    end = next((index for index in range(1, len(lines)) if "---" in lines[index]), None)
    if end is None:
        _reject_header(role, source.place(), "the header is never closed", "end it with a `---` line")
        return None
    header.set_prompt(role, end + 1)
    if lines[end].strip("- \t"):
        _report_early_end(role, end)
    return [*lines[1:end], lines[end].partition("---")[0]]


def _report_early_end(role: RoleFile, index: int) -> None:
    """Record that the `---` which ends the header shares the line at `index` with other text."""
    line, *following = role.source.lines[index : index + 2]
    before, _, after = line.partition("---")
    place = role.source.place(index + 1, len(before) + 1, len("---"))
    if after.strip() or any(map(_HEADER_LINE.match, following)):
        message = "Claude Code ends the header at this `---`, and loses the rest of it"
        role.defect(MISREAD_HEADER, place, message, "use a single dash")
        role.lost_text = role.defects[-1]
    else:
        message = "the header ends in the middle of a line, and loads only because Claude Code tolerates this"
        role.defect(FRAGILE_HEADER, place, message, "put `---` on a line of its own")


def _parse_yaml(role: RoleFile, lines: list[str]) -> Node | None:
    """Return the header's lines as a YAML map. If they are not one, record that on `role` and return None.

    If the header is invalid, Claude Code quotes the values that look like syntax and parses it again. So does this.
    """
    source = role.source
    try:
        top = header.read_yaml(lines, first_line=2)
    except YamlError as error:
        place = source.place(error.line, error.column, 1)
        if error.limit:
            role.drop(place, f"the header cannot be checked: {error.message}", "flatten it")
            return None
        try:
            top = header.read_yaml([_repair_line(line) for line in lines], first_line=2)
        except YamlError:
            hint = "quote the value, or put text of several lines under `description: |` and indent all of it"
            invalid = header.invalid_scalars(lines)
            fix = header.quoting_fix(source, invalid[0]) if invalid else None
            _reject_header(role, place, f"the header is not valid YAML ({error.message})", hint, fix)
            return None
        _report_repaired_header(role, lines, error)
    else:
        for key in ("name", "description"):
            header.check_truncated_value(role, "Claude Code", key, top.get(key))
    if not isinstance(top.value, dict):
        _reject_header(role, source.place(2), "the header has no keys", "write `name: …`, with a space after the colon")
        return None
    return top


def _repair_line(line: str) -> str:
    """Return a line as Claude Code repairs it: leading tabs become spaces, and a value with YAML syntax is quoted."""
    pair = header.KEY_VALUE_LINE.fullmatch(line)
    if pair is None:
        unindented = line.lstrip("\t")
        tab_count = len(line) - len(unindented)
        return "  " * tab_count + unindented
    value = pair[2].rstrip()
    is_quoted = value[0] in "\"'" and value[-1] == value[0]
    is_list = value[0] == "[" and value[-1] == "]"
    if is_quoted or is_list or not _YAML_SYNTAX.search(value):
        return line
    return line[: pair.start(2)] + double_quoted(value)


def _report_repaired_header(role: RoleFile, lines: list[str], error: YamlError) -> None:
    """Record the findings for a header that parses only after `_repair_line`."""
    source = role.source
    message = "the header is not valid YAML, and loads only because Claude Code tolerates this error"
    if source.newline == "\r\n":
        message += "; with CRLF line endings, older versions drop it"
    invalid = header.invalid_scalars(lines)
    has_examples_line = "Examples:" in lines
    for scalar in invalid:
        place = source.place(scalar.line, scalar.column, len(scalar.text))
        fix = header.quoting_fix(source, scalar)
        # Claude Code itself writes descriptions with unquoted examples, so it will keep loading them.
        is_usual = has_examples_line or "<example>" in scalar.text or "Examples:" in scalar.text
        role.defect(FRAGILE_HEADER, place, message, "quote the value", "note" if is_usual else None, fix)
    if not invalid:
        role.defect(FRAGILE_HEADER, source.place(error.line, error.column), message, "indent with spaces")


def _read_required_text(role: RoleFile, key: str, node: Node | None) -> None:
    """Set `role.name` or `role.description` from `node`, or record that Claude Code drops the file without it."""
    if node is None:
        role.drop(role.source.place(), f"{_DROPS}: it has no `{key}`", f"add `{key}:` to the header")
    elif not isinstance(node.value, str) or not node.value.strip():
        role.drop(role.place(key), f"{_DROPS}: `{key}` is empty or is not text", "write it as text, in quotes")
    else:
        setattr(role, key, node.value.strip())


def _check_hooks(role: RoleFile, known: frozenset[str]) -> None:
    """Check `hooks`. Claude Code drops the file for an invalid `PreToolUse` hook, and ignores other invalid hooks."""
    place = role.place("hooks")
    hint = "write `EVENT: [{matcher: …, hooks: [{type: command, command: …}]}]`"
    if role.values.get("hooks") not in (None, "", False) and not isinstance(role.values["hooks"], dict):
        role.drop(place, "Claude Code drops this file: `hooks` must be a map", hint)
    for event, groups in config.table(role.values, "hooks").items():
        fault = config.hook_fault(groups)
        if not fault and any(isinstance(group.get("matcher"), list) for group in groups):
            fault = "has a list as its `matcher`"
        if fault and event == "PreToolUse":
            role.drop(place, f"Claude Code drops this file: `{event}` {fault}", hint)
        elif fault:
            message = f"Claude Code ignores this hook: `{clip(event)}` {fault}"
            role.defect(UNKNOWN_KEY, place, message, hint, mistake=fault)
        else:
            _check_hook_fires(role, event, groups, known)


def _check_hook_fires(role: RoleFile, event: str, groups: list[dict[str, Any]], known: frozenset[str]) -> None:
    """Record a hook that is well-formed, but whose event or matcher never occurs."""
    place = role.place("hooks")
    meant_event = _COMMON_EVENTS.get(event.lower().replace("_", "").replace("-", ""), event)
    if meant_event != event:
        message = f"Claude Code has no hook event `{clip(event)}`"
        role.defect(UNKNOWN_KEY, place, message, unknown_name_help(meant_event))
    if event not in _TOOL_EVENTS:
        return
    for group in groups[:MAX_CHECKED]:
        count = len(role.defects)
        choices = str(group.get("matcher", "")).split("|")[:MAX_CHECKED]
        for found in filter(None, map(_NAME_AND_PATTERN.fullmatch, choices)):
            meant = _TOOLS_BY_LOWER_CASE.get(found[1].lower())
            if meant and meant not in choices:
                message = f"the hook never runs for `{clip(found[0])}`: Claude Code matches only the tool's exact name"
                role.defect(INEFFECTIVE_RESTRICTION, place, message, f"write `{meant}` in the matcher")
        matcher = str(group.get("matcher") or "*")
        may_match = "mcp" in matcher or any(config.matches_tool(matcher, tool) for tool in (*tools.KNOWN, *known))
        if not may_match and count == len(role.defects):
            message = f"the hook never runs: `{clip(matcher)}` matches the name of no tool"
            role.defect(INEFFECTIVE_RESTRICTION, place, message, "write the tools' names, such as `Write|Edit`")


def _intended_key(key: str) -> str | None:
    """Return the key to use instead of an ignored restriction, such as `tools` for `allowed-tools`.

    Return "" if Claude Code has no equivalent, and None if `key` is not such a restriction.
    """
    return _IGNORED_RESTRICTIONS.get(key.lower().replace("-", "").replace("_", ""))


def _check_ignored_restriction(role: RoleFile, key: str) -> None:
    intended = _intended_key(key)
    if not intended and not (role.can_edit and role.values[key] in (True, "read-only")):
        return
    message = f"Claude Code ignores `{key}` in a role"
    if "tools" not in role.values:
        message += ": it has every tool"
    fix = rename_fix(role, key, intended)
    if fix:
        hint = f"rename it to `{intended}`"
    elif intended:
        hint = f"remove it: Claude Code uses `{intended}`, which the header also has"
    else:
        hint = READONLY_HINT
    role.defect(INEFFECTIVE_RESTRICTION, role.key_place(key), message, hint, fix=fix)


def _restrictions(role: Role) -> dict[str, Any]:
    """Return the `disallowedTools` key that follows from `write` and `shell`, or nothing if the spec sets `tools`.

    A list of allowed `tools` is not used, because it would also remove the role's skills and MCP servers.
    """
    if "tools" in role.extras.get("claude", {}):
        return {}
    denied = [] if role.writes else list(tools.EDITING_TOOLS)
    if not role.shell:
        denied += [*tools.SHELLS, "Monitor"]
    return {"disallowedTools": ", ".join(denied)} if denied else {}


def header_values(role: Role) -> dict[str, Any]:
    """Return the keys and values of the role's header, without the guard's hooks."""
    restrictions = _restrictions(role)
    values = header_of(role, "claude", restrictions | {"model": role.models.get("claude", "inherit")})
    for key in () if "claude" in role.as_written else ("tools", "disallowedTools"):
        # The spec's `disallowedTools` are added to those from `_restrictions`, and do not replace them.
        if listed := tools.entries(values.get(key)):
            values[key] = ", ".join(dict.fromkeys(listed + tools.entries(restrictions.get(key))))
    return values


def render(role: Role, prompt: str) -> str:
    values = header_values(role)
    is_in_plugin = not f"{role.output.get('claude', FOLDER)}/".startswith(f"{FOLDER}/")
    nested = {"hooks": dict(values.pop("hooks"))} if config.table(values, "hooks") else {}
    if role.is_guarded and not is_in_plugin:  # Claude Code ignores `hooks` in a plugin's role
        values.pop("hooks", None)
        all_hooks = nested.setdefault("hooks", {})
        for event, entries in hooks.ROLE_HOOKS.items():
            all_hooks[event] = [*config.array(all_hooks, event), *entries]
    return header.document(values, prompt, header.one_line_without_dashes, nested)


def memory_files(role: Role) -> list[str]:
    """Return a glob for the role's memory files, if it has `memory`."""
    folder = _MEMORY_FOLDERS.get(str(role.extras.get("claude", {}).get("memory")))
    return [f"{folder}/{role.name_on('claude')}/**"] if folder else []


def conflicts(role: Role, known: frozenset[str]) -> Iterator[Conflict]:
    """Yield the keys under `claude:` that are invalid or that contradict the role."""
    extras = role.extras["claude"]
    yield from reserved_key_conflicts(extras)
    yield from header.invalid_key_conflicts(extras)
    values = header_values(role)
    key = "tools" if "tools" in extras else "disallowedTools"
    needs_to_write_memory = bool(memory_files(role)) and "disallowedTools" not in extras
    if not role.writes and (tools.can_edit(values) or needs_to_write_memory):
        if extras.get("memory"):
            wrong_key, message = "memory", "`memory` needs editing tools, which contradict `write: none`"
        else:
            wrong_key, message = key, "an editing tool contradicts `write: none`"
        yield Conflict(wrong_key, message, "remove it, or give the role a zone", MISSING_WRITE_SCOPE)
    if role.write in ("zone", "anywhere") and not (tools.can_edit(values) or tools.has_shell(values)):
        hint = "give it `Write`, or set `write: none`"
        yield Conflict(key, "the role has no tool to write with", hint, UNWRITABLE_VERDICT)
    if not role.shell and role.node.get("shell") and tools.has_shell(values):
        yield Conflict(key, "`Bash` contradicts `shell: false`", "remove one of the two", MISSING_WRITE_SCOPE)
