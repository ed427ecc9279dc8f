"""Codex. It edits through patches, and may hand a role its caller's conversation."""

from __future__ import annotations

from .base import Dialect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..event import Event
    from .base import Payload

_PATCH_VERBS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")


def patched(patch: str) -> tuple[str, ...]:
    """The files that a patch touches, both ends of a move included."""
    lines = (line.strip() for line in patch.split("\n"))
    return tuple(line.partition(":")[2].strip() for line in lines if line.startswith(_PATCH_VERBS))


def _shared_history(tool: str, arguments: Payload) -> str | None:
    """There are two spawn tools. The one that takes a `task_name` shares the history by default."""
    if arguments.get("fork_context"):
        return "without `fork_context`"
    shares_by_default = "task_name" in arguments or "collaboration" in tool
    turns = arguments.get("fork_turns") or ("all" if shares_by_default else "none")
    if str(turns).strip().lower() == "none":
        return None
    return 'with fork_turns="none"'


class Codex(Dialect):
    client = "codex"

    def read_tool_call(self, event: Event, arguments: Payload) -> None:
        super().read_tool_call(event, arguments)
        if event.tool.endswith("spawn_agent"):
            event.kind, event.spawned = "spawn", arguments.get("agent_type")
            event.shared_history = _shared_history(event.tool, arguments)
        elif event.tool == "apply_patch":
            event.kind, event.targets = "edit", patched(event.command)
        elif "*** Begin Patch" in event.command and "apply_patch" in event.command:
            event.targets = patched(event.command)  # Codex turns such a command into an edit


DIALECT = Codex()
