"""A project's receipts, including those that only its history still has."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from rolegen.core.cache import cached
from rolegen.core.findings import check_format
from rolegen.guard.kernel import contents, receipts
from rolegen.guard.kernel.receipts import Receipt
from rolegen.guard.kernel.trees import Tree
from rolegen.guard.kernel.zones import RECEIPTS
from rolegen.old_formats.receipts import digests_of_verdict
from rolegen.project.history import History
from rolegen.spec.model import Role, Spec

_MAX_VERSIONS = 10
_FOLDER = f"{RECEIPTS}/"
_parse = cached(receipts.parse)
verdict_digest = cached(contents.verdict_digest)


def is_same_text(one: bytes | None, other: bytes | None) -> bool:
    """Return whether two verdicts or tasks differ at most in their formatting."""
    return one is not None and other is not None and (one == other or verdict_digest(one) == verdict_digest(other))


def is_receipt(path: str) -> bool:
    return path.startswith(_FOLDER) and path.endswith(".json")


def path_of(receipt: Receipt) -> str:
    return _FOLDER + receipt.name


def is_by(receipt: Receipt, role: Role, spec: Spec) -> bool:
    return receipt.role == role.name or receipt.is_by(role.name, role.verdict_file, [each.name for each in spec.roles])


def unreplaced(found: Iterable[Receipt]) -> list[Receipt]:
    """Return those of one task's or one file's receipts, oldest first, that no other of them replaces."""
    found = list(found)
    if len(found) == 1:
        return found
    current = [each for each in found if each.version == receipts.VERSION]
    # For earlier releases: their receipts name none, and each replaces those with an earlier time.
    earlier = [each for each in found if each.version < receipts.VERSION and each.role][-1:]
    earlier = [] if any(each.role for each in current) else earlier
    earlier += [each for each in found if each.version < receipts.VERSION and not each.role]
    replaced = {name for each in current for name in each.replaces}
    return [each for each in earlier + current if each.name not in replaced]


class Receipts:
    """The receipts in `tree`, and those that were pruned from it.

    `committed` has the blob of each receipt that the commits in question had. By default those are all in `history`.
    """

    def __init__(self, tree: Tree, history: History, committed: Mapping[str, str] | None = None) -> None:
        self._history = history
        self.damaged: dict[str, str] = {}
        """The cause for each file that could not be read."""
        if committed is None:
            revisions = ((path, each) for path, each in history.revisions.items() if is_receipt(path))
            committed = {path: each[0].after or each[0].before for path, each in revisions}
        present = sorted(filter(is_receipt, (*tree.files, *tree.ignored_files(RECEIPTS))))
        self.all = list(self._read(tree.read_all(present), self.damaged))
        """In the order of their times."""
        removed = {path: f"100644:{committed[path]}" for path in committed.keys() - set(present)}
        self.pruned = {path.removeprefix(_FOLDER) for path in removed}
        self.all += self._read(Tree(tree.root, removed).read_all(sorted(removed)), {})
        self.all.sort(key=lambda receipt: receipt.time)

    @staticmethod
    def _read(files: Iterable[tuple[str, bytes]], damaged: dict[str, str]) -> Iterator[Receipt]:
        for path, data in files:
            try:
                receipt = _parse(path.removeprefix(_FOLDER), data)
            except ValueError as error:
                damaged[path] = str(error)
                continue
            check_format(path, receipt.version, receipts.VERSION)
            yield receipt

    def of_role(self, role: str) -> list[Receipt]:
        return [receipt for receipt in self.all if receipt.role == role]

    @cached_property
    def _by_path(self) -> dict[str, list[Receipt]]:
        found: dict[str, list[Receipt]] = {}
        for receipt in self.all:
            for path in {receipt.verdict or "", *(receipt.covers or ())}:
                found.setdefault(path, []).append(receipt)
        return found

    def on_verdict(self, path: str) -> list[Receipt]:
        """Return the receipts of a verdict file, and the sign-offs on its task."""
        return self._by_path.get(path, [])

    @cached_property
    def _by_entry(self) -> dict[str, list[Receipt]]:
        found: dict[str, list[Receipt]] = {}
        for receipt in self.all:
            for entry in receipt.checked:
                found.setdefault(entry, []).append(receipt)
        return found

    def listing(self, entry: str) -> list[Receipt]:
        return self._by_entry.get(entry, [])

    def matching(self, path: str, data: bytes) -> Receipt | None:
        """Return the receipt or the sign-off for a verdict file with this content. A replaced one does not count."""
        return next((each for each in unreplaced(self.on_verdict(path)) if self.records(each, path, data)), None)

    def records(self, receipt: Receipt, path: str, data: bytes | None) -> bool:
        """Return whether a receipt was written when the verdict file had this content, or was missing too."""
        digest = receipt.digest if receipt.role else (receipt.covers or {}).get(path)
        if data is None or digest is None:
            return data is None and digest is None
        if receipt.version > 2:
            return digest == verdict_digest(data)
        commits = self._history.commits_of(path, f"-{_MAX_VERSIONS}") if receipt.version == 1 else []
        committed = (self._history.file_at(commit, path) or b"" for commit in commits)
        return digest in digests_of_verdict(receipt.version, data, committed)
