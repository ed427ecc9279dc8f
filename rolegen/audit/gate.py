"""The `gate` and `covered` checks, which fail if the gate blocks work that already counts as done."""

from collections.abc import Iterator

from rolegen.audit.model import EVERY_CLIENT, Check
from rolegen.core.findings import plural
from rolegen.gate.covered import check_files
from rolegen.gate.model import Gate
from rolegen.gate.problems import gate_problems
from rolegen.gate.tasks import Tasks
from rolegen.guard.kernel.git import git_text, head_commit
from rolegen.project.history import History
from rolegen.project.versions import Versions, git_errors_refused
from rolegen.spec.model import Spec

_MAX_FILES_NAMED = 3


def gate_checks(spec: Spec, history: History, since: str | None) -> Iterator[Check]:
    """Yield the checks that apply. There are none if the spec has problems, or requires no verifier."""
    if spec.problems or not spec.required_verifiers:
        return
    with git_errors_refused():
        yield _tasks_check(spec)
        if spec.gate.covers:
            yield _covered_check(spec, history, since)


def _tasks_check(spec: Spec) -> Check:
    """Check that every accepted task has a valid verdict."""
    results = list(Tasks(Gate(spec, Versions(spec.workspace))).check())
    blocked = [result for result in results if result.condition]
    if not blocked:
        accepted = plural(len({result.task for result in results}), "accepted task")
        return Check("gate", EVERY_CLIENT, None, "ok", f"{accepted}, 0 blocked")
    first = blocked[0]
    count = len({result.task for result in blocked})
    detail = f"{plural(count, 'accepted task')} with no valid verdict; {first.task}: {first.detail}"
    hint = first.help + ("; `rolegen gate check` lists them all" if count > 1 else "")
    return Check("gate", EVERY_CLIENT, None, "fail", detail, hint)


def _last_covers_edit(spec: Spec, history: History) -> list[str]:
    """Return the last commit, if any, that edited `covers:`. For a shared `covers`, taking the policy counts too."""
    if spec.shared_covers is None:
        return history.commits_of(spec.source.path, "-1", "-G", "covers:")
    paths = [f":(literal){path}" for path in (spec.source.path, spec.shared_covers)]
    return (git_text(spec.root, "log", "--format=%H", "-1", "-G", "covers:|policy: true", "--", *paths) or "").split()


def _covered_check(spec: Spec, history: History, since: str | None) -> Check:
    """Check that every covered file that changed after the commit `since` has a passing verdict.

    `since` defaults to the last commit that edited `covers:` in the spec, because older work needs no verdict.
    """
    if head_commit(spec.root) is None:
        return Check("covered", EVERY_CLIENT, None, "unknown", "there is no commit to compare the files with")
    last_covers_edit = _last_covers_edit(spec, history)
    base = since or (last_covers_edit[0][:7] if last_covers_edit else "HEAD")
    gate = Gate(spec, Versions(spec.workspace, base))
    if problem := next(gate_problems(gate), None):
        where = f" ({problem.place.path})" if problem.place.path else ""
        return Check("covered", EVERY_CLIENT, None, "fail", problem.message + where, problem.help)
    changed = gate.changed_files
    blocked = list(dict.fromkeys(result.path for result in check_files(gate, changed) if result.condition))
    if blocked:
        named = ", ".join(blocked[:_MAX_FILES_NAMED])
        detail = f"{plural(len(blocked), 'covered file')} changed with no passing verdict: {named}"
        hint = f"have the verifier check what `rolegen gate check --since {base}` lists, or audit with a later --since"
        return Check("covered", EVERY_CLIENT, None, "fail", detail, hint)
    if not since and history.is_shallow:
        return Check("covered", EVERY_CLIENT, None, "unknown", "the clone is shallow", "fetch the whole history")
    detail = f"{plural(len(changed), 'covered file')} changed since {base}, 0 blocked"
    return Check("covered", EVERY_CLIENT, None, "ok", detail)
