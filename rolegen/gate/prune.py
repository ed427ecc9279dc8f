"""`gate prune`: find the verdicts and receipts of merged work. Git's history keeps them for the audit."""

from rolegen.gate.branch import Branch
from rolegen.gate.model import Gate
from rolegen.gate.receipts import path_of
from rolegen.gate.tasks import Tasks
from rolegen.guard.kernel import globs, work


def prunable(gate: Gate) -> list[str]:
    """Return the files to delete. On a topic branch, only what the main branch has counts as merged.

    These stay: what is edited or not merged, what is about an open task or an uncommitted change, and a verdict that
    has no receipt.
    """
    if not gate.heads:
        return []
    bases = gate.versions.bases if gate.versions.since else [work.branch_base(str(gate.root)) or gate.heads[0]]
    branch = Branch(gate, bases)
    tasks, receipts = Tasks(branch), branch.commits.receipts
    open_tasks = {task for task in tasks.all if not tasks.is_accepted(task)}.union(branch.changed(tasks.all))
    pending = {(path, gate.tree.version(path)) for path in branch.changed_files}
    present = [each for each in receipts.all if path_of(each) in gate.tree.files]
    unmerged = set(branch.changed([path for each in present for path in (path_of(each), each.verdict) if path]))

    kept = set()
    for receipt in present:
        is_pending = any((name, change.after) in pending for name, change in receipt.changes.items())
        about = {*receipt.checked, *tasks.by_verdict.get(receipt.verdict, ())}
        if is_pending or about & open_tasks or unmerged & {path_of(receipt), receipt.verdict}:
            kept |= {path_of(receipt), receipt.verdict, *(receipt.covers or ())}
    verdicts = {path for each in present for path in (each.verdict, *(each.covers or ())) if path in gate.tree.files}
    for path in verdicts - kept:
        is_verdict = globs.covers(gate.spec.verdict_files, path or "")
        if not (path and is_verdict and receipts.matching(path, gate.read(path) or b"")):
            kept.add(path)
    # A verdict file and all its receipts go together, so that none of them comes back into force.
    gone = [
        each for each in present if kept.isdisjoint(filter(None, (path_of(each), each.verdict, *(each.covers or ()))))
    ]
    return sorted([*map(path_of, gone), *(path for path in verdicts - kept if path)])
