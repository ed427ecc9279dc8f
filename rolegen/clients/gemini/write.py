"""Render a role as a Gemini CLI file, and check the keys under `gemini:` in a spec."""

from collections.abc import Iterator
from typing import Any

from rolegen.clients import header
from rolegen.clients.base import Conflict, header_of, model_key, permission_conflicts, reserved_key_conflicts
from rolegen.clients.gemini import read
from rolegen.spec.model import Role


def header_values(role: Role) -> dict[str, Any]:
    """Return the keys and values of the role's header. Only a role that is restricted gets a list of `tools`."""
    implied: dict[str, Any] = {}
    if not (role.writes and role.shell):
        implied["tools"] = [*read.READ_ONLY_TOOLS, "mcp_*"]
        if role.writes:
            implied["tools"] += read.EDITING_TOOLS
        if role.shell:
            implied["tools"].append(read.SHELL)
    return header_of(role, "gemini", implied | model_key(role, "gemini"))


def render(role: Role, prompt: str) -> str:
    values = header_values(role)
    tools = {"tools": values.pop("tools")} if "tools" in values else {}
    return header.document(values, prompt, nested=tools)


def conflicts(role: Role, known: frozenset[str]) -> Iterator[Conflict]:
    """Yield the keys under `gemini:` that are invalid or that contradict the role."""
    extras, values = role.extras["gemini"], header_values(role)
    yield from reserved_key_conflicts(extras)
    for key, fault, hint in read.header_errors(extras, known):
        yield Conflict(key, f"Gemini CLI would drop the role: {fault}", hint)
    yield from permission_conflicts(role, "tools", read.can_edit(values), read.has_shell(values))
