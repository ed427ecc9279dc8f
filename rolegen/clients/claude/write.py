"""Render a role as a Claude Code file, and check the keys under `claude:` in a spec."""

from collections.abc import Iterator
from typing import Any

from rolegen.clients import config, header
from rolegen.clients.base import Conflict, RoleFile, client_specific_keys, reserved_key_conflicts
from rolegen.clients.claude import hooks, tools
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


def _join_unique(entries: list[str]) -> str:
    return ", ".join(dict.fromkeys(entries))


def header_values(role: Role) -> dict[str, Any]:
    """Return the keys and values of the role's header, without the guard's hooks."""
    restrictions = _restrictions(role)
    values = {"name": role.name, "description": role.description, **restrictions}
    values["model"] = role.models.get("claude", "inherit")
    for key, value in role.extras.get("claude", {}).items():
        if key in ("tools", "disallowedTools") and tools.entries(value):
            # The spec's `disallowedTools` are added to those from `_restrictions`, and do not replace them.
            value = _join_unique(tools.entries(value) + tools.entries(restrictions.get(key)))
        values[key] = value
    return values


def render(role: Role, prompt: str, guard_hooks: dict[str, list[Any]] = hooks.ROLE_HOOKS) -> str:
    values = header_values(role)
    if not role.is_guarded or "claude" in role.output:  # Claude Code ignores `hooks` in a plugin's role
        return header.document(values, prompt, header.one_line_without_dashes)
    all_hooks = dict(config.table(values, "hooks"))
    values.pop("hooks", None)
    for event, entries in guard_hooks.items():
        all_hooks[event] = [*config.array(all_hooks, event), *entries]
    return header.document(values, prompt, header.one_line_without_dashes, nested={"hooks": all_hooks})


def tools_of(role: Role) -> set[str]:
    """Return the role's tools, for display. If it inherits them, only the editing and shell tools are named."""
    values = header_values(role)
    listed = tools.entries(values.get("tools", "*"))
    granted = tools.granted(values)
    if "*" in listed:
        writing_tools = granted & {*tools.EDITING_TOOLS, *tools.SHELLS}
        return {"all its caller's tools", *writing_tools}
    not_built_in = [entry for entry in listed if tools.tool_name(entry) not in tools.KNOWN]
    return {*granted, *not_built_in}


def memory_files(role: Role) -> list[str]:
    """Return a glob for the role's memory files, if it has `memory`."""
    folder = _MEMORY_FOLDERS.get(str(role.extras.get("claude", {}).get("memory")))
    return [f"{folder}/{role.name}/**"] if folder else []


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


def own_keys(file: RoleFile, write: str) -> dict[str, Any]:
    """Return the keys that `import` puts under `claude:`.

    A file without `tools` has every tool, including the shell. It gets `tools: "*"`, so that it keeps them whatever
    its `write` is. Only `write: none` then removes the editing tools.
    """
    keys = client_specific_keys(file, write)
    if write != "undecided" and "tools" not in keys:
        keys["tools"] = "*"
    if write == "none" and tools.can_edit(keys):
        already_denied = tools.entries(keys.get("disallowedTools"))
        keys["disallowedTools"] = _join_unique([*already_denied, "Write", "Edit", "NotebookEdit"])
    return keys
