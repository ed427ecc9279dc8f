"""The result of the gate for one file or task and one verifier, and the words for it."""

from typing import NamedTuple

from rolegen.guard.kernel.judge import Answer, is_own_change
from rolegen.guard.kernel.receipts import Receipt

# The ways to pass, from the one that a reader should hear of first.
_WAYS = ("override", "sign-off", "approval", "exemption", "earlier-gate", "verifier")


class FileResult(NamedTuple):
    """The field names are keys in the JSON output."""

    path: str
    verifier: str
    condition: str | None
    """Why the file is blocked. None if it has passed."""
    detail: str
    passed_by: str | None = None
    """One of `_WAYS`, or `unchanged` for a named file that needs no pass. None if it is blocked."""


class TaskResult(NamedTuple):
    """The field names are keys in the JSON output."""

    task: str
    verifier: str
    verdict: str | None
    condition: str | None
    detail: str
    help: str = ""
    signed_off: bool = False
    passed_by: str | None = None


def passed_by(receipts: list[Receipt]) -> str:
    """Return the most notable way in which these receipts pass a change."""
    return min(map(_way, receipts), key=_WAYS.index, default="unchanged")


def _way(receipt: Receipt) -> str:
    if receipt.kind or receipt.role:
        return receipt.kind or "verifier"
    return "override" if receipt.replaces else "sign-off"


def describe_pass(receipts: list[Receipt], verifier: str) -> str:
    """Return how a change or a task has passed. Of several verdicts in a row, only the last is named."""
    verdicts = [each for each in receipts if _way(each) == "verifier"][:1]
    others = [each for each in receipts if _way(each) != "verifier"]
    return "; ".join(dict.fromkeys(_describe(each, verifier) for each in others + verdicts)) or "it has not changed"


def _describe(receipt: Receipt, verifier: str) -> str:
    who, reason = receipt.by or "unnamed", " ".join((receipt.reason or "").split())
    if _way(receipt) != "verifier":
        return {
            "override": f"a person ({who}) overruled a FAIL: {reason}",
            "sign-off": f"signed off by a person ({who}): {reason}",
            "approval": f"approved in a review by {who}",
            "exemption": f"exempt, as the work of {who}",
            "earlier-gate": f"committed before the gate asked `{verifier}` to check it",
        }[_way(receipt)]
    value = receipt.value or "a pass"
    remarks = {
        "with no receipt, its author is unproven": not receipt.time,
        "it could not run every check": receipt.has_checks_not_run,
        "its receipt is inferred": receipt.inferred,
        "files outside the verifier's zone changed during its run": receipt.outside_zone,
    }
    said = f"`{verifier}` wrote {value} in {receipt.verdict}" if receipt.verdict else f"`{verifier}` replied {value}"
    return "; ".join([said, *(remark for remark, applies in remarks.items() if applies)])


def file_result(path: str, verifier: str, answer: Answer, void: Receipt | None = None) -> FileResult:
    """`void` is a pass of the verifier that passes nothing, which may be why the file is blocked."""
    if answer.condition is None:
        return FileResult(path, verifier, None, describe_pass(answer.receipts, verifier), passed_by(answer.receipts))
    if answer.condition == "failed":
        where = ", ".join(dict.fromkeys(each.verdict for each in answer.receipts if each.verdict))
        return FileResult(
            path, verifier, "failed", f"`{verifier}` did not pass it" + (f" (see {where})" if where else "")
        )
    detail = f"no verdict of `{verifier}` judges this change"
    if is_own_change(answer, path):
        detail = f"`{verifier}` may have changed it while it checked, so another run must check it"
    elif answer.condition == "stale":
        detail = "the change is not the one that was checked"
    if void and void.unclear:
        entry = f"`{void.unclear[0]}`" if void.verdict else "an entry of its list"
        detail += f"; its last verdict passes nothing, because {entry} is not a path"
    elif void:
        detail += "; its last verdict passes nothing, because it lists mismatches"
    return FileResult(path, verifier, answer.condition, detail)
