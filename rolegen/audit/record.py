"""A verifier's verdicts: who wrote them, whether they keep up with the work, and how they came out."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import takewhile

from rolegen.audit import memory
from rolegen.audit.activity import Activity
from rolegen.audit.model import EVERY_CLIENT, Check, Verifier, is_required, limits
from rolegen.clients.records import moment
from rolegen.core.findings import plural
from rolegen.gate.proof import Receipts, is_same_text
from rolegen.project.model import Project
from rolegen.runtime.kernel import files, globs, zones

_DUCKS_HOLD = timedelta(days=90)


def _predates_guard(project: Project, path: str, data: bytes) -> bool:
    """A verdict that was committed before the guard came could not have left a receipt."""
    added = project.history.commits_of(zones.FILE, "--diff-filter=A", "-1")
    before = project.history.file_at(f"{added[0]}^" if added else "HEAD", path)
    return is_same_text(before, data)


def _authorship(project: Project, verifier: Verifier, glob: str, book: Receipts) -> Check:
    verdicts = {path: project.workspace.try_bytes(path) or b"" for path in project.workspace.matching(glob)}
    proofs = {path: proof for path, data in verdicts.items() if (proof := book.vouch_for(verifier.name, path, data))}
    unproven = [path for path in verdicts if path not in proofs]
    is_guarded = bool(project.spec and project.spec.enforce and verifier.declared)
    foreign = [path for path in unproven if is_guarded and not _predates_guard(project, path, verdicts[path])]
    if foreign:
        detail = f"no receipt shows that `{verifier.name}` wrote {', '.join(foreign[:3])} as it stands"
        hint = "have the verifier check the work again, or sign it off yourself with `rolegen gate accept`"
        return verifier.row("authorship", "fail", detail, hint)
    if not proofs:
        detail = (
            "its verdicts were written with no guard to leave receipts" if verdicts else "it has left no verdict yet"
        )
        return verifier.row("authorship", "unknown", detail)
    remarks = {
        "signed off by a person": sum(proof.role is None for proof in proofs.values()),
        "inferred, not observed": sum(bool(proof.inferred) for proof in proofs.values()),
        "more from before the guard": len(unproven),
    }
    detail = f"receipts cover {plural(len(proofs), 'verdict')}"
    return verifier.row("authorship", "ok", detail + "".join(f"; {n} {text}" for text, n in remarks.items() if n))


def _leaves_trace(project: Project, verifier: Verifier) -> bool:
    """Whether a verdict of its would show in every clone."""
    if project.spec and project.spec.enforce and verifier.declared and verifier.declared.verdict:
        return not project.workspace.ignored([f"{zones.RECEIPTS}/any.json"])
    glob = verifier.verdict.file
    return bool(glob and not project.workspace.ignored([globs.fill(glob, "any")]))


def _last_run(activity: Activity, verifier: Verifier) -> Check:
    project, limit = activity.project, limits(activity.project)
    last = max(activity.verdict_times[verifier.name], default=None)
    if last is None and not _leaves_trace(project, verifier):
        return verifier.row("last-run", "unknown", "its verdicts leave no receipt, and no file that git keeps")
    if project.history.is_shallow:
        hint = "fetch the whole history (`fetch-depth: 0`)"
        return verifier.row("last-run", "unknown", "the clone is shallow, so the work cannot be counted", hint)

    if last is None:
        work = activity.work_in(activity.since_arrival(verifier))
        detail, is_overdue = f"no verdict yet, and {plural(len(work), 'commit')} since it was added", True
    else:
        work = [time for time in activity.work if time > last]
        detail = f"last verdict {last:%Y-%m-%d %H:%M} UTC, {plural(len(work), 'commit')} since"
        # The clock stops when the project falls asleep.
        patience, newest = timedelta(days=limit.days), max(work, default=last)
        end = newest if activity.now - newest > patience else activity.now
        is_overdue = end - last >= patience
    figures = {"last_verdict": last.isoformat() if last else None, "commits_since": len(work)}
    if is_overdue and len(work) >= limit.commits and is_required(project, verifier):
        hint = "have it check the recent work; on a developer's machine, the `called` check says why it is skipped"
        return verifier.row("last-run", "fail", f"work went on without it: {detail}", hint)._replace(figures=figures)
    return verifier.row("last-run", "ok" if last else "unknown", detail)._replace(figures=figures)


def _outcomes(activity: Activity, verifier: Verifier) -> list[bool]:
    """The newest first. With no receipts there are only the files, whose order is not known: a FAIL counts as new."""
    if own := activity.book.of_role(verifier.name):
        return [receipt.passed for receipt in reversed(own)]
    paths = activity.project.workspace.matching(verifier.verdict.file) if verifier.verdict.file else []
    found = [verifier.outcome(files.text_of(activity.project.workspace.try_bytes(path) or b"")) for path in paths]
    return sorted(passed for passed in found if passed is not None)


def _record(activity: Activity, verifier: Verifier) -> Check:
    outcomes = _outcomes(activity, verifier)
    if not outcomes:
        return verifier.row("record", "unknown", "there is no verdict yet")
    in_a_row, total = len(list(takewhile(bool, outcomes))), plural(len(outcomes), "verdict")
    detail = f"all-PASS, in {total}" if all(outcomes) else f"{outcomes.count(False)} of {total} did not pass"
    ducks = memory.recall(activity.root, f"ducks of {verifier.name}")
    tried = moment(ducks.get("time"))
    if ducks.get("told_apart") and activity.now - tried < _DUCKS_HOLD:
        return verifier.row("record", "ok", f"{detail}; it told the ducks apart on {tried.date()}")
    if in_a_row < limits(activity.project).passes:
        return verifier.row("record", "ok", detail)
    detail = detail if all(outcomes) else f"its last {in_a_row} verdicts all passed"
    hint = "it may be a rubber stamp: see whether it can fail at all, with `rolegen audit --ducks`"
    return verifier.row("record", "ok", f"advice: {detail}, and it has caught no duck lately", hint)


def record_checks(activity: Activity) -> Iterator[Check]:
    for verifier in (verifier._replace(client=EVERY_CLIENT) for verifier in activity.verifiers):
        if verifier.verdict.file:
            yield _authorship(activity.project, verifier, verifier.verdict.file, activity.book)
        yield _last_run(activity, verifier)
        yield _record(activity, verifier)
