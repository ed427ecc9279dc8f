"""Whether a changed file has passed: a verifier's latest word on these very bytes decides."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from . import digests, globs
from .digests import Digests
from .receipts import Receipt


class Gap(NamedTuple):
    """`condition` is `missing`, `stale` or `failed`."""

    path: str
    verifier: str
    condition: str


def covered(tree: Digests, covers: list[str], changed: Iterable[str]) -> list[str]:
    """The gate's own paperwork is never covered: a verdict could not keep up with it."""
    work = (path for path in changed if not tree.is_record(path) and not globs.covers(tree.tasks, path))
    return sorted(path for path in work if globs.covers(covers, path))


class Coverage:
    """`tree_for` gives the digests that a receipt's version of the format calls for."""

    def __init__(self, receipts: list[Receipt], tree_for: Callable[[Receipt], Digests]) -> None:
        self.receipts, self.tree_for = receipts, tree_for
        self._by_entry: dict[str, list[Receipt]] = {}
        for receipt in receipts:
            for entry in {*receipt.checked, *(receipt.files or ())}:
                self._by_entry.setdefault(entry, []).append(receipt)
        self._globs = [entry for entry in self._by_entry if "*" in entry]

    def gaps(self, paths: Iterable[str], verifiers: list[str]) -> list[Gap]:
        found = []
        for path in paths:
            listing = self._listing(path)
            fresh = [receipt for entry, receipt in listing if self._saw(receipt, entry, path)]
            is_signed = any(receipt.role is None for receipt in fresh)
            for name in verifiers:
                last = max((own for own in fresh if own.role == name), key=lambda own: own.time, default=None)
                if last and not last.passed:
                    found.append(Gap(path, name, "failed"))  # which no sign-off overrides
                elif not last and not is_signed:
                    was_seen = any(receipt.role == name and entry == path for entry, receipt in listing)
                    found.append(Gap(path, name, "stale" if was_seen else "missing"))
        return found

    def _listing(self, path: str) -> list[tuple[str, Receipt]]:
        """Each receipt that lists the file, or a folder or a glob that holds it, with that entry."""
        parts = path.split("/")
        entries = [".", *("/".join(parts[:depth]) for depth in range(1, len(parts) + 1))]
        entries += [glob for glob in self._globs if digests.holds(glob, path)]
        return [(entry, receipt) for entry in entries for receipt in self._by_entry.get(entry, ())]

    def _saw(self, receipt: Receipt, entry: str, path: str) -> bool:
        tree = self.tree_for(receipt)
        if entry == path and receipt.files and path in receipt.files:
            return receipt.files[path] == tree.of_file(path)
        if entry not in receipt.checked:
            return False
        then = receipt.checked[entry]
        if entry != path and then and tree.of_file(path) and path not in tree.listing(entry):
            return False  # it lies in the folder, and is no part of what the folder's digest holds
        return then == tree.of(entry, like=then)
