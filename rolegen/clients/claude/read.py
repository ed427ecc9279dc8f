"""Read a role file's header the way Claude Code does."""

import re

from rolegen.clients import header, yamlheader
from rolegen.clients.base import Context, RoleFile, blank_role
from rolegen.clients.claude.keys import check_keys
from rolegen.core import rule_ids
from rolegen.core.findings import clip
from rolegen.core.source import Source
from rolegen.core.yamltext import double_quoted
from rolegen.core.yamltree import Node, YamlError

FOLDER = ".claude/agents"
_SPECIAL = re.compile(r"[{}\[\]*&#!|>%@`]|: ")
_LONGEST_NAME = 256
_DROPS = "Claude Code drops this file"


def parse(source: Source, context: Context) -> RoleFile:
    role = blank_role("claude", source)
    lines = _header_lines(role) if header.check_encoding(role, "Claude Code") else None
    top = None if lines is None else _tree(role, lines)
    if top is None:
        return role
    yamlheader.take_values(role, top)
    for repeated in top.repeated:
        message = f"`{clip(repeated.text)}` is given twice; the last one wins"
        role.defect(rule_ids.FRAGILE_HEADER, source.place(repeated.line, 1, len(repeated.text)), message, "keep one")
    for key in ("name", "description"):
        if top.get(key) or not context.in_plugin:  # a plugin's role needs neither
            _require(role, key, top.get(key))
    if not context.in_plugin and "name" in role.values and (":" in role.name or role.name.startswith("-")):
        role.drop(role.place("name"), f"{_DROPS}: a name may not hold `:` or start with `-`", "rename the role")
    if len(role.name) > _LONGEST_NAME:
        role.drop(role.place("name"), f"{_DROPS}: its name is over {_LONGEST_NAME} characters long", "shorten it")
    if not source.path.endswith(".md"):
        role.drop(source.place(), f"{_DROPS}: it reads only `.md` files", "rename it to end in `.md`")
    if source.bom:
        message = "the file starts with a byte order mark, for which older versions of Claude Code drop it"
        role.defect(rule_ids.FRAGILE_HEADER, source.place(), message, "save it as UTF-8 without a BOM", "note")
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
        role.defect(rule_ids.MISREAD_HEADER, source.place(end + 1, len(before) + 1, 3), message, "use a single dash")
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
            broken = yamlheader.broken_values(lines)
            fix = yamlheader.quoting(source, *broken[0]) if broken else None
            role.drop(place, f"{_DROPS}: the header is not valid YAML ({error.message})", hint, fix)
            return None
        _report_leniency(role, lines, error)
    else:
        for key in ("name", "description"):
            yamlheader.check_whole(role, "Claude Code", key, top.get(key))
    if not isinstance(top.value, dict):
        role.drop(source.place(2), f"{_DROPS}: the header holds no keys", "write `name: …`, with the space")
        return None
    return top


def _lenient(line: str) -> str:
    pair = yamlheader.PAIR.fullmatch(line)
    if pair is None:
        return "  " * (len(line) - len(line.lstrip("\t"))) + line.lstrip("\t")
    value = pair[2].rstrip()
    if (value[0] in "\"'" and value[-1] == value[0]) or not _SPECIAL.search(value):
        return line
    if value[0] == "[" and value[-1] == "]":
        return line
    return line[: pair.start(2)] + double_quoted(value)


def _report_leniency(role: RoleFile, lines: list[str], error: YamlError) -> None:
    source = role.source
    message = "the header is not valid YAML, and loads only by Claude Code's leniency"
    if source.newline == "\r\n":
        message += "; with CRLF line ends, older versions drop it"
    broken = yamlheader.broken_values(lines)
    for line, column, value in broken:
        fix = yamlheader.quoting(source, line, column, value)
        role.defect(
            rule_ids.FRAGILE_HEADER, source.place(line, column, len(value)), message, "quote the value", fix=fix
        )
    if not broken:
        role.defect(rule_ids.FRAGILE_HEADER, source.place(error.line, error.column), message, "indent with spaces")


def _require(role: RoleFile, key: str, node: Node | None) -> None:
    if node is None:
        role.drop(role.source.place(), f"{_DROPS}: it has no `{key}`", f"add `{key}:` to the header")
    elif not isinstance(node.value, str) or not node.value.strip():
        role.drop(role.place(key), f"{_DROPS}: `{key}` is empty or is not text", "write it as text, in quotes")
    else:
        setattr(role, key, node.value.strip())
