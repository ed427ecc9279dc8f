"""What is kept from a run's start until its stop."""

from __future__ import annotations

import contextlib
import hashlib
import os
from typing import Any, NamedTuple

from ..event import Event
from ..kernel import files, globs, journal, paths, snapshot
from ..kernel.zones import Zones

_RUNS = journal.LOCAL + "/runs"


class State(NamedTuple):
    """`root` is the project in the run's worktree, and `offset` the journal's size at its start.

    `receipts` names the receipt left so far for each verdict. `tree` and `verdicts` are None if the start was missed.
    """

    root: str
    offset: int
    receipts: dict[str, str]
    tree: dict[str, Any] | None = None
    verdicts: dict[str, str | None] | None = None


def path_of(event: Event) -> str:
    name = hashlib.sha256(event.agent.encode("utf-8", "replace")).hexdigest()[:16]
    return os.path.join(event.root, _RUNS, f"{event.role}.{name}.json")


def latest_path_of(event: Event) -> str:
    """For a stop that may lack the id that its start had: the role's latest run is then the one."""
    path = path_of(event)
    folder = os.path.dirname(path)
    if os.path.exists(path) or not os.path.isdir(folder):
        return path
    names = [name for name in os.listdir(folder) if name.rsplit(".", 2)[0] == event.role]
    return max((os.path.join(folder, name) for name in names), key=os.path.getmtime, default=path)


def save(path: str, state: State) -> None:
    files.save_json(path, state._asdict())


def load(path: str) -> State | None:
    data = files.load_json(path)
    return State(**data) if data else None


def forget(path: str) -> None:
    with contextlib.suppress(OSError):
        os.remove(path)


def verdict_signatures(root: str, role: dict[str, Any]) -> dict[str, str | None]:
    """Looked up on disk, because git sees neither an ignored verdict nor one rewritten word for word."""
    glob = (role["verdict"] or {}).get("file")
    if not glob:
        return {}
    start = globs.prefix(glob)
    found = [start] if os.path.isfile(os.path.join(root, start)) else snapshot.walk(root, start)
    return {path: snapshot.signature(os.path.join(root, path)) for path in found if globs.matches(glob, path)}


def start(zones: Zones, event: Event) -> None:
    role = zones.roles[event.role or ""]
    root = paths.root_for(zones.root, os.path.realpath(event.cwd))
    event.note("start", kind=role["kind"])
    save(path_of(event), State(root, journal.size(zones.root), {}, snapshot.take(root), verdict_signatures(root, role)))
