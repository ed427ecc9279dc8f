"""A project's receipts, and the question of which one belongs to a verdict file."""

from collections.abc import Collection

from rolegen.core.findings import check_format
from rolegen.guard.kernel import files, receipts
from rolegen.guard.kernel.contents import verdict_digest
from rolegen.guard.kernel.receipts import Receipt
from rolegen.guard.kernel.trees import Tree
from rolegen.guard.kernel.zones import RECEIPTS
from rolegen.old_formats import receipts as earlier
from rolegen.project.history import History

_MAX_VERSIONS = 10


def is_same_text(one: bytes | None, other: bytes | None) -> bool:
    """Return whether two verdicts or tasks differ at most in their formatting."""
    return one is not None and other is not None and verdict_digest(one) == verdict_digest(other)


class Receipts:
    """The receipts in `tree`. Of the files that a receipt lists under `files`, only the `wanted` ones are kept."""

    def __init__(self, tree: Tree, history: History, wanted: Collection[str] = ()) -> None:
        self._history = history
        self.all: list[Receipt] = []
        """Oldest first."""
        self.damaged: dict[str, str] = {}
        """The cause for each file that could not be read."""
        names = receipts.by_recorded_name(wanted)
        listed = (path for path in tree.files if path.startswith(f"{RECEIPTS}/"))
        paths = sorted(path for path in (*listed, *tree.ignored_files(RECEIPTS)) if path.endswith(".json"))
        for path, data in tree.read_all(paths):
            try:
                receipt = receipts.parse(data)
            except ValueError as error:
                self.damaged[path] = str(error)
                continue
            check_format(path, receipt.version, receipts.VERSION)
            kept = {file: value for file, value in (receipt.files or {}).items() if file in names}
            self.all.append(receipt._replace(files=kept))
        self.all.sort(key=lambda receipt: receipt.time)
        self._latest = {(receipt.role, receipt.verdict): receipt for receipt in self.all}

    def of_role(self, role: str) -> list[Receipt]:
        return [receipt for receipt in self.all if receipt.role == role]

    def latest(self, role: str, path: str) -> Receipt | None:
        """Return the latest receipt of a verdict file. Only it counts, so an old PASS cannot replace a later FAIL."""
        return self._latest.get((role, path))

    def sign_off(self, path: str, data: bytes | None) -> Receipt | None:
        """Return the latest sign-off that was made when the verdict file had this content, or was missing too."""
        for receipt in reversed(self.all):
            if receipt.covers and path in receipt.covers and self._matches(receipt, receipt.covers[path], path, data):
                return receipt
        return None

    def matching(self, role: str, path: str, data: bytes) -> Receipt | None:
        """Return the verifier's receipt or the sign-off for a verdict file with this content, whichever is later."""
        own = self.latest(role, path)
        found = [own if own and self._matches(own, own.digest, path, data) else None, self.sign_off(path, data)]
        return max(filter(None, found), key=lambda receipt: receipt.time, default=None)

    def _matches(self, receipt: Receipt, digest: str | None, path: str, data: bytes | None) -> bool:
        if data is None or digest is None:
            return data is None and digest is None
        if receipt.version > 2:
            return digest == verdict_digest(data)
        return digest in self._earlier_digests(receipt.version, path, data)

    def _earlier_digests(self, version: int, path: str, data: bytes) -> list[str]:
        """For earlier releases: version 1 hashed the exact bytes, so look in git for the text before formatting."""
        words = earlier.digest(files.text_of(data))
        if version == 2:
            return [words]
        commits = self._history.commits_of(path, f"-{_MAX_VERSIONS}")
        committed = (self._history.file_at(commit, path) or b"" for commit in commits)
        same = [text for text in committed if earlier.digest(files.text_of(text)) == words]
        return [earlier.digest_of_chunks([text]) for text in (data, *same)]
