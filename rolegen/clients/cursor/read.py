"""Read a role file the way Cursor does: line by line, never as YAML."""

import re

from rolegen.clients import header
from rolegen.clients.base import KEY_LIKENESS, MAX_REPORTED, Context, RoleFile, Spot, blank_role, unknown_name_help
from rolegen.core import rule_ids
from rolegen.core.findings import Fix, clip, nearest
from rolegen.core.source import Source
from rolegen.core.yamltext import scalar
from rolegen.core.yamltree import YamlError

_FLAGS = ("readonly", "is_background", "background", "force-default-model")
KEYS = ("name", "description", "model", *_FLAGS)
_RESTRICTIONS = (
    "tools",
    "allowed-tools",
    "allowedtools",
    "disallowedtools",
    "permissionmode",
    "sandbox_mode",
)
_KEY_LINE = re.compile(r"[\w-]+ *:|#|$")
READONLY_HINT = "set `readonly: true`"
_SKIPS = "Cursor skips this file"


def recognises(source: Source) -> bool:
    return ".cursor" in source.path or re.search(r"^(?:readonly|is_background):", source.text, re.MULTILINE) is not None


def parse(source: Source, context: Context) -> RoleFile:
    role = blank_role("cursor", source)
    span = _header_span(role) if header.check_encoding(role, "Cursor") else None
    if span is None:
        return role
    written = _read_lines(role, *span)
    role.name = role.values.get("name") or re.sub(r"[\s_]+", "-", role.name)
    role.description = role.values.get("description", "")
    role.rights_keys = ("tools", "readonly", "sandbox_mode")
    role.says_readonly = role.values.get("readonly", "").lower() == "true"
    role.can_edit = role.has_shell = not role.says_readonly
    for key, spot in list(written.items())[:MAX_REPORTED]:
        if key in KEYS:
            _check_value(role, key, spot, span[1])
        elif key in _RESTRICTIONS:
            _check_restriction(role, key)
        elif key not in context.known:
            close = nearest(key, KEYS, KEY_LIKENESS)
            hint = unknown_name_help(close)
            role.defect(rule_ids.UNKNOWN_KEY, role.key_place(key), f"Cursor does not know `{clip(key)}`", hint)
    return role


def _header_span(role: RoleFile) -> tuple[int, int] | None:
    """The range of the header's lines. Cursor takes the first pair of `---` lines, wherever it is."""
    source, lines = role.source, role.source.lines
    start = next((index for index, line in enumerate(lines) if line.rstrip() == "---"), len(lines))
    end = next((index for index in range(start + 1, len(lines)) if lines[index].startswith("---")), None)
    has_keys = any(line.lower().startswith(("name:", "description:")) for line in lines[start:end])
    if start and not has_keys:
        role.has_header = False
        role.drop(source.place(), f"{_SKIPS}: it has no header", "start it with `name` and `description`")
        return None
    if end is None:
        role.drop(source.place(start + 1), f"{_SKIPS}: the header is never closed", "end it with a `---` line")
        return None
    if "".join(lines[:start]).strip():
        message = "Cursor discards the text above the header, and other clients would drop the file"
        role.defect(rule_ids.FRAGILE_HEADER, source.place(), message, "make `---` the very first line")
    header.set_body(role, end + 1)
    if not role.prompt.text:
        role.drop(source.place(end + 1), f"{_SKIPS}: it has no prompt", "write one under the header")
    return start + 1, end


def _read_lines(role: RoleFile, start: int, end: int) -> dict[str, Spot]:
    """Fill in what Cursor loads. Returns the keys that the author wrote at the top level."""
    written: dict[str, Spot] = {}
    source = role.source
    for number, line in enumerate(source.lines[start:end], start + 1):
        name, colon, value = line.partition(":")
        key = name.strip().lower()
        if not colon or not key or key[0] == "#":
            continue
        spot = Spot(number, len(name) - len(name.lstrip()) + 1, len(line) - len(value.lstrip()) + 1)
        is_nested = bool(written) and spot.key_column > next(iter(written.values())).key_column
        if is_nested and key not in KEYS:
            continue
        role.values[key], role.spots[key] = value.strip(), spot
        if is_nested:
            message = f"Cursor ignores indents, and loads this as the role's own `{key}`"
            role.defect(rule_ids.MISREAD_HEADER, role.key_place(key), message, "rename it, or put its map on one line")
        elif key in written and key in KEYS:
            role.defect(
                rule_ids.FRAGILE_HEADER, role.key_place(key), f"`{key}` is given twice; the last wins", "keep one"
            )
        if not is_nested and " " not in key:
            written[key] = spot
    return written


def _check_value(role: RoleFile, key: str, spot: Spot, end: int) -> None:
    """Compare what Cursor loads with what the lines mean as YAML."""
    lines, loaded = role.source.lines, role.values[key]
    if role.spots[key] != spot:
        return
    last = spot.line
    for index in range(spot.line, end):
        if lines[index].strip() and _KEY_LINE.match(lines[index][spot.key_column - 1 :]):
            break
        is_comment = lines[index].lstrip().startswith("#") and not loaded.startswith(('"', "'", ">", "|"))
        last = index + 1 if lines[index].strip() and not is_comment else last
    if last == spot.line and loaded[:1] not in "\"'>|" and " #" not in loaded and key not in _FLAGS:
        return
    if key in _FLAGS and loaded.lower() in ("true", "false"):
        return
    try:
        node = header.read_yaml([line[spot.key_column - 1 :] for line in lines[spot.line - 1 : last]], 1)
        meant = " ".join(next(iter(node.members().values()), node).text.split())
    except YamlError:
        meant = " ".join(" ".join([loaded, *lines[spot.line : last]]).split())
    if key == "description":
        role.description = meant if last > spot.line or loaded[:1] in "\"'" else loaded
        if last == spot.line:
            return  # the quotes stay in the value, which does a description no harm
    if key in _FLAGS:
        if meant.lower() not in ("true", "yes", "on", "1", "y"):
            return
        meant = "true"
    if meant and meant != loaded and (key, meant) != ("model", "inherit"):
        _report_misread(role, key, meant, last)


def _report_misread(role: RoleFile, key: str, meant: str, last: int) -> None:
    spot, loaded = role.spots[key], role.values[key]
    if key in _FLAGS:
        text = meant
    elif key == "description":
        text = header.without_rulers(meant)
    else:
        text = scalar(meant)
    effect = {"name": ", which no caller will ask for", "readonly": ", so the role is not read-only"}
    message = f"Cursor loads `{key}` as `{clip(loaded)}`{effect.get(key, '')}"
    keeps_all = key == "description" or " #" not in loaded
    fix: Fix | None = None
    if key == "description" or text == meant:
        gap = "" if role.source.lines[spot.line - 1][spot.column - 2].isspace() else " "
        fix = header.rewrite(role.source, spot.line, spot.column, last, gap + text, safe=keeps_all)
    hint = "put the whole value on the key's line" if last > spot.line else f"write exactly `{key}: {clip(text)}`"
    role.defect(rule_ids.MISREAD_HEADER, role.place(key), message, hint, fix=fix)
    if key == "name":
        role.name = meant


def _check_restriction(role: RoleFile, key: str) -> None:
    if not role.says_readonly:
        hint = f"if it writes nothing and runs nothing, {READONLY_HINT}; Cursor has no other restriction"
        message = f"Cursor does not enforce `{key}`"
        role.defect(rule_ids.INEFFECTIVE_RESTRICTION, role.key_place(key), message, hint)
