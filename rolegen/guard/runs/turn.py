"""The stop check (`gate.on_stop`): send the main agent back once if it changed covered files that have not passed.

A turn is the main agent's work on one message from the user. Any of its events may be missing, so nothing here waits
for one: a turn ends when the agent finishes or is sent back, or else when the next message comes.
"""

from __future__ import annotations

import contextlib
import os
import shutil
from typing import Any

from ..event import Event, format_paths
from ..kernel import files, globs, journal, paths, snapshot, work
from ..kernel.zones import Zones
from .run import edited_files

_WAITING = "waiting"
"""A file in the folder of a turn that goes on after the agent has finished, because one of its agents still runs."""


def begin(event: Event, root: str) -> None:
    """Save a snapshot before the turn's first call in a worktree, so that earlier changes do not count as its work."""
    turn = {"root": root, "offset": journal.size(event.root), "tree": snapshot.take(root)}
    turn.update(reflog=work.reflog_length(root), worktrees=paths.worktrees(root))
    with contextlib.suppress(OSError):  # a full disk must not block an edit
        files.save_json(event.turn_file(root), turn)


def restart(event: Event) -> None:
    """Forget a turn that was interrupted. What the user has done since is not the agent's work."""
    if not os.path.exists(os.path.join(event.turn_folder, _WAITING)):
        shutil.rmtree(event.turn_folder, ignore_errors=True)


def finish(zones: Zones, event: Event) -> str | None:
    """Return the message that sends the main agent back, or None if it may finish."""
    if event.has_background_agent:
        files.save_json(os.path.join(event.turn_folder, _WAITING), {})
        return None
    turns = list(filter(None, (files.load_json(entry.path) for entry in files.entries(event.turn_folder))))
    shutil.rmtree(event.turn_folder, ignore_errors=True)
    if not turns or event.was_sent_back:
        return None
    entries = journal.read(zones.root, min(turn["offset"] for turn in turns))
    own_entries = [entry for entry in entries if entry.get("session", "") == event.session]
    changed = {
        turn["root"]: _changed_in_turn(turn, own_entries, entries) for turn in turns if os.path.isdir(turn["root"])
    }
    if any(entry.get("adds_worktree") for entry in own_entries):
        old = set.intersection(*(set(turn["worktrees"]) for turn in turns))
        for root in set(paths.worktrees(zones.root)) - old:
            by_others = edited_files(entries, root) - edited_files(own_entries, root)
            changed[root] = (work.uncommitted_files(root) | work.files_committed_here(root, 0, None)) - by_others
    messages = [text for root in sorted(changed) for text in _unverified_messages(zones, event, root, changed[root])]
    if not messages:
        return None
    if _may_be_running(own_entries):
        messages.append("If a verifier is still running, wait for it instead.")
    event.log("sent-back", problems=messages)
    return " ".join(messages)


def _may_be_running(entries: list[journal.Entry]) -> bool:
    last_events = {entry["agent"]: entry["event"] for entry in entries if entry.get("kind") == "verifier"}
    return "start" in last_events.values()


def _changed_in_turn(turn: dict[str, Any], own_entries: list[journal.Entry], entries: list[journal.Entry]) -> set[str]:
    """Return the files that this conversation, including its roles, may have changed during the turn.

    If it ran no command, those are only the files that it edited. Otherwise any change counts, except for the edits of
    other conversations and for the commits that a pull or a checkout brought in.
    """
    root = turn["root"]
    edited = edited_files(own_entries, root)
    changed = {path.rstrip("/") for path in snapshot.changes(root, turn["tree"])}
    if not any(entry["event"] == "shell" for entry in own_entries):
        return changed & edited
    committed = work.files_committed_here(root, turn["reflog"], turn["tree"]["head"])
    return (changed - (edited_files(entries, root) - edited)) & (work.uncommitted_files(root) | committed)


def _unverified_messages(zones: Zones, event: Event, root: str, changed: set[str]) -> list[str]:
    """Return a message for each verifier that has not passed some of the changed, covered files."""
    if not any(globs.covers(zones.covers, path) for path in changed):
        return []
    from .review import Review

    review, messages = Review(zones, root), []
    where = "" if root == event.worktree else f" in `{root}`"
    for verifier in zones.verifiers_on_stop:
        unpassed = review.unpassed(verifier, changed.__contains__)
        name, listed = zones.called(verifier), format_paths(unpassed) + where
        if unpassed and all(answer.condition == "failed" for answer in unpassed.values()):
            messages.append(
                f"{name} failed {listed}. Fix the work and call it again, or tell the user that it has not passed."
            )
        elif unpassed:
            base = review.base_of(unpassed, verifier)
            given = f"these paths, the base `{base}`" if base else "these paths"
            messages.append(
                f"This work has not passed: {listed}. Before you finish, call {name}. "
                f"Give it {given} and the user's request, in the user's own words."
            )
    return messages
