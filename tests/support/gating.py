"""Verdicts and specs for the tests of the gate."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from support.agents import Agent
from support.samples import GATE

SPEC = GATE + "enforce: true\n"

TASK = "docs/task-a.md"

VERDICT = "docs/review-task-a.md"

PASS = f"verdict: PASS\nchecked: src/a.py, {TASK}\n"

FAIL = "verdict: FAIL\nchecked: src/a.py\nmismatches:\n- dates are not parsed\n"

COVERED = SPEC + "gate: {covers: [src/**], on_stop: true}\n"

WITH_TASKS = COVERED.replace("on_stop: true", "on_stop: true, tasks: docs/task-*.md")


def conditions(project, *args):
    """What closes each accepted task; None where it is open."""
    result = project.run("gate", "check", "--format", "json", *args)
    found = [task["condition"] for task in result.json["tasks"]]
    assert result.code == any(found)
    return found


def unverified(project, *args):
    result = project.run("gate", "check", "--format", "json", *args)
    found = {file["path"]: file["condition"] for file in result.json["files"] if not file["passed"]}
    assert result.code == bool(found)
    return found


def blocked(project, since="main"):
    return unverified(project, "--since", since)


def passed_by(project, *args):
    files = project.run("gate", "check", "--format", "json", "--since", "main", *args).json["files"]
    return {file["path"]: file["passed_by"] for file in files}


def audit_row(project, check, *args):
    """Run the audit, and return the first check with this name."""
    checks = project.run("audit", "--format", "json", *args).json["checks"]
    return next(found for found in checks if found["check"] == check)


def set_line(project, number, text, path="src/a.py"):
    lines = project.read(path).split("\n")
    lines[number - 1] = text
    project.write(path, "\n".join(lines).encode())


def review(project, name, checked="src/a.py", value="PASS", more=""):
    """Have the verifier give a verdict, and return what the guard tells it."""
    verifier = Agent(project, "verifier", name)
    verifier.write(f"docs/review-{name}.md", f"verdict: {value}\nchecked: {checked}\n{more}")
    said = verifier.stop()
    if said:
        verifier.stop(again=True)
    return said


@contextmanager
def on_branch(project, branch, *start):
    """Commit, do something on another branch, commit that too, and come back."""
    project.commit()
    project.git("switch", "-q", *(["-c"] if start else []), branch, *start)
    yield
    project.commit()
    project.git("switch", "-q", "-")


def merge(project, branch, how):
    """Merge a branch into `main` in one of the ways that GitHub offers, and stay there."""
    if how == "rebase":
        project.git("rebase", "-q", "main", branch)
    project.git("switch", "-q", "main")
    project.git(
        "merge", "-q", "--no-edit", {"rebase": "--ff-only", "squash": "--squash", "merge": "--no-ff"}[how], branch
    )
    project.commit()


def fresh_clone(project):
    """Return a clone that has only the objects of the branches, as in CI."""
    folder = tempfile.mkdtemp(dir=project.root.parent)
    project.git("clone", "-q", "--no-local", ".", folder)
    return project.at(Path(folder))
