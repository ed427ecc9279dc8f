"""Render a role as a Cursor file, and check the keys under `cursor:` in a spec."""

from collections.abc import Iterator
from typing import Any

from rolegen.clients import header
from rolegen.clients.base import Conflict, header_of, reserved_key_conflicts
from rolegen.core import rule_ids
from rolegen.core.yamltext import scalar
from rolegen.spec.model import Role

_PRETTIER_WIDTH = 80


def is_readonly(role: Role) -> bool:
    """Return whether the role's file gets `readonly: true`.

    `readonly` also removes the shell. Unless the spec sets it, only a role that neither writes nor has a shell gets it.
    """
    default = not role.writes and not role.shell and "cursor" not in role.as_written
    return role.extras.get("cursor", {}).get("readonly", default) is True


def render(role: Role, prompt: str) -> str:
    implied: dict[str, Any] = {"model": role.models.get("cursor", "inherit")}
    if is_readonly(role):
        implied["readonly"] = True
    values = header_of(role, "cursor", implied)
    description = role.description_on("cursor")
    if "description" in values:
        values["description"] = description  # Cursor would show an escaped line break as it is written
    text = header.document(values, prompt)
    if "description" not in values or len(f"description: {scalar(description)}") <= _PRETTIER_WIDTH:
        return text
    # Cursor reads only the first line of a value, so it would lose a description that Prettier has wrapped.
    return text.replace("\ndescription: ", f"\n{header.KEEP_ON_ONE_LINE}\ndescription: ", 1)


def conflicts(role: Role, known: frozenset[str]) -> Iterator[Conflict]:
    """Yield the keys under `cursor:` that are invalid or that contradict the role."""
    extras = role.extras["cursor"]
    yield from reserved_key_conflicts(extras)
    yield from header.invalid_key_conflicts(extras)
    for key, value in extras.items():
        if key.lower() != "readonly":
            continue
        if key != "readonly" or not isinstance(value, bool):
            yield Conflict(key, "`readonly` must be `true` or `false`", "remove it: rolegen sets it from `write`")
        elif value and role.write in ("zone", "anywhere"):
            hint = "remove it, or set `write: none`"
            message = "`readonly: true` stops the role from writing in its zone"
            yield Conflict(key, message, hint, rule_ids.UNWRITABLE_VERDICT)
        elif not value and not role.writes and not role.shell:
            hint = "remove it; if the role must run commands, set `shell: true`"
            yield Conflict(key, "`readonly: false` contradicts `write: none`", hint, rule_ids.MISSING_WRITE_SCOPE)
