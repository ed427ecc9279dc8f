"""`gate check`: apply a project's own gate and, with `--since`, also the gate of its base."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

from rolegen.core.findings import Finding, Place, refusal
from rolegen.gate import loosening
from rolegen.gate.branch import Branch
from rolegen.gate.model import Approval, Gate
from rolegen.gate.projects import GatedProject, base_specs
from rolegen.gate.receipts import Receipts, is_by
from rolegen.gate.results import FileResult, TaskResult, file_result
from rolegen.gate.tasks import Tasks
from rolegen.guard.kernel.contents import Entries
from rolegen.guard.kernel.judge import Answer
from rolegen.guard.kernel.zones import RECEIPTS
from rolegen.lint.spec_globs import covers_problems
from rolegen.project.versions import Versions
from rolegen.spec.model import Spec

Result = TypeVar("Result", TaskResult, FileResult)


class Report(NamedTuple):
    """The result for one project. Paths are relative to `root`."""

    root: Path
    spec: Spec
    tasks: list[TaskResult]
    files: list[FileResult]
    problems: list[Finding]
    gate_changes: list[str]
    """How the branch loosens the gate of its base, or changes a required verifier."""
    covered: int | None
    """How many files the gate covers, changed or not. None if it has no `covers`."""

    @property
    def is_blocked(self) -> bool:
        results: list[TaskResult | FileResult] = [*self.tasks, *self.files]
        return any(result.condition for result in results) or any(each.severity == "error" for each in self.problems)


class Selection(NamedTuple):
    """What the paths on the command line mean."""

    files: list[str]
    """The covered files that were named, and the changed ones inside `groups`."""
    groups: list[str]
    """The folders and globs."""
    tasks: list[str]
    """The other files. A verdict file is replaced by its task."""


def branches_of(project: GatedProject, versions: Versions, approvals: Iterable[Approval] = ()) -> list[Branch]:
    """Return the work under the project's own gate, then under that of its base if the results could differ."""
    specs = [project.own] if project.own else []
    still_exists = versions.current.is_folder(str(project.root))
    if project.base and still_exists and loosening.describe(project.base, project.own):
        specs.append(project.base)
    gates = [Gate(spec, versions, project.base, approvals) for spec in specs]
    return [Branch(gate, versions.bases if gate.is_in_git or gate.spec.gate.covers else []) for gate in gates]


def check_project(project: GatedProject, versions: Versions, named: list[str], approvals: list[Approval]) -> Report:
    """Check the `named` paths, or with none, every accepted task and every changed file."""
    task_results: dict[tuple[str, str], TaskResult] = {}
    file_results: dict[tuple[str, str], FileResult] = {}
    branches = branches_of(project, versions, approvals)
    for branch in branches:
        tasks = Tasks(branch)
        selection = select(tasks, named) if named else None
        remark = f" (by the gate of `{versions.since}`)" if branch.gate.spec is project.base else ""
        for task in tasks.check(selection.tasks if selection else None):
            _keep_stricter(task_results, (task.task, task.verifier), task, remark)
        for file in check_files(tasks, selection.files if selection else branch.changed_files):
            _keep_stricter(file_results, (file.path, file.verifier), file, remark)

    problems = list(gate_problems(branches[0])) if branches else []
    problems += [project.base_problem] if project.base_problem else []
    changes = _changes_by_branch(project, versions)
    covered = len({path for branch in branches for path in branch.covered_files})
    has_covers = any(branch.gate.spec.gate.covers for branch in branches)
    results = list(task_results.values()), sorted(file_results.values(), key=lambda result: result.path)
    return Report(project.root, project.specs[0], *results, problems, changes, covered if has_covers else None)


def check_files(tasks: Tasks, paths: list[str]) -> Iterator[FileResult]:
    """Yield the results for covered files. Without `--since`, one that is not changed now is judged by its history."""
    branch, gate = tasks.branch, tasks.gate
    changed = branch.changed(paths)
    unchanged = sorted(set(paths).difference(changed))
    outcomes = tasks.merged.outcomes(unchanged) if unchanged and not gate.versions.since else {}
    for role in gate.verifiers if paths else ():
        own = [
            each for each in branch.commits.receipts.all if is_by(each, role, gate.spec) and not branch.is_merged(each)
        ]
        void = next((each for each in own[-1:] if each.passed and (each.unclear or each.has_mismatches)), None)
        yield from (
            file_result(path, role.name, answer, void) for path, answer in branch.answers(changed, role).items()
        )
        yield from (file_result(path, role.name, Answer(None, [])) for path in unchanged if path not in outcomes)
    for path, found in outcomes.items():
        yield from (file_result(path, outcome.verifier, outcome.answer) for outcome in found)


