"""Answer one hook call. The check before an edit is the hot path: it imports as little as it can."""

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
"""Passed by a hook in a role's own header, which is not told when the role starts."""


def main(root: str, client: str, *flags: str) -> None:
    payload = json.loads(files.text_of(sys.stdin.buffer.read()))
    print(json.dumps(answer(Zones.load(root), client, payload, FROM_ROLE in flags)))


def answer(zones: Zones, client: str, payload: Payload, is_from_role: bool = False) -> Payload:
    """The reply to print. An empty one lets the agent go on."""
    dialect = dialects.speaking(client, payload, zones.guests)
    event = dialect.read(zones.root, payload) if dialect else None
    if dialect is None or event is None or event.kind == "ignored":
        return {}
    event.role = zones.role_named(event.role)
    if event.objection:
        return dialect.deny(event.objection)
    if event.kind == "unknown":
        event.note("unknown", name=event.name, tool=event.tool)
        return {}
    if event.kind in ("edit", "shell", "spawn"):
        reason = _before_call(zones, event, is_from_role)
        return dialect.deny(reason) if reason else {}
    reason = _between_calls(zones, dialect, event)
    return dialect.send_back(event, reason) if reason else {}


def _before_call(zones: Zones, event: Event, is_from_role: bool) -> str | None:
    if is_from_role and event.role in zones.roles:
        from .runs import state

        state.start_if_new(zones, event)
    elif zones.on_stop and not os.path.exists(event.turn_file):
        from .runs import turn

        turn.begin(zones, event)
    return calls.objection(zones, event)


def _between_calls(zones: Zones, dialect: Dialect, event: Event) -> str | None:
    if event.kind == "finish":
        from .runs import turn

        return turn.finish(zones, event)
    if event.role not in zones.roles:
        return None
    from .runs import state, stop

    if event.kind == "start":
        state.start(zones, event)
    elif event.kind == "reply":
        state.keep_reply(event)
    else:
        return stop.stop(zones, dialect, event)
    return None
