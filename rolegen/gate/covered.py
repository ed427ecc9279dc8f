"""`gate check` on changed files: each covered one needs a pass that saw it as it is now."""

import os
from typing import NamedTuple

from rolegen.core.findings import refusal
from rolegen.gate import tasks
from rolegen.gate.check import Gate
from rolegen.gate.proof import read_text
from rolegen.runtime.kernel import coverage, digests, files, snapshot, verdicts
from rolegen.runtime.kernel.git import empty_tree, git_paths, git_text, head_commit
from rolegen.runtime.kernel.receipts import Receipt
from rolegen.spec.model import Role

_DETAILS = {
    "missing": "no verdict of `{}` lists it",
    "stale": "it has changed since `{}` checked it",
    "failed": "`{}` did not pass it",
}


class FileRuling(NamedTuple):
    """One file against one verifier. `condition` is None if it has passed."""

    path: str
    verifier: str
    condition: str | None
    detail: str


def changed_files(gate: Gate) -> list[str]:
    """The covered files that were added, changed or deleted since the gate's base, committed or not."""
    if not gate.spec.gate.covers:
        return []
    base = gate.since or head_commit(gate.root) or empty_tree(gate.root) or "HEAD"
    options = ("-z", "--name-only", "--no-renames", "--relative", "--no-ext-diff", "--ignore-submodules=none")
    changed = git_paths(gate.root, "diff", *options, base, "--")
    if changed is None:
        raise refusal("`gate.covers` needs git to tell what has changed", "run it in a git repository")
    new = [path.rstrip("/") for path, code in snapshot.dirty(str(gate.root)).items() if code == "??"]
    # To git, a file that was deleted and then put back unstaged is still deleted.
    restored = {path for path in set(new).intersection(changed) if _is_as_in(gate, base, path)}
    return coverage.covered(gate.freshness.tree, list(gate.spec.gate.covers), {*changed, *new} - restored)


def _is_as_in(gate: Gate, commit: str, path: str) -> bool:
    then = git_text(gate.root, "rev-parse", "--verify", "-q", f"{commit}:./{path}")
    return then is not None and then == git_text(gate.root, "hash-object", "--no-filters", "--", path)


def rulings(gate: Gate, paths: list[str]) -> list[FileRuling]:
    if not paths:
        return []
    verifiers = tasks.required_verifiers(gate.spec)
    proofs = list(gate.book.all)
    if not gate.spec.needs_receipts:
        proofs += [proof for role in verifiers for proof in _without_receipt(gate, role, paths)]
    gaps = coverage.Coverage(proofs, gate.freshness.tree_for).gaps(paths, [role.name for role in verifiers])
    conditions = {(gap.path, gap.verifier): gap.condition for gap in gaps}
    found = []
    for path in paths:
        for role in verifiers:
            condition = conditions.get((path, role.name))
            detail = _DETAILS[condition].format(role.name) if condition else "its current content has passed"
            found.append(FileRuling(path, role.name, condition, detail))
    return found


def _without_receipt(gate: Gate, role: Role, paths: list[str]) -> list[Receipt]:
    """Verdicts whose author is unproven. An uncommitted one answers for the files that are older than it."""
    found = []
    for path in gate.spec.workspace.matching(role.verdict_file) if role.verdict_file else ():
        verdict = verdicts.parse(files.text_of(read_text(gate.root, path) or b""), tasks.verdict_form(role))
        if verdict.value is None or gate.book.latest(role.name, path):
            continue
        entries = gate.listed_in(role, path)
        listed = [file for file in paths if any(digests.holds(entry, file) for entry in entries)]
        proof = gate.freshness.from_git(role.name, path, listed, verdict.passed) if listed else None
        if proof is None:
            older = [file for file in listed if _modified(gate, file) <= _modified(gate, path)]
            proof = Receipt(role.name, verdict.passed, {file: gate.freshness.tree.of(file) for file in older})
        # With no time of its own, a FAIL is taken for the later word.
        found.append(proof._replace(time="" if verdict.passed else "~"))
    return found


def _modified(gate: Gate, path: str) -> int:
    return os.lstat(gate.root / path).st_mtime_ns if os.path.lexists(gate.root / path) else 0
