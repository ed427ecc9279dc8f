"""What the journal and the tree tell of one run when it stops."""

from __future__ import annotations

from ..dialects.base import Dialect
from ..event import Event
from ..kernel import journal, snapshot
from ..kernel.zones import RECEIPTS, Zones
from .state import State, verdict_signatures


def _written(entries: list[journal.Entry]) -> set[str]:
    return {path for entry in entries for path in entry.get("paths", ())}


def _has(entries: list[journal.Entry], event: str) -> bool:
    return any(entry["event"] == event for entry in entries)


class Run:
    """`is_uncertain` says that another agent may have written something that no hook saw."""

    def __init__(self, zones: Zones, dialect: Dialect, event: Event, state: State) -> None:
        self.zones, self.dialect, self.event, self.state = zones, dialect, event, state
        self.role = zones.roles[event.role or ""]
        self.root = state.root
        ours: list[journal.Entry] = []
        others: list[journal.Entry] = []
        for entry in journal.read(zones.root, state.offset):
            if entry["agent"] != event.agent:
                others.append(entry)
            elif entry["event"] == "stop":
                ours.clear()  # that was an earlier run under the same id
            else:
                ours.append(entry)
        self.edited, self.by_others = _written(ours), _written(others)
        self.used_shell = _has(ours, "shell") or not dialect.names_writer
        self.is_uncertain = _has(others, "shell") or not dialect.names_writer
        self.was_sent_back = _has(ours, "sent-back")

    def strays(self) -> list[str]:
        """Edits were checked beforehand. A role that ran no command is cleared if it could not, or another did."""
        could_have = self.event.client in self.role["shell"] and not self.is_uncertain
        if not (self.used_shell or could_have) or self.state.tree is None:
            return []
        known = self.by_others | {f"{RECEIPTS}/{name}" for name in self.state.receipts.values()}
        changed = snapshot.changes(self.root, self.state.tree)
        return [path for path in changed if path not in known and self.zones.objection(self.event.role, path)]

    def written_verdicts(self) -> list[str]:
        now, before = verdict_signatures(self.root, self.role), self.state.verdicts
        if before is None:
            return sorted(self.edited.intersection(now))
        changed = {path for path in now if now[path] != before.get(path)}
        seen = changed & self.edited
        if seen and self.is_uncertain:
            return sorted(seen)  # it has shown which verdict is its own; another agent's shell wrote the rest
        # Where no hook saw anyone write, the verifier used a tool that has none.
        is_silent = not self.edited and not self.is_uncertain
        if self.used_shell or is_silent:
            return sorted(seen | (changed - self.by_others))
        return sorted(seen)

    def is_inferred(self, verdict_file: str) -> bool:
        """Whether no hook could tell for certain that this run wrote the verdict."""
        if not self.dialect.names_writer:
            return True
        if not verdict_file or verdict_file in self.edited:
            return False
        return self.is_uncertain or not self.used_shell
