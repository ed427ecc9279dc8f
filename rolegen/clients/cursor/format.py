"""Read and write a Cursor role. Cursor reads the header line by line, never as YAML."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from rolegen.clients import header
from rolegen.clients.base import (
    Conflict,
    Context,
    KeyPosition,
    RoleFile,
    blank_role,
    header_of,
    reserved_key_conflicts,
)
from rolegen.clients.table import (
    ANY,
    Mistake,
    Table,
    check_header,
)
from rolegen.core.findings import Fix, clip, refusal
from rolegen.core.regex import regex
from rolegen.core.rule_ids import (
    FRAGILE_HEADER,
    INEFFECTIVE_RESTRICTION,
    MISREAD_HEADER,
    MISSING_WRITE_SCOPE,
    UNWRITABLE_VERDICT,
)
from rolegen.core.source import Source
from rolegen.core.yamltext import scalar
from rolegen.core.yamltree import YamlError, resolve
from rolegen.spec.model import Role

# The keys whose value is `true` or `false`.
_FLAGS = ("readonly", "is_background", "background", "force-default-model")
# Matches a line that does not continue the value above it: a key, a comment or an empty line.
_KEY_LINE = regex(r"[\w-]+ *:|#|$")
READONLY_HINT = "set `readonly: true`"
_SKIPS = "Cursor skips this file"
_PRETTIER_WIDTH = 80


def _may_write(values: dict[str, Any]) -> bool:
    return str(values.get("readonly")).lower() != "true"


TABLE = Table(
    keys=dict.fromkeys(("name", "description", "model", *_FLAGS), ANY),
    rejection=_SKIPS,
    unknown_key="Cursor does not recognise `{key}`",
    permission_keys=("tools", "readonly", "sandbox_mode"),
    can_edit=_may_write,
    has_shell=_may_write,
    chooses_tools=lambda values: False,
    mistakes=(
        Mistake(
            "tools allowed-tools allowedtools disallowedtools permissionmode sandbox_mode",
            lambda _, role: role.can_edit,
            INEFFECTIVE_RESTRICTION,
            "Cursor does not enforce `{key}`",
            f"if it writes nothing and runs nothing, {READONLY_HINT}; Cursor has no other restriction",
            at="key",
        ),
    ),
)


def recognises(source: Source) -> bool:
    return ".cursor" in source.path or re.search(r"^(?:readonly|is_background):", source.text, re.MULTILINE) is not None


def parse(source: Source, context: Context) -> RoleFile:
    role = blank_role("cursor", source)
    span = _header_span(role) if header.check_encoding(role, "Cursor") else None
    if span is None:
        return role
    start, end = span
    top_level_keys = _read_lines(role, start, end)
    role.name = role.values.get("name") or re.sub(r"[\s_]+", "-", role.name)
    role.description = role.values.get("description", "")
    check_header(role, TABLE, context, top_level_keys)
    for key, position in top_level_keys.items():
        if key in TABLE.keys:
            _check_value(role, key, position, end)
    return role


def _header_span(role: RoleFile) -> tuple[int, int] | None:
    """Return the start and end index of the header's lines, and set the role's prompt.

    Cursor uses the first pair of `---` lines, wherever it is. If there is no header, record that and return None.
    """
    source, lines = role.source, role.source.lines
    start = next((index for index, line in enumerate(lines) if line.rstrip() == "---"), len(lines))
    end = next((index for index in range(start + 1, len(lines)) if lines[index].startswith("---")), None)
    has_keys = any(line.lower().startswith(("name:", "description:")) for line in lines[start:end])
    if start and not has_keys:
        role.has_header = False
        role.drop(source.place(), f"{_SKIPS}: it has no header", "start it with `name` and `description`")
        return None
    if end is None:
        role.drop(source.place(start + 1), f"{_SKIPS}: the header is never closed", "end it with a `---` line")
        return None
    if "".join(lines[:start]).strip():
        message = "Cursor discards the text above the header, and other clients would drop the file"
        role.defect(FRAGILE_HEADER, source.place(), message, "make `---` the very first line")
    header.set_prompt(role, end + 1)
    if not role.prompt.text:
        role.drop(source.place(end + 1), f"{_SKIPS}: it has no prompt", "write one under the header")
    return start + 1, end


def _read_lines(role: RoleFile, start: int, end: int) -> dict[str, KeyPosition]:
    """Fill in `role.values` with the text that Cursor loads, and return the keys that are at the header's top level.

    Cursor ignores indentation, so a nested key such as `name` overwrites the role's own.
    """
    top_level_keys: dict[str, KeyPosition] = {}
    for number, line in enumerate(role.source.lines[start:end], start + 1):
        name, colon, value = line.partition(":")
        key = name.strip().lower()
        if not colon or not key or key[0] == "#":
            continue
        key_column = len(name) - len(name.lstrip()) + 1
        value_column = len(line) - len(value.lstrip()) + 1
        position = KeyPosition(number, key_column, value_column)
        first_key = next(iter(top_level_keys.values()), None)
        is_nested = first_key is not None and key_column > first_key.key_column
        if is_nested and key not in TABLE.keys:
            continue
        role.values[key] = value.strip()
        role.key_positions[key] = position
        if is_nested:
            message = f"Cursor ignores indents, and loads this as the role's own `{key}`"
            role.defect(MISREAD_HEADER, role.key_place(key), message, "rename it, or put its map on one line")
        elif key in top_level_keys and key in TABLE.keys:
            message = f"`{key}` is given twice; Cursor uses the last value"
            role.defect(FRAGILE_HEADER, role.key_place(key), message, "keep one")
        if not is_nested and " " not in key:
            top_level_keys[key] = position
    return top_level_keys


def _check_value(role: RoleFile, key: str, position: KeyPosition, header_end: int) -> None:
    """Record a finding if the text that Cursor loads for a key differs from what its lines mean as YAML.

    For example, Cursor loads `name: "scout"` with its quotes, and `description: >` as ">" without the lines below it.
    This also sets `role.description` to the intended text, so that lint rules check what the author wrote.
    """
    if role.key_positions[key] != position:  # a nested key overwrote this one, which is already reported
        return
    loaded = role.values[key]
    last_line = _last_line_of_value(role.source.lines, position, loaded, header_end)
    is_one_line = last_line == position.line
    is_plain_text = is_one_line and loaded[:1] not in "\"'>|" and " #" not in loaded
    is_read_correctly = loaded.lower() in ("true", "false") if key in _FLAGS else is_plain_text
    if is_read_correctly:
        return
    intended = _value_as_yaml(role.source.lines, position, loaded, last_line)
    if key == "description":
        role.description = intended if not is_one_line or loaded[:1] in "\"'" else loaded
        if is_one_line:
            return  # Cursor keeps the quotes in the value, which is harmless in a description
    if key in _FLAGS:
        if intended.lower() not in ("true", "yes", "on", "1", "y"):
            return
        intended = "true"
    is_default_model = key == "model" and intended == "inherit"
    if intended and intended != loaded and not is_default_model:
        _report_misread(role, key, intended, last_line)


def _last_line_of_value(lines: list[str], position: KeyPosition, loaded: str, header_end: int) -> int:
    """Return the number of the last line that YAML would treat as part of the value at `position`."""
    can_have_comments = not loaded.startswith(('"', "'", ">", "|"))  # inside quotes or a block, `#` is text
    last_line = position.line
    for number, line in enumerate(lines[position.line : header_end], position.line + 1):
        if not line.strip():
            continue
        if _KEY_LINE.match(line[position.key_column - 1 :]):
            break
        is_comment = can_have_comments and line.lstrip().startswith("#")
        if not is_comment:
            last_line = number
    return last_line


def _value_as_yaml(lines: list[str], position: KeyPosition, loaded: str, last_line: int) -> str:
    """Return the value at `position` as YAML reads it, on one line. If it is not valid YAML, join its lines."""
    unindented = [line[position.key_column - 1 :] for line in lines[position.line - 1 : last_line]]
    try:
        node = header.read_yaml(unindented, first_line=1)
        value_node = next(iter(node.members().values()), node)
        text = value_node.text
    except YamlError:
        text = " ".join([loaded, *lines[position.line : last_line]])
    return " ".join(text.split())


def _report_misread(role: RoleFile, key: str, intended: str, last_line: int) -> None:
    """Record that Cursor does not load a key as `intended`. If the key is `name`, give the role the intended name."""
    position, loaded = role.key_positions[key], role.values[key]
    if key in _FLAGS:
        replacement = intended
    elif key == "description":
        replacement = header.one_line_without_dashes(intended)
    else:
        replacement = scalar(intended)
    effects = {"name": ", so callers will not find the role by its name", "readonly": ", so the role is not read-only"}
    message = f"Cursor loads `{key}` as `{clip(loaded)}`{effects.get(key, '')}"
    fix: Fix | None = None
    # A value that needs quotes cannot be fixed, because Cursor would keep them. Only in a description is that harmless.
    if key == "description" or replacement == intended:
        before_value = role.source.lines[position.line - 1][position.value_column - 2]
        text = replacement if before_value.isspace() else f" {replacement}"
        is_safe = key == "description" or " #" not in loaded
        fix = header.replace_value(role.source, position.line, position.value_column, last_line, text, safe=is_safe)
    if last_line > position.line:
        hint = "put the whole value on the key's line"
    else:
        hint = f"write exactly `{key}: {clip(replacement)}`"
    role.defect(MISREAD_HEADER, role.place(key), message, hint, fix=fix)
    if key == "name":
        role.name = intended


def own_keys(file: RoleFile) -> dict[str, Any]:
    """Return the header as YAML, since that is what its author intended, or else line by line, as Cursor reads it.

    Raises `Refusal` if some of its lines would then be lost.
    """
    start, end = _header_span(blank_role("cursor", file.source)) or (0, 0)
    lines = file.source.lines[start:end]
    with suppress(YamlError):
        top = header.read_yaml(lines, first_line=start + 1)
        if isinstance(top.value, dict) and not top.repeated:
            return dict(top.plain())
    keys: dict[str, Any] = {}
    for number, line in enumerate(lines, start + 1):
        key, colon, value = line.partition(":")
        if not line.strip() or line.startswith("#"):
            continue
        if not colon or not re.fullmatch(r"[\w-]+", key) or key in keys:
            message = f"its header is not valid YAML, and Cursor ignores line {number}"
            raise refusal(message, "correct the header", file.source.place(number))
        keys[key] = resolve(value.strip())
    return keys


def is_readonly(role: Role) -> bool:
    """Return whether the role's file gets `readonly: true`.

    `readonly` also removes the shell. Unless the spec sets it, only a role that neither writes nor has a shell gets it.
    """
    default = not role.writes and not role.shell and "cursor" not in role.as_written
    return role.extras.get("cursor", {}).get("readonly", default) is True


def render(role: Role, prompt: str) -> str:
    implied: dict[str, Any] = {"model": role.models.get("cursor", "inherit")}
    if is_readonly(role):
        implied["readonly"] = True
    values = header_of(role, "cursor", implied)
    description = role.description_on("cursor")
    if "description" in values:
        values["description"] = description  # Cursor would show an escaped line break as it is written
    text = header.document(values, prompt)
    if "description" not in values or len(f"description: {scalar(description)}") <= _PRETTIER_WIDTH:
        return text
    # Cursor reads only the first line of a value, so it would lose a description that Prettier has wrapped.
    return text.replace("\ndescription: ", f"\n{header.KEEP_ON_ONE_LINE}\ndescription: ", 1)


def conflicts(role: Role, known: frozenset[str]) -> Iterator[Conflict]:
    """Yield the keys under `cursor:` that are invalid or that contradict the role."""
    extras = role.extras["cursor"]
    yield from reserved_key_conflicts(extras)
    yield from header.invalid_key_conflicts(extras)
    for key, value in extras.items():
        if key.lower() != "readonly":
            continue
        if key != "readonly" or not isinstance(value, bool):
            yield Conflict(key, "`readonly` must be `true` or `false`", "remove it: rolegen sets it from `write`")
        elif value and role.write in ("zone", "anywhere"):
            hint = "remove it, or set `write: none`"
            message = "`readonly: true` stops the role from writing in its zone"
            yield Conflict(key, message, hint, UNWRITABLE_VERDICT)
        elif not value and not role.writes and not role.shell:
            hint = "remove it; if the role must run commands, set `shell: true`"
            yield Conflict(key, "`readonly: false` contradicts `write: none`", hint, MISSING_WRITE_SCOPE)
