"""Work out which files a role changed during its run.

The snapshot shows which files changed, but not who changed them. The journal shows who used an editing tool on which
file, but for a shell command it shows only who ran one. `Run` combines the two.
"""

from __future__ import annotations

from ..event import Event
from ..kernel import journal, snapshot
from ..kernel.zones import RECEIPTS, Zones
from .state import State


class Run:
    """One run of a role, as it is when the role stops. A `root` is the project's root in one of its worktrees."""

    def __init__(self, zones: Zones, event: Event, state: State) -> None:
        self.zones, self.event, self.state = zones, event, state
        self.role = zones.roles[event.role or ""]
        self.reply = state.reply or event.reply
        self.root = event.worktree if event.has_cwd else state.root
        self._changes: dict[str, dict[str, str]] = {}
        # Compare the tree before reading the journal. A tool call is logged before it runs, so the journal then
        # has the call behind each change that an agent made.
        self.changes(self.root)
        self.entries = journal.read(zones.root, state.offset)
        self.own_entries = [entry for entry in self.entries if self.may_be_own(entry)]
        self.other_entries = [entry for entry in self.entries if not self.may_be_own(entry)]
        self.may_have_used_shell = _has_shell(self.own_entries) or not event.names_role_in_hooks
        self.others_may_have_used_shell = _has_shell(self.other_entries) or not event.names_role_in_hooks

    def may_be_own(self, entry: journal.Entry) -> bool:
        """If the client does not say who makes a tool call, any of its calls may be this role's."""
        is_unnamed = not self.event.names_role_in_hooks and entry["client"] == self.event.client and not entry["role"]
        return is_unnamed or (entry["agent"], entry["role"]) == (self.event.agent, self.event.role)

    def changes(self, root: str) -> dict[str, str]:
        """Return the files that anyone changed during the run, each as `added`, `modified` or `deleted`."""
        if root not in self._changes:
            before = self.state.snapshots.get(root)
            self._changes[root] = snapshot.changes(root, before) if before else {}
        return self._changes[root]

    def own_changes(self, root: str) -> list[str]:
        """Return the files that this role may have changed.

        If the journal shows no command of this role, it is suspected only when it has a shell and no other agent ran a
        command.
        """
        is_only_suspect = self.event.client in self.role["shell"] and not self.others_may_have_used_shell
        edited, by_others = edited_files(self.own_entries, root), edited_files(self.other_entries, root)
        return [
            path
            for path, change in self.changes(root).items()
            if path in edited
            or (
                (self.may_have_used_shell or is_only_suspect)
                and path not in by_others
                and self._may_write(path, change)
            )
        ]

    def _may_write(self, path: str, change: str) -> bool:
        if path.startswith(f"{RECEIPTS}/"):
            return change == "deleted"  # the guard writes receipts for other runs, but never deletes one
        may_be_by_other_verifier = self.others_may_have_used_shell and self.event.names_role_in_hooks
        return not (may_be_by_other_verifier and self.zones.verdict_owner(path))

    def changes_outside_zone(self) -> list[str]:
        return [path for path in self.own_changes(self.root) if self.zones.denial_reason(self.event.role, path)]


def edited_files(entries: list[journal.Entry], root: str) -> set[str]:
    return {path for entry in entries if entry.get("root") == root for path in entry.get("paths", ())}


def _has_shell(entries: list[journal.Entry]) -> bool:
    return any(entry["event"] == "shell" for entry in entries)
