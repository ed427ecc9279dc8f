"""Edit a spec's text, keeping its comments and quotes. ruamel only edits: `yamltree` reads the values."""

import io
import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString

from rolegen.core.terminal import visible
from rolegen.core.yamltext import scalar
from rolegen.core.yamltree import parse_yaml
from rolegen.spec.settings import strings
from rolegen.spec.targets import DEFAULT_TARGETS, TARGETS

_MAX_INLINE_LINES = 20
_MAX_INLINE_CHARS = 2000
_USUAL_INDENT = 2
_NEVER_FOLD = 2**30


def fits_inline(prompt: str) -> bool:
    lines = prompt.split("\n")
    is_plain = all(line.isprintable() and line == line.rstrip() for line in lines) and not prompt[:1].isspace()
    return is_plain and len(lines) <= _MAX_INLINE_LINES and len(prompt) <= _MAX_INLINE_CHARS


def _styled(value: Any) -> Any:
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


def _yaml(text: str) -> YAML:
    """A writer that indents as `text` does."""
    writer = YAML()
    writer.preserve_quotes, writer.width = True, _NEVER_FOLD
    indent = re.search(r"^\w+:.*\n(?:\s*#.*\n|\n)*( +)\w", text, re.MULTILINE)
    step = len(indent[1]) if indent else _USUAL_INDENT
    writer.indent(mapping=step, sequence=step + 2, offset=step)
    return writer


def _text_styled(value: Any) -> Any:
    """A prompt, or each part of one, as a block where YAML can hold it as one."""
    if isinstance(value, list):
        return CommentedSeq(map(_text_styled, value))
    is_block = (
        isinstance(value, str) and not value[:1].isspace() and all(line.isprintable() for line in value.split("\n"))
    )
    return LiteralScalarString(value + "\n") if is_block else _styled(value)


def with_values(text: str, values: dict[tuple[str, ...], Any]) -> str:
    """Set the value at each trail of keys, or with None remove it. What an alias shares with others is copied first."""
    writer = _yaml(text)
    top = writer.load(text)
    preamble = text if top is None else ""
    top = CommentedMap() if top is None else top
    for (*trail, last), value in values.items():
        holder = top
        for key in trail:
            if not isinstance(holder.get(key), dict):
                holder[key] = CommentedMap()
            elif key in (*TARGETS, "model") and holder[key].yaml_anchor():
                holder[key] = _styled(dict(holder[key]))
            if not holder[key]:
                holder[key].fa.set_block_style()
            holder = holder[key]
        if value is None:
            holder.pop(last, None)
        else:
            holder[last] = _text_styled(value) if last == "prompt" else _styled(value)
    stream = io.StringIO()
    writer.dump(top, stream)
    return preamble + stream.getvalue()


def with_roles(
    text: str, roles: dict[str, dict[str, Any]], comments: dict[str, list[str]], output: dict[str, str]
) -> str:
    """`text` is empty for a new spec. A target that is added at the top is kept from the roles already there."""
    writer = _yaml(text)
    written = parse_yaml(text)
    needed = {target for role in roles.values() for target in role["targets"]}
    preamble = ""
    if written.value is None:
        targets_before = _in_order(needed)
        top = _styled({"version": 1, "targets": targets_before})
        if text.strip():  # only comments
            preamble = text.rstrip("\n") + "\n"
    else:
        targets_before = list(strings(written.get("targets")) or DEFAULT_TARGETS)
        top = writer.load(text)
    if output:
        top.setdefault("output", CommentedMap()).update(output)
    present = top.setdefault("roles", CommentedMap())
    present.fa.set_block_style()
    targets_after = needed | set(targets_before)
    if targets_after != set(targets_before):
        top["targets"] = _styled(_in_order(targets_after))
        for role in present.values():
            role.setdefault("targets", _styled(targets_before))
    for name, keys in roles.items():
        present[_styled(name)] = _styled_role(keys, targets_after)
        if comment := _comment(comments.get(name, [])):
            present.yaml_set_comment_before_after_key(name, before=comment, indent=writer.map_indent)
    stream = io.StringIO()
    writer.dump(top, stream)
    return preamble + stream.getvalue()


def _in_order(targets: set[str]) -> list[str]:
    return [name for name in TARGETS if name in targets]


def _styled_role(keys: dict[str, Any], spec_targets: set[str]) -> Any:
    role = _styled(keys)
    if set(keys["targets"]) == spec_targets:
        del role["targets"]
    if "prompt" in keys and fits_inline(keys["prompt"]):
        role["prompt"] = LiteralScalarString(keys["prompt"] + "\n")
    return role


def _comment(notes: list[str]) -> str:
    """Each note once, on a line of its own."""
    lines = [visible(note) for note in notes if note]
    return "\n".join(dict.fromkeys(lines))
