"""Parse YAML 1.2 into a tree of nodes that have line and column numbers.

Nesting and alias expansion are limited, so that a small file cannot use up the stack or the memory.
"""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from rolegen.core.findings import Place
from rolegen.core.regex import regex
from rolegen.core.source import Source
from rolegen.core.yamltext import as_typed

MAX_DEPTH = 64
MAX_ALIASED_NODES = 200_000
MAX_ALIASED_TEXT = 32 * 1024 * 1024

_TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH}"
# The unquoted words that are null or a boolean.
_KEYWORDS: dict[str, bool | None] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
# "12", "-1.5" or ".5". The group is set only for an integer.
_NUMBER = regex(r"[-+]?(?:([0-9]{1,18})|[0-9]{0,18}\.[0-9]{1,18})")
# An unquoted item of a `[…]` list that contains no YAML syntax: "Read", "two words".
_PLAIN_ITEM = r"[^\W_][^\s:#,?\[\]{}]*(?: [^\s:#,?\[\]{}]+)*"
# `key: some words` or `key: [some, words]`, with no other YAML syntax in it.
# The groups are the key, the scalar value, and the text between the brackets.
_FLAT_LINE = regex(
    rf"([A-Za-z][\w-]{{0,127}}): (?:([^\W_][^:#]*(?<! ))|\[({_PLAIN_ITEM}(?:, {_PLAIN_ITEM})*)\])",
)

# The source of nodes that were parsed from a string and not from a file.
NO_FILE = Source("", "")


@dataclass(slots=True, eq=False)
class Node:
    """A YAML value and its position. Lines and columns count from 1."""

    value: Any
    """A scalar, a `list[Node]` or a `dict[str, Node]`."""
    line: int
    column: int
    end_line: int = 0
    end_column: int = 0
    """The column just after the value."""
    text: str = ""
    """A scalar's text before it is converted: "1.0" for the number 1.0."""
    style: str = ""
    """How a scalar was written: its quote character, `|` or `>`. It is empty for an unquoted scalar."""
    source: Source = NO_FILE
    key: "Node | None" = None
    """For a value in a map, the node of its key."""
    repeated: "list[Node] | tuple[()]" = field(default=())
    """For a map, the keys that repeat an earlier key."""

    def place(self) -> Place:
        """Return the node's place in its file. The value is underlined if it is on one line."""
        if self.source is NO_FILE:
            return Place("", self.line, self.column)
        width = self.end_column - self.column if self.end_line == self.line else 0
        return self.source.place(self.line, self.column, width)

    def plain(self) -> Any:
        """Return the value as ordinary dicts, lists and scalars, without positions."""
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.plain() for node in self.value]
        return self.value

    def get(self, key: str) -> "Node | None":
        """Return the value of `key`, or None if the key is missing or this node is not a map."""
        return self.value.get(key) if isinstance(self.value, dict) else None

    def members(self) -> "dict[str, Node]":
        """Return the entries of this map, or an empty dict if this node is not a map."""
        return self.value if isinstance(self.value, dict) else {}

    def members_of(self, key: str) -> "dict[str, Node]":
        """Return the entries of the map under `key`, or an empty dict if there is no such map."""
        child = self.get(key)
        return child.members() if child else {}

    def items(self) -> "list[Node]":
        """Return the items of this list. Any other node is treated as a list of one item."""
        return self.value if isinstance(self.value, list) else [self]


class YamlError(Exception):
    """The text is not valid YAML, or it exceeds a limit."""

    def __init__(self, message: str, line: int, column: int, opened: int = 0, limit: bool = False) -> None:
        super().__init__(message)
        self.message = message
        self.line = line
        self.column = column
        self.opened = opened
        """The line on which the construct with the error starts, such as an unclosed quote. It is 0 if unknown."""
        self.limit = limit
        """Whether the cause is a limit on nesting or aliases, and not a syntax error."""


def resolve(text: str) -> str | int | float | bool | None:
    """Return the value of an unquoted scalar: null, a boolean, a number, or else the text itself."""
    if text in _KEYWORDS:
        return _KEYWORDS[text]
    number = _NUMBER.fullmatch(text) if text[0] in "+-.0123456789" else None
    if number:
        return int(text) if number[1] else float(text)
    return as_typed(text)


