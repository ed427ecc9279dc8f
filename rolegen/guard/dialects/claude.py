"""The dialect of Claude Code."""

from __future__ import annotations

import os

from .base import Dialect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..event import Event
    from .base import Payload

READING_TOOLS = ("Read", "Grep", "Glob", "LSP")


class Claude(Dialect):
    client = "claude"
    shell_tools = ("Bash", "PowerShell")
    briefs_at = "spawn"
    needs = ("cursor", "vscode")

    def sender(self, payload: Payload) -> str:
        if "cursor_version" in payload:
            return "cursor"
        is_from_terminal_client = "CLAUDE_CODE_ENTRYPOINT" in os.environ or "COPILOT_PROJECT_DIR" in os.environ
        return "vscode" if "timestamp" in payload and not is_from_terminal_client else self.client

    def read(self, root: str, payload: Payload) -> Event:
        event = super().read(root, payload)
        tasks = payload.get("background_tasks") or ()
        event.has_background_agent = any("agent" in str(task.get("type")) for task in tasks if isinstance(task, dict))
        return event

    def read_tool_call(self, event: Event, arguments: Payload) -> None:
        if event.tool in READING_TOOLS or event.tool.startswith("mcp__"):
            event.kind = "read"
        elif event.tool == "Agent":
            event.kind, event.spawned_role = "spawn", arguments.get("subagent_type")
        elif event.tool == "SubagentHandback":  # in auto mode, a role sends its reply through this tool
            event.kind, event.reply = "reply", str(arguments.get("message") or "").strip()
        else:
            super().read_tool_call(event, arguments)

    def brief(self, payload: Payload, text: str) -> Payload:
        arguments = {**payload["tool_input"], "prompt": f"{payload['tool_input'].get('prompt', '')}\n\nrolegen: {text}"}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": arguments}}


DIALECT = Claude()
