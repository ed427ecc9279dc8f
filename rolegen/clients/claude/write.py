"""A role as a Claude Code file."""

from collections.abc import Iterator
from typing import Any

from rolegen.clients import config, header
from rolegen.clients.base import Conflict, RoleFile, plain_keys, reserved_keys
from rolegen.clients.claude import hooks, tools
from rolegen.core import rule_ids
from rolegen.spec.model import Role

_MEMORY = {"project": ".claude/agent-memory", "local": ".claude/agent-memory-local", "user": "~/.claude/agent-memory"}


def _restrictions(role: Role) -> dict[str, Any]:
    """What is taken away is named, since a list of tools would also cost the role its skills and MCP servers."""
    if "tools" in role.extras.get("claude", {}):
        return {}
    denied = [] if role.writes else list(tools.EDITING)
    if not role.shell:
        denied += [*tools.SHELLS, "Monitor"]
    return {"disallowedTools": ", ".join(denied)} if denied else {}


def fields(role: Role) -> dict[str, Any]:
    own = _restrictions(role)
    values = {"name": role.name, "description": role.description, **own}
    values["model"] = role.models.get("claude", "inherit")
    for key, value in role.extras.get("claude", {}).items():
        if key in ("tools", "disallowedTools") and tools.entries(value):
            kept = tools.entries(own.get(key)) if key == "disallowedTools" else []
            value = ", ".join(dict.fromkeys([*tools.entries(value), *kept]))
        values[key] = value
    return values


def render(role: Role, prompt: str) -> str:
    values = fields(role)
    if not role.is_guarded or "claude" in role.output:  # a plugin's roles may have no hooks
        return header.document(values, prompt, header.without_rulers)
    merged = dict(config.table(values, "hooks"))
    values.pop("hooks", None)
    for event, entries in hooks.IN_ROLE.items():
        merged[event] = [*config.array(merged, event), *entries]
    return header.document(values, prompt, header.without_rulers, nested={"hooks": merged})


def tools_of(role: Role) -> set[str]:
    values = fields(role)
    listed = tools.entries(values.get("tools", "*"))
    if "*" in listed:
        return {"all its caller's tools", *(tools.granted(values) & {*tools.EDITING, *tools.SHELLS})}
    return {*tools.granted(values), *(entry for entry in listed if tools.bare(entry) not in tools.KNOWN)}


def own_files(role: Role) -> list[str]:
    folder = _MEMORY.get(str(role.extras.get("claude", {}).get("memory")))
    return [f"{folder}/{role.name}/**"] if folder else []


def conflicts(role: Role, known: frozenset[str]) -> Iterator[Conflict]:
    extras = role.extras["claude"]
    yield from reserved_keys(extras)
    yield from header.odd_keys(extras)
    values = fields(role)
    key = "tools" if "tools" in extras else "disallowedTools"
    if not role.writes and (tools.can_edit(values) or (own_files(role) and "disallowedTools" not in extras)):
        cause = "`memory` needs editing tools, which" if extras.get("memory") else "an editing tool"
        hint = "take it out, or give the role a zone"
        yield Conflict(
            "memory" if extras.get("memory") else key,
            f"{cause} undoes `write: none`",
            hint,
            rule_ids.MISSING_WRITE_SCOPE,
        )
    if role.write in ("zone", "anywhere") and not (tools.can_edit(values) or tools.has_shell(values)):
        hint = "leave it `Write`, or say `write: none`"
        yield Conflict(key, "the role is left with no tool to write with", hint, rule_ids.UNWRITABLE_VERDICT)
    if not role.shell and role.node.get("shell") and tools.has_shell(values):
        yield Conflict(key, "`Bash` undoes `shell: false`", "remove one of the two", rule_ids.MISSING_WRITE_SCOPE)


def own_keys(file: RoleFile, write: str) -> dict[str, Any]:
    """With no `tools` a role has them all, the shell too, whatever its `write`."""
    keys = plain_keys(file, write)
    if write != "undecided" and "tools" not in keys:
        keys["tools"] = "*"
    if write == "none" and tools.can_edit(keys):
        keys["disallowedTools"] = ", ".join(
            dict.fromkeys([*tools.entries(keys.get("disallowedTools")), *tools.EDITING[:3]])
        )
    return keys
