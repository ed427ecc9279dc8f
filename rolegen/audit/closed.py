"""Is the gate closed on work that counts as done? Then the audit is never green."""

from collections.abc import Iterator

from rolegen.audit.model import EVERY_CLIENT, Check
from rolegen.core.findings import plural
from rolegen.gate import covered
from rolegen.gate.check import Gate
from rolegen.project.history import History
from rolegen.runtime.kernel.git import head_commit
from rolegen.spec.model import Spec


def gate_checks(spec: Spec, history: History, since: str | None) -> Iterator[Check]:
    if spec.problems or not spec.required_verifiers:
        return
    yield _tasks(spec)
    if spec.gate.covers:
        yield _files(spec, history, since)


def _tasks(spec: Spec) -> Check:
    rulings = list(Gate(spec).rulings())
    closed = [ruling for ruling in rulings if ruling.condition]
    if not closed:
        accepted = plural(len({ruling.task for ruling in rulings}), "accepted task")
        return Check("gate", EVERY_CLIENT, None, "ok", f"{accepted}, none without a valid verdict")
    first, count = closed[0], len({ruling.task for ruling in closed})
    detail = f"{plural(count, 'accepted task')} with no valid verdict; {first.task}: {first.detail}"
    hint = first.help + ("; `rolegen gate check` lists them all" if count > 1 else "")
    return Check("gate", EVERY_CLIENT, None, "fail", detail, hint)


def _files(spec: Spec, history: History, since: str | None) -> Check:
    if head_commit(spec.root) is None:
        return Check("covered", EVERY_CLIENT, None, "unknown", "there is no commit to tell changes from")
    # Work from before the gate covered it owes no verdict.
    covering = history.commits_of(spec.source.path, "-1", "-G", "covers:")
    base = since or (covering[0][:7] if covering else "HEAD")
    gate = Gate(spec, base)
    paths = covered.changed_files(gate)
    closed = list(dict.fromkeys(ruling.path for ruling in covered.rulings(gate, paths) if ruling.condition))
    if closed:
        detail = f"{plural(len(closed), 'covered file')} changed with no passing verdict: {', '.join(closed[:3])}"
        hint = f"have the verifier check what `rolegen gate check --since {base}` lists, or audit with a later --since"
        return Check("covered", EVERY_CLIENT, None, "fail", detail, hint)
    if not since and history.is_shallow:
        return Check("covered", EVERY_CLIENT, None, "unknown", "the clone is shallow", "fetch the whole history")
    detail = f"{plural(len(paths), 'covered file')} changed since {base}, none without a passing verdict"
    return Check("covered", EVERY_CLIENT, None, "ok", detail)
