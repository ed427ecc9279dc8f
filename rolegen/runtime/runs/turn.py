"""The stop check: the main agent does not finish a turn over covered work that nobody has verified."""

from __future__ import annotations

import os
import time
from typing import Any

from ..event import Event
from ..kernel import coverage, files, journal, paths, receipts, snapshot
from ..kernel.digests import Digests
from ..kernel.git import git_paths
from ..kernel.zones import Zones
from . import state
from .words import listed

# A role that started longer ago than this, and has not stopped, was cut off.
_LONGEST_RUN = 30 * 60


def begin(zones: Zones, event: Event) -> None:
    """Before the turn's first edit or command, so that what was there already is not held against it."""
    root = paths.root_for(zones.root, os.path.realpath(event.cwd))
    turn = {"root": root, "time": int(time.time()), "offset": journal.size(zones.root), "tree": snapshot.take(root)}
    try:  # noqa: SIM105
        files.save_json(event.turn_file, turn)
    except OSError:
        pass  # a full disk must not decide whether an edit goes through


def finish(zones: Zones, event: Event) -> str | None:
    """What the main agent is told. It is told once, and the turn's record goes when it stops next."""
    turn = files.load_json(event.turn_file)
    if turn is None or event.role in zones.roles:
        return None
    entries = journal.read(zones.root, turn["offset"])
    if not turn.get("told") and _is_waiting(event, entries):
        return None
    reason = None
    if zones.on_stop and not turn.get("told") and not event.was_sent_back:
        reason = _unverified(zones, turn["root"], _changed(event, turn, entries))
    if reason:
        event.note("sent-back", problems=[reason])
        files.save_json(event.turn_file, {**turn, "told": True})
    else:
        state.forget(event.turn_file)
    return reason


def _is_waiting(event: Event, entries: list[journal.Entry]) -> bool:
    """Whether a role that it started in the background is still at work."""
    started = {}
    for entry in entries:
        if entry["event"] == "start" and entry.get("session", "") == event.session:
            started[entry["agent"]] = entry["time"]
        elif entry["event"] == "stop":
            started.pop(entry["agent"], None)
    return any(time.time() - moment < _LONGEST_RUN for moment in started.values())


def _changed(event: Event, turn: dict[str, Any], entries: list[journal.Entry]) -> set[str]:
    """Without a command, only its edits can be this conversation's. Any other change is the user's, or another's."""
    ours = [entry for entry in entries if entry.get("session", "") == event.session]
    edited = {path for entry in ours for path in entry.get("paths", ())}
    changed = set(snapshot.changes(turn["root"], turn["tree"]))
    if not any(entry["event"] == "shell" for entry in ours):
        return changed & edited
    by_others = {path for entry in entries for path in entry.get("paths", ())} - edited
    return (changed - by_others) & _new_work(turn)


def _new_work(turn: dict[str, Any]) -> set[str]:
    """What is uncommitted, or was committed in this turn. A pull or a change of branch brings other people's work."""
    root, head = turn["root"], turn["tree"]["head"]
    options = ("-z", "--format=", "--name-only", "--no-renames", "--relative", f"--since=@{turn['time']}")
    return {*snapshot.dirty(root), *(git_paths(root, "log", *options, f"{head}..HEAD" if head else "HEAD") or ())}


def _unverified(zones: Zones, root: str, changed: set[str]) -> str | None:
    tree = Digests(root, zones.records, zones.tasks)
    work = coverage.covered(tree, zones.covers, changed)
    gaps = coverage.Coverage(receipts.read_all(root), lambda _: tree).gaps(work, zones.on_stop) if work else []
    if not gaps:
        return None
    verifiers = " and ".join(f"`{name}`" for name in dict.fromkeys(gap.verifier for gap in gaps))
    named = listed(dict.fromkeys(gap.path for gap in gaps))
    if all(gap.condition == "failed" for gap in gaps):
        return f"{verifiers} failed {named}. Mend the work and call it again, or tell the user that it has not passed."
    return f"This work has not passed: {named}. Before you finish, call {verifiers} and hand it these paths."
