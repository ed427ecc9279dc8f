"""Render a role as a Codex file, and check the keys under `codex:` in a spec."""

import re
from collections.abc import Iterator
from typing import Any

from rolegen.clients.base import Conflict, header_of, model_key, reserved_key_conflicts
from rolegen.clients.codex import keys
from rolegen.core import rule_ids
from rolegen.spec.model import Role

# The `sandbox_mode` for each value of a role's `write`.
_SANDBOX_MODES = {"none": "read-only", "zone": "workspace-write", "anywhere": "workspace-write"}
# Matches what a TOML literal string cannot contain: three single quotes, or a control character.
_NEEDS_ESCAPES = re.compile("'''|[\x00-\x08\x0b-\x1f\x7f]")


def render(role: Role, prompt: str) -> str:
    """Return the role's TOML file. Codex ignores `sandbox_mode` in it, which is written to document the intent."""
    import tomlkit

    sandbox = {"sandbox_mode": _SANDBOX_MODES[role.write]} if role.write in _SANDBOX_MODES else {}
    values = header_of(role, "codex", model_key(role, "codex") | sandbox)
    tables = {key: values.pop(key) for key, value in list(values.items()) if _has_table(value)}
    lines = [f"{tomlkit.key(key).as_string()} = {_one_line(value)}\n" for key, value in values.items()]
    # Most people write double quotes, so an imported file keeps those unless they would need escapes.
    keeps_quotes = "codex" in role.as_written and "\\" not in prompt and '"""' not in prompt
    is_literal = not keeps_quotes and not _NEEDS_ESCAPES.search(prompt)
    quoted = tomlkit.string(f"{prompt}\n", multiline=True, literal=is_literal).as_string()
    opening_quotes, rest = quoted[:3], quoted[3:]
    # TOML ignores a line break that directly follows the opening quotes.
    lines.append(f"developer_instructions = {opening_quotes}\n{rest}\n")
    return "".join(lines) + (tomlkit.dumps(tables) if tables else "")  # tables must follow all top-level keys


def _one_line(value: Any) -> str:
    import tomlkit

    if isinstance(value, str):
        return tomlkit.string(value, literal='"' in value and "'" not in value and value.isprintable()).as_string()
    return str(tomlkit.item(value).as_string())


def _has_table(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(map(_has_table, value)))


def _has_null(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(_has_null, value.values()))
    if isinstance(value, list):
        return any(map(_has_null, value))
    return value is None


def conflicts(role: Role, known: frozenset[str]) -> Iterator[Conflict]:
    """Yield the keys under `codex:` that are invalid or that contradict the role."""
    extras = role.extras["codex"]
    yield from reserved_key_conflicts(extras, "developer_instructions")
    for key, value in extras.items():
        if _has_null(value):
            yield Conflict(key, f"`{key}` has an empty value, which TOML cannot represent", "fill it in, or remove it")
        elif fault := keys.check_key(key, value, known):
            yield Conflict(key, f"Codex would drop the role: {fault.message}", fault.help)
        elif key == "sandbox_mode" and value != _SANDBOX_MODES.get(role.write, value):
            if role.write == "anywhere" and value == "danger-full-access":
                continue
            hint = "remove it: rolegen sets it from `write`"
            yield Conflict(key, f"`sandbox_mode: {value}` contradicts `write`", hint, rule_ids.MISSING_WRITE_SCOPE)
