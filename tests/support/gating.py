"""Verdicts and specs for the tests of the gate."""

from support.samples import GATE

SPEC = GATE + "enforce: true\n"

TASK = "docs/task-a.md"

VERDICT = "docs/review-task-a.md"

PASS = f"verdict: PASS\nchecked: src/a.py, {TASK}\n"

FAIL = "verdict: FAIL\nchecked: src/a.py\nmismatches:\n- dates are not parsed\n"

COVERED = SPEC + "gate: {covers: [src/**], on_stop: true}\n"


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
