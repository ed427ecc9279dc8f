"""Answer one hook call. The check before an edit is the hot path: it imports as little as it can."""

from __future__ import annotations

import json
import sys

from . import calls, dialects
from .kernel import files
from .kernel.zones import Zones

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .dialects.base import Payload


def main(root: str, client: str) -> None:
    payload = json.loads(files.text_of(sys.stdin.buffer.read()))
    print(json.dumps(answer(Zones.load(root), client, payload)))


def answer(zones: Zones, client: str, payload: Payload) -> Payload:
    """The reply to print. An empty one lets the agent go on."""
    dialect = dialects.speaking(client, payload)
    event = dialect.read(zones.root, payload)
    if event.kind in ("edit", "shell", "spawn"):
        reason = calls.objection(zones, dialect, event)
        return dialect.deny(reason) if reason else {}
    if event.kind == "unknown":
        event.note("unknown", name=event.name, tool=event.tool)
        return {}
    if event.role not in zones.roles:
        return {}
    from .runs import state

    if event.kind == "start":
        state.start(zones, event)
        return {}
    from .runs.stop import stop

    reason = stop(zones, dialect, event)
    return dialect.send_back(event, reason) if reason else {}
