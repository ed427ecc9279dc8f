"""Check changed files: each one that the gate covers needs a pass for its current content."""

from collections.abc import Iterator
from typing import NamedTuple

from rolegen.gate import verdict_files
from rolegen.gate.model import Gate
from rolegen.guard.kernel import coverage, globs
from rolegen.guard.kernel.contents import Entries
from rolegen.guard.kernel.receipts import Receipt
from rolegen.spec.model import Role

# A verdict with no receipt has no time. These sort before and after every real one, so that a FAIL wins.
_EARLIEST, _LATEST = "", "~"


class FileResult(NamedTuple):
    """One file and one verifier. The field names are keys in the JSON output."""

    path: str
    verifier: str
    condition: str | None
    """Why the file is blocked. None if it has passed."""
    detail: str


def check_files(gate: Gate, paths: list[str]) -> list[FileResult]:
    if not paths:
        return []
    receipts = gate.receipts.all + [each for role in gate.verifiers for each in _without_receipt(gate, role, paths)]
    if gate.is_base:  # the branch may have made another value count as a pass
        passing = {role.name: role.verdict.passing for role in gate.verifiers if role.verdict}
        receipts = [
            each
            for each in receipts
            if not (each.passed and each.value) or each.value in passing.get(each.role or "", ())
        ]
    if gate.versions.staged:
        receipts = _valid_for_staged_files(gate, receipts, paths)
    gaps = coverage.gaps(paths, [role.name for role in gate.verifiers], receipts, gate.contents_for)
    blocked = {(gap.path, gap.verifier): gap for gap in gaps}
    results = []
    for role in gate.verifiers:
        last = next(reversed(gate.receipts.of_role(role.name)), None)
        for path in paths:
            gap = blocked.get((path, role.name))
            detail = _describe(gap, last) if gap else "it has passed as it is now"
            results.append(FileResult(path, role.name, gap.condition if gap else None, detail))
    return sorted(results, key=lambda result: result.path)


def _describe(gap: coverage.Gap, last: Receipt | None) -> str:
    """Return why a file is blocked. `last` is the verifier's latest receipt."""
    if gap.receipt:
        return f"`{gap.verifier}` did not pass it" + (f" (see {gap.receipt.verdict})" if gap.receipt.verdict else "")
    detail = "it has changed since it was checked"
    if gap.condition == "missing":
        detail = f"no verdict of `{gap.verifier}` lists it"
    if last and last.passed and last.unclear:
        entry = f"`{last.unclear[0]}`" if last.verdict else "an entry of its list"
        detail += f"; its last verdict passes nothing, because {entry} is not a path"
    return detail


def _valid_for_staged_files(gate: Gate, receipts: list[Receipt], paths: list[str]) -> list[Receipt]:
    """For earlier releases: their receipts are compared with the disk, so they count only if that is what is staged."""
    if all(receipt.version > 2 for receipt in receipts) or gate.is_staged_as_on_disk(paths):
        return receipts
    return [receipt for receipt in receipts if receipt.version > 2]


def _without_receipt(gate: Gate, role: Role, paths: list[str]) -> Iterator[Receipt]:
    """Yield a stand-in receipt for each verdict file that counts without one.

    A FAIL always counts. A pass counts only if the spec does not require receipts.
    """
    if not role.verdict_file:
        return
    if gate.spec.needs_receipts:  # a verdict that the work did not change cannot be about it
        candidates = gate.changed(path for path in gate.tree.files if globs.matches(role.verdict_file, path))
    else:
        candidates = gate.workspace.matching(role.verdict_file)
    for path in candidates:
        verdict = verdict_files.parse(role, verdict_files.read_bytes(gate, path))
        receipt = gate.receipts.latest(role.name, path)
        if verdict.passed:
            counts = receipt is None and not gate.spec.needs_receipts
        else:
            counts = verdict.failing_value is not None and not (receipt and _records_a_fail(receipt))
        if not counts:
            continue
        listed = verdict_files.listed_in(gate, verdict, path)
        if listed.paths and not listed.unclear:
            entries = Entries(listed.paths)
            judged = [file for file in paths if entries.containing(file)]
        else:
            judged = [] if verdict.passed else paths
        if judged:
            time = _EARLIEST if verdict.passed else _LATEST
            yield Receipt(role.name, verdict.passed, _ids_at_verdict(gate, path, judged), time=time, verdict=path)


def _records_a_fail(receipt: Receipt) -> bool:
    """For earlier releases: their receipt of a FAIL with no list applies to nothing, so the file is read instead."""
    return not receipt.passed and (receipt.version > 2 or bool(receipt.checked))


def _ids_at_verdict(gate: Gate, verdict: str, paths: list[str]) -> dict[str, str | None]:
    """Return the files as they were in the verdict's commit. If it is uncommitted, return those older than it."""
    if then := verdict_files.contents_when_committed(gate, verdict):
        return {path: then.of_file(path) for path in paths}
    written = gate.workspace.modified(verdict) or 0
    return {path: gate.tree.id(path) for path in paths if (gate.workspace.modified(path) or 0) <= written}
