"""The local, append-only record of what agents did: one JSON object a line."""

from __future__ import annotations

import json
import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LOCAL = ".rolegen/local"
FILE = LOCAL + "/journal.jsonl"


def append(path: str, record: dict[str, Any]) -> None:
    """One write in append mode, so that concurrent writers never interleave.

    A line that a kill cut short is closed first, and costs only itself.
    """
    data = json.dumps(record).encode() + b"\n"
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "a+b", buffering=0) as stream:
        if stream.seek(0, os.SEEK_END):
            stream.seek(-1, os.SEEK_END)
            data = data if stream.read(1) == b"\n" else b"\n" + data
        stream.write(data)


def note(root: str, event: str, **facts: Any) -> None:
    try:  # noqa: SIM105 (contextlib is slow to import)
        append(os.path.join(root, FILE), {"version": 1, "time": round(time.time(), 3), "event": event, **facts})
    except OSError:
        pass  # a full disk must not decide whether an edit goes through


def size(root: str) -> int:
    path = os.path.join(root, FILE)
    return os.path.getsize(path) if os.path.isfile(path) else 0


def read(root: str, offset: int = 0) -> list[dict[str, Any]]:
    if not size(root):
        return []
    records = []
    with open(os.path.join(root, FILE), "rb") as stream:
        stream.seek(offset)
        for line in stream:
            try:
                record = json.loads(line)
            except ValueError:
                continue
            if isinstance(record, dict) and isinstance(record.get("time"), (int, float)):
                records.append(record)
    return records
