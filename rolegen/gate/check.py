"""`gate check`: apply a project's own gate and, with `--since`, also the gate of its base."""

from pathlib import Path
from typing import NamedTuple, TypeVar

from rolegen.core.findings import Finding
from rolegen.gate import loosening
from rolegen.gate.covered import FileResult, check_files
from rolegen.gate.model import Gate
from rolegen.gate.problems import gate_problems
from rolegen.gate.projects import GatedProject, base_specs
from rolegen.gate.selection import select
from rolegen.gate.tasks import TaskResult, Tasks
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


def gates_of(project: GatedProject, versions: Versions, named: list[str]) -> list[Gate]:
    """Return the project's own gate, then that of its base if the two could give different results."""
    specs = [project.own] if project.own else []
    still_exists = versions.current.is_folder(str(project.root))
    if project.base and still_exists and loosening.describe(project.base, project.own):
        specs.append(project.base)
    return [Gate(spec, versions, named, is_base=spec is project.base) for spec in specs]


def check_project(project: GatedProject, versions: Versions, named: list[str]) -> Report:
    """Check the `named` paths, or with none, every accepted task and every changed file."""
    tasks: dict[tuple[str, str], TaskResult] = {}
    files: dict[tuple[str, str], FileResult] = {}
    gates = gates_of(project, versions, named)
    for gate in gates:
        selection = select(gate, named) if named else None
        remark = f" (by the gate of `{versions.since}`)" if gate.is_base else ""
        for task in Tasks(gate).check(selection.tasks if selection else None):
            _keep_stricter(tasks, (task.task, task.verifier), task, remark)
        for file in check_files(gate, selection.files if selection else gate.changed_files):
            _keep_stricter(files, (file.path, file.verifier), file, remark)

    problems = list(gate_problems(gates[0])) if gates else []
    problems += [project.base_problem] if project.base_problem else []
    changes = _changes_by_branch(project, versions)
    covered = len({path for gate in gates for path in gate.covered_files})
    has_covers = any(gate.spec.gate.covers for gate in gates)
    results = list(tasks.values()), list(files.values())
    return Report(project.root, project.specs[0], *results, problems, changes, covered if has_covers else None)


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
