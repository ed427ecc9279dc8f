"""Read a role file's header the way Claude Code does."""

import re

from rolegen.clients import header
from rolegen.clients.base import Context, RoleFile, Spot, blank_role
from rolegen.clients.claude.keys import check_keys
from rolegen.core.findings import Fix, clip
from rolegen.core.source import Source
from rolegen.core.yamltext import double_quoted
from rolegen.core.yamltree import Node, YamlError

FOLDER = ".claude/agents"
_PAIR = re.compile(r"([A-Za-z_-]+):[ \t]+(\S.*)")
_SPECIAL = re.compile(r"[{}\[\]*&#!|>%@`]|: ")
_DROPS = "Claude Code drops this file"


def parse(source: Source, context: Context) -> RoleFile:
    role = blank_role("claude", source)
    lines = _header_lines(role) if header.check_encoding(role, "Claude Code") else None
    top = None if lines is None else _tree(role, lines)
    if top is None:
        return role
    for key, node in top.members().items():
        role.values[key] = node.plain()
        at = node.key or node
        role.spots[key] = Spot(at.line, at.column, node.column if node.line == at.line else at.column)
    for repeated in top.repeated:
        message = f"`{clip(repeated.text)}` is given twice; the last one wins"
        role.defect("fragile-header", source.place(repeated.line, 1, len(repeated.text)), message, "keep one")
    for key in ("name", "description"):
        _require(role, key, top.get(key))
    if not source.path.endswith(".md"):
        role.drop(source.place(), f"{_DROPS}: it reads only `.md` files", "rename it to end in `.md`")
    if source.bom:
        message = "the file starts with a byte order mark, for which older versions of Claude Code drop it"
        role.defect("fragile-header", source.place(), message, "save it as UTF-8 without a BOM", "note")
    check_keys(role, context)
    return role


def _header_lines(role: RoleFile) -> list[str] | None:
    source, lines = role.source, role.source.lines
    if lines[0].rstrip() != "---":
        late = re.search(r"^[ \t]*---[ \t]*\n(?:#.*\n)*[\w-]+:", source.text[:4000], re.M)
        role.has_header = bool(late) and bool(re.search(r"^(?:name|description):", source.text[:8000], re.M))
        if late and role.has_header:
            hint = "make `---` the very first line; a comment can go inside the header, after `#`"
            role.drop(source.place(), f"{_DROPS}: the header does not start on line 1", hint)
        else:
            role.drop(source.place(), f"{_DROPS}: it has no header", "start it with `name` and `description`")
        return None
    end = next((index for index in range(1, len(lines)) if "---" in lines[index]), None)
    if end is None:
        role.drop(source.place(), f"{_DROPS}: the header is never closed", "end it with a `---` line")
        return None
    header.set_body(role, end + 1)
    before = lines[end].partition("---")[0]
    if lines[end].strip("- \t"):
        message = "Claude Code ends the header at this `---`, and loses the rest of it"
        role.defect("misread-header", source.place(end + 1, len(before) + 1, 3), message, "use a single dash")
    return [*lines[1:end], before]


def _tree(role: RoleFile, lines: list[str]) -> Node | None:
    """Strict YAML first. Failing that, Claude Code quotes the values that look like syntax and tries again."""
    source = role.source
    try:
        top = header.read_yaml(lines, 2)
    except YamlError as error:
        place = source.place(error.line, error.column, 1)
        if error.limit:
            role.drop(place, f"the header cannot be checked: {error.message}", "flatten it")
            return None
        try:
            top = header.read_yaml([_lenient(line) for line in lines], 2)
        except YamlError:
            hint = "quote the value, or put text of several lines under `description: |` and indent all of it"
            broken = _broken_values(lines)
            fix = _quoting(source, *broken[0]) if broken else None
            role.drop(place, f"{_DROPS}: the header is not valid YAML ({error.message})", hint, fix)
            return None
        _report_leniency(role, lines, error)
    else:
        for key in ("name", "description"):
            _check_whole(role, key, top.get(key))
    if not isinstance(top.value, dict):
        role.drop(source.place(2), f"{_DROPS}: the header holds no keys", "write `name: …`, with the space")
        return None
    return top


def _lenient(line: str) -> str:
    pair = _PAIR.fullmatch(line)
    if pair is None:
        return "  " * (len(line) - len(line.lstrip("\t"))) + line.lstrip("\t")
    value = pair[2].rstrip()
    if (value[0] in "\"'" and value[-1] == value[0]) or not _SPECIAL.search(value):
        return line
    if value[0] == "[" and value[-1] == "]":
        return line
    return line[: pair.start(2)] + double_quoted(value)


def _broken_values(lines: list[str]) -> list[tuple[int, int, str]]:
    """Line, column and text of each one-line value that is not YAML as it stands."""
    broken = []
    for index, line in enumerate(lines[:200]):
        pair = _PAIR.fullmatch(line)
        if pair and (index + 1 == len(lines) or re.match(r"[\w-]+:|#|$", lines[index + 1])):
            try:
                header.read_yaml([line], 1)
            except YamlError:
                broken.append((index + 2, pair.start(2) + 1, pair[2].rstrip()))
    return broken


def _quoting(source: Source, line: int, column: int, value: str) -> Fix | None:
    """Certainly right only for prose that was not meant as a list or as a quoted string already."""
    is_prose = source.lines[line - 1].startswith("description") or value[0] not in "[{"
    if not is_prose or (value[0] in "\"'" and value.count(value[0]) % 2) or "---" in source.lines[line - 1]:
        return None
    wrapped = value[0] in "\"'" and value[-1] == value[0]
    return header.rewrite(source, line, column, line, header.without_rulers(value), safe=not wrapped)


def _report_leniency(role: RoleFile, lines: list[str], error: YamlError) -> None:
    source = role.source
    message = "the header is not valid YAML, and loads only by Claude Code's leniency"
    if source.newline == "\r\n":
        message += "; with CRLF line ends, older versions drop it"
    broken = _broken_values(lines)
    for line, column, value in broken:
        fix = _quoting(source, line, column, value)
        role.defect("fragile-header", source.place(line, column, len(value)), message, "quote the value", fix=fix)
    if not broken:
        role.defect("fragile-header", source.place(error.line, error.column), message, "indent with spaces")


def _check_whole(role: RoleFile, key: str, node: Node | None) -> None:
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
        message = f"Claude Code loads the {key} as `{clip(node.text)}`: YAML takes the rest for syntax"
        place = source.place(node.line, node.column + written.find(lost), len(lost))
        role.defect("misread-header", place, message, "quote the value", fix=fix)


def _require(role: RoleFile, key: str, node: Node | None) -> None:
    if node is None:
        role.drop(role.source.place(), f"{_DROPS}: it has no `{key}`", f"add `{key}:` to the header")
    elif not isinstance(node.value, str) or not node.value.strip():
        role.drop(role.place(key), f"{_DROPS}: `{key}` is empty or is not text", "write it as text, in quotes")
    else:
        setattr(role, key, node.value.strip())
