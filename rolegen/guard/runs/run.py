"""Work out which files a role changed during its run.

The snapshot shows which files changed, but not who changed them. The journal shows who used an editing tool on which
file, but for a shell command it shows only who ran one. `Run` combines the two.
"""

from __future__ import annotations

import os
from typing import NamedTuple

from ..event import Event
from ..kernel import journal, receipts, snapshot
from ..kernel.contents import verdict_digest
from ..kernel.git import head_commit
from ..kernel.zones import RECEIPTS, Zones
from .state import State, read_bytes, verdict_signatures


class Location(NamedTuple):
    """A file in one of the project's worktrees."""

    root: str
    """The project's root in that worktree."""
    path: str
    """Relative to `root`. It is empty for a verdict that is given in the reply."""


class Run:
    """One run of a role, as it is when the role stops."""

    def __init__(self, zones: Zones, event: Event, state: State) -> None:
        self.zones, self.event, self.state = zones, event, state
        self.role = zones.roles[event.role or ""]
        self.root = state.root
        self.reply = state.reply or event.reply
        # Compare the tree before reading the journal. A tool call is logged before it runs, so the journal then
        # has the call behind each change that an agent made.
        self.changed = {} if state.tree is None else snapshot.changes(self.root, state.tree)
        """The files that anyone changed during the run, each as `added`, `modified` or `deleted`."""
        own_entries, other_entries = _split_by_agent(journal.read(zones.root, state.offset), event.agent)
        self.edited = self._edited_files(own_entries)
        """The files that this role wrote with an editing tool."""
        self.edited_by_others = self._edited_files(other_entries)
        # If the client does not say who makes a tool call, any agent may have run a command.
        self.may_have_used_shell = _has_event(own_entries, "shell") or not event.names_role_in_hooks
        self.others_may_have_used_shell = _has_event(other_entries, "shell") or not event.names_role_in_hooks
        self.was_sent_back = _has_event(own_entries, "sent-back")

    def _edited_files(self, entries: list[journal.Entry]) -> set[Location]:
        edited: set[Location] = set()
        for entry in entries:
            root = entry.get("root", self.zones.root)
            edited.update(Location(root, path) for path in entry.get("paths", ()))
        return edited

    def changes_outside_zone(self) -> list[str]:
        """Return the files outside the zone that this role may have changed through the shell.

        Its edits were already checked before they ran. If the journal shows no command of this role, it is suspected
        only when it has a shell and no other agent ran a command.
        """
        has_shell = self.event.client in self.role["shell"]
        is_only_suspect = has_shell and not self.others_may_have_used_shell
        if not (self.may_have_used_shell or is_only_suspect):
            return []
        candidates = [path for path, change in self.changed.items() if not self._is_change_by_others(path, change)]
        return [path for path in candidates if self.zones.denial_reason(self.event.role, path)]

    def _is_change_by_others(self, path: str, change: str) -> bool:
        """Return whether the change is attributed to the guard or to another agent."""
        if path.startswith(f"{RECEIPTS}/"):
            return change != "deleted"  # the guard writes receipts for other runs, but never deletes one
        if self.others_may_have_used_shell and self.event.names_role_in_hooks and self.zones.verdict_owner(path):
            return True  # another verifier may have written its verdict through the shell
        return Location(self.root, path) in self.edited_by_others

    def written_verdicts(self) -> list[Location]:
        """Return the verdict files that this run wrote.

        One that it wrote with an editing tool always counts. One that changed with no logged edit counts only if its
        text is new, and this role is the likely writer.
        """
        before = self.state.verdicts or {}
        now = verdict_signatures(self.root, self.role)
        touched = {Location(self.root, path) for path in now if now[path] != before.get(path)}
        in_other_worktrees = {file for file in self.edited if file.root != self.root and self._is_own_verdict(file)}
        edited_verdicts = (touched & self.edited) | in_other_worktrees
        if self.state.verdicts is None:
            return sorted(edited_verdicts)  # the start was missed, so old files also look touched
        if edited_verdicts and self.others_may_have_used_shell:
            return sorted(edited_verdicts)  # any further verdict is attributed to the other agent's command
        # With no edit by this role and no command by another agent, it may have used a tool that has no hook.
        may_have_used_unhooked_tool = not self.edited and not self.others_may_have_used_shell
        if self.may_have_used_shell or may_have_used_unhooked_tool:
            unattributed = touched - edited_verdicts - self.edited_by_others
            return sorted(edited_verdicts | self._with_new_text(unattributed))
        return sorted(edited_verdicts)

    def _is_own_verdict(self, file: Location) -> bool:
        return self.zones.verdict_owner(file.path) == self.event.role and os.path.isfile(os.path.join(*file))

    def _with_new_text(self, verdicts: set[Location]) -> set[Location]:
        """Return the verdict files whose text is new, and not just touched, formatted or restored from git."""
        if not verdicts:
            return verdicts
        current_digests = {file: verdict_digest(read_bytes(*file)) for file in verdicts}
        # The text is old if the file had it at the start, or if the receipt of another run records it.
        old_texts = set((self.state.wordings or {}).items())
        own_receipts = set(self.state.receipts.values())
        for receipt in receipts.read_all(self.root, but=own_receipts):
            old_texts.add((receipt.verdict or "", receipt.digest))
        rewritten = {file for file in verdicts if (file.path, current_digests[file]) not in old_texts}
        if self.state.tree is None or self.state.tree["head"] == head_commit(self.root):
            return rewritten
        # HEAD has moved, so a committed verdict may have come from a pull or from another branch.
        uncommitted = snapshot.dirty(self.root)
        return {file for file in rewritten if file.path in uncommitted}

    def is_author_inferred(self, verdict: Location) -> bool:
        """Return whether the hooks could not tell for certain that this run wrote the verdict."""
        if not self.event.names_role_in_hooks:
            return True
        if not verdict.path or verdict in self.edited:
            return False
        return self.others_may_have_used_shell or not self.may_have_used_shell


def _split_by_agent(entries: list[journal.Entry], agent: str) -> tuple[list[journal.Entry], list[journal.Entry]]:
    """Return the entries of the agent's current run, and the entries of all other agents."""
    own: list[journal.Entry] = []
    others: list[journal.Entry] = []
    for entry in entries:
        if entry["agent"] != agent:
            others.append(entry)
        elif entry["event"] == "stop":
            own.clear()  # the entries so far belong to an earlier run with the same agent id
        else:
            own.append(entry)
    return own, others


def _has_event(entries: list[journal.Entry], event: str) -> bool:
    return any(entry["event"] == event for entry in entries)
