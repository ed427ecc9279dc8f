"""What is kept from a run's start until its stop."""

from __future__ import annotations

import contextlib
import hashlib
import os
from typing import Any, NamedTuple

from ..event import Event
from ..kernel import digests, files, globs, journal, paths, snapshot
from ..kernel.zones import Zones

_RUNS = journal.LOCAL + "/runs"


class State(NamedTuple):
    """`root` is the project in the run's worktree, and `offset` the journal's size at its start.

    `receipts` names the receipt left so far for each verdict. `tree` and `verdicts` are None if the start was missed.
    `wordings` holds the digests of the verdicts and the tasks, and `reply` what the role handed in before its stop.
    `second_look` is the tree and the verdicts again, as they stood when the role was told that its work had changed.
    """

    root: str
    offset: int
    receipts: dict[str, str]
    tree: dict[str, Any] | None = None
    verdicts: dict[str, str | None] | None = None
    wordings: dict[str, str | None] | None = None
    reply: str = ""
    second_look: dict[str, Any] | None = None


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


def matching(root: str, glob: str) -> list[str]:
    """Looked up on disk, because git does not see a file that it ignores."""
    start = globs.prefix(glob)
    found = [start] if os.path.isfile(os.path.join(root, start)) else snapshot.walk(root, start)
    return [path for path in found if globs.matches(glob, path)]


def tasks_in(root: str, zones: Zones) -> list[str]:
    found = {path for glob in zones.tasks if glob[0] != "!" for path in matching(root, glob)}
    return sorted(path for path in found if globs.covers(zones.tasks, path) and not globs.covers(zones.records, path))


def verdict_signatures(root: str, role: dict[str, Any]) -> dict[str, str | None]:
    glob = (role["verdict"] or {}).get("file")
    return {path: snapshot.signature(os.path.join(root, path)) for path in matching(root, glob)} if glob else {}


def read_text(root: str, path: str) -> bytes:
    return files.read_bytes(root, path, files.MAX_TEXT) or b""


def start(zones: Zones, event: Event) -> None:
    role = zones.roles[event.role or ""]
    root = paths.root_for(zones.root, os.path.realpath(event.cwd))
    event.note("start", kind=role["kind"])
    offset, signatures = journal.size(zones.root), verdict_signatures(root, role)
    wordings: dict[str, str | None] = {path: digests.of_verdict(read_text(root, path)) for path in signatures}
    if role["verdict"]:
        wordings.update({path: digests.of_task(read_text(root, path)) for path in tasks_in(root, zones)})
    save(path_of(event), State(root, offset, {}, snapshot.take(root), signatures, wordings))


def start_if_new(zones: Zones, event: Event) -> None:
    if not os.path.exists(path_of(event)):
        start(zones, event)


def keep_reply(event: Event) -> None:
    path = path_of(event)
    save(path, (load(path) or State(event.root, 0, {}))._replace(reply=event.reply))
