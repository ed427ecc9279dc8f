"""What the committed receipts, and git, can prove about a verdict."""

from collections.abc import Sequence
from pathlib import Path

from rolegen.core.releases import check_format
from rolegen.gate import version1
from rolegen.project.history import History
from rolegen.runtime.kernel import digests, files, globs, receipts
from rolegen.runtime.kernel.git import git_text
from rolegen.runtime.kernel.receipts import Receipt
from rolegen.runtime.kernel.zones import RECEIPTS
from rolegen.spec.model import Spec


def read_text(root: Path, path: str) -> bytes | None:
    """A task or a verdict."""
    return files.read_bytes(str(root), path, files.MAX_TEXT_BYTES)


def is_same_text(one: bytes | None, other: bytes | None) -> bool:
    return one is not None and other is not None and digests.of_verdict(one) == digests.of_verdict(other)


class Receipts:
    def __init__(self, history: History) -> None:
        self.history, self.all = history, receipts.read_all(str(history.root))
        for receipt in self.all:
            check_format(RECEIPTS, receipt.version, receipts.VERSION)
        self._latest = {(receipt.role, receipt.verdict): receipt for receipt in self.all}

    def of_role(self, role: str) -> list[Receipt]:
        return [receipt for receipt in self.all if receipt.role == role]

    def latest(self, role: str, path: str) -> Receipt | None:
        """Only the latest counts, so that an old PASS cannot be put back over a later FAIL."""
        return self._latest.get((role, path))

    def sign_off(self, path: str, data: bytes | None) -> Receipt | None:
        """The latest sign-off that saw `path` as it stands now, or as absent as it is now."""
        for receipt in reversed(self.all):
            if receipt.covers and path in receipt.covers and self._saw(receipt, receipt.covers[path], path, data):
                return receipt
        return None

    def vouch_for(self, role: str, path: str, data: bytes) -> Receipt | None:
        own = self.latest(role, path)
        proofs = [own if own and self._saw(own, own.digest, path, data) else None, self.sign_off(path, data)]
        return max(filter(None, proofs), key=lambda receipt: receipt.time, default=None)

    def _saw(self, receipt: Receipt, digest: str | None, path: str, data: bytes | None) -> bool:
        if data is None or digest is None:
            return data is None and digest is None
        if receipt.version > 1:
            return digest == digests.of_verdict(data)
        return digest == digests.digest(data) or is_same_text(data, self._as_first_committed(path, digest))

    def _as_first_committed(self, path: str, digest: str) -> bytes | None:
        """Version 1 knows a verdict by its bytes, so only git can tell that it was merely formatted since."""
        versions = (self.history.file_at(commit, path) for commit in self.history.commits_of(path, "-10"))
        return next((data for data in versions if data and digests.digest(data) == digest), None)


class Freshness:
    """Holds what a receipt says was checked against the tree as it is now."""

    def __init__(self, spec: Spec, history: History) -> None:
        self.spec, self.root, self.history = spec, spec.root, history
        self.tree = digests.Digests(str(spec.root), [*spec.verdict_files, *spec.journals], spec.gate.tasks)
        self._version1 = version1.Digests(str(spec.root), spec.verdict_files, ())

    def tree_for(self, receipt: Receipt) -> digests.Digests:
        return self.tree if receipt.version > 1 else self._version1

    def changed(self, proof: Receipt) -> list[str]:
        """An ignored file that is absent is no change: a fresh clone never has it."""
        tree = self.tree_for(proof)
        work = {path: then for path, then in proof.checked.items() if not self.tree.is_record(path)}
        changed = [path for path, then in work.items() if then != tree.of(path, like=then)]
        absent = [path for path in changed if not self.spec.workspace.has_entry(path) and work[path] != digests.CHANGED]
        hidden = self.spec.workspace.ignored([path + end for path in absent for end in ("", "/")])
        return [path for path in changed if hidden.isdisjoint((path, f"{path}/"))]

    def from_git(self, role: str, path: str, entries: Sequence[str], passed: bool = True) -> Receipt | None:
        """With no receipt, the files are taken as they stood in the commit that holds the verdict."""
        commit = self._commit_of(path)
        if not commit:
            return None
        own = [f":(exclude,glob){glob}" for glob in (*self.tree.records, *self.spec.gate.tasks) if glob[0] != "!"]
        checked = {}
        for entry in entries:
            if globs.covers(self.spec.gate.tasks, entry) and (then := self.history.file_at(commit, entry)):
                checked[entry] = digests.of_task(then)
                continue
            differs = git_text(self.root, "diff", "--name-only", "--no-ext-diff", commit, "--", entry, *own)
            is_new = git_text(self.root, "ls-files", "--others", "--exclude-standard", "--", entry, *own)
            checked[entry] = digests.CHANGED if differs or is_new else self.tree.of(entry) or ""
        return Receipt(role, passed, {entry: value or None for entry, value in checked.items()})

    def _commit_of(self, path: str) -> str | None:
        """The commit that brought the verdict's words. One that only formatted them does not count."""
        data, found = read_text(self.root, path), None
        for commit in self.history.commits_of(path, "-10"):
            if not is_same_text(data, self.history.file_at(commit, path)):
                break
            found = commit
        return found
