"""Write and read Markdown with a YAML header between `---` lines, the format of most role files."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from rolegen.clients.base import Conflict, KeyPosition, RoleFile
from rolegen.core import rule_ids
from rolegen.core.comments import yaml_comments
from rolegen.core.findings import Edit, Fix, clip
from rolegen.core.regex import regex
from rolegen.core.source import Excerpt, Source
from rolegen.core.yamltext import double_quoted, one_line
from rolegen.core.yamltree import NO_FILE, Node, YamlError, parse_yaml
from rolegen.prose.markdown import header_end

# A comment that stops Prettier from wrapping the key below it.
KEEP_ON_ONE_LINE = "# prettier-ignore"
# Matches an unindented `key: value` line. The groups are the key and the value.
KEY_VALUE_LINE = regex(r"([A-Za-z_-]+):[ \t]+(\S.*)")
# Only this many lines of an invalid header are searched for the values that make it invalid.
_MAX_SEARCHED_LINES = 200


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
        top = read_yaml(lines, first_line=2).value if first.startswith(("-", "[")) else None
    except YamlError:
        return None
    return top if isinstance(top, list) else None


def read_header(role: RoleFile, title: str, consequence: str, repair_line: Callable[[str], str] | None = None) -> bool:
    """Fill in `role` from the header, which must start on line 1. Return whether the header could be parsed.

    `title` is the client's name in messages. `consequence` starts each message about an invalid header, as in
    "Gemini CLI drops this file". `repair_line` is for a client that changes each line of invalid YAML and tries again.
    """
    source, lines = role.source, role.source.lines
    if not check_encoding(role, title):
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
    set_prompt(role, end)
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
        top = read_yaml(lines, first_line=2)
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
                read_yaml([line], first_line=1)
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
    quoted = one_line_without_dashes(value)
    return replace_value(source, scalar.line, scalar.column, scalar.line, quoted, safe=not is_quoted)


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
        quoted = one_line_without_dashes(written)
        fix = replace_value(source, node.line, node.column, node.line, quoted, safe=not may_be_comment)
        message = f"{title} loads the {key} as `{clip(node.text)}`: YAML treats the rest as syntax"
        place = source.place(node.line, node.column + written.find(lost), len(lost))
        role.defect(rule_ids.MISREAD_HEADER, place, message, "quote the value", fix=fix)
        role.lost_text = role.defects[-1]
