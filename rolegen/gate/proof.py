"""What the committed receipts, and git, can prove about a verdict."""

from pathlib import Path

from rolegen.runtime.kernel import digests, receipts
from rolegen.runtime.kernel.git import git
from rolegen.runtime.kernel.receipts import Receipt


def committed(root: Path, revision: str, path: str) -> bytes | None:
    return git(root, "cat-file", "blob", f"{revision}:./{path}")


class Receipts:
    def __init__(self, root: Path) -> None:
        self.all = receipts.read_all(str(root))

    def of_role(self, role: str) -> list[Receipt]:
        return [receipt for receipt in self.all if receipt.role == role]

    def latest(self, role: str, path: str) -> Receipt | None:
        """Only the latest counts, so that an old PASS cannot be put back over a later FAIL."""
        return next((receipt for receipt in reversed(self.of_role(role)) if receipt.verdict == path), None)

    def sign_off(self, path: str, data: bytes | None) -> Receipt | None:
        """The latest sign-off that saw `path` as it stands now, or as absent as it is now."""
        digest = None if data is None else digests.digest(data)
        signed = (receipt for receipt in reversed(self.all) if receipt.role is None)
        return next((receipt for receipt in signed if (receipt.covers or {}).get(path, "") == digest), None)

    def vouch_for(self, role: str, path: str, data: bytes) -> Receipt | None:
        own = self.latest(role, path)
        proofs = [own if own and own.digest == digests.digest(data) else None, self.sign_off(path, data)]
        return max(filter(None, proofs), key=lambda receipt: receipt.time, default=None)
