"""Save what the project looked like when a run started. Each hook call is a new process, so this is kept in a file."""

from __future__ import annotations

import os
import time
from typing import Any, NamedTuple

from ..event import Event
from ..kernel import files, globs, journal, paths, snapshot
from ..kernel.zones import Zones

_MAX_WORKTREES = 16
_MAX_IDLE_SECONDS = 7 * 24 * 3600


class State(NamedTuple):
    """What is kept from a run's start until its stop. The field names are stored on disk."""

    root: str
    """The project's root in the worktree where the role started."""
    offset: int
    """The journal's size in bytes at the start."""
    session: str
    snapshots: dict[str, dict[str, Any]]
    """By root. A verifier has one for each worktree, because it may be sent to check another."""
    is_late: bool
    """Whether the role may have read files before the snapshots were taken."""
    had_company: bool
    """Whether a role that gives no verdict was running at the start."""
    receipts: dict[str, str]
    """The name of the receipt already written for each verdict. A second stop overwrites that receipt."""
    second_look: dict[str, dict[str, Any]]
    """By root, for a verifier that was told to check again: a new `snapshot`, the `files` that it was told of (None
    for all), and the signatures of its `verdicts`."""
    reply: str = ""
    """The role's reply, if it was sent through a tool before the stop."""
    was_sent_back: bool = False


def start(zones: Zones, event: Event, is_late: bool = False) -> State:
    """Log the start of a run, and save its state."""
    event.log("start", kind=zones.roles[event.role or ""]["kind"])
    offset, root = journal.size(zones.root), event.worktree
    roots = paths.worktrees(root)[:_MAX_WORKTREES] if zones.verdict_form(event.role) else [root]
    running = _running(event)
    had_company = any(not zones.verdict_form(_role_of(path)) for path in running if path != event.run_file)
    snapshots = {each: take_snapshot(zones, event, each) for each in roots}
    state = State(root, offset, event.session, snapshots, is_late, had_company, receipts={}, second_look={})
    save(event.run_file, state)
    return state


def take_snapshot(zones: Zones, event: Event, root: str) -> dict[str, Any]:
    """Return a snapshot. That of a verifier also has `texts`: the digest of each uncommitted task and verdict."""
    taken = snapshot.take(root)
    if zones.verdict_form(event.role):
        from ..kernel.contents import text_digest_of

        texts = [path for path in taken["files"] if zones.verdict_owner(path) or globs.covers(zones.tasks, path)]
        is_task = {path: not zones.verdict_owner(path) for path in texts}
        taken["texts"] = {path: text_digest_of(files.read_text_bytes(root, path), is_task[path]) for path in texts}
    return taken


def save_reply(zones: Zones, event: Event) -> None:
    """Keep the reply until the role stops."""
    state = load(event.run_file) or start(zones, event, is_late=True)
    save(event.run_file, state._replace(reply=event.reply))


def likely_file(event: Event) -> str:
    """Return this agent's state file if it exists, or else the role's oldest one in this conversation.

    This is for a client whose stop event may lack the agent id that its start event had.
    """
    if os.path.exists(event.run_file):
        return event.run_file
    candidates = [path for path in _running(event) if _role_of(path) == event.role]
    return min(candidates, key=os.path.getmtime, default=event.run_file)


def forget_runs(event: Event) -> None:
    """Delete the states of this conversation's runs, whose stop events did not come."""
    for path in _running(event):
        files.remove(path)


def _running(event: Event) -> list[str]:
    """Return the state files of this conversation. Those that any conversation abandoned long ago are deleted."""
    found = []
    for entry in files.entries(os.path.dirname(event.run_file)):
        try:
            if time.time() - entry.stat().st_mtime > _MAX_IDLE_SECONDS:
                files.remove(entry.path)
            elif entry.name.endswith(".json") and (state := load(entry.path)) and state.session == event.session:
                found.append(entry.path)
        except FileNotFoundError:
            continue  # its run has just stopped
    return found


def _role_of(path: str) -> str:
    return os.path.basename(path).rsplit(".", 2)[0]


def save(path: str, state: State) -> None:
    files.save_json(path, state._asdict())


def load(path: str) -> State | None:
    """Return None if the file is missing, damaged or from another release."""
    data = files.load_json(path)
    return State(**data) if data and data.keys() == set(State._fields) else None
