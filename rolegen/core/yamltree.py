"""The one YAML reader: YAML 1.2 as a tree whose nodes know their place. Hostile input is refused early."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from rolegen.core.findings import Place
from rolegen.core.source import Source

MAX_DEPTH = 64
MAX_ALIASED_NODES = 200_000
MAX_ALIASED_TEXT = 32 * 1024 * 1024

_TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH}"
_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(r"[-+]?(?:([0-9]{1,18})|[0-9]{0,18}\.[0-9]{1,18})")
_BARE_ITEM = r"[^\W_][^\s:#,?\[\]{}]*(?: [^\s:#,?\[\]{}]+)*"
# `key: some words` or `key: [some, words]`, with nothing in it that YAML could take for syntax.
_FLAT_LINE = re.compile(
    rf"([A-Za-z][\w-]{{0,127}}): (?:([^\W_][^:#]*(?<! ))|\[({_BARE_ITEM}(?:, {_BARE_ITEM})*)\])",
)

# The source of nodes that were parsed from a bare string.
NO_FILE = Source("", "")


@dataclass(slots=True, eq=False)
class Node:
    """A scalar, a `list[Node]` or a `dict[str, Node]`. Lines and columns count from 1."""

    value: Any
    line: int
    column: int
    end_line: int = 0
    end_column: int = 0
    text: str = ""
    style: str = ""
    source: Source = NO_FILE
    key: "Node | None" = None
    repeated: "list[Node] | tuple[()]" = field(default=())

    def place(self) -> Place:
        """Where the node was written, underlined if it stands on one line."""
        if self.source is NO_FILE:
            return Place("", self.line, self.column)
        width = self.end_column - self.column if self.end_line == self.line else 0
        return self.source.place(self.line, self.column, width)

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.plain() for node in self.value]
        return self.value

    def get(self, key: str) -> "Node | None":
        return self.value.get(key) if isinstance(self.value, dict) else None

    def members(self) -> "dict[str, Node]":
        return self.value if isinstance(self.value, dict) else {}

    def members_of(self, key: str) -> "dict[str, Node]":
        """The members of the map under `key`, if there is one."""
        child = self.get(key)
        return child.members() if child else {}

    def items(self) -> "list[Node]":
        """The members of a list, or this node alone."""
        return self.value if isinstance(self.value, list) else [self]


class YamlError(Exception):
    """`opened` is where the construct that failed began; `limit` tells a refusal from bad syntax."""

    def __init__(self, message: str, line: int, column: int, opened: int = 0, limit: bool = False) -> None:
        super().__init__(message)
        self.message, self.line, self.column, self.opened, self.limit = message, line, column, opened, limit


def resolve(text: str) -> str | int | float | bool | None:
    """The value of an unquoted scalar."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] in "+-.0123456789" and (number := _NUMBER.fullmatch(text)):
        return int(text) if number[1] else float(text)
    return text


def parse_yaml(text: str, first_line: int = 1, tags: bool = True, source: Source = NO_FILE) -> Node:
    """`text` stands in `source` from `first_line` on.

    Without `tags`, a `!word` is an error: it is far more often a glob that lacks its quotes.
    """
    return _parse_flat(text, first_line, source) or _parse_events(text, first_line, tags, source)


