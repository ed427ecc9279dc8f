"""How each client talks to the guard. A dialect is a module named after its client, with a `DIALECT` in it."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .base import Dialect, Payload


def load(client: str) -> Dialect:
    name = f"{__name__}.{client}"
    __import__(name)
    dialect: Dialect = sys.modules[name].DIALECT
    return dialect


def speaking(client: str, payload: Payload, hooked_guests: dict[str, dict[str, str]]) -> Dialect | None:
    """The dialect of `payload`, which came through a hook of `client`. Some clients run each other's hooks.

    None if it is from one of `hooked_guests`, whose own hook answers the same event.
    """
    for guest, sign in hooked_guests.items():
        if client == sign["host"] and client != guest and sign["variable"] in os.environ:
            return None
    host = load(client)
    for telltale, guest in host.guests:
        if telltale in payload:
            return load(guest)
    return host
