"""Render a role as a Claude Code file, and check the keys under `claude:` in a spec."""

from collections.abc import Iterator
from typing import Any

from rolegen.clients import config, header
from rolegen.clients.base import Conflict, header_of, reserved_key_conflicts
from rolegen.clients.claude import hooks, read, tools
from rolegen.core import rule_ids
from rolegen.spec.model import Role

# The folder in which Claude Code keeps the memory of roles, for each value of `memory`.
_MEMORY_FOLDERS = {
    "project": ".claude/agent-memory",
    "local": ".claude/agent-memory-local",
    "user": "~/.claude/agent-memory",
}


def _restrictions(role: Role) -> dict[str, Any]:
    """Return the `disallowedTools` key that follows from `write` and `shell`, or nothing if the spec sets `tools`.

    A list of allowed `tools` is not used, because it would also remove the role's skills and MCP servers.
    """
    if "tools" in role.extras.get("claude", {}):
        return {}
    denied = [] if role.writes else list(tools.EDITING_TOOLS)
    if not role.shell:
        denied += [*tools.SHELLS, "Monitor"]
    return {"disallowedTools": ", ".join(denied)} if denied else {}


def header_values(role: Role) -> dict[str, Any]:
    """Return the keys and values of the role's header, without the guard's hooks."""
    restrictions = _restrictions(role)
    values = header_of(role, "claude", restrictions | {"model": role.models.get("claude", "inherit")})
    for key in () if "claude" in role.as_written else ("tools", "disallowedTools"):
        # The spec's `disallowedTools` are added to those from `_restrictions`, and do not replace them.
        if listed := tools.entries(values.get(key)):
            values[key] = ", ".join(dict.fromkeys(listed + tools.entries(restrictions.get(key))))
    return values


def render(role: Role, prompt: str) -> str:
    values = header_values(role)
    is_in_plugin = not f"{role.output.get('claude', read.FOLDER)}/".startswith(f"{read.FOLDER}/")
    nested = {"hooks": dict(values.pop("hooks"))} if config.table(values, "hooks") else {}
    if role.is_guarded and not is_in_plugin:  # Claude Code ignores `hooks` in a plugin's role
        values.pop("hooks", None)
        all_hooks = nested.setdefault("hooks", {})
        for event, entries in hooks.ROLE_HOOKS.items():
            all_hooks[event] = [*config.array(all_hooks, event), *entries]
    return header.document(values, prompt, header.one_line_without_dashes, nested)


def memory_files(role: Role) -> list[str]:
    """Return a glob for the role's memory files, if it has `memory`."""
    folder = _MEMORY_FOLDERS.get(str(role.extras.get("claude", {}).get("memory")))
    return [f"{folder}/{role.name_on('claude')}/**"] if folder else []


def conflicts(role: Role, known: frozenset[str]) -> Iterator[Conflict]:
    """Yield the keys under `claude:` that are invalid or that contradict the role."""
    extras = role.extras["claude"]
    yield from reserved_key_conflicts(extras)
    yield from header.invalid_key_conflicts(extras)
    values = header_values(role)
    key = "tools" if "tools" in extras else "disallowedTools"
    needs_to_write_memory = bool(memory_files(role)) and "disallowedTools" not in extras
    if not role.writes and (tools.can_edit(values) or needs_to_write_memory):
        if extras.get("memory"):
            wrong_key, message = "memory", "`memory` needs editing tools, which contradict `write: none`"
        else:
            wrong_key, message = key, "an editing tool contradicts `write: none`"
        yield Conflict(wrong_key, message, "remove it, or give the role a zone", rule_ids.MISSING_WRITE_SCOPE)
    if role.write in ("zone", "anywhere") and not (tools.can_edit(values) or tools.has_shell(values)):
        hint = "give it `Write`, or set `write: none`"
        yield Conflict(key, "the role has no tool to write with", hint, rule_ids.UNWRITABLE_VERDICT)
    if not role.shell and role.node.get("shell") and tools.has_shell(values):
        yield Conflict(key, "`Bash` contradicts `shell: false`", "remove one of the two", rule_ids.MISSING_WRITE_SCOPE)
