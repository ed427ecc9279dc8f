"""What a verifier can have seen: the files as they are now, unless they changed under it."""

from __future__ import annotations

import os
from typing import NamedTuple

from ..kernel import coverage, digests, snapshot
from ..kernel.digests import CHANGED, Digests
from .run import Place, Run

# Past this, a folder's files stand and fall together.
_MAX_FILES = 500


class Sight(NamedTuple):
    """`checked` and `files` are as in a receipt. `moved` are the files that changed while the verifier worked."""

    checked: dict[str, str | None]
    files: dict[str, str]
    moved: list[str]


def take(run: Run, verdict: Place, tree: Digests, entries: list[str], task: str | None) -> Sight:
    checked = {entry: tree.of(entry) for entry in entries}
    if task:
        checked[task] = tree.of_file(task, is_task=True)
    inside = {entry: tree.listing(entry) if tree.is_many(entry) else {} for entry in checked}
    every = {path: value for listing in inside.values() for path, value in listing.items()}
    moved = _moved(run, verdict, tree, {*checked, *every})
    for entry in checked:
        if any(digests.holds(entry, path) or path in inside[entry] for path in moved):
            checked[entry] = CHANGED
    covered = coverage.covered(tree, run.zones.covers, every)
    files = {path: CHANGED if path in moved else every[path] for path in covered}
    return Sight(checked, files if len(files) <= _MAX_FILES else {}, sorted(moved))


def _moved(run: Run, verdict: Place, tree: Digests, named: set[str]) -> set[str]:
    """Git tells of the files that it sees. Of any other, it counts that it was written after the verdict."""
    is_watched = run.state.tree is not None and verdict.root == run.root
    changed = set(_changed_since_last_look(run, verdict)) if is_watched else set()
    changed = {path for path in changed if not tree.is_record(path) and not _is_same_task(run, tree, path)}
    moved = {path for path in changed if path in named or any(digests.holds(entry, path) for entry in named)}
    if not verdict.path:
        return moved
    written = _modified(verdict.root, verdict.path)
    unwatched = named - tree.listed if is_watched else named
    later = {path for path in unwatched if not tree.is_many(path) and _modified(verdict.root, path) > written}
    return moved | {path for path in later if not _is_same_task(run, tree, path)}


def _changed_since_last_look(run: Run, verdict: Place) -> dict[str, str]:
    """A verdict that was given anew, after the role was told of a change, answers for the tree from then on."""
    look = run.state.second_look
    if look is None:
        return run.changed
    is_anew = not verdict.path or look["verdicts"].get(verdict.path) != snapshot.signature(os.path.join(*verdict))
    return snapshot.changes(run.root, look["tree"]) if is_anew else run.changed


def _is_same_task(run: Run, tree: Digests, path: str) -> bool:
    before = (run.state.wordings or {}).get(path)
    return before is not None and before == tree.of_file(path, is_task=True)


def _modified(root: str, path: str) -> int:
    try:
        return os.stat(os.path.join(root, path)).st_mtime_ns
    except OSError:
        return 0
