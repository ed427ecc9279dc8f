"""Set values in the text of a YAML file. Only the lines of those values change, so the rest keeps its form."""

import io
import re
from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedSeq
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.representer import RoundTripRepresenter
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString

from rolegen.core.comments import yaml_comments
from rolegen.core.findings import refusal
from rolegen.core.terminal import visible
from rolegen.core.yamltext import Unquoted, one_line, scalar
from rolegen.core.yamltree import Node, YamlError, parse_yaml

KeyPath = tuple[str, ...]
"""The keys that lead to a value, such as `("roles", "verifier", "write")`."""

NOT_INHERITED = object()
"""The value for a key that a role must not inherit. It is written as an empty value."""

# The new lines for a range of the old ones: the start, the exclusive end, and the lines.
_Splice = tuple[int, int, list[str]]


class _Edits(dict[str, Any]):
    """The changes to one map. A value is a new value, None to remove the key, or the changes to the map under it."""


def with_values(text: str, values: dict[KeyPath, Any], comments: dict[KeyPath, list[str]] | None = None) -> str:
    """Return `text` with a value set at each key path. None removes a key.

    `comments` are lines to write above the key at each path. Raises `Refusal` if any other value would change too.
    """
    edits = _Edits()
    for key_path, value in (
        values | {path: _Edits() for path in comments or () if path and path not in values}
    ).items():
        parent = edits
        for key in key_path[:-1]:
            parent = parent.setdefault(key, _Edits())
        parent.setdefault(key_path[-1], value)
    top = parse_yaml(text)
    editor = _Editor(text, comments or {})
    wanted = _edited(top.plain(), edits)
    if editor.is_block_map(top):
        splices = list(editor.splices(top, edits, ()))
    else:  # an empty file, or one that is written like JSON
        start = len(editor.lines) if top.value is None else top.line - 1
        new_lines = [line for key, value in wanted.items() for line in editor.entry((key,), value, 0)]
        splices = [(start, len(editor.lines), editor.comments_in(start, len(editor.lines), 0) + new_lines)]
    lines = list(editor.lines)
    # Where nested maps end on one line, the new keys of the inner one go first.
    splices.sort(key=lambda splice: (*splice[:2], -_indent_of(next(filter(None, splice[2]), ""))))
    for start, end, new in reversed(splices):
        lines[start:end] = new
    result = "\n".join([*lines, ""])
    try:
        difference = _first_difference(wanted, parse_yaml(result).plain(), ())
    except YamlError:
        difference = next(iter(values))
    if difference is not None:
        message = f"this edit would also change `{'.'.join(difference)}`, which shares it through a YAML anchor"
        raise refusal(message, "make the change in the spec yourself, then render with --force")
    return result


def _edited(old: Any, new: Any) -> Any:
    if not isinstance(new, _Edits):
        return None if new is NOT_INHERITED else new
    result = dict(old) if isinstance(old, dict) else {}
    for key, value in new.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = _edited(result.get(key), value)
    return result


def _first_difference(wanted: Any, found: Any, key_path: KeyPath) -> KeyPath | None:
    if isinstance(wanted, dict) and isinstance(found, dict):
        pairs = ((key, wanted.get(key, ...), found.get(key, ...)) for key in wanted | found)
        return next(filter(None, (_first_difference(one, other, (*key_path, key)) for key, one, other in pairs)), None)
    if isinstance(wanted, list) and isinstance(found, list) and len(wanted) == len(found):
        return key_path if any(map(_first_difference, wanted, found, [key_path] * len(wanted))) else None
    if isinstance(wanted, str) and isinstance(found, str):
        return None if wanted.rstrip("\n") == found.rstrip("\n") else key_path
    return None if wanted == found else key_path


