"""Dialects: the adapters that read a client's hook payloads and format the responses that it expects.

Each is a module that is named after its client or editor, and defines `DIALECT`.
"""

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


def for_payload(client: str, payload: Payload, hooked_guests: dict[str, dict[str, str]]) -> Dialect | None:
    """Return the dialect of `payload`, which came through a hook that was installed for `client`.

    The sender may be a guest: a client that also runs the hooks of another, its host. Return None if it is one of
    `hooked_guests`, because its own hook handles the same event.
    """
    for guest, detection in hooked_guests.items():
        if client == detection["host"] and client != guest and detection["variable"] in os.environ:
            return None
    sender = load(load(client).sender(payload))
    is_hooked_guest = sender.client != client and sender.client in hooked_guests
    return None if is_hooked_guest else sender
