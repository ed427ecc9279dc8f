"""The local, append-only record of what agents did: one JSON object a line."""

from __future__ import annotations

import json
import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    class Given(TypedDict):
        """A verdict that a run gave. `file` is None if it was replied."""

        file: str | None
        value: str
        passed: bool
        reason: str

    class Facts(TypedDict, total=False):
        """What an entry may say besides who and when. `paths` were written, and `files` strayed.

        `root` is given where the paths lie in another worktree.
        """

        kind: str
        name: str
        tool: str
        path: str
        paths: list[str]
        files: list[str]
        uncertain: bool
        problems: list[str]
        verdicts: list[Given]
        outside_zone: list[str]
        session: str
        root: str

    class Entry(Facts):
        version: int
        time: float
        event: str
        client: str | None
        role: str | None
        agent: str | None


LOCAL = ".rolegen/local"
FILE = LOCAL + "/journal.jsonl"


def _append(path: str, entry: Entry) -> None:
    """One write in append mode, so that concurrent writers never interleave.

    A line that a kill cut short is closed first, and costs only itself.
    """
    data = json.dumps(entry).encode() + b"\n"
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "a+b", buffering=0) as stream:
        if stream.seek(0, os.SEEK_END):
            stream.seek(-1, os.SEEK_END)
            data = data if stream.read(1) == b"\n" else b"\n" + data
        stream.write(data)


def note(root: str, event: str, client: str | None, role: str | None, agent: str, facts: Facts) -> None:
    now = round(time.time(), 3)
    entry: Entry = {"version": 1, "time": now, "event": event, "client": client, "role": role, "agent": agent, **facts}
    try:  # noqa: SIM105 (contextlib is slow to import)
        _append(os.path.join(root, FILE), entry)
    except OSError:
        pass  # a full disk must not decide whether an edit goes through


def size(root: str) -> int:
    path = os.path.join(root, FILE)
    return os.path.getsize(path) if os.path.isfile(path) else 0


def read(root: str, offset: int = 0) -> list[Entry]:
    """The entries from byte `offset` on. A damaged line is passed over."""
    if not size(root):
        return []
    entries = []
    with open(os.path.join(root, FILE), "rb") as stream:
        stream.seek(offset)
        for line in stream:
            try:
                entry = {"event": "", "client": None, "role": None, "agent": None} | json.loads(line)
            except (ValueError, TypeError):
                continue
            if isinstance(entry.get("time"), (int, float)):
                entries.append(entry)
    return entries
