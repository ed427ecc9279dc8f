"""The payloads and replies that most clients share. A dialect overrides what its client does otherwise."""

from __future__ import annotations

from ..event import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..event import Kind

    Payload = dict[str, Any]

_KINDS: dict[str, Kind] = {"subagentstart": "start", "subagentstop": "stop", "stop": "finish"}
_PATH_KEYS = ("file_path", "notebook_path", "path")


class Dialect:
    client = ""
    guests: tuple[tuple[str, str], ...] = ()
    """Other clients that run this one's hooks: a key that only their payloads have, and their name."""
    shells: tuple[str, ...] = ("Bash",)
    role_key, agent_key, reply_key = "agent_type", "agent_id", "last_assistant_message"
    session_key = "session_id"

    names_writer = True
    """Whether a tool call says which role makes it."""
    can_send_back = True
    """Whether a role that stops can be told to go on. Otherwise its caller is told."""
    stops_reliably = True
    """Whether a stop comes once, with the id that its start had and the role's reply."""

    def read(self, root: str, payload: Payload) -> Event:
        name = payload["hook_event_name"]
        role, agent = payload.get(self.role_key), payload.get(self.agent_key)
        event = Event(root, self.client, name, role, agent, payload.get("cwd") or root)
        event.names_writer, event.session = self.names_writer, str(payload.get(self.session_key) or "")
        if name.lower() == "pretooluse":
            event.tool = payload.get("tool_name") or ""
            arguments = payload.get("tool_input")
            if not isinstance(arguments, dict):
                arguments = {"command": arguments or ""}
            self.read_tool_call(event, arguments)
        else:
            event.kind = _KINDS.get(name.lower(), "unknown")
            event.reply = str(payload.get(self.reply_key) or "").strip()
            event.was_sent_back = bool(payload.get("stop_hook_active"))
        return event

    def read_tool_call(self, event: Event, arguments: Payload) -> None:
        command = arguments.get("command", "")
        event.command = " ".join(map(str, command)) if isinstance(command, list) else str(command)
        if event.tool in self.shells:
            event.kind = "shell"
            return
        event.targets = tuple(arguments[key] for key in _PATH_KEYS if isinstance(arguments.get(key), str))
        if event.targets:
            event.kind = "edit"

    def deny(self, reason: str) -> Payload:
        decision = {"hookEventName": "PreToolUse", "permissionDecision": "deny"}
        return {"hookSpecificOutput": {**decision, "permissionDecisionReason": f"rolegen: {reason}"}}

    def send_back(self, event: Event, reason: str) -> Payload:
        return {"decision": "block", "reason": f"rolegen: {reason}"}
