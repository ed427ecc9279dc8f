"""A FAIL stands until a new change, a new verdict on the same work, or a person answers it."""

import json

import pytest
from support.agents import Agent
from support.gating import (
    TASK,
    WITH_TASKS,
    audit_row,
    blocked,
    conditions,
    merge,
    on_branch,
    passed_by,
    review,
    set_line,
)

FAILED = {"src/a.py": "failed"}
BOTH = "src/a.py, src/b.py"


@pytest.fixture
def changed(team):
    set_line(team, 10, "bug")
    team.write("src/b.py", "B = 2\n")
    return team


@pytest.mark.parametrize("order", ["fp", "pf"])
@pytest.mark.parametrize("listed", ["src/a.py", BOTH])
def test_a_parallel_pass_does_not_lift_it(changed, order, listed):
    verifiers = {name: Agent(changed, "verifier", name) for name in order}
    verifiers["f"].write("docs/review-f.md", "verdict: FAIL\nchecked: src/a.py\n")
    verifiers["p"].write("docs/review-p.md", f"verdict: PASS\nchecked: {listed}\n")
    for name in order:
        verifiers[name].stop(again=True)
    assert blocked(changed)["src/a.py"] == "failed"


def test_a_later_pass_on_other_work_does_not_lift_it_and_is_told_how_to(changed):
    review(changed, "parser", value="FAIL")
    assert "write your verdict in `docs/review-parser.md`" in review(changed, "logging", BOTH)
    assert blocked(changed) == FAILED
    assert review(changed, "parser") is None and blocked(changed) == {}


@pytest.mark.parametrize("has_receipt", [True, False])
@pytest.mark.parametrize("is_fixed", [True, False])
def test_a_new_verdict_on_the_same_work_lifts_it(changed, has_receipt, is_fixed):
    if has_receipt:
        review(changed, "first", BOTH, "FAIL")
    else:
        changed.write("docs/review-first.md", f"verdict: FAIL\nchecked: {BOTH}\n")
    if is_fixed:
        set_line(changed, 10, "fixed")
    assert review(changed, "second", BOTH) is None
    changed.commit()
    assert blocked(changed) == {}


def test_it_stands_again_when_the_fix_is_undone(changed):
    review(changed, "x", BOTH)
    review(changed, "x", value="FAIL")
    set_line(changed, 10, "fixed")
    review(changed, "x")
    assert blocked(changed) == {}
    set_line(changed, 10, "bug")
    assert blocked(changed) == FAILED


@pytest.mark.parametrize("way", ["clock", "rebase", "delete"])
def test_no_clock_rebase_or_deletion_lifts_it(changed, way):
    review(changed, "good", BOTH)
    review(changed, "bad", value="FAIL")
    (file,) = (file for file in changed.root.glob(".rolegen/receipts/*") if "FAIL" in file.read_text())
    with on_branch(changed, "main"):
        set_line(changed, 50, "theirs")
    if way == "clock":
        file.write_text(json.dumps(json.loads(file.read_text()) | {"time": "2001-01-01T00:00:00Z"}))
    elif way == "rebase":
        changed.git("rebase", "-q", "main")
    else:
        changed.git("rm", "-q", str(file), "docs/review-bad.md")
    assert blocked(changed) == FAILED


def test_it_does_not_taint_a_file_that_the_work_did_not_change(team):
    team.write("src/b.py", "B = 2\n")
    review(team, "b", "src/b.py")
    team.commit()
    merge(team, "work", "merge")
    with on_branch(team, "next", "main"):
        set_line(team, 10, "bug")
        review(team, "x", BOTH, "FAIL")
        set_line(team, 10, "fixed")
        review(team, "x")
    merge(team, "next", "rebase")
    assert audit_row(team, "covered")["status"] == "ok"


@pytest.mark.parametrize(
    "more",
    [
        "mismatches:\n- It crashes (src/a.py:2)",
        "Mismatches: it crashes",
        "Mismatches (1):\n- It crashes",
        "## Mismatches\n\n1. None of it is tested",
    ],
)
def test_a_pass_that_lists_mismatches_passes_nothing(changed, more):
    assert "lists mismatches" in review(changed, "x", BOTH, more=more)
    assert list(blocked(changed)) == ["src/a.py", "src/b.py"] and "lists mismatches" in changed.run("gate", "check").out


@pytest.mark.parametrize(
    "more",
    ["mismatches:\n- None.", "mismatches: No mismatches found\n\nAll is well.", "не сошлось: нет", "mismatches: []"],
)
def test_a_pass_may_say_that_there_are_none_and_what_it_could_not_run(changed, more):
    assert review(changed, "x", BOTH, more=f"{more}\nnot run: the tests need a database\n") is None
    assert "could not run every check" in changed.ok("gate", "check").out


@pytest.mark.parametrize("has_receipt", [True, False])
@pytest.mark.parametrize("arguments", [["src/a.py"], ["--since", "main"]])
def test_a_person_can_overrule_it_for_that_change(changed, has_receipt, arguments):
    review(changed, "b", "src/b.py")
    if has_receipt:
        review(changed, "x", value="FAIL")
    else:
        changed.write("docs/review-x.md", "verdict: FAIL\nchecked: src/a.py\n")
    changed.commit()
    refused = changed.run("gate", "accept", *arguments, "--reason", "Ran it on staging")
    assert refused.code == 1 and "--override" in refused.err and blocked(changed) == FAILED
    changed.ok("gate", "accept", *arguments, "--override", "--reason", "Ran it on staging")
    assert passed_by(changed) == {"src/a.py": "override", "src/b.py": "verifier"}
    assert "overruled a FAIL: Ran it on staging" in changed.ok("gate", "check", "--since", "main").out
    assert audit_row(changed, "covered")["status"] == "ok"
    review(changed, "later", value="FAIL")
    assert blocked(changed) == FAILED


def test_a_person_can_overrule_the_fail_of_a_task(changed):
    changed.render(WITH_TASKS)
    changed.write(TASK, "status: done\n")
    review(changed, "task-a", BOTH, "FAIL")
    changed.ok("gate", "accept", "--since", "main", "--override", "--reason", "Ran it on staging")
    assert conditions(changed, "--since", "main") == [None]
