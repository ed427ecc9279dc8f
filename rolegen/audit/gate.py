"""The `gate` and `covered` checks, which fail if the gate blocks work that already counts as done."""

from collections.abc import Iterator

from rolegen.audit.model import EVERY_CLIENT, Check
from rolegen.core.findings import plural
from rolegen.gate.branch import Branch
from rolegen.gate.check import receipt_problems
from rolegen.gate.commits import known_changes
from rolegen.gate.merged import Merged
from rolegen.gate.model import Gate
from rolegen.gate.tasks import Tasks
from rolegen.guard.kernel.git import GitError
from rolegen.lint.spec_globs import covers_problems
from rolegen.project.history import History
from rolegen.project.versions import Versions, git_errors_refused
from rolegen.spec.model import Spec

_MAX_FILES_NAMED = 3
_SHALLOW = "the clone is shallow", "fetch the whole history"


def gate_checks(spec: Spec, history: History, since: str | None) -> Iterator[Check]:
    """Yield the checks that apply. There are none if the spec has problems, or requires no verifier."""
    if spec.problems or not spec.required_verifiers:
        return
    gate = Gate(spec, Versions(spec.workspace))
    with git_errors_refused():
        start = Versions(spec.workspace, since).bases[0] if since and spec.gate.covers else None
    try:
        merged = Merged(gate, start, known_changes(history)) if spec.gate.covers and gate.heads else None
        checks = [_tasks_check(Tasks(Branch(gate, gate.heads), None if since else merged), history)]
        if merged:
            checks.append(_covered_check(merged, history))
        elif spec.gate.covers:
            checks.append(
                Check("covered", EVERY_CLIENT, None, "unknown", "there is no commit to compare the files with")
            )
    except GitError as error:
        names = ("gate", "covered") if spec.gate.covers else ("gate",)
        checks = [Check(name, EVERY_CLIENT, None, "unknown", f"git failed: {error}") for name in names]
    yield from checks


def _tasks_check(tasks: Tasks, history: History) -> Check:
    """Check that every accepted task has a valid verdict."""
    results = list(tasks.check())
    blocked = [result for result in results if result.condition]
    if not blocked:
        accepted = plural(len({result.task for result in results}), "accepted task")
        return Check("gate", EVERY_CLIENT, None, "ok", f"{accepted}, 0 blocked")
    if history.is_shallow and all(result.condition == "missing" for result in blocked):  # they may have been pruned
        return Check("gate", EVERY_CLIENT, None, "unknown", *_SHALLOW)
    first = blocked[0]
    count = len({result.task for result in blocked})
    detail = f"{plural(count, 'accepted task')} with no valid verdict; {first.task}: {first.detail}"
    hint = first.help + ("; `rolegen gate check` lists them all" if count > 1 else "")
    return Check("gate", EVERY_CLIENT, None, "fail", detail, hint)


def _covered_check(merged: Merged, history: History) -> Check:
    """Check that each merged change of a file that was then covered has passed."""
    gate = merged.gate
    if problem := next(covers_problems(gate.spec, {*gate.tree.files, *merged.changed_files}), None):
        return Check("covered", EVERY_CLIENT, None, "fail", problem.message, problem.help)
    if problem := next(receipt_problems(Branch(gate, gate.heads), merged.commits.receipts), None):
        where = f" ({problem.place.path})" if problem.place.path else ""
        return Check("covered", EVERY_CLIENT, None, "fail", problem.message + where, problem.help)
    outcomes = merged.outcomes(merged.changed_files)
    unpassed = {path: [each for each in found if each.answer.condition] for path, found in outcomes.items()}
    if blocked := [path for path, found in unpassed.items() if not all(each.may_be_approved for each in found)]:
        named = ", ".join(blocked[:_MAX_FILES_NAMED])
        detail = f"{plural(len(blocked), 'file')} needed a verdict, and changed without a pass: {named}"
        hint = "have the verifier check just these files, or sign them off with `rolegen gate accept`"
        return Check("covered", EVERY_CLIENT, None, "fail", detail, hint, {"files": blocked})
    if unknown := [path for path, found in unpassed.items() if found]:
        detail = f"{plural(len(unknown), 'covered file')} changed with no receipt; a review may have approved that"
        return Check("covered", EVERY_CLIENT, None, "unknown", detail, figures={"files": unknown})
    if not merged.since and history.is_shallow:
        return Check("covered", EVERY_CLIENT, None, "unknown", *_SHALLOW)
    detail = f"{plural(len(outcomes), 'covered file')} changed since {(merged.start or 'HEAD')[:7]}, 0 blocked"
    return Check("covered", EVERY_CLIENT, None, "ok", detail)
