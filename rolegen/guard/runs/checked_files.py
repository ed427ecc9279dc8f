"""Work out what a receipt records for the files that a verdict applies to.

The values are taken when the verifier stops. If a file changed during the run, the verifier may have read an earlier
version, so a pass records `CHANGED` for it, and the gate treats the verdict as stale.
"""

from __future__ import annotations

import os
from typing import NamedTuple

from ..kernel import snapshot, work
from ..kernel.contents import CHANGED, Contents, Entries
from .run import Location, Run


class CheckedFiles(NamedTuple):
    """The content that a verdict applies to. The fields are those of a receipt."""

    checked: dict[str, str | None]
    files: dict[str, str | None]


def collect(contents: Contents, entries: list[str], covers: list[str], all_work: bool = False) -> CheckedFiles:
    """Return the current values of `entries`, and of the changed files inside them, or with `all_work` anywhere."""
    contents.preload(entries)
    checked = {entry: contents.of(entry) for entry in entries}
    groups = ["."] if all_work else [entry for entry in entries if contents.is_group(entry)]
    if not groups or not covers:
        return CheckedFiles(checked, {})
    index = Entries(groups)
    changed = sorted(path for path in work.branch_files(contents.tree.root) if index.containing(path))
    changed = [path for path in changed if path not in checked and not contents.is_record(path)]
    contents.preload(changed)
    return CheckedFiles(checked, {path: contents.of_file(path) for path in changed})


def mark_changes(run: Run, verdict: Location, contents: Contents, content: CheckedFiles) -> list[str]:
    """Record `CHANGED` for the files that changed during the run and the entries that contain them.

    Return the files.
    """
    entries_of_file: dict[str, list[str]] = {}
    for entry in content.checked:
        for path in contents.listing(entry) if contents.is_group(entry) else [entry]:
            entries_of_file.setdefault(path, []).append(entry)

    index, found = Entries(content.checked), []
    for path in sorted(_changed_during_run(run, verdict, contents, set(entries_of_file))):
        entries = [*index.containing(path), *entries_of_file.get(path, ())]
        if entries and not contents.is_record(path) and not _is_unchanged_task(run, contents, path):
            found.append(path)
            content.checked.update(dict.fromkeys(entries, CHANGED))
            if path in content.files:
                content.files[path] = CHANGED
    return found


def _changed_during_run(run: Run, verdict: Location, contents: Contents, checked: set[str]) -> set[str]:
    """Return the files that changed while the verifier worked.

    The snapshot shows this for the files that git lists in the run's worktree. Any other file in `checked` counts as
    changed if it is newer than the verdict file.
    """
    has_snapshot = run.state.tree is not None and verdict.root == run.root
    changed = set(_snapshot_changes(run, verdict)) if has_snapshot else set()
    if verdict.path:
        verdict_time = _modified_time(verdict.root, verdict.path)
        not_in_snapshot = checked.difference(contents.tree.files) if has_snapshot else checked
        changed.update(path for path in not_in_snapshot if _modified_time(verdict.root, path) > verdict_time)
    return {path.rstrip("/") for path in changed}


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


def _is_unchanged_task(run: Run, contents: Contents, path: str) -> bool:
    """Return whether `path` is a task in which at most the status or the formatting changed during the run."""
    digest_at_start = (run.state.wordings or {}).get(path)
    return digest_at_start is not None and digest_at_start == contents.of_file(path, is_task=True)


def _modified_time(root: str, path: str) -> int:
    try:
        return os.stat(os.path.join(root, path)).st_mtime_ns
    except OSError:
        return 0
