"""Read a role file the way Codex does."""

import re

from rolegen.clients import config, header
from rolegen.clients.base import MAX_REPORTED, Context, RoleFile, Spot, blank_role
from rolegen.clients.codex import keys
from rolegen.core import rule_ids
from rolegen.core.findings import Refusal
from rolegen.core.source import Excerpt, Source

READONLY_HINT = 'set `sandbox_mode = "read-only"`'
_DROPS = "Codex drops this role"
_KEY = re.compile(r"""[ \t]*(\[*)[ \t]*["']?([\w-]+)["']?[ \t]*(?:=[ \t]*|[.\]])""")


def recognises(source: Source) -> bool:
    return re.search(r"^developer_instructions\b", source.text, re.MULTILINE) is not None


def parse(source: Source, context: Context) -> RoleFile:
    role = blank_role("codex", source)
    if not header.check_encoding(role, "Codex"):
        return role
    try:
        role.values = config.parse_toml(source)
    except Refusal as refused:
        cause = refused.findings[0]
        return role.drop(cause.place, f"{_DROPS}: {cause.message}", cause.help)
    last_line = _locate(role)
    registered = context.settings.declared.get(source.path)
    role.name, role.description = registered or (role.name, "")
    for key, value in list(role.values.items())[:MAX_REPORTED]:
        if fault := keys.fault(key, value, context.known):
            role.drop(role.key_place(key), f"{_DROPS}: {fault[0]}", fault[1])
        elif key in ("name", "description"):
            setattr(role, key, str(value).strip())
    missing = [f"`{key}`" for key in keys.REQUIRED if key not in role.values]
    if missing and not registered:
        role.drop(
            source.place(),
            f"{_DROPS}: it has no {' and no '.join(missing)}",
            "add what is missing, or register the file under `[agents.NAME]` in .codex/config.toml",
        )
    spot = role.spots.get("developer_instructions", Spot(1, 1, 1))
    starts_below = source.lines[spot.line - 1][spot.column - 1 :].rstrip("\\ ") in ('"""', "'''")
    text = str(role.values.get("developer_instructions", "")).replace("\r\n", "\n").rstrip()
    role.prompt = Excerpt(text, source, spot.line + starts_below, last_line)
    if context.linked:
        message = "Codex lists a role that is a symbolic link, but cannot spawn it"
        role.drop(source.place(), message, "replace the link with a copy, or render the role from a spec")
    role.rights_keys = ("sandbox_mode",)
    role.says_unconfined = role.values.get("sandbox_mode") == "danger-full-access"
    role.grants_writing = role.values.get("sandbox_mode", "read-only") != "read-only"
    if role.values.get("sandbox_mode") == "read-only":
        role.says_readonly = True
        message = "Codex ignores a role's `sandbox_mode`: the role runs in its caller's sandbox, and can write"
        hint = "keep it as a statement of intent, and hold it with a spec that has `enforce: true`"
        role.defect(rule_ids.INEFFECTIVE_RESTRICTION, role.place("sandbox_mode"), message, hint)
    return role


def _locate(role: RoleFile) -> int:
    """Find each top-level key, which tomllib does not tell. Returns the prompt's last line."""
    quotes = key = ""
    in_table = False
    last_line = 0
    for number, line in enumerate(role.source.lines, 1):
        if quotes:
            quotes = "" if quotes in line else quotes
        elif found := _KEY.match(line):
            in_table = in_table or bool(found[1])
            key = found[2] if found[1] or not in_table else ""
            role.spots.setdefault(key, Spot(number, found.start(2) + 1, found.end() + 1))
            opening = line[found.end() : found.end() + 3]
            quotes = opening if opening in ('"""', "'''") and line.count(opening) == 1 else ""
        if key == "developer_instructions":
            last_line = number
    return last_line
