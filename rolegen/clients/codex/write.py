"""A role as a Codex file."""

import re
from collections.abc import Iterator
from typing import Any

from rolegen.clients.base import Conflict, RoleFile, reserved_keys
from rolegen.clients.codex import keys
from rolegen.core import rule_ids
from rolegen.spec.model import Role

_SANDBOXES = {"none": "read-only", "zone": "workspace-write", "anywhere": "workspace-write"}
_NEEDS_ESCAPES = re.compile("'''|[\x00-\x08\x0b-\x1f\x7f]")


def render(role: Role, prompt: str) -> str:
    """Codex ignores a role's `sandbox_mode`. It is written because it states the intent."""
    import tomlkit

    extras = role.extras.get("codex", {})
    values: dict[str, Any] = {"name": role.name, "description": role.description}
    if "codex" in role.models:
        values["model"] = role.models["codex"]
    if role.write in _SANDBOXES:
        values["sandbox_mode"] = _SANDBOXES[role.write]
    lines = [f"{key} = {tomlkit.string(text).as_string()}\n" for key, text in values.items() if key not in extras]
    quoted = tomlkit.string(f"{prompt}\n", multiline=True, literal=not _NEEDS_ESCAPES.search(prompt)).as_string()
    # TOML drops a line break that directly follows the opening quotes. Tables must come last.
    lines.append(f"developer_instructions = {quoted[:3]}\n{quoted[3:]}\n")
    return "".join(lines) + (tomlkit.dumps(extras) if extras else "")


def _has_null(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(_has_null, value.values()))
    if isinstance(value, list):
        return any(map(_has_null, value))
    return value is None


def conflicts(role: Role, known: frozenset[str]) -> Iterator[Conflict]:
    extras = role.extras["codex"]
    yield from reserved_keys(extras, "developer_instructions")
    for key, value in extras.items():
        if _has_null(value):
            yield Conflict(key, f"`{key}` has an empty value, which TOML cannot hold", "fill it in, or remove it")
        elif fault := keys.fault(key, value, known):
            yield Conflict(key, f"Codex would drop the role: {fault[0]}", fault[1])
        elif key == "sandbox_mode" and value != _SANDBOXES.get(role.write, value):
            if (role.write, value) == ("anywhere", "danger-full-access"):
                continue
            hint = "remove it: rolegen sets it from `write`"
            yield Conflict(key, f"`sandbox_mode: {value}` contradicts `write`", hint, rule_ids.MISSING_WRITE_SCOPE)


def own_keys(file: RoleFile, write: str) -> dict[str, Any]:
    implied = (*keys.REQUIRED, "sandbox_mode") if write in _SANDBOXES else keys.REQUIRED
    return {key: value for key, value in file.values.items() if key not in implied}
