"""Receipts: the committed proof of who gave a verdict, and on what content."""

from __future__ import annotations

import os
from collections.abc import Collection
from datetime import datetime, timezone
from typing import NamedTuple

from .files import load_json, save_json
from .zones import RECEIPTS

VERSION = 2
_OF_RUN = ("role", "client", "value", "passed", "verdict", "digest", "checked", "files", "outside_zone", "inferred")
_OF_PERSON = ("role", "by", "reason", "task", "passed", "covers", "checked")


class Receipt(NamedTuple):
    """A verifier's run, or with no `role`, a person's sign-off.

    `checked` holds a digest for each path, None if it was absent. `digest` is that of the file `verdict`.
    `covers` holds the digests of the verdict files as they stood at a sign-off.
    `files` holds one for each covered file inside a checked folder. `version` says how digests were taken.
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
    files: dict[str, str] | None = None
    version: int = VERSION


def write(root: str, receipt: Receipt, name: str | None = None) -> str:
    """Returns the file's name. Every receipt has a file of its own, so that branches merge."""
    now = datetime.now(timezone.utc)
    name = name or f"{now:%Y%m%dT%H%M%S}-{receipt.role or 'person'}-{os.urandom(4).hex()}.json"
    stamp = now.isoformat(timespec="microseconds").replace("+00:00", "Z")
    keys = _OF_RUN if receipt.role else _OF_PERSON
    fields = {key: getattr(receipt, key) for key in keys}
    save_json(os.path.join(root, RECEIPTS, name), {"version": VERSION, "time": stamp, **fields}, indent=1)
    return name


def read(path: str) -> Receipt | None:
    """A damaged receipt proves nothing."""
    data = load_json(path)
    if not data or not isinstance(data.get("time"), str) or not isinstance(data.get("checked"), dict):
        return None
    if not isinstance(data.get("covers", {}), dict) or not isinstance(data.get("files") or {}, dict):
        return None
    if not all(isinstance(value, (str, type(None))) for value in data["checked"].values()):
        return None
    known = {key: value for key, value in data.items() if key in Receipt._fields}
    return Receipt(**{"role": None, "passed": False, "version": 1, **known})


def read_all(root: str, but: Collection[str] = ()) -> list[Receipt]:
    """Oldest first, without the files named in `but`."""
    folder = os.path.join(root, RECEIPTS)
    names = os.listdir(folder) if os.path.isdir(folder) else []
    found = (read(os.path.join(folder, name)) for name in names if name.endswith(".json") and name not in but)
    return sorted(filter(None, found), key=lambda receipt: receipt.time)
