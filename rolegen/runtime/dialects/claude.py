"""The dialect of Claude Code."""

from __future__ import annotations

from .base import Dialect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..event import Event
    from .base import Payload


class Claude(Dialect):
    client = "claude"
    guests = (("cursor_version", "cursor"),)
    shell_tools = ("Bash", "PowerShell")

    def read_tool_call(self, event: Event, arguments: Payload) -> None:
        super().read_tool_call(event, arguments)
        if event.tool == "SubagentHandback":  # in auto mode, a role sends its reply through this tool
            event.kind, event.reply = "reply", str(arguments.get("message") or "").strip()


DIALECT = Claude()
