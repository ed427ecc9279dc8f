"""Answer one hook call. The check before an edit is the hot path: it imports as little as it can."""

from __future__ import annotations

import json
import os
import re
import sys

from .event import Event
from .kernel import paths
from .kernel.zones import RECEIPTS, Zones

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SHELLS = ("Bash", "PowerShell", "Shell")
# The words as a command, or inside `sh -c '…'`; not as quoted text, such as a pattern for grep.
_SIGN_OFF = r"""(?:^|[\s;&|(`/\\]|-\w*c\s+["'])(?:rolegen(?:\.exe)?["']?|"rolegen"|'rolegen')"""
_SIGN_OFF += r"""\s+(?:-C\s*\S+\s+)?["']?gate["']?\s+(?:-C\s*\S+\s+)?["']?accept\b"""


def main(root: str, client: str) -> None:
    payload = json.loads(sys.stdin.buffer.read().decode("utf-8-sig", "replace"))
    print(json.dumps(answer(Zones.load(root), client, payload)))


def answer(zones: Zones, client: str, payload: dict[str, Any]) -> dict[str, Any]:
    event = Event(zones.root, client, payload)
    if event.name == "pretooluse":
        if event.tool.endswith("spawn_agent"):
            return _before_spawn(zones, event)
        return _before_shell(zones, event) if event.tool in _SHELLS else _before_edit(zones, event, _targets(event))
    if event.name in ("subagentstart", "subagentstop") and event.role in zones.roles:
        from . import runs

        return runs.start(zones, event) if event.name == "subagentstart" else runs.stop(zones, event)
    return {}


def _targets(event: Event) -> list[str]:
    if event.tool == "apply_patch":
        return paths.patched(str(event.arguments.get("command", "")))
    named = (event.arguments.get(key) for key in ("file_path", "notebook_path", "path"))
    return [path for path in named if isinstance(path, str)]


def _before_edit(zones: Zones, event: Event, targets: list[str]) -> dict[str, Any]:
    allowed = []
    for target in targets:
        real = paths.resolve(target, event.cwd)
        path = paths.within(real, paths.root_for(zones.root, real), zones.fold)
        if path is None:
            is_escape = paths.within(os.path.abspath(os.path.join(event.cwd, target)), zones.root) is not None
            objection = None if paths.is_scratch(real) and not is_escape else zones.outside_objection(event.role, real)
        elif event.is_cursor and not path.startswith(RECEIPTS):
            objection = None  # the writer may well be the verifier; its stop will tell
        else:
            objection = zones.objection(event.role, path)
            allowed.append(path)
        if objection:
            return event.deny(objection, path=path or real)
    if allowed:
        event.note("edit", paths=allowed)
    return {}


def _before_shell(zones: Zones, event: Event) -> dict[str, Any]:
    command = event.arguments.get("command", "")
    command = " ".join(map(str, command)) if isinstance(command, list) else str(command)
    if "accept" in command and re.search(_SIGN_OFF, command.replace("\\\n", " ")):
        return event.deny("`rolegen gate accept` records a person's sign-off. Call the verifier, or ask the user.")
    if "*** Begin Patch" in command and "apply_patch" in command:  # Codex turns this into an edit
        denial = _before_edit(zones, event, paths.patched(command))
        if denial:
            return denial
    event.note("shell")
    return {}


def _before_spawn(zones: Zones, event: Event) -> dict[str, Any]:
    """Codex has two spawn tools. The one that takes a `task_name` shares the history by default."""
    arguments = event.arguments
    role = arguments.get("agent_type")
    if zones.roles.get(role or "", {}).get("kind") != "verifier":
        return {}
    shares_by_default = "task_name" in arguments or (event.tool != "spawn_agent" and "collaboration" in event.tool)
    turns = str(arguments.get("fork_turns") or ("all" if shares_by_default else "none"))
    if turns.strip().lower() == "none" and not arguments.get("fork_context"):
        return {}
    how = "without `fork_context`" if arguments.get("fork_context") else 'with fork_turns="none"'
    return event.deny(f"`{role}` must not see this conversation. Spawn it again {how}, and hand it paths.")
