"""The stop check (`gate.on_stop`): send the main agent back once if it changed covered files that have not passed.

A turn is the main agent's work on one message from the user. A covered file is one that `gate.covers` matches.
"""

from __future__ import annotations

import os
import time
from typing import Any

from ..event import Event
from ..kernel import coverage, files, globs, journal, paths, receipts, snapshot, work
from ..kernel.contents import Contents
from ..kernel.trees import WorkingTree
from ..kernel.zones import Zones
from . import state
from .messages import format_paths

# A role that started longer ago than this, and has not stopped, is assumed to have been interrupted.
_MAX_RUN_SECONDS = 30 * 60


def begin(zones: Zones, event: Event) -> None:
    """Save a snapshot before the turn's first edit or command, so that earlier changes do not count as its work."""
    root = paths.worktree_root(zones.root, os.path.realpath(event.cwd))
    turn = {"root": root, "time": int(time.time()), "offset": journal.size(zones.root), "tree": snapshot.take(root)}
    turn["reflog"] = work.reflog_length(root)
    try:  # noqa: SIM105
        files.save_json(event.turn_file, turn)
    except OSError:
        pass  # a full disk must not block an edit


def finish(zones: Zones, event: Event) -> str | None:
    """Return the message that sends the main agent back, or None if it may finish.

    The turn's file is deleted when it finishes, unless one of its roles is still running.
    """
    turn = files.load_json(event.turn_file)
    if turn is None or event.role in zones.roles:
        return None
    entries = journal.read(zones.root, turn["offset"])
    was_told = turn.get("told")
    if not was_told and _has_running_role(event, entries):
        return None
    message = None
    if zones.verifiers_on_stop and not was_told and not event.was_sent_back:
        message = _unverified_message(zones, turn["root"], _changed_in_turn(event, turn, entries))
    if message:
        event.log("sent-back", problems=[message])
        files.save_json(event.turn_file, {**turn, "told": True})
    else:
        state.delete(event.turn_file)
    return message


def _has_running_role(event: Event, entries: list[journal.Entry]) -> bool:
    """Return whether a role that this conversation started is still running in the background."""
    start_times = {}
    for entry in entries:
        if entry["event"] == "start" and entry.get("session", "") == event.session:
            start_times[entry["agent"]] = entry["time"]
        elif entry["event"] == "stop":
            start_times.pop(entry["agent"], None)
    return any(time.time() - start_time < _MAX_RUN_SECONDS for start_time in start_times.values())


def _changed_in_turn(event: Event, turn: dict[str, Any], entries: list[journal.Entry]) -> set[str]:
    """Return the files that this conversation, including its roles, may have changed during the turn.

    If it ran no command, those are only the files that it edited. Otherwise any change counts, except for the edits of
    other conversations and for the commits that a pull or a checkout brought in.
    """
    own_entries = [entry for entry in entries if entry.get("session", "") == event.session]
    edited = _edited_paths(own_entries)
    changed = {path.rstrip("/") for path in snapshot.changes(turn["root"], turn["tree"])}
    if not any(entry["event"] == "shell" for entry in own_entries):
        return changed & edited
    edited_by_others = _edited_paths(entries) - edited
    root = turn["root"]
    committed = work.files_committed_here(root, turn.get("reflog", 0), turn["tree"]["head"])
    return (changed - edited_by_others) & (work.uncommitted_files(root) | committed)


def _edited_paths(entries: list[journal.Entry]) -> set[str]:
    return {path for entry in entries for path in entry.get("paths", ())}


def _unverified_message(zones: Zones, root: str, changed: set[str]) -> str | None:
    """Return a message that names the changed, covered files that have not passed. None if there are none."""
    if not any(globs.covers(zones.covers, path) for path in changed):
        return None
    contents = Contents(WorkingTree(root), zones.records, zones.tasks)
    current = [receipt for receipt in receipts.read_all(root) if receipt.version == receipts.VERSION]
    gaps = coverage.gaps(contents.covered(zones.covers, changed), zones.verifiers_on_stop, current, lambda _: contents)
    if not gaps:
        return None
    verifiers = " and ".join(f"`{name}`" for name in dict.fromkeys(gap.verifier for gap in gaps))
    listed = format_paths(dict.fromkeys(gap.path for gap in gaps))
    if all(gap.condition == "failed" for gap in gaps):
        return f"{verifiers} failed {listed}. Fix the work and call it again, or tell the user that it has not passed."
    return f"This work has not passed: {listed}. Before you finish, call {verifiers} and hand it these paths."
