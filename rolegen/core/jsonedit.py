"""Add to and remove from a JSON document in place, keeping every byte around the change."""

import json
import re
from typing import Any, NamedTuple

_SPACE = re.compile(r"[ \t\r\n]*")
_DECODER = json.JSONDecoder()

Trail = tuple[str | int, ...]


class _Child(NamedTuple):
    """A member or an item. `start` is where its key begins, or its value if it has none."""

    key: str | int
    start: int
    value_start: int
    end: int


def _skip(text: str, offset: int) -> int:
    found = _SPACE.match(text, offset)
    return found.end() if found else offset


def _children(text: str, opening: int) -> tuple[list[_Child], int]:
    """The children of the container that opens at `opening`, and where it closes."""
    children: list[_Child] = []
    offset = _skip(text, opening + 1)
    while text[offset] not in "]}":
        start, key = offset, len(children)
        if text[opening] == "{":
            key, offset = _DECODER.raw_decode(text, offset)
            offset = _skip(text, _skip(text, offset) + 1)
        end = _DECODER.raw_decode(text, offset)[1]
        children.append(_Child(key, start, offset, end))
        offset = _skip(text, end)
        if text[offset] == ",":
            offset = _skip(text, offset + 1)
    return children, offset


def _opening(text: str, trail: Trail) -> int:
    offset = _skip(text, 0)
    for key in trail:
        offset = [child for child in _children(text, offset)[0] if child.key == key][-1].value_start
    return offset


def _indent_at(text: str, offset: int) -> str:
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip(" \t"))]


def insert(text: str, trail: Trail, value: Any, key: str | None = None) -> str:
    """Append `value` to the container at `trail`, laid out like its neighbours."""
    opening = _opening(text, trail)
    children, closing = _children(text, opening)
    newline = "\r\n" if "\r\n" in text else "\n"
    first_indent = re.search(r"\n([ \t]+)\S", text)
    unit = first_indent[1] if first_indent else "  "
    label = "" if key is None else f"{json.dumps(key)}: "
    if children and "\n" not in text[opening : children[0].start]:
        return f"{text[: children[-1].end]}, {label}{json.dumps(value)}{text[children[-1].end :]}"
    outer = _indent_at(text, opening)
    indent = _indent_at(text, children[0].start) if children else outer + unit
    entry = newline + indent + label + json.dumps(value, indent=unit).replace("\n", newline + indent)
    if children:
        return f"{text[: children[-1].end]},{entry}{text[children[-1].end :]}"
    return f"{text[: opening + 1]}{entry}{newline}{outer}{text[closing:]}"


def remove(text: str, trail: Trail) -> str:
    """Take out the member or item at `trail`, with its comma."""
    opening = _opening(text, trail[:-1])
    children, closing = _children(text, opening)
    index = max(number for number, child in enumerate(children) if child.key == trail[-1])
    if len(children) == 1:
        return text[: opening + 1] + text[closing:]
    if index:
        return text[: children[index - 1].end] + text[children[index].end :]
    return text[: children[0].start] + text[children[1].start :]
