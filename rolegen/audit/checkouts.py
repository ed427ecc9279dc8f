"""Audit many checkouts at once, in separate processes. Each is also linted, and its shared roles are checked."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from pathlib import Path

from rolegen.audit import run
from rolegen.audit.model import EVERY_CLIENT, Answer, Audit, Check, Status
from rolegen.core.cache import Cache
from rolegen.core.files import rebased
from rolegen.core.findings import SEVERITIES, Finding, Refusal, plural, refusal
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel import globs
from rolegen.lint import baseline, engine
from rolegen.project.load import whole_project
from rolegen.project.root import project_root
from rolegen.render.project import edited_copies
from rolegen.spec.model import Spec

_MAX_PROCESSES = 8


def audit_all(roots: list[Path], audit: Callable[[Path], Audit], show: Callable[[str], None]) -> dict[Path, Audit]:
    """Return what `audit` gives for each of `roots`, in their order. `show` is told the progress."""
    audits: dict[Path, Audit] = {}
    # A process that dies ends its whole pool. Each checkout that is left then runs alone, so that only one is lost.
    for batch in (roots, *([root] for root in roots)):
        for root, result in _finished(batch, audit) if batch[0] not in audits else ():
            audits[root] = result
            show(f"{len(audits)} of {len(roots)} done")
    crash = Check("checkout", EVERY_CLIENT, None, "fail", "its process ended early", "run `rolegen audit` there")
    return {root: audits.get(root) or not_audited(crash) for root in roots}


def _finished(roots: list[Path], audit: Callable[[Path], Audit]) -> Iterator[tuple[Path, Audit]]:
    """Yield each result when it is ready, until all are or a process dies."""
    pool = ProcessPoolExecutor(
        min(len(roots), os.cpu_count() or 1, _MAX_PROCESSES),
        multiprocessing.get_context("spawn"),  # A fork is not safe while the thread that shows the progress runs.
        initializer=signal.signal,  # Only the main process reacts to Ctrl-C.
        initargs=(signal.SIGINT, signal.SIG_IGN),
    )
    try:
        with suppress(BrokenProcessPool):
            jobs = {pool.submit(audit, root): root for root in roots}
            for job in as_completed(jobs):
                yield jobs[job], job.result()
    finally:
        pool.shutdown(cancel_futures=True)


def not_audited(cause: Check) -> Audit:
    return Audit([Answer(None, "unknown", "the checkout could not be audited.")], [cause])


def audit_checkout(root: Path, targets: list[str], since: str | None) -> Audit:
    """Return the audit of the project at `root`. An error becomes a failed check."""
    try:
        with Cache().active():
            return _audit(Workspace(root), run.Options(targets, since))
    except Refusal as refused:
        return not_audited(_refused("checkout", refused, root))
    except Exception as error:
        bug = "this is a bug in rolegen; run `rolegen audit` and `rolegen lint` there with ROLEGEN_DEBUG=1"
        hint = "check the path and its permissions" if isinstance(error, OSError) else bug
        return not_audited(Check("checkout", EVERY_CLIENT, None, "fail", f"{type(error).__name__}: {error}", hint))


def _audit(folder: Workspace, options: run.Options) -> Audit:
    if not folder.is_folder(""):
        raise refusal("there is no such folder", "check the path, or clone the repository there")
    if (above := project_root(folder).root) != folder.root:
        raise refusal(f"this folder has no roles of its own, and is inside {above}", "name a project's root folder")
    project = whole_project(folder, local=True)
    audit, spec = run.audit(project, options), project.spec
    covers = spec.gate.covers if spec else ()
    has_covers_failed = any(check.check == "covered" for check in audit.failures)
    if covers and not has_covers_failed and not any(globs.covers(covers, path) for path in project.all_files):
        detail = f"`gate.covers` ({', '.join(covers)}) matches no file"
        audit.checks.append(Check("covered", EVERY_CLIENT, None, "fail", detail, "name the folders that hold the code"))
    if spec and spec.shared:
        edited = list(edited_copies(spec))
        intact = Check("copy", EVERY_CLIENT, None, "ok", "no shared copy was edited")
        audit.checks.extend([_failure("copy", edited) if edited else intact, _override_check(spec)])
    audit.checks.append(_lint_check(folder))
    return audit


def _failure(check: str, findings: Sequence[Finding]) -> Check:
    """Return a failed check with the first finding and its place, and the number of the others."""
    first = findings[0]
    where = f"{first.place.path}:{first.place.line}: " if first.place.path else ""
    more = f" (and {len(findings) - 1} more)" if len(findings) > 1 else ""
    return Check(check, EVERY_CLIENT, None, "fail", where + first.message + more, first.help)


def _refused(check: str, refused: Refusal, root: Path) -> Check:
    return _failure(check, [rebased(finding, refused.root or root, root) for finding in refused.findings])


def _override_check(spec: Spec) -> Check:
    """It fails if the project has changed a shared verifier, or if `gate.require` names none of them."""
    verifiers = {name: role for name, role in spec.shared_roles.items() if role.is_verifier}
    found = [
        f"the shared `{name}` is overridden: {', '.join(role.overrides)}"
        for name, role in verifiers.items()
        if role.overrides
    ]
    if verifiers and spec.gate.require and verifiers.keys().isdisjoint(spec.gate.require):
        found.append("`gate.require` names no shared verifier")
    status: Status = "fail" if found else "ok" if verifiers else "none"
    hint = "remove the local change, or make it in the shared repository" if found else ""
    found = found or ["no shared verifier is overridden" if verifiers else "no verifier is shared"]
    if spec.policy_overrides:
        found.append(f"the spec overrides the shared {', '.join(spec.policy_overrides)}")
    return Check("override", EVERY_CLIENT, None, status, "; ".join(found), hint)


def _lint_check(folder: Workspace) -> Check:
    """Return what `rolegen lint` says in the folder."""
    try:
        outcome = engine.lint(folder, [])
        if file := baseline.default_file(folder):
            baseline.Baseline(folder, file).subtract_from(outcome)
    except Refusal as refused:
        return _refused("lint", refused, folder.root)
    mistakes = sorted(outcome.mistakes, key=lambda found: -SEVERITIES.index(found.severity or "error"))
    counted = [found for found in mistakes if found.severity != "note" or outcome.fail_on == "note"]
    detail = plural(len(counted), "finding")
    if counted:
        detail += f": {', '.join(dict.fromkeys(found.rule for found in counted))}"
    check = Check("lint", EVERY_CLIENT, None, "ok", detail, figures={"findings": len(counted)})
    if outcome.fails():
        return check._replace(status="fail", help="run `rolegen lint` there")
    if outcome.skipped:
        return check._replace(status="unknown", detail=f"{detail}; skipped: {'; '.join(outcome.skipped)}")
    return check
