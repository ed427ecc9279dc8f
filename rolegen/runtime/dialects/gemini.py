"""Gemini CLI. No payload says who makes a call, so the guard notes which agent runs, and lets in one at a time."""

from __future__ import annotations

import json
import os

from ..event import Event
from ..kernel import files, journal
from ..kernel.zones import Zones
from .base import Dialect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .base import Payload

_CALL = "invoke_agent"
_ENDED = ("success", "error", "cancelled")
_TAIL = 4 * 2**20


def _open_calls(payload: Payload) -> list[Payload]:
    """The main agent's own tool calls that have not ended, from the end of its transcript."""
    try:
        with open(payload["transcript_path"], "rb") as stream:
            stream.seek(max(0, os.fstat(stream.fileno()).st_size - _TAIL))
            last = next(line for line in reversed(stream.readlines()) if b'"toolCalls":' in line)
        return [call for call in json.loads(last)["toolCalls"] if call["status"] not in _ENDED]
    except (OSError, ValueError, LookupError, TypeError, StopIteration):
        return []


def _is_among(calls: list[Payload], tool: str, arguments: Payload) -> bool:
    return any(call.get("name") == tool and call.get("args") == arguments for call in calls)


class _Running:
    """The agent that the main agent of one conversation has called, kept in a file between hooks."""

    def __init__(self, root: str, payload: Payload) -> None:
        session = "".join(char for char in str(payload.get("session_id"))[:80] if char.isalnum())
        self.path, self.payload = f"{root}/{journal.LOCAL}/running/gemini-{session}.json", payload
        self.call = files.load_json(self.path)
        self.open_calls = _open_calls(payload) if self.call else []
        # A call that the user declined sends no event for its end. The transcript shows it.
        if self.call and self.call["is_in_transcript"] and not _is_among(self.open_calls, _CALL, self.call["args"]):
            self.end()

    def begin(self, arguments: Payload) -> bool:
        """False if another agent is running. Of two hooks that race, only one can make the link."""
        call: Payload = {"args": arguments, "id": os.urandom(8).hex()}
        call["is_in_transcript"] = _is_among(_open_calls(self.payload), _CALL, arguments)
        own = f"{self.path}.{os.getpid()}"
        files.save_json(own, call)
        try:
            os.link(own, self.path)
        except FileExistsError:
            self.call = files.load_json(self.path)
            return False
        finally:
            os.remove(own)
        self.call = call
        return True

    def end(self) -> None:
        self.call = None
        try:  # noqa: SIM105
            os.remove(self.path)
        except FileNotFoundError:
            pass

    @property
    def name(self) -> str | None:
        return self.call["args"].get("agent_name") if self.call else None


class Gemini(Dialect):
    client = "gemini"
    shells = ("run_shell_command",)

    def read(self, root: str, payload: Payload) -> Event:
        name, arguments = payload["hook_event_name"], payload.get("tool_input") or {}
        event = Event(root, self.client, name, None, None, payload.get("cwd") or root)
        event.session, event.tool = str(payload.get("session_id") or ""), payload.get("tool_name") or ""
        event.kind, running = "ignored", _Running(root, payload)
        if name != "BeforeTool":
            if name != "AfterTool" or (running.call and running.call["args"] == arguments):
                running.end()
            if name == "AfterAgent":
                event.kind, event.was_sent_back = "finish", bool(payload.get("stop_hook_active"))
            return event
        if event.tool == _CALL:
            self._read_start(event, running, arguments)
        elif event.tool == "complete_task":
            event.kind, event.reply = "stop", str(arguments.get("result") or "").strip()
        else:
            event.kind = "unknown"
            self.read_tool_call(event, arguments)
        # The main agent's edits wait for the role to end, but a command of its may run meanwhile.
        is_mains = event.tool in self.shells and _is_among(running.open_calls, event.tool, arguments)
        if running.call and not is_mains:
            event.role, event.agent = running.name, running.call["id"]
        return event

    def _read_start(self, event: Event, running: _Running, arguments: Payload) -> None:
        if running.begin(arguments):
            event.kind = "start"
        elif {running.name, arguments.get("agent_name")} & Zones.load(event.root).roles.keys():
            event.kind = "spawn"
            event.objection = (
                f"`{running.name}` is still running, and roles must run one at a time. Call again when it has ended."
            )

    def deny(self, reason: str) -> Payload:
        return {"decision": "deny", "reason": f"rolegen: {reason}"}

    def send_back(self, event: Event, reason: str) -> Payload:
        return self.deny(reason)


DIALECT = Gemini()
