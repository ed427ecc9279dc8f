"""A role as a Gemini CLI file."""

from collections.abc import Iterator
from typing import Any

from rolegen.clients import header
from rolegen.clients.base import Conflict, reserved_keys, rights_conflicts
from rolegen.clients.gemini import read
from rolegen.spec.model import Role


def fields(role: Role) -> dict[str, Any]:
    values: dict[str, Any] = {"name": role.name, "description": role.description}
    if not (role.writes and role.shell):
        values["tools"] = [
            *read.HARMLESS,
            "mcp_*",
            *(read.EDITING if role.writes else ()),
            *([read.SHELL] if role.shell else ()),
        ]
    if "gemini" in role.models:
        values["model"] = role.models["gemini"]
    return values | role.extras.get("gemini", {})


def render(role: Role, prompt: str) -> str:
    values = fields(role)
    tools = {"tools": values.pop("tools")} if "tools" in values else {}
    return header.document(values, prompt, nested=tools)


def conflicts(role: Role, known: frozenset[str]) -> Iterator[Conflict]:
    extras, values = role.extras["gemini"], fields(role)
    yield from reserved_keys(extras)
    for key, fault, hint in read.faults(extras, known):
        yield Conflict(key, f"Gemini CLI would drop the role: {fault}", hint)
    yield from rights_conflicts(role, "tools", read.can_edit(values), read.has_shell(values))
