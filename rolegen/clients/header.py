"""The `---` header that Claude Code and Cursor both use."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from rolegen.clients.base import Conflict, RoleFile
from rolegen.core.findings import Edit, Fix, clip
from rolegen.core.source import Excerpt, Source
from rolegen.core.yamltext import double_quoted, one_line
from rolegen.core.yamltree import Node, parse_yaml, resolve

_WORDS = r"[^\W_][^\s:#,\[\]{}]*(?: [^\s:#,\[\]{}]+)*"
_SIMPLE = re.compile(
    rf"([A-Za-z][\w-]*): (?:([^\W_][^:#]*(?<! ))|\[({_WORDS}(?:, {_WORDS})*)\])",
)


def document(header: dict[str, Any], body: str, write: Callable[[Any], str] = one_line) -> str:
    """Every value stands on one line, because Cursor reads a header line by line."""
    lines = "".join(f"{key}: {write(value)}\n" for key, value in header.items())
    return f"---\n{lines}---\n\n{body}\n"


def without_rulers(value: Any) -> str:
    """One line of YAML with no `---` in it: Claude Code ends a header at the first one, even mid-line."""
    line = one_line(value)
    if "---" not in line:
        return line
    return (double_quoted(value) if isinstance(value, str) else line).replace("--", "-\\x2d")


def odd_keys(extras: dict[str, Any]) -> Iterator[Conflict]:
    for key in extras:
        if not re.fullmatch(r"[A-Za-z_]\w*(?:[-.]\w+)*", key):
            yield Conflict(key, f"`{clip(key)}` cannot be a header key", "use letters, digits, `-` and `_`")


def read_yaml(lines: list[str], first_line: int) -> Node:
    """The header as YAML. Nearly all are plain `key: value` lines, which need no parser."""
    members: dict[str, Node] = {}
    for number, line in enumerate(lines, first_line):
        simple = _SIMPLE.fullmatch(line) if line.isprintable() else None
        if simple and simple[1] not in members:
            key, text, items = simple.groups()
            node = Node(None, number, len(key) + 3, number, len(line) + 1, text or "", key=Node(key, number, 1))
            if text:
                node.value = resolve(text)
            else:
                node.value = [Node(resolve(item), number, node.column, text=item) for item in items.split(", ")]
            members[key] = node
        elif line and not (line[0] == "#" and line.isprintable()):
            return parse_yaml("\n".join(lines) + "\n", first_line)
    return Node(members, first_line, 1)


def set_body(role: RoleFile, start: int) -> None:
    """The prompt is what follows the header, from line index `start`."""
    lines = role.source.lines
    while start < len(lines) and not lines[start].strip():
        start += 1
    role.prompt = Excerpt("\n".join(lines[start:]).rstrip(), role.source, start + 1)


def rewrite(source: Source, line: int, column: int, last_line: int, text: str, safe: bool = True) -> Fix:
    """A fix that replaces a value, from `column` to the end of `last_line`."""
    return Fix(Edit(line, column, last_line, len(source.lines[last_line - 1]) + 1, text), safe)


def check_encoding(role: RoleFile, title: str) -> bool:
    """Whether the client can make out the file at all."""
    source = role.source
    if source.encoding != "utf-8":
        name = source.encoding[:6].upper()
        role.drop(source.place(), f"the file is saved as {name}, which {title} cannot read", "save it as UTF-8")
    elif source.newline == "\r":
        role.drop(source.place(), f"lines end in a bare CR, which {title} cannot read", "save it with LF ends")
    return role.loads
