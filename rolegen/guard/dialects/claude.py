"""The dialect of Claude Code."""

from __future__ import annotations

import os

from .base import Dialect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..event import Event
    from .base import Payload


class Claude(Dialect):
    client = "claude"
    shell_tools = ("Bash", "PowerShell")

    def sender(self, payload: Payload) -> str:
        if "cursor_version" in payload:
            return "cursor"
        is_from_terminal_client = "CLAUDE_CODE_ENTRYPOINT" in os.environ or "COPILOT_PROJECT_DIR" in os.environ
        return "vscode" if "timestamp" in payload and not is_from_terminal_client else self.client

    def read_tool_call(self, event: Event, arguments: Payload) -> None:
        super().read_tool_call(event, arguments)
        if event.tool == "SubagentHandback":  # in auto mode, a role sends its reply through this tool
            event.kind, event.reply = "reply", str(arguments.get("message") or "").strip()


DIALECT = Claude()
