"""Read a `---` header as YAML, for the clients that do."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from rolegen.clients import header
from rolegen.clients.base import RoleFile, Spot
from rolegen.core import rule_ids
from rolegen.core.findings import Fix, clip
from rolegen.core.source import Source
from rolegen.core.yamltree import Node, YamlError
from rolegen.prose.markdown import header_end

PAIR = re.compile(r"([A-Za-z_-]+):[ \t]+(\S.*)")


class Expected(NamedTuple):
    """What a key's value must be, in words and as a test."""

    words: str
    fits: Callable[[Any], bool]


TEXT = Expected("text", lambda value: isinstance(value, str))
FLAG = Expected("`true` or `false`", lambda value: isinstance(value, bool))
NUMBER = Expected("a number", lambda value: type(value) in (int, float))
COUNT = Expected("a whole number above 0", lambda value: type(value) is int and value > 0)
MAP = Expected("a map", lambda value: isinstance(value, dict))
MAPS = Expected("a map of maps", lambda value: isinstance(value, dict) and all(map(MAP.fits, value.values())))
TEXTS = Expected("a list", lambda value: isinstance(value, list) and all(map(TEXT.fits, value)))


def one_of(*words: str) -> Expected:
    return Expected(f"one of {', '.join(words)}", lambda value: value in words)


def misfits(values: dict[str, Any], expected: dict[str, Expected]) -> dict[str, str]:
    """For each key with a wrong value, what is wrong."""
    wrong = [key for key in expected if key in values and not expected[key].fits(values[key])]
    return {key: f"`{key}` must be {expected[key].words}" for key in wrong}


def read(role: RoleFile, title: str, fate: str, mend: Callable[[str], str] | None = None) -> bool:
    """Fill in the role from a header that must open the file. `fate` says what the client does with a broken one.

    `mend` is what the client does to each line before it tries again.
    """
    source, lines = role.source, role.source.lines
    if not header.check_encoding(role, title):
        return False
    if lines[0].rstrip() != "---":
        role.has_header = (
            re.search(r"^---\s*\n(?:.*\n){0,9}(?:name|description):", source.text[:4000], re.M) is not None
        )
        cause = "the header does not start on line 1" if role.has_header else "it has no header"
        role.drop(source.place(), f"{fate}: {cause}", "make `---` the very first line, with `description` under it")
        return False
    end = header_end(lines)
    if not end:
        role.drop(source.place(), f"{fate}: the header is never closed", "end it with a `---` line")
        return False
    header.set_body(role, end)
    top = _tree(role, fate, lines[1 : end - 1], mend)
    if top is None:
        return False
    take_values(role, top)
    for repeated in top.repeated:
        role.drop(
            source.place(repeated.line, 1, len(repeated.text)),
            f"{fate}: `{clip(repeated.text)}` is given twice",
            "keep one",
        )
    for key in ("name", "description"):
        check_whole(role, title, key, top.get(key))
        if isinstance(role.values.get(key), str) and role.values[key].strip():
            setattr(role, key, role.values[key].strip())
    return True


def _tree(role: RoleFile, fate: str, lines: list[str], mend: Callable[[str], str] | None) -> Node | None:
    try:
        top = header.read_yaml(lines, 2)
    except YamlError as error:
        if mend and not error.limit:
            return _tree(role, fate, [mend(line) for line in lines], None)
        broken = broken_values(lines)
        place, message = (
            role.source.place(error.line, error.column, 1),
            f"{fate}: the header is not valid YAML ({error.message})",
        )
        role.drop(place, message, "quote the value", quoting(role.source, *broken[0]) if broken else None)
        return None
    if not isinstance(top.value, dict):
        role.drop(role.source.place(2), f"{fate}: the header holds no keys", "write `description: …`, with the space")
        return None
    return top


def take_values(role: RoleFile, top: Node) -> None:
    for key, node in top.members().items():
        role.values[key] = node.plain()
        at = node.key or node
        role.spots[key] = Spot(at.line, at.column, node.column if node.line == at.line else at.column)


def broken_values(lines: list[str]) -> list[tuple[int, int, str]]:
    """Line, column and text of each one-line value that is not YAML as it stands."""
    broken = []
    for index, line in enumerate(lines[:200]):
        pair = PAIR.fullmatch(line)
        if pair and (index + 1 == len(lines) or re.match(r"[\w-]+:|#|$", lines[index + 1])):
            try:
                header.read_yaml([line], 1)
            except YamlError:
                broken.append((index + 2, pair.start(2) + 1, pair[2].rstrip()))
    return broken


def quoting(source: Source, line: int, column: int, value: str) -> Fix | None:
    """Certainly right only for prose that was not meant as a list or as a quoted string already."""
    is_prose = source.lines[line - 1].startswith("description") or value[0] not in "[{"
    if not is_prose or (value[0] in "\"'" and value.count(value[0]) % 2) or "---" in source.lines[line - 1]:
        return None
    wrapped = value[0] in "\"'" and value[-1] == value[0]
    return header.rewrite(source, line, column, line, header.without_rulers(value), safe=not wrapped)


def check_whole(role: RoleFile, title: str, key: str, node: Node | None) -> None:
    """An unquoted value loses what follows ` #`, and a leading `&word` or `!word`."""
    if node is None or node.style or isinstance(node.value, dict | list) or node.line != node.end_line:
        return
    source = role.source
    written = source.lines[node.line - 1][node.column - 1 :].strip()
    if written == node.text or "---" in written or (node.key and node.key.line > node.line):
        return
    lost = written.removeprefix(node.text).strip()
    is_comment = lost.startswith("# ") and (key == "name" or node.text.endswith((".", "!", "。")))
    is_anchor = written.startswith("&") and "*" + written[1:].partition(" ")[0] in source.text
    if node.text and not is_comment and not is_anchor:
        fix = header.rewrite(
            source,
            node.line,
            node.column,
            node.line,
            header.without_rulers(written),
            not lost.startswith("# "),
        )
        message = f"{title} loads the {key} as `{clip(node.text)}`: YAML takes the rest for syntax"
        place = source.place(node.line, node.column + written.find(lost), len(lost))
        role.defect(rule_ids.MISREAD_HEADER, place, message, "quote the value", fix=fix)
