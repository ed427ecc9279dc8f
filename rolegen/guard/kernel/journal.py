"""The journal: a local, append-only log of what agents did, with one JSON object on each line."""

from __future__ import annotations

import json
import os
import time

from . import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    class GivenVerdict(TypedDict):
        """A verdict that a run gave."""

        file: str | None  # None if the verdict was in the reply
        value: str
        passed: bool
        reason: str  # the verdict's mismatches, shortened

    class Details(TypedDict, total=False):
        """The optional fields of an entry. Each comment starts with the events that have the field."""

        kind: str  # start, stop: the role's kind
        name: str  # unknown: the client's name for the event
        tool: str  # denied, unknown
        path: str  # denied: the file that the agent tried to write
        paths: list[str]  # edit: the files that the agent was allowed to write
        root: str  # edit: the project's root in the worktree that has `paths`
        signatures: dict[str, str | None]  # edit, shell: the verdict files being written, as they were before the call
        adds_worktree: bool  # shell
        files: list[str]  # stray: the files outside the zone that changed
        uncertain: bool  # stray: whether another agent may have changed them
        problems: list[str]  # sent-back, stop
        verdicts: list[GivenVerdict]  # stop
        outside_zone: list[str]  # stop: the files outside the zone that changed
        session: str  # any event: the id of the conversation

    class Entry(Details):
        version: int
        time: float
        event: str
        client: str | None
        role: str | None
        agent: str | None


LOCAL = paths.LOCAL
NAME = "journal.jsonl"
_TAIL_BYTES = 32 * 1024


def path_of(root: str) -> str:
    return os.path.join(paths.local_folder(os.fspath(root)), NAME)


def _write_line(path: str, entry: Entry) -> None:
    """Append the entry with a single write, so that concurrent writers never interleave.

    If a killed process left the last line incomplete, start a new line, so that only that entry is lost.
    """
    data = json.dumps(entry).encode() + b"\n"
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "a+b", buffering=0) as stream:
        if stream.seek(0, os.SEEK_END) > 0:
            stream.seek(-1, os.SEEK_END)
            if stream.read(1) != b"\n":
                data = b"\n" + data
        stream.write(data)


def append(root: str, event: str, client: str | None, role: str | None, agent: str, extra: Details) -> None:
    """Add an entry with the current time. A failure to write it is ignored."""
    now = round(time.time(), 3)
    entry: Entry = {"version": 1, "time": now, "event": event, "client": client, "role": role, "agent": agent, **extra}
    try:  # noqa: SIM105 (contextlib is slow to import)
        _write_line(path_of(root), entry)
    except OSError:
        pass  # a full disk must not block an edit


def size(root: str) -> int:
    """Return the journal's size in bytes. As an offset for `read`, it selects the entries that are added later."""
    path = path_of(root)
    return os.path.getsize(path) if os.path.isfile(path) else 0


def read(root: str, offset: int = 0) -> list[Entry]:
    """Return the entries from byte `offset` on."""
    return read_file(path_of(root), offset)


def recent_verdict_files(root: str) -> set[str]:
    """Return the full paths of the verdict files that were just written, by roles that have not stopped."""
    writers: dict[str | None, set[str]] = {}
    for entry in read_file(path_of(root), max(size(root) - _TAIL_BYTES, 0), (b'"signatures"', b'"stop"')):
        if entry["event"] == "stop":
            writers.pop(entry["agent"], None)
        elif entry["event"] == "edit":
            writers.setdefault(entry["agent"], set()).update(entry.get("signatures", ()))
    return {path for written in writers.values() for path in written}


def read_file(path: str, offset: int = 0, words: tuple[bytes, ...] = (b"",)) -> list[Entry]:
    """Return the entries whose line has one of `words`. Damaged lines are skipped."""
    if not os.path.isfile(path):
        return []
    entries = []
    with open(path, "rb") as stream:
        stream.seek(offset)
        for line in (line for line in stream if any(word in line for word in words)):
            try:
                entry = {"event": "", "client": None, "role": None, "agent": None} | json.loads(line)
            except (ValueError, TypeError):
                continue
            if isinstance(entry.get("time"), (int, float)):
                entries.append(entry)
    return entries
