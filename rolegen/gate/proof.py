"""What the committed receipts, and git, can prove about a verdict."""

from pathlib import Path
from typing import Any

from rolegen.runtime.kernel import receipts
from rolegen.runtime.kernel.git import git

Receipt = dict[str, Any]


def committed(root: Path, revision: str, path: str) -> bytes | None:
    return git(root, "cat-file", "blob", f"{revision}:./{path}")


class Receipts:
    """A person's sign-off is a receipt with no role. Its `covers` holds the verdicts as they then stood."""

    def __init__(self, root: Path) -> None:
        self.all: list[Receipt] = [{"role": None, **receipt} for receipt in receipts.read_all(str(root))]

    def of_role(self, role: str) -> list[Receipt]:
        return [receipt for receipt in self.all if receipt["role"] == role]

    def latest(self, role: str, path: str) -> Receipt | None:
        """Only the latest counts, so that an old PASS cannot be put back over a later FAIL."""
        return next((receipt for receipt in reversed(self.of_role(role)) if receipt.get("verdict") == path), None)

    def sign_off(self, path: str, data: bytes | None) -> Receipt | None:
        """The latest sign-off that saw `path` as it stands now, or as absent as it is now."""
        digest = None if data is None else receipts.digest(data)
        signed = (r for r in reversed(self.all) if r["role"] is None and isinstance(r.get("covers"), dict))
        return next((receipt for receipt in signed if receipt["covers"].get(path, "") == digest), None)

    def vouch_for(self, role: str, path: str, data: bytes) -> Receipt | None:
        own = self.latest(role, path)
        proofs = [own if own and own.get("digest") == receipts.digest(data) else None, self.sign_off(path, data)]
        return max(filter(None, proofs), key=lambda receipt: receipt["time"], default=None)
