"""Render a role as a Copilot CLI file, and check the keys under `copilot:` in a spec."""

from collections.abc import Iterator
from typing import Any

from rolegen.clients import header, yamlheader
from rolegen.clients.base import Conflict, header_of, model_key, permission_conflicts, reserved_key_conflicts
from rolegen.clients.copilot import read
from rolegen.spec.model import Role

# The tools that a restricted role keeps.
_BASIC_TOOLS = ("read", "search", "web", "todo", "agent", "skill")


def header_values(role: Role) -> dict[str, Any]:
    """Return the keys and values of the role's header. Only a role that is restricted gets a list of `tools`."""
    implied: dict[str, Any] = {}
    if not (role.writes and role.shell):
        implied["tools"] = list(_BASIC_TOOLS)
        if role.writes:
            implied["tools"].append("edit")
        if role.shell:
            implied["tools"].append("execute")
    return header_of(role, "copilot", implied | model_key(role, "copilot"))


def render(role: Role, prompt: str) -> str:
    return header.document(header_values(role), prompt, header.one_line_without_dashes)


def conflicts(role: Role, known: frozenset[str]) -> Iterator[Conflict]:
    """Yield the keys under `copilot:` that are invalid or that contradict the role."""
    extras, values = role.extras["copilot"], header_values(role)
    yield from reserved_key_conflicts(extras)
    yield from header.invalid_key_conflicts(extras)
    for key, fault in yamlheader.value_errors(extras, read.VALUES).items():
        yield Conflict(key, f"Copilot CLI would drop the role: {fault}", "correct the value")
    yield from permission_conflicts(role, "tools", read.can_edit(values), read.has_shell(values))
