"""Markdown with a `---` header of YAML: the format of most role files."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from rolegen.clients.base import Conflict, RoleFile
from rolegen.core.findings import Edit, Fix, clip
from rolegen.core.source import Excerpt, Source
from rolegen.core.yamltext import double_quoted, one_line
from rolegen.core.yamltree import NO_FILE, Node, parse_yaml


def document(
    header: dict[str, Any], body: str, write: Callable[[Any], str] = one_line, nested: dict[str, Any] | None = None
) -> str:
    """Every value stands on one line, because some clients read a header line by line. Those in `nested` unfold."""
    lines = [f"{key}: {write(value)}" for key, value in header.items()]
    lines += unfolded(nested or {}, write)
    return "\n".join(["---", *lines, "---", "", body, ""])


def unfolded(value: dict[str, Any] | list[Any], write: Callable[[Any], str]) -> list[str]:
    lines = []
    labels = [f"{write(key)}:" for key in value] if isinstance(value, dict) else ["-"] * len(value)
    for label, child in zip(labels, value.values() if isinstance(value, dict) else value, strict=True):
        if not child or not isinstance(child, dict | list):
            lines.append(f"{label} {write(child)}")
            continue
        first, *rest = unfolded(child, write)
        lines += [f"- {first}"] if label == "-" else [label, f"  {first}"]
        lines += [f"  {line}" for line in rest]
    return lines


def without_rulers(value: Any) -> str:
    """One line of YAML with no `---` in it: some clients end a header at the first one, even mid-line."""
    line = one_line(value)
    if "---" not in line:
        return line
    if isinstance(value, str):
        line = double_quoted(value)
    return line.replace("--", "-\\x2d")


def odd_keys(extras: dict[str, Any]) -> Iterator[Conflict]:
    for key in extras:
        if not re.fullmatch(r"[A-Za-z_]\w*(?:[-.]\w+)*", key):
            yield Conflict(key, f"`{clip(key)}` cannot be a header key", "use letters, digits, `-` and `_`")


def read_yaml(lines: list[str], first_line: int, source: Source = NO_FILE) -> Node:
    """The header as YAML. One with only comments and empty lines is a map with no keys."""
    top = parse_yaml("\n".join(lines) + "\n", first_line, source=source)
    if top.value is None and all(not line or line.startswith("#") for line in lines):
        top.value = {}
    return top


def set_body(role: RoleFile, start: int) -> None:
    """The prompt is what follows the header, from line index `start`."""
    lines = role.source.lines
    while start < len(lines) and not lines[start].strip():
        start += 1
    role.prompt = Excerpt("\n".join(lines[start:]).rstrip(), role.source, start + 1)


def rewrite(source: Source, line: int, column: int, last_line: int, text: str, safe: bool = True) -> Fix:
    """A fix that replaces a value, from `column` to the end of `last_line`. One that drops words is not safe."""
    replaced = "\n".join(source.lines[line - 1 : last_line])[column - 1 :]
    safe = safe and all(word in text for word in re.findall(r"\w+", replaced.partition("#")[2]))
    return Fix(Edit(line, column, last_line, len(source.lines[last_line - 1]) + 1, text), safe)


def check_encoding(role: RoleFile, title: str) -> bool:
    """Whether the client can make out the file at all."""
    source = role.source
    if source.encoding != "utf-8":
        name = source.encoding.removesuffix("-le").removesuffix("-be").upper()
        role.drop(source.place(), f"the file is saved as {name}, which {title} cannot read", "save it as UTF-8")
    elif source.newline == "\r":
        role.drop(source.place(), f"lines end in a bare CR, which {title} cannot read", "save it with LF ends")
    return role.loads
