"""Compute the digests that a receipt records for the files that a verdict lists.

The digests are taken when the verifier stops. If a file changed during the run, the verifier may have read an earlier
version, so the receipt gets `CHANGED` instead of a digest, and the gate treats the verdict as stale.
"""

from __future__ import annotations

import os
from typing import NamedTuple

from ..kernel import coverage, digests, snapshot
from ..kernel.digests import CHANGED, Digests
from .run import Location, Run

# If the listed folders contain more covered files than this, the receipt has only one digest for each folder.
# A change to one file then makes the verdict stale for its whole folder.
_MAX_FILE_DIGESTS = 500


class CheckedFiles(NamedTuple):
    """The content that a verdict applies to."""

    checked: dict[str, str | None]
    """The digest of each listed file, folder or glob. None if nothing is there."""
    files: dict[str, str]
    """The digest of each file that is inside a listed folder or glob, and that `gate.covers` matches."""
    changed_during_run: list[str]
    """The checked files that changed while the verifier worked."""


def collect(run: Run, verdict: Location, tree: Digests, entries: list[str], task: str | None) -> CheckedFiles:
    """Return the digests for `entries`, which the verdict lists, and for the task that it is named after."""
    checked = {entry: tree.of(entry) for entry in entries}
    if task:
        checked[task] = tree.of_file(task, is_task=True)
    files_by_entry = {entry: tree.listing(entry) if tree.is_many(entry) else {} for entry in checked}
    files_in_folders: dict[str, str] = {}
    for listing in files_by_entry.values():
        files_in_folders.update(listing)

    changed = _changed_during_run(run, verdict, tree, {*checked, *files_in_folders})
    for entry in checked:
        if any(digests.holds(entry, path) or path in files_by_entry[entry] for path in changed):
            checked[entry] = CHANGED
    covered = coverage.covered(tree, run.zones.covers, files_in_folders)
    files = {path: CHANGED if path in changed else files_in_folders[path] for path in covered}
    return CheckedFiles(checked, files if len(files) <= _MAX_FILE_DIGESTS else {}, sorted(changed))


def _changed_during_run(run: Run, verdict: Location, tree: Digests, checked: set[str]) -> set[str]:
    """Return the files in or under the `checked` paths that changed while the verifier worked.

    The snapshot shows this for the files that git lists in the run's worktree. Any other file counts as changed if it
    is newer than the verdict file.
    """
    changed = set()
    has_snapshot = run.state.tree is not None and verdict.root == run.root
    if has_snapshot:
        for path in _snapshot_changes(run, verdict):
            if tree.is_record(path) or _is_unchanged_task(run, tree, path):
                continue
            if path in checked or any(digests.holds(entry, path) for entry in checked):
                changed.add(path)
    if verdict.path:
        verdict_time = _modified_time(verdict.root, verdict.path)
        not_in_snapshot = checked - tree.listed if has_snapshot else checked
        for path in not_in_snapshot:
            is_newer = not tree.is_many(path) and _modified_time(verdict.root, path) > verdict_time
            if is_newer and not _is_unchanged_task(run, tree, path):
                changed.add(path)
    return changed


def _snapshot_changes(run: Run, verdict: Location) -> dict[str, str]:
    """Return the changes since the run started.

    If the role was told of a change and then gave its verdict again, return only the changes since it was told.
    """
    second_look = run.state.second_look
    if second_look is None:
        return run.changed
    if verdict.path:
        was_rewritten = second_look["verdicts"].get(verdict.path) != snapshot.signature(os.path.join(*verdict))
        if not was_rewritten:
            return run.changed
    return snapshot.changes(run.root, second_look["tree"])


def _is_unchanged_task(run: Run, tree: Digests, path: str) -> bool:
    """Return whether `path` is a task in which at most the status or the formatting changed during the run."""
    digest_at_start = (run.state.wordings or {}).get(path)
    return digest_at_start is not None and digest_at_start == tree.of_file(path, is_task=True)


def _modified_time(root: str, path: str) -> int:
    try:
        return os.stat(os.path.join(root, path)).st_mtime_ns
    except OSError:
        return 0
