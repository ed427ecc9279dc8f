"""Save what the project looked like when a run started. Each hook call is a new process, so this is kept in a file."""

from __future__ import annotations

import contextlib
import hashlib
import os
from typing import Any, NamedTuple

from ..event import Event
from ..kernel import files, globs, journal, paths, snapshot
from ..kernel.contents import task_digest, verdict_digest
from ..kernel.zones import Zones

_STATE_FOLDER = journal.LOCAL + "/runs"


class State(NamedTuple):
    """What is kept from a run's start until its stop. The field names are stored on disk."""

    root: str
    """The project's root in the worktree where the role runs."""
    offset: int
    """The journal's size in bytes at the start."""
    receipts: dict[str, str]
    """The name of the receipt already written for each verdict. A second stop overwrites that receipt."""
    tree: dict[str, Any] | None = None
    """The snapshot of the working tree at the start. None if no hook saw the start."""
    verdicts: dict[str, str | None] | None = None
    """The `snapshot.signature` of each of the role's verdict files at the start. None if no hook saw the start."""
    wordings: dict[str, str | None] | None = None
    """The digest of each of those verdict files, and of each task, at the start. Formatting does not affect it."""
    reply: str = ""
    """The role's reply, if it was sent through a tool before the stop."""
    second_look: dict[str, Any] | None = None
    """`tree` and `verdicts`, taken again when the role was told that files changed while it checked them."""

    @classmethod
    def without_start(cls, root: str) -> State:
        """Return the state of a run whose start no hook saw."""
        return cls(root, offset=0, receipts={})


def start(zones: Zones, event: Event) -> None:
    """Log the start of a run, and save its state."""
    role = zones.roles[event.role or ""]
    root = paths.worktree_root(zones.root, os.path.realpath(event.cwd))
    event.log("start", kind=role["kind"])
    offset = journal.size(zones.root)
    signatures = verdict_signatures(root, role)
    wordings: dict[str, str | None] = {path: verdict_digest(read_bytes(root, path)) for path in signatures}
    if role["verdict"]:
        wordings.update({path: task_digest(read_bytes(root, path)) for path in task_files(root, zones)})
    state = State(root, offset, receipts={}, tree=snapshot.take(root), verdicts=signatures, wordings=wordings)
    save(path_of(event), state)


def start_if_new(zones: Zones, event: Event) -> None:
    """Start the run, unless it already has a saved state."""
    if not os.path.exists(path_of(event)):
        start(zones, event)


def save_reply(event: Event) -> None:
    """Keep the reply until the role stops."""
    path = path_of(event)
    state = load(path) or State.without_start(event.root)
    save(path, state._replace(reply=event.reply))


# The state file


def path_of(event: Event) -> str:
    """Return the path of this agent's state file: `ROLE.HASH.json`."""
    agent_hash = hashlib.sha256(event.agent.encode("utf-8", "replace")).hexdigest()[:16]
    return os.path.join(event.root, _STATE_FOLDER, f"{event.role}.{agent_hash}.json")


def latest_path_of(event: Event) -> str:
    """Return this agent's state file if it exists, or else the role's newest one.

    This is for a client whose stop event may lack the agent id that its start event had.
    """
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


def delete(path: str) -> None:
    with contextlib.suppress(OSError):
        os.remove(path)


# Task files and verdict files


def task_files(root: str, zones: Zones) -> list[str]:
    """Return the files that `gate.tasks` matches, except verdicts and journals."""
    found = {path for glob in zones.tasks if glob[0] != "!" for path in _matching_files(root, glob)}
    return sorted(path for path in found if globs.covers(zones.tasks, path) and not globs.covers(zones.records, path))


def verdict_signatures(root: str, role: dict[str, Any]) -> dict[str, str | None]:
    """Return the `snapshot.signature` of each of the role's verdict files."""
    glob = (role["verdict"] or {}).get("file")
    if not glob:
        return {}
    return {path: snapshot.signature(os.path.join(root, path)) for path in _matching_files(root, glob)}


def read_bytes(root: str, path: str) -> bytes:
    """Return the content of a task or a verdict, which is empty if the file cannot be read."""
    return files.read_bytes(root, path, files.MAX_TEXT_BYTES) or b""


def _matching_files(root: str, glob: str) -> list[str]:
    """Return the files that a glob matches. This walks the disk, so it also finds files that git ignores."""
    prefix = globs.prefix(glob)
    candidates = [prefix] if os.path.isfile(os.path.join(root, prefix)) else snapshot.walk(root, prefix)
    return [path for path in candidates if globs.matches(glob, path)]
