"""Add roles to a spec's text, keeping the comments and quotes that it has."""

import io
import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString

from rolegen.core.terminal import visible
from rolegen.core.yamltext import scalar
from rolegen.spec.targets import DEFAULT_TARGETS, TARGETS

_MAX_INLINE_LINES = 20


def fits_inline(prompt: str) -> bool:
    lines = prompt.split("\n")
    is_plain = all(line.isprintable() and line == line.rstrip() for line in lines) and not prompt[:1].isspace()
    return is_plain and len(lines) <= _MAX_INLINE_LINES and len(prompt) <= 2000


def _styled(value: Any) -> Any:
    if isinstance(value, dict):
        return CommentedMap({key: _styled(item) for key, item in value.items()})
    if isinstance(value, list):
        items = CommentedSeq(map(_styled, value))
        if not any(isinstance(item, dict | list) for item in value):
            items.fa.set_flow_style()
        return items
    return DoubleQuotedScalarString(value) if isinstance(value, str) and scalar(value) != value else value


def _yaml(text: str) -> YAML:
    """A writer that indents as `text` does."""
    writer = YAML()
    writer.preserve_quotes, writer.width = True, 2**30
    indent = re.search(r"^\w+:.*\n(?:\s*#.*\n|\n)*( +)\w", text, re.MULTILINE)
    step = len(indent[1]) if indent else 2
    writer.indent(mapping=step, sequence=step + 2, offset=step)
    return writer


def with_roles(
    text: str, roles: dict[str, dict[str, Any]], comments: dict[str, list[str]], output: dict[str, str]
) -> str:
    """`text` is empty for a new spec. A target that is added at the top is kept from the roles already there."""
    writer = _yaml(text)
    top = writer.load(text)
    preamble = text.rstrip("\n") + "\n" if top is None and text.strip() else ""
    needed = {target for role in roles.values() for target in role["targets"]}
    if top is None:
        top = _styled({"version": 1, "targets": [name for name in TARGETS if name in needed]})
    listed = top.get("targets", DEFAULT_TARGETS)
    before = [listed] if isinstance(listed, str) else list(listed)
    if output:
        top.setdefault("output", CommentedMap()).update(output)
    present = top.setdefault("roles", CommentedMap())
    present.fa.set_block_style()
    if not needed <= set(before):
        top["targets"] = _styled([name for name in TARGETS if name in needed or name in before])
        for role in present.values():
            role.setdefault("targets", _styled(before))
    for name, keys in roles.items():
        role = present[_styled(name)] = _styled(keys)
        if set(keys["targets"]) == needed | set(before):
            del role["targets"]
        if "prompt" in keys and fits_inline(keys["prompt"]):
            role["prompt"] = LiteralScalarString(keys["prompt"] + "\n")
        if lines := list(dict.fromkeys(map(visible, filter(None, comments.get(name, ()))))):
            present.yaml_set_comment_before_after_key(name, before="\n".join(lines), indent=writer.map_indent)
    stream = io.StringIO()
    writer.dump(top, stream)
    return preamble + stream.getvalue()
