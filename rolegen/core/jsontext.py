"""Write JSON text, and edit it in place, so that a formatter and a diff see no needless change."""

import json
import re
from typing import Any, NamedTuple

from rolegen.core.regex import regex

# Write JSON in the layout that code formatters use, so that they do not change it and git can merge it by line.

_LINE_WIDTH = 80
_INDENT = "  "


def formatted(value: Any) -> str:
    """Return `value` as a JSON document, with one member or item on each line.

    A list of simple values stays on one line if it fits.
    """
    return _format(value, indent="", used_width=0) + "\n"


def _format(value: Any, indent: str, used_width: int) -> str:
    """Return one value as JSON. `used_width` is the width of the indent, the key and the comma on its line."""
    if not _has_children(value):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, dict):
        opening, closing = "{", "}"
        entries = [(f"{json.dumps(key, ensure_ascii=False)}: ", child) for key, child in value.items()]
    else:
        if not any(map(_has_children, value)):
            one_line = json.dumps(value, ensure_ascii=False)
            if used_width + len(one_line) <= _LINE_WIDTH:
                return one_line
        opening, closing = "[", "]"
        entries = [("", child) for child in value]

    child_indent = indent + _INDENT
    lines = []
    for number, (label, child) in enumerate(entries, 1):
        comma = "," if number < len(entries) else ""
        child_text = _format(child, child_indent, used_width=len(child_indent + label + comma))
        lines.append(f"{child_indent}{label}{child_text}{comma}")
    return "\n".join([opening, *lines, indent + closing])


def _has_children(value: Any) -> bool:
    return isinstance(value, dict | list | tuple) and bool(value)


# Insert, replace and remove values in the text of a JSON document, without reformatting the rest of it.
#
# The text must be valid JSON, apart from comments, which are kept. A container is an object or an array.

# A string (group 1), a `//` or `/* */` comment, or the trailing comma in `[1,]`.
_STRING_OR_COMMENT = regex(r'("(?:[^"\\\n]|\\.)*+"?)|//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z)|,(?=\s*+[]}])')
_SPACE = regex(r"[ \t\r\n]*")
# The comments that follow a value on its line.
_COMMENTS_ON_LINE = regex(r"(?:[ \t]*(?://[^\r\n]*|/\*[^\r\n]*?\*/))*")
_DECODER = json.JSONDecoder()

Trail = tuple[str | int, ...]
"""The keys and indexes that lead from the top of a document to a value, such as `("hooks", "Stop", 0)`."""


class _Child(NamedTuple):
    """A member of an object or an item of an array, with its offsets in the text."""

    key: str | int
    """A member's name, or an item's index."""
    start: int
    """The start of a member's name. For an item it is the same as `value_start`."""
    value_start: int
    end: int
    """The offset just after the value."""


def without_comments(text: str) -> str:
    """Return JSON with its comments and trailing commas replaced by spaces, so that no position changes."""

    def blank_unless_string(found: re.Match[str]) -> str:
        return found[1] or re.sub(r"[^\r\n]", " ", found[0])

    return _STRING_OR_COMMENT.sub(blank_unless_string, text)


def loads(text: str) -> Any:
    return json.loads(without_comments(text))


def text_at(text: str, trail: Trail) -> str:
    """Return the value at `trail` as it is written."""
    return text[slice(*_span(text, trail))]


def replace(text: str, trail: Trail, written: str) -> str:
    """Return `text` with the JSON text `written` in place of the value at `trail`."""
    start, end = _span(text, trail)
    return text[:start] + written + text[end:]


