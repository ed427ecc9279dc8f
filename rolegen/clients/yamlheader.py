"""Parse a role file's `---` header as YAML, and check its values. This is for the clients that use a YAML parser."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from rolegen.clients import header
from rolegen.clients.base import KeyPosition, RoleFile
from rolegen.core import rule_ids
from rolegen.core.findings import Fix, clip
from rolegen.core.source import Source
from rolegen.core.yamltree import Node, YamlError
from rolegen.prose.markdown import header_end

# Matches an unindented `key: value` line. The groups are the key and the value.
KEY_VALUE_LINE = re.compile(r"([A-Za-z_-]+):[ \t]+(\S.*)")
# Only this many lines of an invalid header are searched for the values that make it invalid.
_MAX_SEARCHED_LINES = 200


class ValueType(NamedTuple):
    """The values that a header key accepts."""

    description: str
    """The end of the message "`key` must be …"."""
    accepts: Callable[[Any], bool]


TEXT = ValueType("text", lambda value: isinstance(value, str))
FLAG = ValueType("`true` or `false`", lambda value: isinstance(value, bool))
NUMBER = ValueType("a number", lambda value: type(value) in (int, float))
COUNT = ValueType("a whole number above 0", lambda value: type(value) is int and value > 0)
MAP = ValueType("a map", lambda value: isinstance(value, dict))
MAP_OF_MAPS = ValueType("a map of maps", lambda value: MAP.accepts(value) and all(map(MAP.accepts, value.values())))
TEXT_LIST = ValueType("a list", lambda value: isinstance(value, list) and all(map(TEXT.accepts, value)))


def one_of(*choices: str) -> ValueType:
    return ValueType(f"one of {', '.join(choices)}", lambda value: value in choices)


def value_errors(values: dict[str, Any], types: dict[str, ValueType]) -> dict[str, str]:
    """Return an error message for each key whose value is not of its type. Keys without a type are not checked."""
    return {
        key: f"`{key}` must be {value_type.description}"
        for key, value_type in types.items()
        if key in values and not value_type.accepts(values[key])
    }


class InvalidScalar(NamedTuple):
    """A one-line value that is not valid YAML, such as the one in `description: Use when: tests fail`."""

    line: int
    column: int
    text: str


def header_list(source: Source) -> list[Node] | None:
    """Return the items of a header that is a YAML list, or None for any other file."""
    lines = source.lines[1 : max(header_end(source.lines) - 1, 0)]
    first = next((line.lstrip() for line in lines if line.strip() and not line.lstrip().startswith("#")), "")
    try:
        top = header.read_yaml(lines, first_line=2).value if first.startswith(("-", "[")) else None
    except YamlError:
        return None
    return top if isinstance(top, list) else None


def read_header(role: RoleFile, title: str, consequence: str, repair_line: Callable[[str], str] | None = None) -> bool:
    """Fill in `role` from the header, which must start on line 1. Return whether the header could be parsed.

    `title` is the client's name in messages. `consequence` starts each message about an invalid header, as in
    "Gemini CLI drops this file". `repair_line` is for a client that changes each line of invalid YAML and tries again.
    """
    source, lines = role.source, role.source.lines
    if not header.check_encoding(role, title):
        return False
    if lines[0].rstrip() != "---":
        # Matches a later `---` line that has `name:` or `description:` in the next ten lines.
        late_header = re.search(r"^---\s*\n(?:.*\n){0,9}(?:name|description):", source.text[:4000], re.M)
        role.has_header = late_header is not None
        cause = "the header does not start on line 1" if role.has_header else "it has no header"
        hint = "make `---` the very first line, with `description` under it"
        role.drop(source.place(), f"{consequence}: {cause}", hint)
        return False
    end = header_end(lines)
    if not end:
        role.drop(source.place(), f"{consequence}: the header is never closed", "end it with a `---` line")
        return False
    header.set_prompt(role, end)
    top = _parse_yaml(role, consequence, lines[1 : end - 1], repair_line)
    if top is None:
        return False
    store_values(role, top)
    for repeated in top.repeated:
        place = source.place(repeated.line, 1, len(repeated.text))
        role.drop(place, f"{consequence}: `{clip(repeated.text)}` is given twice", "keep one")
    for key in ("name", "description"):
        check_truncated_value(role, title, key, top.get(key))
        if isinstance(role.values.get(key), str) and role.values[key].strip():
            setattr(role, key, role.values[key].strip())
    return True


def _parse_yaml(
    role: RoleFile, consequence: str, lines: list[str], repair_line: Callable[[str], str] | None
) -> Node | None:
    """Return the header's lines as a YAML map. If they are not one, record that on `role` and return None."""
    try:
        top = header.read_yaml(lines, first_line=2)
    except YamlError as error:
        if repair_line and not error.limit:
            return _parse_yaml(role, consequence, [repair_line(line) for line in lines], None)
        invalid = invalid_scalars(lines)
        fix = quoting_fix(role.source, invalid[0]) if invalid else None
        place = role.source.place(error.line, error.column, 1)
        role.drop(place, f"{consequence}: the header is not valid YAML ({error.message})", "quote the value", fix)
        return None
    if not isinstance(top.value, dict):
        hint = "write `description: …`, with a space after the colon"
        role.drop(role.source.place(2), f"{consequence}: the header has no keys", hint)
        return None
    return top


