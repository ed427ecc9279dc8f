"""A role as a Copilot CLI file."""

from collections.abc import Iterator
from typing import Any

from rolegen.clients import header, yamlheader
from rolegen.clients.base import Conflict, reserved_keys, rights_conflicts
from rolegen.clients.copilot import read
from rolegen.spec.model import Role

_HARMLESS = ("read", "search", "web", "todo", "agent", "skill")


def fields(role: Role) -> dict[str, Any]:
    values: dict[str, Any] = {"name": role.name, "description": role.description}
    if not (role.writes and role.shell):
        values["tools"] = [*_HARMLESS, *(["edit"] if role.writes else []), *(["execute"] if role.shell else [])]
    if "copilot" in role.models:
        values["model"] = role.models["copilot"]
    return values | role.extras.get("copilot", {})


def render(role: Role, prompt: str) -> str:
    return header.document(fields(role), prompt, header.without_rulers)


def conflicts(role: Role, known: frozenset[str]) -> Iterator[Conflict]:
    extras, values = role.extras["copilot"], fields(role)
    yield from reserved_keys(extras)
    yield from header.odd_keys(extras)
    for key, fault in yamlheader.misfits(extras, read.VALUES).items():
        yield Conflict(key, f"Copilot CLI would drop the role: {fault}", "correct the value")
    yield from rights_conflicts(role, "tools", read.can_edit(values), read.has_shell(values))