class _Editor:
    def __init__(self, text: str, comments: dict[KeyPath, list[str]]) -> None:
        self.lines = text.removesuffix("\n").split("\n") if text else []
        self.new_comments = comments
        self.old_comments = {comment.line: comment for comment in yaml_comments(text)}
        # The first nested key: in "roles:\n    a:", the group is the four spaces.
        indent = re.search(r"^\w+:.*\n(?:\s*#.*\n|\n)*( +)\w", text, re.MULTILINE)
        self.step = len(indent[1]) if indent else 2
        self.writer = YAML()
        self.writer.Representer = _Representer
        self.writer.width = 2**30
        self.writer.indent(mapping=self.step, sequence=self.step + 2, offset=self.step)

    def is_block_map(self, node: Node) -> bool:
        """Return whether this is a map with one key on each line, and not an alias or `{…}`."""
        is_alias = node.key is not None and (node.line, node.column) < (node.key.line, node.key.column)
        start = self.lines[node.line - 1][node.column - 1 :] if node.members() else "{"
        return not is_alias and not re.match(r"(?:[&!]\S+\s+)*\{", start)

    def splices(self, mapping: Node, edits: _Edits, key_path: KeyPath) -> Iterator[_Splice]:
        start = mapping.key.line if mapping.key else 0
        first = next(index for index in range(start, len(self.lines)) if self._is_code(index))
        indent = _indent_of(self.lines[first])
        end = self._end_of(start - 1, indent - 1)
        if not key_path:
            yield first, first, self._comment_lines((), indent)
        for name, new in edits.items():
            path, old = (*key_path, name), mapping.get(name)
            # A key that `<<` merged in is written elsewhere.
            key = old.key if old and old.key and first < old.key.line <= end and old.key.column == indent + 1 else None
            if old and key and isinstance(new, _Edits) and self.is_block_map(old) and _edited(old.plain(), new):
                yield key.line - 1, key.line - 1, self._comment_lines(path, indent)
                yield from self.splices(old, new, path)
                continue
            lines = [] if new is None else self.entry(path, _edited(old.plain() if old else None, new), indent)
            if key:
                last = self._end_of(key.line - 1, indent)
                yield key.line - 1, last, self.comments_in(key.line - 1, last, indent) + lines
            elif lines:
                yield end, end, [""] * (key_path == ("roles",)) + lines

    def _is_code(self, index: int) -> bool:
        line, comment = self.lines[index], self.old_comments.get(index)
        is_document_marker = line.startswith(("---", "...", "%"))
        return bool(line.strip()) and not is_document_marker and not (comment and comment.is_on_own_line)

    def _end_of(self, line: int, indent: int) -> int:
        """Return the index after the last line of the value whose key is on `line`, at `indent`."""
        end = line + 1
        for index in filter(self._is_code, range(line + 1, len(self.lines))):
            text = self.lines[index]
            continues = _indent_of(text) == indent and re.match(r"\s*(?:-(?: |$)|[]}])", text)
            if _indent_of(text) <= indent and not continues:
                break
            end = index + 1
        return end

    def comments_in(self, start: int, end: int, indent: int) -> list[str]:
        """Return the comments on lines that are replaced, as lines to write above the new ones."""
        found = (self.old_comments[index] for index in range(start, end) if index in self.old_comments)
        return [" " * indent + comment.text for comment in found]

    def _comment_lines(self, key_path: KeyPath, indent: int) -> list[str]:
        return [f"{' ' * indent}# {visible(line)}" for line in self.new_comments.get(key_path, ()) if line]

    def entry(self, key_path: KeyPath, value: Any, indent: int) -> list[str]:
        """Return the lines of one key and its value."""
        lines = self._comment_lines(key_path, indent)
        if key_path == ("roles",) and value:
            roles = (["", *self.entry((*key_path, name), keys, indent + self.step)] for name, keys in value.items())
            return [*lines, f"{' ' * indent}roles:", *[line for role in roles for line in role][1:]]
        stream = io.StringIO()
        self.writer.dump(_styled({key_path[-1]: value}), stream)
        return lines + [" " * indent + line if line else "" for line in stream.getvalue().rstrip("\n").split("\n")]


def _indent_of(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


class _Representer(RoundTripRepresenter):
    def represent_unquoted(self, text: Unquoted) -> Any:
        tag = self.dumper.resolver.resolve(ScalarNode, str(text), (True, False))
        return self.represent_scalar(str(tag), str(text))

    def represent_number(self, number: float) -> Any:
        return self.represent_scalar("tag:yaml.org,2002:float", one_line(number))


_Representer.add_representer(Unquoted, _Representer.represent_unquoted)
_Representer.add_representer(float, _Representer.represent_number)


def _styled(value: Any, is_prose: bool = False) -> Any:
    """Return a value as ruamel objects: flat lists on one line, prose in `|` blocks, and quotes where needed."""
    if isinstance(value, dict):
        return {_styled(key): _styled(item, key in ("prompt", "description")) for key, item in value.items()}
    if isinstance(value, list):
        items = CommentedSeq(_styled(item, is_prose) for item in value)
        if not is_prose and not any(isinstance(item, dict | list) for item in value):
            items.fa.set_flow_style()
        return items
    if not isinstance(value, str) or (scalar(value) == value):
        return value
    is_printable = all(line.isprintable() for line in value.split("\n"))
    if is_prose and "\n" in value and is_printable and not value[:1].isspace():
        return LiteralScalarString(value.rstrip("\n") + "\n")
    return DoubleQuotedScalarString(value)
