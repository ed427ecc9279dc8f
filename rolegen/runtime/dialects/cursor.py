"""Cursor. Its tool calls name no role, so a zone is checked when the role stops."""

from __future__ import annotations

from .base import Dialect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..event import Event
    from .base import Payload


class Cursor(Dialect):
    client = "cursor"
    shells = ("Shell",)
    role_key, agent_key, reply_key = "subagent_type", "subagent_id", "summary"
    session_key = "conversation_id"
    names_writer = can_send_back = stops_reliably = False

    def deny(self, reason: str) -> Payload:
        said = f"rolegen: {reason}"
        return {"permission": "deny", "user_message": said, "agent_message": said}

    def send_back(self, event: Event, reason: str) -> Payload:
        if event.kind == "finish":
            return {"followup_message": f"rolegen: {reason}"}
        return {"followup_message": f"rolegen, on the run of `{event.role}`: {reason}"}


DIALECT = Cursor()
