"""One hook call, in the same shape whichever client made it, and the replies that each client expects."""

from __future__ import annotations

from .kernel import journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Event:
    """`role` is None for the main agent, and for every tool call in Cursor, which names no role there."""

    def __init__(self, root: str, client: str, payload: dict[str, Any]) -> None:
        self.root, self.payload = root, payload
        self.is_cursor = "cursor_version" in payload  # Cursor also runs the hooks in Claude's settings
        self.client = "cursor" if self.is_cursor else client
        self.name: str = payload["hook_event_name"].lower()
        self.role: str | None = payload.get("subagent_type" if self.is_cursor else "agent_type")
        self.agent = str(payload.get("agent_id") or payload.get("subagent_id") or self.role or "main")
        self.cwd: str = payload.get("cwd") or root
        self.tool: str = payload.get("tool_name") or ""
        arguments = payload.get("tool_input")
        self.arguments: dict[str, Any] = arguments if isinstance(arguments, dict) else {"command": arguments or ""}

    def note(self, event: str, **facts: Any) -> None:
        journal.note(self.root, event, client=self.client, role=self.role, agent=self.agent, **facts)

    def deny(self, reason: str, **facts: Any) -> dict[str, Any]:
        self.note("denied", tool=self.tool, **facts)
        reason = f"rolegen: {reason}"
        if self.is_cursor:
            return {"permission": "deny", "user_message": reason, "agent_message": reason}
        decision = {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": reason,
        }
        return {"hookSpecificOutput": decision}

    def send_back(self, reason: str) -> dict[str, Any]:
        """Cursor cannot send a role back to work; there the caller is told."""
        if self.is_cursor:
            return {"followup_message": f"rolegen, on the run of `{self.role}`: {reason}"}
        return {"decision": "block", "reason": f"rolegen: {reason}"}
