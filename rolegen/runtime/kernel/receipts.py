"""Receipts: the committed proof of who gave a verdict, and on what content."""

from __future__ import annotations

import os
from datetime import datetime, timezone
from typing import NamedTuple

from . import files
from .zones import RECEIPTS

_OF_RUN = ("role", "client", "value", "passed", "verdict", "digest", "checked", "outside_zone", "inferred")
_OF_PERSON = ("role", "by", "reason", "task", "passed", "covers", "checked")


class Receipt(NamedTuple):
    """A verifier's run, or with no `role`, a person's sign-off.

    `checked` holds a digest for each path, None if it was absent. `digest` is that of the file `verdict`.
    `covers` holds the digests of the verdict files as they stood at a sign-off.
    """

    role: str | None
    passed: bool
    checked: dict[str, str | None]
    time: str = ""
    client: str | None = None
    value: str | None = None
    verdict: str | None = None
    digest: str | None = None
    outside_zone: list[str] | None = None
    inferred: bool = False
    by: str | None = None
    reason: str | None = None
    task: str | None = None
    covers: dict[str, str | None] | None = None


def write(root: str, receipt: Receipt, name: str | None = None) -> str:
    """Returns the file's name. Every receipt has a file of its own, so that branches merge."""
    now = datetime.now(timezone.utc)
    name = name or f"{now:%Y%m%dT%H%M%S}-{receipt.role or 'person'}-{os.urandom(4).hex()}.json"
    stamp = now.isoformat(timespec="microseconds").replace("+00:00", "Z")
    keys = _OF_RUN if receipt.role else _OF_PERSON
    fields = {key: getattr(receipt, key) for key in keys}
    files.save_json(os.path.join(root, RECEIPTS, name), {"version": 1, "time": stamp, **fields}, indent=1)
    return name


def read(path: str) -> Receipt | None:
    """A damaged receipt proves nothing."""
    data = files.load_json(path)
    if not data or not isinstance(data.get("time"), str) or not isinstance(data.get("checked"), dict):
        return None
    if not isinstance(data.get("covers", {}), dict):
        return None
    known = {key: value for key, value in data.items() if key in Receipt._fields}
    return Receipt(**{"role": None, "passed": False, **known})


def read_all(root: str) -> list[Receipt]:
    """Oldest first."""
    folder = os.path.join(root, RECEIPTS)
    names = os.listdir(folder) if os.path.isdir(folder) else []
    found = (read(os.path.join(folder, name)) for name in names if name.endswith(".json"))
    return sorted(filter(None, found), key=lambda receipt: receipt.time)
