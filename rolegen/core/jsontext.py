"""Write JSON as formatters do, so that they find nothing to change, and branches merge line by line."""

import json
from typing import Any

_WIDTH = 80
_INDENT = "  "


def formatted(value: Any) -> str:
    return _text(value, "", 0) + "\n"


def _text(value: Any, indent: str, beside: int) -> str:
    """`beside` is the width of all else on the value's line."""
    inner = indent + _INDENT
    if not value or not isinstance(value, dict | list | tuple):
        return json.dumps(value, ensure_ascii=False)
    is_map = isinstance(value, dict)
    children = list(value.values() if isinstance(value, dict) else value)
    if not is_map and not any(child and isinstance(child, dict | list | tuple) for child in children):
        line = json.dumps(value, ensure_ascii=False)
        if beside + len(line) <= _WIDTH:
            return line
    labels = [f"{json.dumps(key, ensure_ascii=False)}: " if is_map else "" for key in value]
    lines = []
    for number, (label, child) in enumerate(zip(labels, children, strict=True), 1):
        comma = "," if number < len(children) else ""
        lines.append(f"{inner}{label}{_text(child, inner, len(inner + label + comma))}{comma}")
    opening, closing = "{}" if is_map else "[]"
    return "\n".join([opening, *lines, indent + closing])
