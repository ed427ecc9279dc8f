"""The payload and response formats that most clients share."""

from __future__ import annotations

from ..event import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..event import Kind

    Payload = dict[str, Any]

_KINDS: dict[str, Kind] = {
    "subagentstart": "start",
    "subagentstop": "stop",
    "userpromptsubmit": "prompt",
    "beforesubmitprompt": "prompt",
    "stop": "finish",
}
_PATH_KEYS = ("file_path", "notebook_path", "path")
_FILE_HEADERS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")


def files_in_patch(patch: str) -> tuple[str, ...]:
    """Return the files that a patch changes, including the source and the target of a move."""
    lines = (line.strip() for line in patch.split("\n"))
    return tuple(line.partition(":")[2].strip() for line in lines if line.startswith(_FILE_HEADERS))


class Dialect:
    """Reads one client's payloads and formats its responses. A subclass overrides what differs for its client."""

    client = ""
    shell_tools: tuple[str, ...] = ("Bash",)

    # The keys of these values in a payload.
    role_key = "agent_type"
    agent_key = "agent_id"
    reply_key = "last_assistant_message"
    session_key = "session_id"

    names_role_in_hooks = True
    """Whether a tool call says which role makes it."""
    can_send_back = True
    """Whether a role that stops can be made to continue. If not, the message goes to its caller."""
    has_reliable_stop = True
    """Whether the stop event comes exactly once, with the role's reply and the same agent id as the start event."""
    reads_through_shell = False
    """Whether a role has no other way to read a file, so that the guard sees its first read."""
    briefs_at: Kind | None = "start"
    """The event at which `brief` can add text to a role's task."""
    needs: tuple[str, ...] = ()
    """The other dialects that a project with this client can meet."""

    def sender(self, payload: Payload) -> str:
        """Return the name of the dialect for a payload that came through this client's hook. Others may run it too."""
        return self.client

    def read(self, root: str, payload: Payload) -> Event:
        """Return the event that a payload describes."""
        name = payload["hook_event_name"]
        role, agent = payload.get(self.role_key), payload.get(self.agent_key)
        event = Event(root, self.client, name, role, agent, payload.get("cwd"))
        event.names_role_in_hooks = self.names_role_in_hooks
        event.session = str(payload.get(self.session_key) or "")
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
        """Set the event's command, targets and kind from the tool's arguments."""
        command = arguments.get("command", "")
        event.command = " ".join(map(str, command)) if isinstance(command, list) else str(command)
        if event.tool in self.shell_tools:
            event.kind = "shell"
            return
        event.targets = tuple(arguments[key] for key in _PATH_KEYS if isinstance(arguments.get(key), str))
        if event.targets:
            event.kind = "edit"

    def deny(self, reason: str) -> Payload:
        """Return the response that blocks a tool call."""
        decision = {"hookEventName": "PreToolUse", "permissionDecision": "deny"}
        return {"hookSpecificOutput": {**decision, "permissionDecisionReason": f"rolegen: {reason}"}}

    def send_back(self, event: Event, reason: str) -> Payload:
        """Return the response that makes a stopping agent continue, and tells it why."""
        return {"decision": "block", "reason": f"rolegen: {reason}"}

    def brief(self, payload: Payload, text: str) -> Payload:
        """Return the response that tells a verifier what to judge."""
        return {"hookSpecificOutput": {"hookEventName": "SubagentStart", "additionalContext": f"rolegen: {text}"}}
