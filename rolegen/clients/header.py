"""Helpers to write and read Markdown with a YAML header between `---` lines, the format of most role files."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from rolegen.clients.base import Conflict, RoleFile
from rolegen.core.comments import yaml_comments
from rolegen.core.findings import Edit, Fix, clip
from rolegen.core.source import Excerpt, Source
from rolegen.core.yamltext import double_quoted, one_line
from rolegen.core.yamltree import NO_FILE, Node, parse_yaml
from rolegen.prose.markdown import header_end

# A comment that stops Prettier from wrapping the key below it.
KEEP_ON_ONE_LINE = "# prettier-ignore"


def document(
    header: dict[str, Any],
    body: str,
    format_value: Callable[[Any], str] = one_line,
    nested: dict[str, Any] | None = None,
) -> str:
    """Return the text of a Markdown file with a header.

    Each value in `header` is written on one line, because some clients read a header line by line.
    The keys in `nested` come after those, and their values are written as indented YAML blocks.
    """
    lines = [f"{key}: {format_value(value)}" for key, value in header.items()]
    lines += unfolded(nested or {}, format_value)
    return "\n".join(["---", *lines, "---", "", body, ""])


def unfolded(value: dict[str, Any] | list[Any], format_value: Callable[[Any], str]) -> list[str]:
    """Return the lines of a map or a list in YAML's block style."""
    if isinstance(value, dict):
        labelled = [(f"{format_value(key)}:", child) for key, child in value.items()]
    else:
        labelled = [("-", child) for child in value]
    lines = []
    for label, child in labelled:
        if not child or not isinstance(child, dict | list):
            lines.append(f"{label} {format_value(child)}")
            continue
        first, *rest = unfolded(child, format_value)
        lines += [f"- {first}"] if label == "-" else [label, f"  {first}"]
        lines += [f"  {line}" for line in rest]
    return lines


def one_line_without_dashes(value: Any) -> str:
    """Return a value as one line of YAML in which any `---` is escaped.

    Some clients end a header at the first `---`, even in the middle of a line.
    """
    line = one_line(value)
    if "---" not in line:
        return line
    if isinstance(value, str):
        line = double_quoted(value)
    return line.replace("--", "-\\x2d")


def invalid_key_conflicts(extras: dict[str, Any]) -> Iterator[Conflict]:
    """Yield a conflict for each client-specific key that is not a simple name such as `maxTurns` or `mcp-servers`."""
    for key in extras:
        if not re.fullmatch(r"[A-Za-z_]\w*(?:[-.]\w+)*", key):
            yield Conflict(key, f"`{clip(key)}` cannot be a header key", "use letters, digits, `-` and `_`")


def read_yaml(lines: list[str], first_line: int, source: Source = NO_FILE) -> Node:
    """Parse a header's lines as YAML. Raises `YamlError` if they are invalid.

    `first_line` is the number of `lines[0]` in the file. A header with only comments and empty lines is an empty map.
    """
    top = parse_yaml("\n".join(lines) + "\n", first_line, source=source)
    if top.value is None and all(not line or line.startswith("#") for line in lines):
        top.value = {}
    return top


def set_prompt(role: RoleFile, start: int) -> None:
    """Set the role's prompt to the file's text from the line with index `start`, without leading blank lines."""
    lines = role.source.lines
    while start < len(lines) and not lines[start].strip():
        start += 1
    role.prompt = Excerpt("\n".join(lines[start:]).rstrip(), role.source, start + 1)


def replace_value(source: Source, line: int, column: int, last_line: int, text: str, safe: bool = True) -> Fix | None:
    """Return a fix that replaces everything from `line` and `column` to the end of `last_line` with `text`.

    A comment in that range moves to a line of its own above. There is no fix if an alias needs an anchor in the range.
    """
    lines = source.lines[line - 1 : last_line]
    replaced = "\n".join(lines)[column - 1 :]
    header_text = "\n".join(source.lines[: header_end(source.lines)])
    anchors = re.findall(r"(?<!\S)&([^\s,\[\]{}]+)", replaced)
    if any(f"*{anchor}" in header_text for anchor in anchors):
        return None
    indent = lines[0][: len(lines[0]) - len(lines[0].lstrip())]
    comments = [comment.text for comment in yaml_comments("\n".join(lines))]
    moved = "".join(f"{indent}{comment}\n" for comment in comments if not _has_words(text, comment))
    end_column = len(source.lines[last_line - 1]) + 1
    more = (Edit(line, 1, line, 1, moved),) if moved else ()
    return Fix(Edit(line, column, last_line, end_column, text), safe, more)


def _has_words(text: str, comment: str) -> bool:
    return "#" in text and all(word in text for word in re.findall(r"\w+", comment))


def check_encoding(role: RoleFile, title: str) -> bool:
    """Return whether the client can read the file's encoding and line endings. If not, record that on `role`."""
    source = role.source
    if source.encoding != "utf-8":
        name = source.encoding.removesuffix("-le").removesuffix("-be").upper()
        role.drop(source.place(), f"the file is saved as {name}, which {title} cannot read", "save it as UTF-8")
    elif source.newline == "\r":
        message = f"lines end in a bare CR, which {title} cannot read"
        role.drop(source.place(), message, "save it with LF line endings")
    return role.loads
