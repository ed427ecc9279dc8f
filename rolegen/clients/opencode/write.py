"""A role as an OpenCode file. Its own path zones are not used: a moved file leaves them, and the guard sees that."""

from collections.abc import Iterator
from typing import Any

from rolegen.clients import config, header, yamlheader
from rolegen.clients.base import Conflict, RoleFile, plain_keys, reserved_keys, rights_conflicts
from rolegen.clients.opencode import read
from rolegen.spec.model import Role


def fields(role: Role) -> dict[str, Any]:
    extras = role.extras.get("opencode", {})
    values: dict[str, Any] = {"description": role.description, "mode": "subagent"}
    if "opencode" in role.models:
        values["model"] = role.models["opencode"]
    values |= extras
    needs = {"edit": role.writes, "bash": role.shell}
    own = config.table(extras, "permission")
    denied = {tool: "deny" for tool in needs if not needs[tool] and tool not in own and read.allows(values, tool)}
    return values | {"permission": own | denied} if denied else values


def render(role: Role, prompt: str) -> str:
    values = fields(role)
    maps: dict[str, Any] = {key: values.pop(key) for key in ("tools", "permission") if key in values}
    return header.document(values, prompt, nested=maps)


def conflicts(role: Role, known: frozenset[str]) -> Iterator[Conflict]:
    extras, values = role.extras["opencode"], fields(role)
    yield from reserved_keys(extras, "prompt")
    yield from header.odd_keys(extras)
    for key, fault in yamlheader.misfits(extras, read.VALUES).items():
        yield Conflict(key, f"OpenCode would not start: {fault}", "correct the value")
    yield from rights_conflicts(role, "permission", read.allows(values, "edit"), read.allows(values, "bash"))


def own_keys(file: RoleFile, write: str) -> dict[str, Any]:
    """With no `mode` a role is also a main agent."""
    keys = {"mode": "all"} | plain_keys(file, write)
    return {key: value for key, value in keys.items() if (key, value) != ("mode", "subagent")}
