"""Answer one hook call. The check before an edit must be fast, so other modules are imported only when needed."""

from __future__ import annotations

import json
import os
import sys

from . import calls, dialects
from .kernel import files
from .kernel.zones import Zones

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .dialects.base import Dialect, Payload
    from .event import Event


FROM_ROLE = "from-role"
"""The flag of a hook in a role's own header. Such a hook gets no start event, so the first tool call starts the run."""


def main(root: str, client: str, *flags: str) -> None:
    """Read the payload from standard input, and print the response."""
    payload = json.loads(files.text_of(sys.stdin.buffer.read()))
    print(json.dumps(answer(Zones.load(root), client, payload, FROM_ROLE in flags)))


def answer(zones: Zones, client: str, payload: Payload, is_from_role: bool = False) -> Payload:
    """Return the response for the client. An empty one lets the agent continue."""
    dialect = dialects.for_payload(client, payload, zones.guests)
    event = dialect.read(zones.root, payload) if dialect else None
    if dialect is None or event is None or event.kind == "ignored":
        return {}
    event.role = zones.name_in_spec(event.role)
    if event.denial_reason:
        return dialect.deny(event.denial_reason)
    if event.kind == "unknown":
        event.log("unknown", name=event.name, tool=event.tool)
        return {}
    if event.kind in ("edit", "shell", "spawn"):
        reason = _handle_tool_call(zones, event, is_from_role)
        return dialect.deny(reason) if reason else {}
    reason = _handle_lifecycle_event(zones, dialect, event)
    return dialect.send_back(event, reason) if reason else {}


def _handle_tool_call(zones: Zones, event: Event, is_from_role: bool) -> str | None:
    """Return why the call is denied, if it is. The first call of a run or a turn may also take its snapshot."""
    if is_from_role and event.role in zones.roles:
        from .runs import state

        state.start_if_new(zones, event)
    elif zones.verifiers_on_stop and not os.path.exists(event.turn_file):
        from .runs import turn

        turn.begin(zones, event)
    return calls.check(zones, event)


def _handle_lifecycle_event(zones: Zones, dialect: Dialect, event: Event) -> str | None:
    """Handle a `start`, `reply`, `stop` or `finish`. Return the message that sends the agent back, if any."""
    if event.kind == "finish":
        from .runs import turn

        return turn.finish(zones, event)
    if event.role not in zones.roles:
        return None
    from .runs import state, stop

    if event.kind == "start":
        state.start(zones, event)
    elif event.kind == "reply":
        state.save_reply(event)
    else:
        return stop.handle_stop(zones, dialect, event)
    return None
