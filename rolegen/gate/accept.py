"""`gate accept`: record a person's sign-off on covered files and tasks, where that can help."""

from dataclasses import dataclass, field

from rolegen.core.findings import refusal
from rolegen.gate import verdict_files
from rolegen.gate.covered import check_files
from rolegen.gate.model import Gate
from rolegen.gate.selection import select
from rolegen.gate.tasks import Tasks, verdict_path
from rolegen.guard.kernel import work
from rolegen.guard.kernel.contents import Entries, verdict_digest
from rolegen.guard.kernel.git import git_text
from rolegen.guard.kernel.receipts import Receipt

_AFTER_ALL_RECEIPTS = "~"


@dataclass
class SignOff:
    """The receipts to write for one project. Nothing has been written yet."""

    receipts: list[Receipt] = field(default_factory=list)
    accepted: list[str] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)
    """For each path that a sign-off would leave blocked, the reason."""


def plan_sign_off(gates: list[Gate], named: list[str], reason: str) -> SignOff:
    """Sign off the `named` paths, or with none, all that is blocked. `gates` are those of one project."""
    plan = SignOff()
    blank = Receipt(None, True, {}, by=git_text(gates[0].root, "config", "user.name"), reason=reason)
    files: set[str] = set()
    for gate in gates:
        own_files, tasks = _chosen(gate, named)
        for path in set(own_files).difference(gate.contents.without_ignored(own_files)):
            plan.refused[path] = "git ignores it, so no receipt may record it"
        files.update(own_files)
        for result in check_files(gate, own_files):
            if result.condition == "failed":
                plan.refused[result.path] = f"{result.detail}, and a sign-off does not override a FAIL"
        for task in tasks:
            if task not in plan.accepted and not any(each.is_covered(task) for each in gates):
                _sign_off_task(plan, gate, task, blank)
    if accepted := sorted(files - plan.refused.keys()):
        gates[0].tree.preload(accepted)
        plan.receipts.append(blank._replace(checked={path: gates[0].tree.id(path) for path in accepted}))
        plan.accepted += accepted
    return plan


def _chosen(gate: Gate, named: list[str]) -> tuple[list[str], list[str]]:
    """Return the covered files and the tasks to sign off."""
    if not named:
        files = {result.path for result in check_files(gate, gate.changed_files) if result.condition}
        return sorted(files), list(dict.fromkeys(result.task for result in Tasks(gate).check() if result.condition))
    selection = select(gate, named)
    files = set(selection.files)
    if selection.groups and not gate.versions.since:  # as in a verdict, a folder includes the branch's commits
        groups = Entries(selection.groups)
        inside = filter(groups.containing, work.branch_files(str(gate.root)))
        files.update(gate.contents.covered(gate.spec.gate.covers, inside))
    return sorted(files), selection.tasks


def _sign_off_task(plan: SignOff, gate: Gate, task: str, blank: Receipt) -> None:
    """Add a sign-off on the task, its verdicts and what they list, unless the task would still be blocked."""
    tasks = Tasks(gate)
    if task not in tasks.all and not tasks.is_accepted(task):
        raise refusal(f"the gate does not apply to {task}", "name a task, or a file that `gate.covers` matches")
    verdicts: dict[str, str | None] = {}
    checked: dict[str, str | None] = {}
    for role in gate.spec.roles:
        if path := verdict_path(role, task):
            data = verdict_files.read_bytes(gate, path)
            verdicts[path] = None if data is None else verdict_digest(data)
            checked |= {entry: gate.contents.of(entry) for entry in tasks.listed_in(role, path)}
    checked[task] = gate.contents.of_file(task, is_task=True)
    receipt = blank._replace(checked=checked, task=task, covers=verdicts)

    gate.receipts.all.append(receipt._replace(time=_AFTER_ALL_RECEIPTS))
    results = [tasks.check_one(task, role, must_be_fresh=True) for role in gate.verifiers]
    gate.receipts.all.pop()
    if blocked := next((result for result in results if result.condition), None):
        plan.refused[task] = f"{blocked.detail}, and a sign-off does not override that"
    else:
        plan.receipts.append(receipt)
        plan.accepted.append(task)