def parse_yaml(text: str, first_line: int = 1, tags: bool = True, source: Source = NO_FILE) -> Node:
    """Return the root node of `text`, which starts at line `first_line` of `source`. Raises `YamlError`.

    If `tags` is false, a `!word` is an error, because it is far more often a glob without quotes than a YAML tag.
    """
    return _parse_flat(text, first_line, source) or _parse_events(text, first_line, tags, source)


def _parse_flat(text: str, first_line: int, source: Source) -> Node | None:
    """Return the same tree as `_parse_events` if `text` has only simple `key: value` lines, and otherwise None.

    This is a fast path. Nearly every role's header is this simple, so most runs do not need to import PyYAML.
    """
    *lines, unterminated = text.split("\n")
    if unterminated:
        return None
    members: dict[str, Node] = {}
    for number, line in enumerate(lines, first_line):
        if not line.isprintable():
            return None
        if not line or line[0] == "#":
            continue
        flat = _FLAT_LINE.fullmatch(line)
        if flat is None or flat[1] in members:
            return None
        members[flat[1]] = _flat_member(flat, number, source)
    if not members:
        return None
    start = next(iter(members.values())).line
    return Node(members, start, 1, first_line + len(lines), 1, source=source)


def _flat_member(flat: re.Match[str], line: int, source: Source) -> Node:
    """Return the node for the value in a match of `_FLAT_LINE`."""
    key, text, items = flat.groups()
    column = len(key) + len(": ") + 1
    if text:
        node = _unquoted_scalar(text, line, column, source)
    else:
        node = Node([], line, column, line, flat.end() + 1, source=source)
        column += len("[")
        for item in items.split(", "):
            node.value.append(_unquoted_scalar(item, line, column, source))
            column += len(item) + len(", ")
    node.key = _unquoted_scalar(key, line, 1, source)
    return node


def _unquoted_scalar(text: str, line: int, column: int, source: Source) -> Node:
    return Node(resolve(text), line, column, line, column + len(text), text, "", source)


def _parse_events(text: str, first_line: int, tags: bool, source: Source) -> Node:
    """Return the tree for any YAML text, built from the events of PyYAML's parser."""
    import yaml

    builder = _Builder(first_line, tags, source)
    try:
        for event in yaml.parse(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            builder.handle_event(event)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, first_line) from None
    except (yaml.YAMLError, ValueError):
        raise _character_error(text, yaml.reader.Reader.NON_PRINTABLE.search(text), first_line) from None
    return builder.root or Node(None, first_line, 1, source=source)


def _syntax_error(error: Any, first_line: int) -> YamlError:
    """Return the `YamlError` for an error from PyYAML."""
    line, column = first_line, 1
    if mark := error.problem_mark or error.context_mark:
        line, column = mark.line + first_line, mark.column + 1
    message = ", ".join(filter(None, (error.context, error.problem)))
    if "depth" in message or "nest" in message:  # Newer versions of the parser have their own nesting limit.
        return YamlError(_TOO_DEEP, line, column, limit=True)
    opened = error.context_mark.line + first_line if error.context_mark else 0
    return YamlError(message, line, column, opened)


def _character_error(text: str, bad_char: re.Match[str] | None, first_line: int) -> YamlError:
    """Return the error for a character that YAML does not allow. `bad_char` is the character, if it was found."""
    offset, what = 0, "a character"
    if bad_char:
        offset, what = bad_char.start(), f"the control character U+{ord(bad_char[0]):04X}"
    line = text.count("\n", 0, offset) + first_line
    column = offset - text.rfind("\n", 0, offset)
    return YamlError(f"found {what} that YAML does not allow", line, column)


