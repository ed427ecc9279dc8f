"""Render a role as an OpenCode file, and check the keys under `opencode:` in a spec.

Zones are not rendered as OpenCode's own permissions by path. Those do not stop a patch from moving a file out of the
zone, and the guard does.
"""

from collections.abc import Iterator
from typing import Any

from rolegen.clients import config, header, yamlheader
from rolegen.clients.base import Conflict, header_of, model_key, permission_conflicts, reserved_key_conflicts
from rolegen.clients.opencode import read
from rolegen.spec.model import Role


def header_values(role: Role) -> dict[str, Any]:
    """Return the keys and values of the role's header, with `edit` and `bash` denied if the role must not have them."""
    extras = role.extras.get("opencode", {})
    values = header_of(role, "opencode", {"mode": "subagent"} | model_key(role, "opencode"), has_name=False)
    if "opencode" in role.as_written:
        return values
    spec_permissions = config.table(extras, "permission")
    denied = {}
    for tool, is_needed in (("edit", role.writes), ("bash", role.shell)):
        if not is_needed and tool not in spec_permissions and read.allows(values, tool):
            denied[tool] = "deny"
    if denied:
        values["permission"] = spec_permissions | denied
    return values


def render(role: Role, prompt: str) -> str:
    values = header_values(role)
    nested: dict[str, Any] = {key: values.pop(key) for key in ("tools", "permission") if key in values}
    return header.document(values, prompt, nested=nested)


def conflicts(role: Role, known: frozenset[str]) -> Iterator[Conflict]:
    """Yield the keys under `opencode:` that are invalid or that contradict the role."""
    extras, values = role.extras["opencode"], header_values(role)
    yield from reserved_key_conflicts(extras, "prompt")
    yield from header.invalid_key_conflicts(extras)
    for key, fault in yamlheader.value_errors(extras, read.VALUES).items():
        yield Conflict(key, f"OpenCode would not start: {fault}", "correct the value")
    yield from permission_conflicts(role, "permission", read.allows(values, "edit"), read.allows(values, "bash"))