def select(tasks: Tasks, paths: list[str]) -> Selection:
    """Raises `Refusal` for a path that does not exist, and never did."""
    gate, changed, found = tasks.gate, tasks.branch.changed_files, Selection([], [], [])
    for path in dict.fromkeys(paths):
        is_file = path in gate.tree.files or gate.workspace.is_file(path)
        if not is_file and (
            gate.workspace.is_folder(path) or "*" in path or any(f.startswith(f"{path}/") for f in changed)
        ):
            found.groups.append(path)
        elif (gate.is_covered(path) and (is_file or gate.history.commits_of(path, "-1"))) or (
            is_file and _was_covered(tasks, path)
        ):
            found.files.append(path)
        elif is_file:
            found.tasks.append(tasks.by_verdict.get(path, [path])[0])
        else:
            raise refusal(f"{path} is not a file of this project", "name a task, or a file that `gate.covers` matches")
    found.files.extend(sorted(set(filter(Entries(found.groups).containing, changed)).difference(found.files)))
    return found


def _was_covered(tasks: Tasks, path: str) -> bool:
    """Return whether the audit follows a file that the gate no longer covers."""
    gate = tasks.gate
    is_possible = gate.spec.gate.covers and not gate.versions.since and gate.contents.is_work(path)
    return bool(is_possible) and path in tasks.merged.changed_files and not tasks.branch.changed([path])


def read_reviews(text: str, author: str | None) -> list[Approval]:
    """Return the approvals in a list of reviews, oldest first, each as `REVIEWER STATE COMMIT`.

    Each reviewer's last review counts, unless it is only a comment. The author's own never does.
    """
    latest: dict[str, Approval | None] = {}
    for number, line in enumerate(text.splitlines(), 1):
        words = line.split()
        if words and len(words) != 3:
            raise refusal(
                f"line {number} of the reviews is not `REVIEWER STATE COMMIT`", "write `ann APPROVED 1a2b3c4`"
            )
        if words and words[1].upper() not in ("COMMENTED", "PENDING"):
            latest[words[0].casefold()] = Approval(words[0], words[2]) if words[1].upper() == "APPROVED" else None
    if latest and not author:
        raise refusal("the reviews need the name of the pull request's author", "pass --author NAME")
    return [approval for name, approval in latest.items() if approval and name != (author or "").casefold()]


def gate_problems(branch: Branch) -> Iterator[Finding]:
    """Yield what keeps a gate from working, apart from missing verdicts. An error blocks, and a warning does not."""
    gate = branch.gate
    if gate.spec.gate.covers:
        yield from covers_problems(gate.spec, {path for tree in (gate.tree, *branch.base_trees) for path in tree.files})
    if gate.spec.required_verifiers:
        yield from receipt_problems(branch, branch.commits.receipts)


def receipt_problems(branch: Branch, receipts: Receipts) -> Iterator[Finding]:
    gate = branch.gate
    hint = "restore it from git, or delete it and have the verifier check that work again"
    for path, cause in receipts.damaged.items():  # it may have been a FAIL
        is_old = gate.is_in_git and path in gate.tree.files and not branch.changed([path])
        yield Finding(Place(path), f"this receipt is damaged: {cause}", hint, severity="warning" if is_old else "error")
    if gate.spec.enforce and gate.workspace.ignored([f"{RECEIPTS}/any.json"]):
        message = f"git ignores {RECEIPTS}/, so the receipts never reach CI or other clones"
        hint = f"`git check-ignore -v {RECEIPTS}/any.json` shows the line to remove"
        yield Finding(Place(""), message, hint, severity="warning")
    elif gate.versions.staged:
        on_disk = gate.versions.on_disk.at(gate.root).matching(f"{RECEIPTS}/*.json")
        if unstaged := [path for path in on_disk if path not in gate.tree.files]:
            message = "this receipt is not staged, so it does not count"
            yield Finding(Place(unstaged[-1]), message, f"run `git add {RECEIPTS}`", severity="warning")


def _changes_by_branch(project: GatedProject, versions: Versions) -> list[str]:
    """Return the differences from the base's gate, without those that the base has made since the branch started."""
    changes = loosening.describe(project.base, project.own) if project.base else []
    if not changes or versions.bases == [versions.since_commit]:
        return changes
    at_start = {spec.root: spec for spec in base_specs(versions.at_commit(versions.bases[0]))}.get(project.root)
    return [change for change in changes if at_start and change in loosening.describe(at_start, project.own)]


def _keep_stricter(results: dict[tuple[str, str], Result], key: tuple[str, str], new: Result, remark: str) -> None:
    if key not in results or (new.condition and not results[key].condition):
        results[key] = new._replace(detail=new.detail + remark) if new.condition else new