def insert(text: str, trail: Trail, value: Any, key: str | None = None) -> str:
    """Return `text` with `value` appended to the container at `trail`. Give a `key` if the container is an object.

    The new value uses the same indentation and line endings as the existing ones.
    """
    plain = without_comments(text)
    opening = _value_start(plain, trail)
    children, closing = _children(plain, opening)
    label = "" if key is None else f"{json.dumps(key)}: "
    is_on_one_line = bool(children) and "\n" not in text[opening : children[0].start]
    if is_on_one_line:
        end = children[-1].end
        return f"{text[:end]}, {label}{json.dumps(value)}{text[end:]}"

    newline = "\r\n" if "\r\n" in text else "\n"
    first_indent = re.search(r"\n([ \t]+)\S", text)
    indent_step = first_indent[1] if first_indent else "  "
    outer_indent = _indent_at(text, opening)
    indent = _indent_at(text, children[0].start) if children else outer_indent + indent_step
    entry = newline + indent + label + json.dumps(value, indent=indent_step).replace("\n", newline + indent)
    if not children:
        return f"{text[:closing].rstrip()}{entry}{newline}{outer_indent}{text[closing:]}"
    end = children[-1].end
    comments = _COMMENTS_ON_LINE.match(text, end)
    after_comments = comments.end() if comments else end
    return f"{text[:end]},{text[end:after_comments]}{entry}{text[after_comments:]}"


def remove(text: str, trail: Trail) -> str:
    """Return `text` without the member or item at `trail`, and without its comma. Comments inside it are kept."""
    plain = without_comments(text)
    opening = _value_start(plain, trail[:-1])
    children, closing = _children(plain, opening)
    index = max(number for number, child in enumerate(children) if child.key == trail[-1])
    if len(children) == 1:
        start, end = opening + 1, closing
    elif index > 0:
        start, end = children[index - 1].end, children[index].end
    else:
        start, end = children[0].start, children[1].start
    kept = _comments_in(text[start:end])
    if "//" in kept and not text.startswith(("\r", "\n"), end):
        kept += ("\r\n" if "\r\n" in text else "\n") + _indent_at(text, end)
    return text[:start] + kept + text[end:]


def _comments_in(part: str) -> str:
    """Return the comments in a part of a document, each with the white space before it."""
    kept, offset = "", 0
    for found in _STRING_OR_COMMENT.finditer(part):
        before = part[offset : found.start()]
        if found[0].startswith("/"):
            space = before[len(before.rstrip()) :]
            needs_new_line = "//" in kept and "\n" not in space
            kept += ("\n" if needs_new_line else space) + found[0]
        offset = found.end()
    return kept


def _span(text: str, trail: Trail) -> tuple[int, int]:
    plain = without_comments(text)
    start = _value_start(plain, trail)
    return start, _DECODER.raw_decode(plain, start)[1]


def _skip_space(text: str, offset: int) -> int:
    """Return the first offset from `offset` on that is not whitespace."""
    found = _SPACE.match(text, offset)
    return found.end() if found else offset


def _children(text: str, opening: int) -> tuple[list[_Child], int]:
    """Return the children of the container whose bracket is at `opening`, and the offset of its closing bracket."""
    children: list[_Child] = []
    offset = _skip_space(text, opening + 1)
    while text[offset] not in "]}":
        start, key = offset, len(children)
        if text[opening] == "{":
            key, key_end = _DECODER.raw_decode(text, offset)
            colon = _skip_space(text, key_end)
            offset = _skip_space(text, colon + 1)
        _, end = _DECODER.raw_decode(text, offset)
        children.append(_Child(key, start, offset, end))
        offset = _skip_space(text, end)
        if text[offset] == ",":
            offset = _skip_space(text, offset + 1)
    return children, offset


def _value_start(text: str, trail: Trail) -> int:
    """Return the offset of the value at `trail`. If a key is repeated, the last one is used, as in `json.loads`."""
    offset = _skip_space(text, 0)
    for key in trail:
        children, _ = _children(text, offset)
        matching = [child for child in children if child.key == key]
        offset = matching[-1].value_start
    return offset


def _indent_at(text: str, offset: int) -> str:
    """Return the indent of the line that contains `offset`."""
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip(" \t"))]
