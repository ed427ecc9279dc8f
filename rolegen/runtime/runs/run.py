"""What the journal and the tree tell of one run when it stops."""

from __future__ import annotations

import os
from typing import NamedTuple

from ..event import Event
from ..kernel import digests, journal, receipts, snapshot
from ..kernel.git import head_commit
from ..kernel.zones import RECEIPTS, Zones
from .state import State, read_text, verdict_signatures


class Place(NamedTuple):
    """A file, and the project's root in the worktree that holds it. A verdict that is replied has no path."""

    root: str
    path: str


def _has(entries: list[journal.Entry], event: str) -> bool:
    return any(entry["event"] == event for entry in entries)


class Run:
    """`is_uncertain` says that another agent may have written something that no hook saw."""

    def __init__(self, zones: Zones, event: Event, state: State) -> None:
        self.zones, self.event, self.state = zones, event, state
        self.role = zones.roles[event.role or ""]
        self.root = state.root
        self.reply = state.reply or event.reply
        # The tree comes first: whoever made a change in it has reached the journal by then.
        self.changed = {} if state.tree is None else snapshot.changes(self.root, state.tree)
        ours: list[journal.Entry] = []
        others: list[journal.Entry] = []
        for entry in journal.read(zones.root, state.offset):
            if entry["agent"] != event.agent:
                others.append(entry)
            elif entry["event"] == "stop":
                ours.clear()  # that was an earlier run under the same id
            else:
                ours.append(entry)
        self.edited = {self._place(entry, path) for entry in ours for path in entry.get("paths", ())}
        self.by_others = {self._place(entry, path) for entry in others for path in entry.get("paths", ())}
        self.used_shell = _has(ours, "shell") or not event.names_writer
        self.is_uncertain = _has(others, "shell") or not event.names_writer
        self.was_sent_back = _has(ours, "sent-back")

    def _place(self, entry: journal.Entry, path: str) -> Place:
        return Place(entry.get("root", self.zones.root), path)

    def strays(self) -> list[str]:
        """Edits were checked beforehand. A role that ran no command is cleared if it could not, or another did."""
        could_have = self.event.client in self.role["shell"] and not self.is_uncertain
        if not (self.used_shell or could_have):
            return []
        ours = [path for path, change in self.changed.items() if not self._is_anothers(path, change)]
        return [path for path in ours if self.zones.objection(self.event.role, path)]

    def _is_anothers(self, path: str, change: str) -> bool:
        """Guards leave receipts, and verifiers their verdicts, while other roles run."""
        if path.startswith(f"{RECEIPTS}/"):
            return change != "deleted"
        if self.is_uncertain and self.event.names_writer and self.zones.verdict_owner(path):
            return True
        return Place(self.root, path) in self.by_others

    def written_verdicts(self) -> list[Place]:
        now, before = verdict_signatures(self.root, self.role), self.state.verdicts or {}
        touched = {Place(self.root, path) for path in now if now[path] != before.get(path)}
        elsewhere = {place for place in self.edited if place.root != self.root and self._is_own_verdict(place)}
        seen = (touched & self.edited) | elsewhere
        if self.state.verdicts is None or (seen and self.is_uncertain):
            return sorted(seen)  # it has shown which verdict is its own; another agent's shell wrote the rest
        # Where no hook saw anyone write, the verifier used a tool that has none.
        is_silent = not self.edited and not self.is_uncertain
        if self.used_shell or is_silent:
            return sorted(seen | self._newly_worded(touched - seen - self.by_others))
        return sorted(seen)

    def _is_own_verdict(self, place: Place) -> bool:
        return self.zones.verdict_owner(place.path) == self.event.role and os.path.isfile(os.path.join(*place))

    def _newly_worded(self, touched: set[Place]) -> set[Place]:
        """A verdict that a command only touched, formatted or brought back from git is not this run's word."""
        if not touched:
            return touched
        now = {place: digests.of_verdict(read_text(*place)) for place in touched}
        earlier = set((self.state.wordings or {}).items())
        own = set(self.state.receipts.values())
        earlier |= {(each.verdict or "", each.digest) for each in receipts.read_all(self.root, but=own)}
        changed = {place for place in touched if (place.path, now[place]) not in earlier}
        if self.state.tree is None or self.state.tree["head"] == head_commit(self.root):
            return changed
        dirty = snapshot.dirty(self.root)
        return {place for place in changed if place.path in dirty}

    def is_inferred(self, verdict: Place) -> bool:
        """Whether no hook could tell for certain that this run wrote the verdict."""
        if not self.event.names_writer:
            return True
        if not verdict.path or verdict in self.edited:
            return False
        return self.is_uncertain or not self.used_shell
