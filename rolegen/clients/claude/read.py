"""Read a role file's header the way Claude Code does."""

import re

from rolegen.clients import header, yamlheader
from rolegen.clients.base import Context, RoleFile, blank_role
from rolegen.clients.claude.keys import check_keys
from rolegen.core import rule_ids
from rolegen.core.findings import clip
from rolegen.core.source import Source
from rolegen.core.yamltext import double_quoted
from rolegen.core.yamltree import Node, YamlError

FOLDER = ".claude/agents"
# Matches what Claude Code treats as YAML syntax in a value, such as `#`, `*` or `: `.
_YAML_SYNTAX = re.compile(r"[{}\[\]*&#!|>%@`]|: ")
_MAX_NAME_LENGTH = 256
# A line that continues a header: its closing `---`, a key, or indented text.
_HEADER_LINE = re.compile(r"---|[\w-]+:|\s+\S")
_DROPS = "Claude Code drops this file"


def parse(source: Source, context: Context) -> RoleFile:
    role = blank_role("claude", source)
    lines = _header_lines(role) if header.check_encoding(role, "Claude Code") else None
    top = None if lines is None else _parse_yaml(role, lines)
    if top is None:
        return role
    yamlheader.store_values(role, top)
    for repeated in top.repeated:
        message = f"`{clip(repeated.text)}` is given twice; Claude Code uses the last value"
        role.defect(rule_ids.FRAGILE_HEADER, source.place(repeated.line, 1, len(repeated.text)), message, "keep one")
        role.lost_text = role.defects[-1]
    for key in ("name", "description"):
        if top.get(key) or not context.in_plugin:  # a plugin's role needs neither
            _read_required_text(role, key, top.get(key))
    if not context.in_plugin and "name" in role.values and (":" in role.name or role.name.startswith("-")):
        role.drop(role.place("name"), f"{_DROPS}: a name may not contain `:` or start with `-`", "rename the role")
    if len(role.name) > _MAX_NAME_LENGTH:
        role.drop(role.place("name"), f"{_DROPS}: its name is over {_MAX_NAME_LENGTH} characters long", "shorten it")
    if not source.path.endswith(".md"):
        role.drop(source.place(), f"{_DROPS}: it reads only `.md` files", "rename it to end in `.md`")
    if source.bom:
        message = "the file starts with a byte order mark, so older versions of Claude Code drop it"
        role.defect(rule_ids.FRAGILE_HEADER, source.place(), message, "save it as UTF-8 without a BOM", "note")
    check_keys(role, context)
    return role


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
            role.drop(source.place(), f"{_DROPS}: the header does not start on line 1", hint)
        else:
            role.drop(source.place(), f"{_DROPS}: it has no header", "start it with `name` and `description`")
        return None
    end = next((index for index in range(1, len(lines)) if "---" in lines[index]), None)
    if end is None:
        role.drop(source.place(), f"{_DROPS}: the header is never closed", "end it with a `---` line")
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
        role.defect(rule_ids.MISREAD_HEADER, place, message, "use a single dash")
        role.lost_text = role.defects[-1]
    else:
        message = "the header ends in the middle of a line, and loads only because Claude Code tolerates this"
        role.defect(rule_ids.FRAGILE_HEADER, place, message, "put `---` on a line of its own")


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
            invalid = yamlheader.invalid_scalars(lines)
            fix = yamlheader.quoting_fix(source, invalid[0]) if invalid else None
            role.drop(place, f"{_DROPS}: the header is not valid YAML ({error.message})", hint, fix)
            return None
        _report_repaired_header(role, lines, error)
    else:
        for key in ("name", "description"):
            yamlheader.check_truncated_value(role, "Claude Code", key, top.get(key))
    if not isinstance(top.value, dict):
        role.drop(source.place(2), f"{_DROPS}: the header has no keys", "write `name: …`, with a space after the colon")
        return None
    return top


def _repair_line(line: str) -> str:
    """Return a line as Claude Code repairs it: leading tabs become spaces, and a value with YAML syntax is quoted."""
    pair = yamlheader.KEY_VALUE_LINE.fullmatch(line)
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
    invalid = yamlheader.invalid_scalars(lines)
    has_examples_line = "Examples:" in lines
    for scalar in invalid:
        place = source.place(scalar.line, scalar.column, len(scalar.text))
        fix = yamlheader.quoting_fix(source, scalar)
        # Claude Code itself writes descriptions with unquoted examples, so it will keep loading them.
        is_usual = has_examples_line or "<example>" in scalar.text or "Examples:" in scalar.text
        role.defect(rule_ids.FRAGILE_HEADER, place, message, "quote the value", "note" if is_usual else None, fix)
    if not invalid:
        role.defect(rule_ids.FRAGILE_HEADER, source.place(error.line, error.column), message, "indent with spaces")


def _read_required_text(role: RoleFile, key: str, node: Node | None) -> None:
    """Set `role.name` or `role.description` from `node`, or record that Claude Code drops the file without it."""
    if node is None:
        role.drop(role.source.place(), f"{_DROPS}: it has no `{key}`", f"add `{key}:` to the header")
    elif not isinstance(node.value, str) or not node.value.strip():
        role.drop(role.place(key), f"{_DROPS}: `{key}` is empty or is not text", "write it as text, in quotes")
    else:
        setattr(role, key, node.value.strip())
