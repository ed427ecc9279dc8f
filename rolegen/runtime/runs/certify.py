"""Check the verdicts that a run gave, and leave a receipt for each that is well formed."""

from __future__ import annotations

from ..kernel import digests, files, journal, receipts, verdicts
from ..kernel.zones import RECEIPTS
from .run import Run

MAX_RECORDED_STRAYS = 100
_MAX_REASON = 300


def certify(run: Run, strays: list[str]) -> tuple[list[str], list[journal.Given]]:
    """What is wrong with the role's verdicts, and what each well-formed one says."""
    form = run.role["verdict"]
    if not form:
        return [], []
    if form["file"]:
        texts = {path: files.read_bytes(run.root, path) or b"" for path in run.written_verdicts()}
    else:
        texts = {"": run.event.reply.encode("utf-8", "replace")}
    if not texts:
        return [f"No verdict was written to `{form['file']}`."], []
    problems = []
    given: list[journal.Given] = []
    for path, data in texts.items():
        verdict = verdicts.parse(files.text_of(data), form)
        what = f"`{path}`" if path else "the reply"
        if verdict.value is None:
            problems.append(f"The first line of {what} must be exactly {verdicts.first_lines(form)}.")
            continue
        if path and verdict.passed and not verdict.checked:
            problems.append(f"{what} must have a `checked:` line with the paths that were opened.")
        _leave_receipt(run, path, data, verdict, strays)
        reason = "; ".join(verdict.mismatches)[:_MAX_REASON]
        given.append({"file": path or None, "value": verdict.value, "passed": verdict.passed, "reason": reason})
    return problems, given


def _leave_receipt(run: Run, path: str, data: bytes, verdict: verdicts.Verdict, strays: list[str]) -> None:
    receipt = receipts.Receipt(
        role=run.event.role,
        client=run.event.client,
        value=verdict.value,
        passed=verdict.passed,
        verdict=path or None,
        digest=digests.digest(data),
        checked=digests.checked_digests(run.root, verdict.checked, list(run.zones.verdicts)),
        outside_zone=strays[:MAX_RECORDED_STRAYS],
        inferred=run.is_inferred(path),
    )
    name = run.state.receipts[path] = receipts.write(run.root, receipt, run.state.receipts.get(path))
    journal.note(run.zones.root, "receipt", None, None, "guard", {"paths": [f"{RECEIPTS}/{name}"]})