def store_values(role: RoleFile, top: Node) -> None:
    """Copy the values of a parsed header, and the positions of their keys, to `role`."""
    for key, node in top.members().items():
        role.values[key] = node.plain()
        key_node = node.key or node
        value_column = node.column if node.line == key_node.line else key_node.column
        role.key_positions[key] = KeyPosition(key_node.line, key_node.column, value_column)


def invalid_scalars(lines: list[str]) -> list[InvalidScalar]:
    """Return the one-line values that are not valid YAML. `lines` are the header's, which start at line 2."""
    invalid = []
    for index, line in enumerate(lines[:_MAX_SEARCHED_LINES]):
        pair = KEY_VALUE_LINE.fullmatch(line)
        # The value ends on this line if the next line is a key, a comment or empty.
        if pair and (index + 1 == len(lines) or re.match(r"[\w-]+:|#|$", lines[index + 1])):
            try:
                header.read_yaml([line], first_line=1)
            except YamlError:
                invalid.append(InvalidScalar(index + 2, pair.start(2) + 1, pair[2].rstrip()))
    return invalid


def quoting_fix(source: Source, scalar: InvalidScalar) -> Fix | None:
    """Return a fix that quotes the value, or None if the author may have meant a list, a map or a longer string.

    The fix is unsafe if the value already starts and ends with a quote, because those quotes become part of the text.
    """
    line, value = source.lines[scalar.line - 1], scalar.text
    is_prose = line.startswith("description") or value[0] not in "[{"
    starts_with_quote = value[0] in "\"'"
    has_unclosed_quote = starts_with_quote and value.count(value[0]) % 2 == 1
    if not is_prose or has_unclosed_quote or "---" in line:
        return None
    is_quoted = starts_with_quote and value[-1] == value[0]
    quoted = header.one_line_without_dashes(value)
    return header.replace_value(source, scalar.line, scalar.column, scalar.line, quoted, safe=not is_quoted)


def check_truncated_value(role: RoleFile, title: str, key: str, node: Node | None) -> None:
    """Record a finding if YAML treats part of an unquoted one-line value as syntax.

    `description: Fixes bug #12` loads as "Fixes bug". A leading `&word` or `!word` is lost too.
    """
    if node is None or node.style or isinstance(node.value, dict | list) or node.line != node.end_line:
        return
    source = role.source
    written = source.lines[node.line - 1][node.column - 1 :].strip()
    if written == node.text or "---" in written or (node.key and node.key.line > node.line):
        return
    lost = written.removeprefix(node.text).strip()
    may_be_comment = lost.startswith("# ")
    # A comment is probably intended after a name or a finished sentence, and an anchor if `*word` refers to it.
    is_comment = may_be_comment and (key == "name" or node.text.endswith((".", "!", "。")))
    is_anchor = written.startswith("&") and "*" + written[1:].partition(" ")[0] in source.text
    if node.text and not is_comment and not is_anchor:
        quoted = header.one_line_without_dashes(written)
        fix = header.replace_value(source, node.line, node.column, node.line, quoted, safe=not may_be_comment)
        message = f"{title} loads the {key} as `{clip(node.text)}`: YAML treats the rest as syntax"
        place = source.place(node.line, node.column + written.find(lost), len(lost))
        role.defect(rule_ids.MISREAD_HEADER, place, message, "quote the value", fix=fix)
        role.lost_text = role.defects[-1]
