"""`gate snapshot` and `gate diff`: the tree before a writer, and what the writer did to it."""

import hashlib
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from rolegen.core.findings import refusal
from rolegen.runtime.kernel import files, snapshot
from rolegen.runtime.kernel.git import empty_tree, git, git_paths, git_text, head_commit
from rolegen.runtime.kernel.zones import RECEIPTS, Zones


class Changed(NamedTuple):
    """`outside_zone` is None when no role was named."""

    path: str
    change: str
    outside_zone: bool | None


def snapshot_path(root: Path) -> Path:
    """Outside the working tree, so that taking a snapshot changes nothing in it."""
    name = f"rolegen-snapshot-{hashlib.sha256(bytes(root)).hexdigest()[:12]}.json"
    folder = git_text(root, "rev-parse", "--absolute-git-dir")
    return Path(folder or tempfile.gettempdir()) / name


def _patch(root: Path, *command: str) -> str:
    """Plumbing only: `git diff` would refresh the index."""
    options = ("--patch", "--binary", "--no-ext-diff", "--no-textconv")
    return (git(root, command[0], *options, *command[1:], "--", ".") or b"").decode("utf-8", "surrogateescape")


def _index(root: Path, head: str | None) -> dict[str, str]:
    """What is staged, by path."""
    base = head or empty_tree(root) or ""
    raw = git_paths(root, "diff-index", "--cached", "-z", "--relative", base) or []
    return dict(zip(raw[1::2], raw[::2], strict=True))


def take(root: Path) -> dict[str, Any]:
    state = snapshot.take(str(root))
    state["index"] = _index(root, state["head"])
    state["staged"] = _patch(root, "diff-index", "--cached", state["head"]) if state["head"] else ""
    state["unstaged"] = _patch(root, "diff-files")
    files.save_json(str(snapshot_path(root)), state)
    return state


def compare(root: Path, zones: Zones | None, role: str | None) -> tuple[list[Changed], bool]:
    """What changed, and whether anything was committed."""
    before = files.load_json(str(snapshot_path(root)))
    if before is None or not {"head", "files", "index"} <= before.keys():
        raise refusal("there is no snapshot to compare with", "run `rolegen gate snapshot` before the writer starts")
    changes = snapshot.changes(str(root), before)
    head = head_commit(root)
    if head == before["head"]:
        now = _index(root, head)
        restaged = {path for path in {*now, *before["index"]} if now.get(path) != before["index"].get(path)}
        changes = {**dict.fromkeys(restaged, "restaged"), **changes}
    found = []
    for path, change in sorted(changes.items()):
        is_new_receipt = change == "added" and path.startswith(RECEIPTS)
        found.append(Changed(path, change, bool(zones.objection(role, path) and not is_new_receipt) if zones else None))
    return found, head != before["head"]
