"""Edit a spec's text, keeping its comments and quotes. ruamel is used only to edit; `yamltree` reads the values."""

import io
import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString

from rolegen.core.terminal import visible
from rolegen.core.yamltext import scalar
from rolegen.core.yamltree import parse_yaml
from rolegen.importer.spec_comments import with_comments_of
from rolegen.spec.settings import strings
from rolegen.spec.targets import DEFAULT_TARGETS, TARGETS

# The value for a key that a role must not inherit. It is written as an empty value.
NOT_INHERITED = object()
_MAX_INLINE_LINES = 20
_MAX_INLINE_CHARS = 2000
_DEFAULT_INDENT = 2
_UNLIMITED_WIDTH = 2**30


def fits_inline(prompt: str) -> bool:
    """Return whether a prompt is short and plain enough to go in the spec itself, instead of in its own file."""
    lines = prompt.split("\n")
    is_plain = all(line.isprintable() and line == line.rstrip() for line in lines) and not prompt[:1].isspace()
    return is_plain and len(lines) <= _MAX_INLINE_LINES and len(prompt) <= _MAX_INLINE_CHARS


def _styled(value: Any) -> Any:
    """Return a value as ruamel objects, with flat lists on one line, and quotes on the strings that need them."""
    if isinstance(value, dict):
        return CommentedMap({key: _styled(item) for key, item in value.items()})
    if isinstance(value, list):
        items = CommentedSeq(map(_styled, value))
        if not any(isinstance(item, dict | list) for item in value):
            items.fa.set_flow_style()
        return items
    if isinstance(value, str) and scalar(value) != value:
        return DoubleQuotedScalarString(value)
    return value


def _writer_for(text: str) -> YAML:
    """Return a YAML writer that uses the same indentation as `text`."""
    writer = YAML()
    writer.preserve_quotes, writer.width = True, _UNLIMITED_WIDTH
    # The first nested key: in "roles:\n    a:", the group is the four spaces.
    indent = re.search(r"^\w+:.*\n(?:\s*#.*\n|\n)*( +)\w", text, re.MULTILINE)
    step = len(indent[1]) if indent else _DEFAULT_INDENT
    writer.indent(mapping=step, sequence=step + 2, offset=step)
    return writer


def _styled_prompt(value: Any) -> Any:
    """Return a prompt, or each of its parts, as a `|` block if YAML can represent it that way."""
    if isinstance(value, list):
        return CommentedSeq(_styled_prompt(part) if "\n" in str(part) else _styled(part) for part in value)
    is_block = (
        isinstance(value, str) and not value[:1].isspace() and all(line.isprintable() for line in value.split("\n"))
    )
    return LiteralScalarString(value + "\n") if is_block else _styled(value)


def with_values(
    text: str,
    values: dict[tuple[str, ...], Any],
    comments: dict[tuple[str, ...], list[str]] | None = None,
    at_start: bool = False,
) -> str:
    """Return a spec's text with a value set at each key path, such as `("roles", "a", "write")`. None removes a key.

    `comments` are lines to write above the key at each path. A client's keys or a `model` map with a YAML anchor are
    copied first, so that their aliases do not change. With `at_start`, a new key goes first in its map, which keeps it
    above a comment that follows the map.
    """
    writer = _writer_for(text)
    top = writer.load(text)
    preamble = text if top is None else ""
    top = CommentedMap() if top is None else top
    for key_path, value in values.items():
        *parent_keys, last = key_path
        mapping = top
        for key in parent_keys:
            if not isinstance(mapping.get(key), dict):
                mapping[key] = CommentedMap()
            elif key in (*TARGETS, "model") and mapping[key].yaml_anchor():
                mapping[key] = _styled(dict(mapping[key]))
            if not mapping[key]:
                mapping[key].fa.set_block_style()
            mapping = mapping[key]
        if at_start and last not in mapping:
            mapping.insert(0, last, None)
        if value is None:
            mapping.pop(last, None)
        elif value is NOT_INHERITED:
            mapping[last] = None
        else:
            mapping[last] = _styled_prompt(value) if last == "prompt" else _styled(value)
    for key_path, lines in (comments or {}).items():
        _add_comment(top, key_path, lines, writer)
    return _dumped(writer, top, preamble, text)


def _add_comment(top: Any, key_path: tuple[str, ...], lines: list[str], writer: YAML) -> None:
    """Write comment lines above the key at `key_path`, or at the top of the file if the path is empty."""
    parent = top
    for key in key_path[:-1]:
        parent = parent[key]
    key = key_path[-1] if key_path else next(iter(top))
    if comment := "\n".join(visible(line) for line in lines if line):
        indent = (writer.map_indent or _DEFAULT_INDENT) * len(key_path[:-1])
        parent.yaml_set_comment_before_after_key(key, before=comment, indent=indent)


def _dumped(writer: YAML, top: Any, preamble: str, old_text: str) -> str:
    stream = io.StringIO()
    writer.dump(top, stream)
    return with_comments_of(old_text, preamble + stream.getvalue())


def with_roles(
    text: str, roles: dict[str, dict[str, Any]], comments: dict[str, list[str]], top_level: dict[str, dict[str, Any]]
) -> str:
    """Return a spec's text with `roles`, and the maps in `top_level`, added. `text` is empty for a new spec.

    `comments` are the lines to write above each role, by name. If the new roles need more clients, those are added
    to the top-level `targets`, and the existing roles get their own `targets` so that their clients do not change.
    """
    writer = _writer_for(text)
    parsed = parse_yaml(text)
    needed = {target for role in roles.values() for target in role["targets"]}
    preamble = ""
    if parsed.value is None:
        targets_before = _in_order(needed)
        top = _styled({"version": 1, "targets": targets_before})
        if text.strip():  # the file has only comments
            preamble = text.rstrip("\n") + "\n"
    else:
        targets_before = list(strings(parsed.get("targets")) or DEFAULT_TARGETS)
        top = writer.load(text)
    for key, values in top_level.items():
        if values:
            top.setdefault(key, CommentedMap()).update(_styled(values))
    spec_roles = top.setdefault("roles", CommentedMap())
    spec_roles.fa.set_block_style()
    targets_after = needed | set(targets_before)
    if targets_after != set(targets_before):
        top["targets"] = _styled(_in_order(targets_after))
        for role in spec_roles.values():
            role.setdefault("targets", _styled(targets_before))
    for name, keys in roles.items():
        spec_roles[_styled(name)] = _styled_role(keys, targets_after)
        _add_comment(top, ("roles", name), comments.get(name, []), writer)
    return _dumped(writer, top, preamble, text)


def _in_order(targets: set[str]) -> list[str]:
    return [name for name in TARGETS if name in targets]


def _styled_role(keys: dict[str, Any], spec_targets: set[str]) -> Any:
    """Return a role as ruamel objects. Its `targets` are omitted if they are the same as the spec's."""
    role = _styled(keys)
    if set(keys["targets"]) == spec_targets:
        del role["targets"]
    if "prompt" in keys and fits_inline(keys["prompt"]):
        role["prompt"] = LiteralScalarString(keys["prompt"] + "\n")
    return role
