"""Follow a judged move of a file onto a base that has changed that file.

A receipt has a move as one file deleted and another added. Git carries the base's edit over to the new name, so that
neither of the two changes is the recorded one any more.
"""

from collections.abc import Iterable, Iterator
from posixpath import basename

from rolegen.guard.kernel.edits import Edits
from rolegen.guard.kernel.receipts import Change, Receipt
from rolegen.guard.kernel.trees import Tree
from rolegen.guard.kernel.work import Changes

# How many of the added files are tried as the new name of one file. Each try runs git.
_MAX_CANDIDATES = 10


def with_moves(tree: Tree, receipts: list[Receipt], works: Iterable[Changes]) -> list[Receipt]:
    """Return the receipts, and a copy for each of their moves that one of `works` makes on another base."""
    deleting: dict[str, list[Receipt]] = {}
    for receipt in receipts:
        for path, change in receipt.changes.items():
            if change.before and not change.after:
                deleting.setdefault(path, []).append(receipt)
    edits, found = Edits(tree), list(receipts)
    for work in works if deleting else ():
        for old in sorted(path for path in work.keys() & deleting.keys() if not work[path][1]):
            found += [copy for receipt in deleting[old] for copy in _moved(edits, receipt, old, work)]
    return found


def _moved(edits: Edits, receipt: Receipt, old: str, work: Changes) -> Iterator[Receipt]:
    """Yield a copy of the receipt, if the work moves the file `old` as was judged and keeps the base's edit."""
    was, start = next(iter(receipt.changes[old].before)), work[old][0]
    if start in receipt.changes[old].before or was[:6] != start[:6]:
        return
    added = {
        path: change.after
        for path, (before, after) in work.items()
        if not before and (change := receipt.change_of(path)) and "" in change.before
        if change.after != after and change.after[:6] == after[:6]
    }
    for new in sorted(added, key=lambda path: basename(path) != basename(old))[:_MAX_CANDIDATES]:
        goal = work[new][1]
        edits.preload([(old, was), (old, start), (new, goal)])
        is_text = None not in (edits.fingerprint(was, start), edits.fingerprint(start, goal))
        if is_text and edits.is_rebased((was, added[new]), start, goal):
            yield receipt._replace(changes={old: Change("", {start: None}), new: Change(goal, {"": None})})
            return
