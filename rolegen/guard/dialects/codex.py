"""The dialect of Codex, which edits files with patches, and can give a role its caller's conversation."""

from __future__ import annotations

from .base import Dialect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..event import Event
    from .base import Payload

_FILE_HEADERS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")


def files_in_patch(patch: str) -> tuple[str, ...]:
    """Return the files that a patch changes, including the source and the target of a move."""
    lines = (line.strip() for line in patch.split("\n"))
    return tuple(line.partition(":")[2].strip() for line in lines if line.startswith(_FILE_HEADERS))


def _how_to_hide_history(tool: str, arguments: Payload) -> str | None:
    """Return how to spawn the role without its caller's history, or None if this call already does that.

    There are two spawn tools. The one that takes a `task_name` shares the history by default.
    """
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
            event.kind, event.spawned_role = "spawn", arguments.get("agent_type")
            event.how_to_hide_history = _how_to_hide_history(event.tool, arguments)
        elif event.tool == "apply_patch":
            event.kind, event.targets = "edit", files_in_patch(event.command)
        elif "*** Begin Patch" in event.command and "apply_patch" in event.command:
            event.targets = files_in_patch(event.command)  # Codex turns such a command into an edit


DIALECT = Codex()