class _Builder:
    """A builder of nodes from parser events. It enforces the limits on nesting and on the expansion of aliases."""

    def __init__(self, first_line: int, tags: bool, source: Source) -> None:
        self.first_line, self.tags, self.source = first_line, tags, source
        self.root: Node | None = None
        self.stack: list[tuple[Node, list[Node], str | None]] = []
        """The maps and lists that have started but not ended, each with its children so far and its anchor."""
        self.anchors: dict[str, Node] = {}
        self.sizes: dict[Node, tuple[int, int, int]] = {}
        """The cached results of `measure`."""
        self.aliased_nodes = 0
        self.aliased_chars = 0

    def handle_event(self, event: Any) -> None:
        kind = type(event).__name__
        line, column = event.start_mark.line + self.first_line, event.start_mark.column + 1
        end_line, end_column = event.end_mark.line + self.first_line, event.end_mark.column + 1
        if not self.tags and (getattr(event, "tag", None) or "").startswith("!"):
            raise YamlError("found a tag", line, column)
        if kind == "ScalarEvent":
            style = event.style or ""
            value = event.value if style or event.tag else resolve(event.value)
            self.add(Node(value, line, column, end_line, end_column, event.value, style, self.source), event.anchor)
        elif kind in ("MappingStartEvent", "SequenceStartEvent"):
            if len(self.stack) >= MAX_DEPTH:
                raise YamlError(_TOO_DEEP, line, column, limit=True)
            empty: Any = {} if kind == "MappingStartEvent" else []
            self.stack.append((Node(empty, line, column, source=self.source), [], event.anchor))
        elif kind in ("MappingEndEvent", "SequenceEndEvent"):
            node, children, anchor = self.stack.pop()
            node.end_line, node.end_column = end_line, end_column
            if kind == "MappingEndEvent":
                _fill_map(node, children)
            else:
                node.value = children
            self.add(node, anchor)
        elif kind == "AliasEvent":
            self.add(self.expand_alias(event.anchor, line, column), None)

    def add(self, node: Node, anchor: str | None) -> None:
        """Add a finished node to the innermost open map or list, or make it the root."""
        if anchor:
            self.anchors[anchor] = node
        if self.stack:
            self.stack[-1][1].append(node)
        elif self.root is None or self.root.value is None:
            self.root = node
        elif node.value is not None:
            raise YamlError("found a second document", node.line, node.column)

    def expand_alias(self, anchor: str, line: int, column: int) -> Node:
        """Return a shallow copy of the node that an alias refers to. Raises `YamlError` if that exceeds a limit."""
        if anchor not in self.anchors:
            raise YamlError("found undefined alias", line, column)
        node = self.anchors[anchor]
        nodes, chars, depth = self.measure(node)
        self.aliased_nodes += nodes
        self.aliased_chars += chars
        if self.aliased_nodes > MAX_ALIASED_NODES or self.aliased_chars > MAX_ALIASED_TEXT:
            limit = f"{MAX_ALIASED_NODES:,} values or {MAX_ALIASED_TEXT // 2**20} MB"
            raise YamlError(f"aliases expand past the limit of {limit}", line, column, limit=True)
        if depth + len(self.stack) > MAX_DEPTH:
            raise YamlError(f"aliases nest deeper than the limit of {MAX_DEPTH}", line, column, limit=True)
        return replace(node, key=None, repeated=())

    def measure(self, node: Node) -> tuple[int, int, int]:
        """Return the number of nodes, the number of characters and the depth of `node`, with its aliases expanded."""
        if not isinstance(node.value, dict | list):
            return 1, len(node.text), 0
        if node not in self.sizes:
            children = node.value.values() if isinstance(node.value, dict) else node.value
            nodes, chars, depth = 1, 0, 1
            for child_nodes, child_chars, child_depth in map(self.measure, children):
                nodes += child_nodes
                chars += child_chars
                depth = max(depth, child_depth + 1)
            self.sizes[node] = nodes, chars, depth
        return self.sizes[node]


def _fill_map(mapping: Node, children: list[Node]) -> None:
    """Fill a map node from `children`, in which keys and values alternate.

    If a key is repeated, its last value is used and the key is added to `repeated`. The merge key `<<` adds those
    entries of other maps that this map does not have.
    """
    merged: list[Node] = []
    repeated: list[Node] = []
    for key, value in zip(children[::2], children[1::2], strict=True):
        if isinstance(key.value, dict | list):
            raise YamlError("found a list or a map where a key belongs", key.line, key.column)
        if key.text == "<<" and not key.style:
            merged += value.items()
            continue
        if key.text in mapping.value:
            repeated.append(key)
        value.key = key
        mapping.value[key.text] = value
    for other in merged:
        if not isinstance(other.value, dict):
            raise YamlError("`<<` can only merge a map", other.line, other.column)
        for name, value in other.value.items():
            mapping.value.setdefault(name, value)
    mapping.repeated = repeated
