"""The output of `gate check`: text, JSON and GitHub annotations."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rolegen.core.files import rebased, relative
from rolegen.core.findings import Finding, Place, plural
from rolegen.gate.check import Report
from rolegen.gate.results import FileResult

_GATE_CHANGE_HELP = "review this change; the gate of the base still applies to this branch"


def _files_help(blocked: list[FileResult]) -> str:
    names = " and ".join(f"`{name}`" for name in dict.fromkeys(file.verifier for file in blocked))
    call = f"call {names} on these paths, and commit its receipt"
    if all(file.condition == "failed" for file in blocked):
        return f"fix what the verdict lists, then {call}; a person can use `rolegen gate accept --override`"
    return f"{call}; a person can use `rolegen gate accept`"


def text_lines(report: Report, start: Path, scope: str, is_only_project: bool) -> Iterator[str]:
    """Yield the lines to print, with paths relative to `start`. `scope` says which files were checked."""
    for task in report.tasks:
        state = f"blocked ({task.condition})" if task.condition else "passed"
        yield f"{relative(report.root / task.task, start)}: {state}: {task.detail}"
        if task.help:
            yield f"  help: {task.help}"
    blocked = [file for file in report.files if file.condition]
    folder = "" if report.root == start else f"{relative(report.root, start)}/"
    yield from (f"{folder}{file.path}: blocked ({file.condition}): {file.detail}" for file in blocked)
    if blocked:
        yield f"  help: {_files_help(blocked)}"
    yield from pass_lines(report, start)
    yield from (f"{folder}{report.spec.source.path}: gate changed: {change}" for change in report.gate_changes)
    if report.gate_changes:
        yield f"  help: {_GATE_CHANGE_HELP}"
    yield from summary_lines(report, start, scope, is_only_project)


def pass_lines(report: Report, start: Path) -> Iterator[str]:
    """Yield a line that says how each file has passed."""
    folder = "" if report.root == start else f"{relative(report.root, start)}/"
    blocked = {file.path for file in report.files if file.condition}
    passed = (file for file in report.files if file.path not in blocked)
    yield from dict.fromkeys(f"{folder}{file.path}: passed: {file.detail}" for file in passed)


def summary_lines(report: Report, start: Path, scope: str, is_only_project: bool) -> Iterator[str]:
    label = "" if is_only_project else f"{relative(report.root / report.spec.source.path, start)}: "
    counts = _counts(report)
    if report.tasks:
        yield f"{label}{plural(counts['tasks'], 'accepted task')}, {counts['tasks_blocked']} blocked."
    elif report.covered is None:
        yield f"{label}No task is marked as accepted."
    if report.covered is not None:
        passed = counts["files"] - counts["files_blocked"]
        checked = f"{counts['files']} of {plural(report.covered, 'covered file')} {scope}"
        others = f" ({counts['files_without_verifier']} without a verifier)" if counts["files_without_verifier"] else ""
        yield f"{label}{checked}: {passed} passed{others}, {counts['files_blocked']} blocked."


def _counts(report: Report) -> dict[str, int]:
    blocked = {file.path for file in report.files if file.condition}
    excused = {file.path for file in report.files if file.passed_by not in ("verifier", "unchanged")}
    return {
        "covered": report.covered or 0,
        "files": len({file.path for file in report.files}),
        "files_blocked": len(blocked),
        "files_without_verifier": len(excused - blocked),
        "tasks": len({task.task for task in report.tasks}),
        "tasks_blocked": len({task.task for task in report.tasks if task.condition}),
    }


def as_json(reports: list[Report], top: Path) -> dict[str, Any]:
    """Return the JSON document, with paths relative to `top`."""
    document: dict[str, Any] = {"tasks": [], "files": [], "problems": [], "gate_changes": [], "summary": {}}
    for report in reports:
        folder = "" if report.root == top else f"{relative(report.root, top)}/"
        for task in report.tasks:
            moved = task._replace(task=folder + task.task, verdict=task.verdict and folder + task.verdict)
            document["tasks"].append({"passed": not task.condition, **moved._asdict()})
        for file in report.files:
            document["files"].append({"passed": not file.condition, **file._asdict(), "path": folder + file.path})
        for problem in report.problems:
            path = folder + (problem.place.path or report.spec.source.path)
            entry = {"severity": problem.severity, "path": path, "message": problem.message, "help": problem.help}
            document["problems"].append(entry)
        spec = folder + report.spec.source.path
        document["gate_changes"] += [{"path": spec, "message": change} for change in report.gate_changes]
        for key, count in _counts(report).items():
            document["summary"][key] = document["summary"].get(key, 0) + count
    return document


def as_findings(report: Report, top: Path) -> list[Finding]:
    """Return everything that needs attention as findings to annotate, with paths relative to `top`."""
    spec = Place(report.spec.source.path)
    found = [each._replace(place=each.place if each.place.path else spec, rule="gate") for each in report.problems]
    found += [Finding(spec, change, _GATE_CHANGE_HELP, "gate changed", "warning") for change in report.gate_changes]
    for task in report.tasks:
        if task.condition:
            found.append(Finding(Place(task.task), task.detail, task.help, f"gate ({task.condition})", "error"))
    for file in report.files:
        if file.condition:
            hint = _files_help([file])
            found.append(Finding(Place(file.path), file.detail, hint, f"gate ({file.condition})", "error"))
    return [rebased(finding, report.root, top) for finding in found]
