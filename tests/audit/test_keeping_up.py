"""The audit is never green over a closed gate, or over work that went on with no verdicts."""

from datetime import UTC, datetime, timedelta

import pytest
from support.agents import act
from support.gating import COVERED, FAIL, PASS, SPEC, TASK, VERDICT
from support.samples import GATE

from rolegen.audit import memory


def row(project, check, *args):
    return next(row for row in project.run("audit", "--format", "json", *args).json["checks"] if row["check"] == check)


@pytest.fixture
def commit(project, monkeypatch):
    def days_ago(days):
        monkeypatch.setenv("GIT_AUTHOR_DATE", (datetime.now(UTC) - timedelta(days=days)).isoformat(timespec="seconds"))
        project.write("src/a.py", f"A = {days}\n")
        project.commit()

    return days_ago


def test_an_accepted_task_needs_its_verdict(project):
    project.render(SPEC + "delegation: [AGENTS.md]\n")
    project.write("src/a.py", "A = 1\n")
    project.write(TASK, "status: accepted\n")
    project.commit()
    result = project.run("audit")
    assert result.code == 1 and f"1 accepted task with no valid verdict; {TASK}" in result.out
    act(project, "verifier", {VERDICT: PASS})
    assert project.ok("audit").out.startswith("Probably: ")


def test_covered_work_needs_a_verdict_even_once_it_is_committed(project):
    project.write("src/old.py", "OLD = 1\n")
    project.commit()
    project.render(COVERED)
    project.commit()
    assert row(project, "covered")["status"] == "ok"
    project.write("src/a.py", "A = 1\n")
    project.commit()
    assert row(project, "covered")["detail"] == "1 covered file changed with no passing verdict: src/a.py"
    assert row(project, "covered", "--since", "HEAD")["status"] == "ok"
    act(project, "verifier", {VERDICT: "verdict: PASS\nchecked: src/a.py\n"})
    assert row(project, "covered")["status"] == "ok"


@pytest.mark.parametrize(
    ("verdict", "work", "limits", "status"),
    [
        (61, range(60, 0, -2), "", "fail"),
        (61, range(58, 0, -2), "", "ok"),
        (31, range(30, 0, -1), "", "ok"),
        (300, [], "", "ok"),
        (300, range(299, 269, -1), "", "ok"),
        (300, range(290, 200, -3), "", "fail"),
        (9, [3, 2, 1], "audit: {commits: 3, days: 7}\n", "fail"),
        (None, range(30, 0, -1), "", "fail"),
        (None, [1], "", "unknown"),
    ],
)
def test_verdicts_keep_up_with_the_work(project, commit, verdict, work, limits, status):
    project.render(GATE + "delegation: [AGENTS.md]\n" + limits)
    commit(400)
    if verdict:
        project.write(VERDICT, PASS)
        commit(verdict)
    for days in work:
        commit(days)
    assert row(project, "last-run")["status"] == status
    assert project.run("audit").code == (status == "fail")


def test_a_verifier_that_only_replies_is_not_blamed_for_leaving_no_file(project, commit):
    project.role("verifier", "Reply with `verdict: PASS` or `verdict: FAIL`.")
    for days in range(90, 0, -2):
        commit(days)
    assert row(project, "last-run")["status"] == "unknown"


def test_markdown_sets_work_against_verdicts(project, commit):
    project.render(GATE)
    project.write(VERDICT, PASS)
    for days in (7, 0):
        commit(days)
    lines = project.run("audit", "--format", "markdown").out.splitlines()
    assert next(line for line in lines if line.startswith("| Commits")).endswith("| 0 | 1 | 1 |")
    assert next(line for line in lines if line.startswith("| Verdicts")).endswith("| 0 | 1 | 0 |")


def test_a_long_run_of_passes_is_advice_until_a_duck_is_caught(project):
    project.render(SPEC + "audit: {passes: 3}\n")
    project.write("src/a.py", "A = 1\n")
    for number, verdict in enumerate([FAIL, PASS, PASS, PASS]):
        assert not row(project, "record")["help"]
        act(project, "verifier", {f"docs/review-{number}.md": verdict})
    assert "rubber stamp" in project.run("audit").out
    for days, is_warned in ((1, False), (100, True)):
        time = (datetime.now(UTC) - timedelta(days=days)).isoformat()
        memory.remember(project.root, "ducks of verifier", {"time": time, "told_apart": True})
        assert bool(row(project, "record")["help"]) == is_warned
