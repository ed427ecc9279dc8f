"""The dialect of Cursor. Its tool calls do not name the role, so a zone is checked only when the role stops."""

from __future__ import annotations

from .base import Dialect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..event import Event
    from .base import Payload


class Cursor(Dialect):
    client = "cursor"
    shell_tools = ("Shell",)
    role_key = "subagent_type"
    agent_key = "subagent_id"
    reply_key = "summary"
    session_key = "conversation_id"
    names_role_in_hooks = False
    can_send_back = False
    has_reliable_stop = False
    briefs_at = None
    needs = ("claude", "vscode")

    def read(self, root: str, payload: Payload) -> Event:
        event = super().read(root, payload)
        event.was_sent_back = event.kind == "finish" and bool(payload.get("loop_count"))
        if event.kind == "finish" and payload.get("status") in ("aborted", "error"):
            event.was_sent_back = True  # a reply would start a new turn, after the user or a failure has ended this one
        return event

    def deny(self, reason: str) -> Payload:
        message = f"rolegen: {reason}"
        return {"permission": "deny", "user_message": message, "agent_message": message}

    def send_back(self, event: Event, reason: str) -> Payload:
        if event.kind == "finish":
            return {"followup_message": f"rolegen: {reason}"}
        return {"followup_message": f"rolegen, on the run of `{event.called}`: {reason}"}


DIALECT = Cursor()
