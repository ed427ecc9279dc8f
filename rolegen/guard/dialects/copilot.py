"""The dialect of Copilot CLI. Its payloads do not name their event, so each is recognised by its keys."""

from __future__ import annotations

import json

from ..event import Event
from .base import Dialect, files_in_patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .base import Payload

_EDIT_TOOLS = ("create", "edit", "apply_patch", "str_replace_editor")


class Copilot(Dialect):
    client = "copilot"
    shell_tools = ("bash", "powershell")
    needs = ("vscode",)

    def sender(self, payload: Payload) -> str:
        return "vscode" if "hook_event_name" in payload else self.client

    def read(self, root: str, payload: Payload) -> Event:
        role, agent = payload.get("agentType"), payload.get("agentId")
        event = Event(root, self.client, "", role, agent, payload.get("cwd"))
        event.session = str(payload.get("parentAgentId") or payload.get("sessionId") or "")
        event.was_sent_back = bool(payload.get("stop_hook_active"))
        if "toolName" in payload:
            event.tool = payload["toolName"]
            self._read_call(event, payload.get("toolArgs"))
        elif "agentName" in payload:
            event.kind = "stop" if "stopReason" in payload else "start"
            event.reply = str(payload.get("response") or "").strip()
        elif "stopReason" in payload:
            event.kind = "ignored" if event.role else "finish"  # a role gets a separate stop event after this one
        elif "prompt" in payload:
            event.kind = "prompt"
        return event

    def _read_call(self, event: Event, tool_args: object) -> None:
        """Read a tool call whose arguments are an object, JSON text, or plain text such as a patch."""
        if isinstance(tool_args, str):
            tool_args = json.loads(tool_args) if tool_args.startswith("{") else {"input": tool_args}
        arguments: Payload = tool_args if isinstance(tool_args, dict) else {}
        if event.tool == "apply_patch":
            event.kind, event.targets = "edit", files_in_patch("\n".join(map(str, arguments.values())))
        elif event.tool in (*_EDIT_TOOLS, *self.shell_tools) and arguments.get("command") != "view":
            self.read_tool_call(event, arguments)
        else:
            event.kind = "ignored"

    def deny(self, reason: str) -> Payload:
        return {"permissionDecision": "deny", "permissionDecisionReason": f"rolegen: {reason}"}

    def brief(self, payload: Payload, text: str) -> Payload:
        return {"additionalContext": f"rolegen: {text}"}


DIALECT = Copilot()
