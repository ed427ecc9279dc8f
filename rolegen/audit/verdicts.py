"""The checks on a verifier's past verdicts: `authorship`, `last-run` and `record`."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import takewhile

from rolegen.audit import state
from rolegen.audit.activity import Activity
from rolegen.audit.model import ADVICE_PREFIX, EVERY_CLIENT, Check, Verifier, is_required, limits
from rolegen.clients.records import parse_time
from rolegen.core.findings import plural
from rolegen.gate.receipts import Receipts, is_same_text
from rolegen.guard.kernel import files, globs, zones
from rolegen.guard.kernel.git import git_paths
from rolegen.project.model import Project

# For this long after a successful `audit --ducks`, a long series of passes is not reported.
_SAMPLE_RESULT_LIFETIME = timedelta(days=90)
_MAX_FILES_NAMED = 3


def _from_before_guard(project: Project, paths: list[str]) -> dict[str, bytes]:
    """Return those of the verdicts that were committed before the guard was, with their text at that time."""
    guard_added = project.history.commits_of(zones.FILE, "--diff-filter=A", "-1")
    commit_before_guard = f"{guard_added[0]}^" if guard_added else "HEAD"
    listed = git_paths(project.root, "ls-tree", "-r", "-z", commit_before_guard) or []
    blobs = {path: details.split()[2] for details, _, path in (entry.partition("\t") for entry in listed)}
    texts = project.history.read(blobs[path] for path in paths if path in blobs)
    return {path: texts[blobs[path]] for path in paths if blobs.get(path) in texts}


def _authorship_check(project: Project, verifier: Verifier, glob: str, receipts: Receipts) -> Check:
    """Check that each verdict file has a receipt for its current text, from the verifier or from a sign-off."""
    verdicts = {path: project.workspace.try_bytes(path) or b"" for path in project.workspace.matching(glob)}
    pruned = {
        each.verdict: each
        for each in receipts.all
        if each.name in receipts.pruned and each.verdict not in verdicts and globs.matches(glob, each.verdict or "")
    }
    matching_receipts = list(pruned.values())
    without_receipt = []
    for path, data in verdicts.items():
        if receipt := receipts.matching(path, data):
            matching_receipts.append(receipt)
        else:
            without_receipt.append(path)

    is_guarded = bool(project.spec and project.spec.enforce and verifier.declared)
    earlier = _from_before_guard(project, without_receipt) if is_guarded and without_receipt else {}
    unexplained = [
        path for path in without_receipt if is_guarded and not is_same_text(earlier.get(path), verdicts[path])
    ]
    if unexplained:
        named = ", ".join(unexplained[:_MAX_FILES_NAMED])
        detail = f"no receipt shows that `{verifier.name}` wrote the current text of {named}"
        hint = "have the verifier check the work again, or sign it off yourself with `rolegen gate accept`"
        return verifier.result("authorship", "fail", detail, hint)
    if not verdicts and not pruned:
        return verifier.result("authorship", "unknown", "it has written no verdict yet")
    if not matching_receipts:
        detail = "its verdicts were written without the guard, so they have no receipts"
        return verifier.result("authorship", "unknown", detail)

    counts = {
        "signed off by a person": sum(receipt.role is None for receipt in matching_receipts),
        "inferred, not observed": sum(bool(receipt.inferred) for receipt in matching_receipts),
        "more from before the guard": len(without_receipt),
    }
    parts = [f"receipts cover {plural(len(matching_receipts), 'verdict')}"]
    parts += [f"{count} {label}" for label, count in counts.items() if count]
    return verifier.result("authorship", "ok", "; ".join(parts))


def _verdicts_reach_git(project: Project, verifier: Verifier) -> bool:
    """Return whether each verdict leaves a receipt or a verdict file that git does not ignore."""
    if project.spec and project.spec.enforce and verifier.declared and verifier.declared.verdict:
        return not project.workspace.ignored([f"{zones.RECEIPTS}/any.json"])
    glob = verifier.verdict.file
    return bool(glob and not project.workspace.ignored([globs.fill(glob, "any")]))


def _last_run_check(activity: Activity, verifier: Verifier) -> Check:
    """Check that work has not continued for long without a verdict from a required verifier.

    It fails when both `audit.commits` and `audit.days` are reached. If there was never a verdict, the commits suffice.
    """
    project = activity.project
    limit = limits(project)
    last_verdict = max(activity.verdict_times[verifier.name], default=None)
    if last_verdict is None and not _verdicts_reach_git(project, verifier):
        return verifier.result("last-run", "unknown", "its verdicts produce no receipt or file that git tracks")
    if project.history.is_shallow:
        hint = "fetch the whole history (`fetch-depth: 0`)"
        return verifier.result("last-run", "unknown", "the clone is shallow, so the commits cannot be counted", hint)

    if last_verdict is None:
        work_times = activity.work_times_in(activity.commits_since_added(verifier))
        detail = f"no verdict yet, and {plural(len(work_times), 'commit')} since it was added"
        is_overdue = True
    else:
        work_times = [time for time in activity.work_times if time > last_verdict]
        detail = f"last verdict {last_verdict:%Y-%m-%d %H:%M} UTC, {plural(len(work_times), 'commit')} since"
        # If nobody has worked on the project for longer than the limit, count the days up to its latest commit.
        max_gap = timedelta(days=limit.days)
        last_work = max(work_times, default=last_verdict)
        is_inactive = activity.now - last_work > max_gap
        counted_until = last_work if is_inactive else activity.now
        is_overdue = counted_until - last_verdict >= max_gap

    if is_overdue and len(work_times) >= limit.commits and is_required(project, verifier):
        hint = "have it check the recent work; on a developer's machine, the `called` check says why it is skipped"
        check = verifier.result("last-run", "fail", f"work continued without its verdicts: {detail}", hint)
    else:
        check = verifier.result("last-run", "ok" if last_verdict else "unknown", detail)
    figures = {"last_verdict": last_verdict.isoformat() if last_verdict else None, "commits_since": len(work_times)}
    return check._replace(figures=figures)


def _outcomes(activity: Activity, verifier: Verifier) -> list[bool]:
    """Return whether each of the verifier's verdicts passed, newest first.

    Without receipts the verdict files are read. Their order is unknown, so the failures are treated as the newest.
    """
    if receipts := activity.receipts.of_role(verifier.name):
        return [receipt.passed for receipt in reversed(receipts)]
    workspace = activity.project.workspace
    paths = workspace.matching(verifier.verdict.file) if verifier.verdict.file else []
    outcomes = [verifier.is_pass(files.text_of(workspace.try_bytes(path) or b"")) for path in paths]
    return sorted(passed for passed in outcomes if passed is not None)


def _record_check(activity: Activity, verifier: Verifier) -> Check:
    """Report how many verdicts passed. It never fails, but advises `--ducks` after a long series of passes."""
    outcomes = _outcomes(activity, verifier)
    if not outcomes:
        return verifier.result("record", "unknown", "there is no verdict yet")
    total = plural(len(outcomes), "verdict")
    if all(outcomes):
        detail = f"{len(outcomes)} of {total} passed"
    else:
        detail = f"{outcomes.count(False)} of {total} did not pass"

    sample_result = state.load(activity.root, f"ducks of {verifier.name}")
    tested_at = parse_time(sample_result.get("time"))
    if sample_result.get("told_apart") and activity.now - tested_at < _SAMPLE_RESULT_LIFETIME:
        return verifier.result("record", "ok", f"{detail}; it judged the sample work correctly on {tested_at.date()}")

    passes_in_a_row = len(list(takewhile(bool, outcomes)))
    if passes_in_a_row < limits(activity.project).passes:
        return verifier.result("record", "ok", detail)
    if not all(outcomes):
        detail = f"its last {passes_in_a_row} verdicts all passed"
    detail = f"{ADVICE_PREFIX}{detail}, and no recent test shows that it fails broken work"
    hint = "it may pass everything: test it on sample work with `rolegen audit --ducks`"
    return verifier.result("record", "ok", detail, hint)


def verdict_checks(activity: Activity) -> Iterator[Check]:
    """Yield these checks once for each verifier, however many clients it is on."""
    for on_client in activity.verifiers:
        verifier = on_client._replace(client=EVERY_CLIENT)
        if verifier.verdict.file:
            yield _authorship_check(activity.project, verifier, verifier.verdict.file, activity.receipts)
        yield _last_run_check(activity, verifier)
        yield _record_check(activity, verifier)