def _parse_flat(text: str, first_line: int, source: Source) -> Node | None:
    """The tree that `_parse_events` would give, for text that is only flat lines; else None.

    Nearly every role's header is such text, so most runs never load the parser.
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
    key, text, items = flat.groups()
    column = len(key) + len(": ") + 1
    if text:
        node = _bare_scalar(text, line, column, source)
    else:
        node = Node([], line, column, line, flat.end() + 1, source=source)
        column += len("[")
        for item in items.split(", "):
            node.value.append(_bare_scalar(item, line, column, source))
            column += len(item) + len(", ")
    node.key = _bare_scalar(key, line, 1, source)
    return node


def _bare_scalar(text: str, line: int, column: int, source: Source) -> Node:
    return Node(resolve(text), line, column, line, column + len(text), text, "", source)


def _parse_events(text: str, first_line: int, tags: bool, source: Source) -> Node:
    import yaml

    builder = _Builder(first_line, tags, source)
    try:
        for event in yaml.parse(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            builder.take(event)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, first_line) from None
    except (yaml.YAMLError, ValueError):
        raise _character_error(text, yaml.reader.Reader.NON_PRINTABLE.search(text), first_line) from None
    return builder.root or Node(None, first_line, 1, source=source)


def _syntax_error(error: Any, first_line: int) -> YamlError:
    line, column = first_line, 1
    if mark := error.problem_mark or error.context_mark:
        line, column = mark.line + first_line, mark.column + 1
    message = ", ".join(filter(None, (error.context, error.problem)))
    if "depth" in message or "nest" in message:  # newer parsers have a limit of their own
        return YamlError(_TOO_DEEP, line, column, limit=True)
    opened = error.context_mark.line + first_line if error.context_mark else 0
    return YamlError(message, line, column, opened)


def _character_error(text: str, stray: re.Match[str] | None, first_line: int) -> YamlError:
    offset, what = 0, "a character"
    if stray:
        offset, what = stray.start(), f"the control character U+{ord(stray[0]):04X}"
    line, column = text.count("\n", 0, offset) + first_line, offset - text.rfind("\n", 0, offset)
    return YamlError(f"found {what} that YAML does not allow", line, column)


class _Builder:
    """Turns events into nodes without recursion, counting what aliases would expand to."""

    def __init__(self, first_line: int, tags: bool, source: Source) -> None:
        self.first_line, self.tags, self.source = first_line, tags, source
        self.root: Node | None = None
        self.open: list[tuple[Node, list[Node], str | None]] = []
        self.anchors: dict[str, Node] = {}
        self.weights: dict[Node, tuple[int, int, int]] = {}
        self.aliased_nodes = self.aliased_text = 0

    def take(self, event: Any) -> None:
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
            if len(self.open) >= MAX_DEPTH:
                raise YamlError(_TOO_DEEP, line, column, limit=True)
            empty: Any = {} if kind == "MappingStartEvent" else []
            self.open.append((Node(empty, line, column, source=self.source), [], event.anchor))
        elif kind in ("MappingEndEvent", "SequenceEndEvent"):
            node, children, anchor = self.open.pop()
            node.end_line, node.end_column = end_line, end_column
            if kind == "MappingEndEvent":
                _fill(node, children)
            else:
                node.value = children
            self.add(node, anchor)
        elif kind == "AliasEvent":
            self.add(self.expand(event.anchor, line, column), None)

    def add(self, node: Node, anchor: str | None) -> None:
        if anchor:
            self.anchors[anchor] = node
        if self.open:
            self.open[-1][1].append(node)
        elif self.root is None or self.root.value is None:
            self.root = node
        elif node.value is not None:
            raise YamlError("found a second document", node.line, node.column)

    def expand(self, anchor: str, line: int, column: int) -> Node:
        if anchor not in self.anchors:
            raise YamlError("found undefined alias", line, column)
        node = self.anchors[anchor]
        nodes, text, depth = self.weigh(node)
        self.aliased_nodes += nodes
        self.aliased_text += text
        if self.aliased_nodes > MAX_ALIASED_NODES or self.aliased_text > MAX_ALIASED_TEXT:
            limit = f"{MAX_ALIASED_NODES:,} values or {MAX_ALIASED_TEXT // 2**20} MB"
            raise YamlError(f"aliases expand past the limit of {limit}", line, column, limit=True)
        if depth + len(self.open) > MAX_DEPTH:
            raise YamlError(f"aliases nest deeper than the limit of {MAX_DEPTH}", line, column, limit=True)
        return replace(node, key=None, repeated=())

    def weigh(self, node: Node) -> tuple[int, int, int]:
        """How many nodes and characters `node` stands for, and how deep it is."""
        if not isinstance(node.value, dict | list):
            return 1, len(node.text), 0
        if node not in self.weights:
            children = node.value.values() if isinstance(node.value, dict) else node.value
            nodes, text, depth = zip((1, 0, 0), *map(self.weigh, children), strict=True)
            self.weights[node] = sum(nodes), sum(text), max(depth) + 1
        return self.weights[node]


def _fill(mapping: Node, children: list[Node]) -> None:
    """The last of a repeated key wins and is listed in `repeated`; `<<` merges."""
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
