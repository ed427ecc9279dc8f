"""Copilot CLI. Its payloads do not name their event, so each is known by its keys."""

from __future__ import annotations

import json

from ..event import Event
from .base import Dialect
from .codex import patched

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .base import Payload

_EDITORS = ("create", "edit", "apply_patch", "str_replace_editor")


class Copilot(Dialect):
    client = "copilot"
    shells = ("bash", "powershell")

    def read(self, root: str, payload: Payload) -> Event:
        event = Event(
            root, self.client, "", payload.get("agentType"), payload.get("agentId"), payload.get("cwd") or root
        )
        event.session = str(payload.get("parentAgentId") or payload.get("sessionId") or "")
        event.was_sent_back = bool(payload.get("stop_hook_active"))
        if "toolName" in payload:
            event.tool = payload["toolName"]
            self._read_call(event, payload.get("toolArgs"))
        elif "agentName" in payload:
            event.kind = "stop" if "stopReason" in payload else "start"
            event.reply = str(payload.get("response") or "").strip()
        elif "stopReason" in payload:
            event.kind = "ignored" if event.role else "finish"  # a role's own stop follows
        return event

    def _read_call(self, event: Event, given: object) -> None:
        if isinstance(given, str):
            given = json.loads(given) if given.startswith("{") else {"input": given}
        arguments: Payload = given if isinstance(given, dict) else {}
        if event.tool == "apply_patch":
            event.kind, event.targets = "edit", patched("\n".join(map(str, arguments.values())))
        elif event.tool in (*_EDITORS, *self.shells) and arguments.get("command") != "view":
            self.read_tool_call(event, arguments)
        else:
            event.kind = "ignored"

    def deny(self, reason: str) -> Payload:
        return {"permissionDecision": "deny", "permissionDecisionReason": f"rolegen: {reason}"}


DIALECT = Copilot()
