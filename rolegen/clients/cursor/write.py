"""A role as a Cursor file."""

from collections.abc import Iterator
from typing import Any

from rolegen.clients import header
from rolegen.clients.base import Conflict, RoleFile, reserved_keys
from rolegen.core import rule_ids
from rolegen.core.yamltree import YamlError, resolve
from rolegen.prose.markdown import header_end
from rolegen.spec.model import Role


def is_readonly(role: Role) -> bool:
    """`readonly` also takes the shell away, so it suits only a role that needs neither."""
    return role.extras.get("cursor", {}).get("readonly", not role.writes and not role.shell) is True


def render(role: Role, prompt: str) -> str:
    values: dict[str, Any] = {"name": role.name, "description": role.description}
    values["model"] = role.models.get("cursor", "inherit")
    if is_readonly(role):
        values["readonly"] = True
    return header.document(values | role.extras.get("cursor", {}), prompt)


def conflicts(role: Role, known: frozenset[str]) -> Iterator[Conflict]:
    extras = role.extras["cursor"]
    yield from reserved_keys(extras)
    yield from header.odd_keys(extras)
    for key, value in extras.items():
        if key.lower() != "readonly":
            continue
        if key != "readonly" or not isinstance(value, bool):
            yield Conflict(key, "`readonly` must be `true` or `false`", "remove it: rolegen sets it from `write`")
        elif value and role.write in ("zone", "anywhere"):
            hint = "remove it, or say `write: none`"
            yield Conflict(
                key, "`readonly: true` keeps the role out of its own zone", hint, rule_ids.UNWRITABLE_VERDICT
            )
        elif not value and not role.writes and not role.shell:
            hint = "remove it; if the role must run commands, say `shell: true`"
            yield Conflict(key, "`readonly: false` undoes `write: none`", hint, rule_ids.MISSING_WRITE_SCOPE)


def own_keys(file: RoleFile, write: str) -> dict[str, Any]:
    """The header as its author meant it, where it is YAML; else as Cursor reads it."""
    lines = file.source.lines
    try:
        keys = header.read_yaml(lines[1 : max(header_end(lines) - 1, 1)], 2).plain()
    except YamlError:
        keys = None
    if not keys or not isinstance(keys, dict):
        keys = {key: resolve(value) for key, value in file.values.items() if " " not in key}
    keys = {key: value for key, value in keys.items() if key.lower() not in ("name", "description", "readonly")}
    is_meant = file.values.get("readonly", "").lower().strip("\"'").startswith(("true", "yes"))
    if is_meant and write != "zone":
        keys["readonly"] = True
    elif "readonly" in file.values and write != "none":
        keys["readonly"] = False
    return keys
