"""The dialect of Gemini CLI.

Its payloads do not say who makes a call. So the guard records which agent is running, and allows one role at a time.
"""

from __future__ import annotations

import json
import os

from ..event import Event
from ..kernel import files, paths
from ..kernel.zones import Zones
from .base import Dialect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .base import Payload

_SPAWN_TOOL = "invoke_agent"
_END_STATUSES = ("success", "error", "cancelled")
_TRANSCRIPT_TAIL_BYTES = 4 * 2**20


def _open_calls(payload: Payload) -> list[Payload]:
    """Return the main agent's own tool calls that have not ended, read from the end of its transcript."""
    try:
        with open(payload["transcript_path"], "rb") as stream:
            stream.seek(max(0, os.fstat(stream.fileno()).st_size - _TRANSCRIPT_TAIL_BYTES))
            last = next(line for line in reversed(stream.readlines()) if b'"toolCalls":' in line)
        return [call for call in json.loads(last)["toolCalls"] if call["status"] not in _END_STATUSES]
    except (OSError, ValueError, LookupError, TypeError, StopIteration):
        return []


def _contains_call(calls: list[Payload], tool: str, arguments: Payload) -> bool:
    return any(call.get("name") == tool and call.get("args") == arguments for call in calls)


class _RunningAgent:
    """The subagent that is running in one conversation. It is stored in a file between hook calls."""

    def __init__(self, root: str, payload: Payload) -> None:
        session = "".join(char for char in str(payload.get("session_id"))[:80] if char.isalnum())
        self.path = f"{paths.local_folder(root)}/running/gemini-{session}.json"
        self.payload = payload
        self.call = files.load_json(self.path)
        """The call that started the agent. None if no agent is running."""
        self.open_calls = _open_calls(payload) if self.call else []
        # If the user declines a call, no event reports its end. Only the transcript shows that.
        if self.call and self.call["is_in_transcript"]:
            is_still_open = _contains_call(self.open_calls, _SPAWN_TOOL, self.call["args"])
            if not is_still_open:
                self.end()

    def begin(self, arguments: Payload) -> bool:
        """Record the agent as running. Return False if another one is already running."""
        call: Payload = {"args": arguments, "id": os.urandom(8).hex()}
        call["is_in_transcript"] = _contains_call(_open_calls(self.payload), _SPAWN_TOOL, arguments)
        temporary = f"{self.path}.{os.getpid()}"
        files.save_json(temporary, call)
        try:
            os.link(temporary, self.path)  # atomic: if two hooks race, only one succeeds
        except FileExistsError:
            self.call = files.load_json(self.path)
            return False
        finally:
            os.remove(temporary)
        self.call = call
        return True

    def end(self) -> None:
        self.call = None
        files.remove(self.path)

    @property
    def name(self) -> str | None:
        return self.call["args"].get("agent_name") if self.call else None


class Gemini(Dialect):
    client = "gemini"
    shell_tools = ("run_shell_command",)
    briefs_at = None

    def read(self, root: str, payload: Payload) -> Event:
        name, arguments = payload["hook_event_name"], payload.get("tool_input") or {}
        event = Event(root, self.client, name, None, None, payload.get("cwd"))
        event.session = str(payload.get("session_id") or "")
        event.tool = payload.get("tool_name") or ""
        event.kind = "ignored"
        running = _RunningAgent(root, payload)
        if name != "BeforeTool":
            # The agent has ended when its own call returns, or when the main agent's turn starts or ends.
            if name != "AfterTool" or (running.call and running.call["args"] == arguments):
                running.end()
            if name == "AfterAgent":
                event.kind, event.was_sent_back = "finish", bool(payload.get("stop_hook_active"))
            elif name == "BeforeAgent":
                event.kind = "prompt"
            return event
        if event.tool == _SPAWN_TOOL:
            self._read_start(event, running, arguments)
        elif event.tool == "complete_task":
            event.kind, event.reply = "stop", str(arguments.get("result") or "").strip()
        else:
            event.kind = "unknown"
            self.read_tool_call(event, arguments)
        # The main agent's edits wait until the role ends, but its shell commands can run at the same time.
        is_command = event.tool in self.shell_tools
        is_from_main_agent = is_command and _contains_call(running.open_calls, event.tool, arguments)
        if running.call and not is_from_main_agent:
            event.role, event.agent_id = running.name, running.call["id"]
        return event

    def _read_start(self, event: Event, running: _RunningAgent, arguments: Payload) -> None:
        """Read a call that starts an agent. Deny it if another is running, and either of the two is in the spec."""
        if running.begin(arguments):
            event.kind = "start"
            return
        zones = Zones.load(event.root)
        if zones.roles.keys() & map(zones.name_in_spec, (running.name, arguments.get("agent_name"))):
            event.kind = "spawn"
            event.denial_reason = (
                f"`{running.name}` is still running, and roles must run one at a time. Call again when it has ended."
            )

    def deny(self, reason: str) -> Payload:
        return {"decision": "deny", "reason": f"rolegen: {reason}"}

    def send_back(self, event: Event, reason: str) -> Payload:
        return self.deny(reason)


DIALECT = Gemini()
