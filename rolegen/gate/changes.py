"""`gate snapshot` and `gate diff`: record the working tree before an agent writes, then list what has changed."""

import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from rolegen.core.digest import sha256
from rolegen.core.findings import refusal
from rolegen.guard.kernel import files, snapshot
from rolegen.guard.kernel.git import empty_tree, git, git_paths, git_text, head_commit
from rolegen.guard.kernel.zones import RECEIPTS, Zones


class ChangedFile(NamedTuple):
    """A file that changed since the snapshot. The field names are JSON keys."""

    path: str
    change: str
    """`added`, `modified` or `deleted`, or `restaged` if only its entry in git's index changed."""
    outside_zone: bool | None
    """Whether the role may not write this file. None if no role was named."""


def snapshot_path(root: Path) -> Path:
    """Return where the snapshot is saved. That is outside the working tree, so that saving it is not a change."""
    name = f"rolegen-snapshot-{sha256(bytes(root))[:12]}.json"
    folder = git_text(root, "rev-parse", "--absolute-git-dir")
    return Path(folder or tempfile.gettempdir()) / name


def _patch(root: Path, command: str, *arguments: str) -> str:
    """Return the patch that a git plumbing command prints. `git diff` is not used, because it rewrites the index."""
    options = ("--patch", "--binary", "--no-ext-diff", "--no-textconv")
    output = git(root, command, *options, *arguments, "--", ".") or b""
    return output.decode("utf-8", "surrogateescape")


def _staged_changes(root: Path, head: str | None) -> dict[str, str]:
    """Return git's description of each staged change (modes, hashes and status), by path."""
    base = head or empty_tree(root) or ""
    fields = git_paths(root, "diff-index", "--cached", "-z", "--relative", base) or []
    descriptions, paths = fields[::2], fields[1::2]
    return dict(zip(paths, descriptions, strict=True))


def take(root: Path) -> dict[str, Any]:
    """Save and return a snapshot of the working tree and the index, with patches of the uncommitted changes."""
    state = snapshot.take(str(root))
    state["index"] = _staged_changes(root, state["head"])
    state["staged"] = _patch(root, "diff-index", "--cached", state["head"]) if state["head"] else ""
    state["unstaged"] = _patch(root, "diff-files")
    files.save_json(str(snapshot_path(root)), state)
    return state


def compare(root: Path, zones: Zones | None, role: str | None) -> tuple[list[ChangedFile], bool]:
    """Return the files that changed since the snapshot, and whether HEAD has moved."""
    before = files.load_json(str(snapshot_path(root)))
    if before is None or not {"head", "files", "index"} <= before.keys():
        raise refusal(
            "there is no snapshot to compare with", "run `rolegen gate snapshot` before the agent starts its work"
        )
    changes = snapshot.changes(str(root), before)
    head = head_commit(root)
    if head == before["head"]:
        old_index, new_index = before["index"], _staged_changes(root, head)
        restaged = {path for path in {*new_index, *old_index} if new_index.get(path) != old_index.get(path)}
        changes = {**dict.fromkeys(restaged, "restaged"), **changes}
    found = []
    for path, change in sorted(changes.items()):
        is_outside_zone = None
        if zones:
            is_new_receipt = change == "added" and path.startswith(
                f"{RECEIPTS}/"
            )  # the guard writes these, not the role
            is_outside_zone = bool(zones.denial_reason(role, path)) and not is_new_receipt
        found.append(ChangedFile(path, change, is_outside_zone))
    return found, head != before["head"]
