"""Write JSON in the layout that code formatters use, so that they do not change it and git can merge it by line."""

import json
from typing import Any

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
