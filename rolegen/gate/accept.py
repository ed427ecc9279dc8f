"""`gate accept`: record a person's sign-off on covered files and tasks, where that can help."""

from dataclasses import dataclass, field

from rolegen.core.findings import refusal
from rolegen.gate.branch import Branch
from rolegen.gate.check import check_files, select
from rolegen.gate.model import parse_verdict
from rolegen.gate.receipts import unreplaced, verdict_digest
from rolegen.gate.tasks import Tasks, verdict_path
from rolegen.guard.kernel import work
from rolegen.guard.kernel.contents import Entries
from rolegen.guard.kernel.edits import Edits
from rolegen.guard.kernel.git import git_text
from rolegen.guard.kernel.receipts import Receipt, name_without_receipt


@dataclass
class SignOff:
    """The receipts to write for one project. Nothing has been written yet."""

    receipts: list[Receipt] = field(default_factory=list)
    accepted: list[str] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)
    """For each path that a sign-off would leave blocked, the reason."""


def plan_sign_off(branches: list[Branch], named: list[str], reason: str, may_override: bool) -> SignOff:
    """Sign off the `named` paths, or with none, all that is blocked. `branches` are those of one project."""
    plan, gate = SignOff(), branches[0].gate
    blank = Receipt(None, True, {}, by=git_text(gate.root, "config", "user.name"), reason=reason)
    files: set[str] = set()
    fails: dict[str, list[Receipt]] = {}
    for branch in branches:
        tasks = Tasks(branch)
        own_files, own_tasks = _chosen(tasks, named)
        for path in set(own_files).difference(branch.gate.contents.without_ignored(own_files)):
            plan.refused[path] = "git ignores it, so no receipt may record it"
        files.update(own_files)
        for path, found in _standing_fails(tasks, own_files).items():
            fails.setdefault(path, []).extend(found)
        for task in own_tasks:
            if task not in plan.accepted and not any(each.gate.is_covered(task) for each in branches):
                _sign_off_task(plan, tasks, task, blank, may_override)
    for path, found in fails.items() if not may_override else ():
        where = f" (see {found[0].verdict})" if found[0].verdict else ""
        plan.refused[path] = f"`{found[0].role}` failed it{where}. Fix it, or overrule the FAIL with --override"
    accepted = files - plan.refused.keys()
    for paths in (accepted - fails.keys(), accepted & fails.keys()):
        if paths:
            replaces = sorted({fail.name for path in paths for fail in fails.get(path, ())})
            checked = {path: gate.tree.version(path) or None for path in sorted(paths)}
            plan.receipts.append(_with_changes(branches[0], blank._replace(checked=checked, replaces=replaces)))
    plan.accepted += sorted(accepted)
    return plan


def _chosen(tasks: Tasks, named: list[str]) -> tuple[list[str], list[str]]:
    """Return the covered files and the tasks to sign off."""
    gate = tasks.gate
    if not named:
        files = {result.path for result in check_files(tasks, tasks.branch.changed_files) if result.condition}
        return sorted(files), list(dict.fromkeys(result.task for result in tasks.check() if result.condition))
    selection = select(tasks, named)
    files = set(selection.files)
    if selection.groups and not gate.versions.since:  # as in a verdict, a folder includes the branch's commits
        inside = Entries(selection.groups).containing
        files.update(_work(tasks.branch).versions(lambda path: inside(path) and gate.is_covered(path)))
    return sorted(files), selection.tasks


def _standing_fails(tasks: Tasks, paths: list[str]) -> dict[str, list[Receipt]]:
    """Return the FAILs on these files: on the work since the base, on their commits, or on the topic branch."""
    branch = tasks.topic_branch or tasks.branch
    changed = branch.changed(paths)
    answers = [each for role in tasks.gate.verifiers for each in branch.answers(changed, role).items()]
    if unchanged := set(paths).difference(changed):
        answers += [(path, each.answer) for path, found in tasks.merged.outcomes(unchanged).items() for each in found]
    fails: dict[str, list[Receipt]] = {}
    for path, answer in answers:
        if answer.condition == "failed":
            fails.setdefault(path, []).extend(answer.receipts)
    return fails


def _work(branch: Branch) -> work.Work:
    gate = branch.gate
    return work.Work(gate.tree, branch.bases[0] if gate.versions.since else work.branch_base(branch.root))


def _with_changes(branch: Branch, receipt: Receipt) -> Receipt:
    """Add the changes of the listed files. For a named file that the work has not changed, add the earlier ones."""
    gate = branch.gate
    inside = gate.contents.index(receipt.checked).containing
    versions = _work(branch).versions(lambda path: inside(path) and gate.contents.is_work(path))
    if unchanged := set() if receipt.task else receipt.checked.keys() - versions.keys():
        versions |= work.earlier_work(gate.tree).versions(unchanged.__contains__)
    return receipt._replace(changes=Edits(gate.tree).changes(versions))


def _sign_off_task(plan: SignOff, tasks: Tasks, task: str, blank: Receipt, may_override: bool) -> None:
    """Add a sign-off on the task, its verdicts and what they list, unless the task would still be blocked."""
    gate = tasks.gate
    if task not in tasks.all and not tasks.is_accepted(task):
        raise refusal(f"the gate does not apply to {task}", "name a task, or a file that `gate.covers` matches")
    verdicts: dict[str, str | None] = {}
    checked: dict[str, str | None] = {}
    fails = []
    for role in gate.verifiers:
        fails += [
            each.name for each in unreplaced(tasks.receipts_on(task, role, tasks.branch.commits)) if not each.passed
        ]
    for role in gate.spec.roles:
        if path := verdict_path(role, task):
            data = gate.read(path)
            verdicts[path] = None if data is None else verdict_digest(data)
            checked |= {entry: gate.contents.of(entry) for entry in tasks.listed_in(role, path)}
            if data and role in gate.verifiers and parse_verdict(role, data).failing_value:
                fails.append(name_without_receipt(path, verdict_digest(data)))
    checked[task] = gate.contents.of_file(task, is_task=True)
    receipt = blank._replace(checked=checked, task=task, covers=verdicts, replaces=fails if may_override else [])
    results = [tasks.check_one(task, role, True, receipt) for role in gate.verifiers]
    if blocked := next((result for result in results if result.condition), None):
        plan.refused[task] = f"{blocked.detail}. Fix it, or overrule the FAIL with --override"
    else:
        plan.receipts.append(_with_changes(tasks.branch, receipt) if gate.is_in_git else receipt)
        plan.accepted.append(task)
