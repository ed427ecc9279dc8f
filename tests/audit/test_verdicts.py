"""The audit fails if the gate blocks finished work, or if work has continued without verdicts."""

from datetime import UTC, datetime, timedelta

import pytest
from support.agents import act
from support.gating import COVERED, FAIL, PASS, SPEC, TASK, VERDICT
from support.gating import audit_row as row
from support.samples import GATE

from rolegen.audit import state


@pytest.fixture
def commit(project, monkeypatch):
    """A function that commits a change to the work, dated a given number of days ago."""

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
    assert project.ok("audit").out.startswith("Yes: ")


def test_covered_work_needs_a_verdict_even_once_it_is_committed(project):
    project.write("src/old.py", "OLD = 1\n")
    project.commit()
    project.render(COVERED)
    project.commit()
    assert row(project, "covered")["status"] == "ok"
    project.write("src/a.py", "A = 1\n")
    project.commit()
    assert row(project, "covered")["detail"] == "1 file needed a verdict, and changed without a pass: src/a.py"
    assert row(project, "covered", "--since", "HEAD")["status"] == "ok"
    act(project, "verifier", {VERDICT: "verdict: PASS\nchecked: src/a.py\n"})
    assert row(project, "covered")["status"] == "ok"


@pytest.mark.parametrize(
    ("verdict_days_ago", "commits_days_ago", "limits", "status"),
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
def test_last_run_fails_when_work_continues_without_verdicts(
    project, commit, verdict_days_ago, commits_days_ago, limits, status
):
    project.render(GATE + "delegation: [AGENTS.md]\n" + limits)
    commit(400)
    if verdict_days_ago:
        project.write(VERDICT, PASS)
        commit(verdict_days_ago)
    for days in commits_days_ago:
        commit(days)
    assert row(project, "last-run")["status"] == status
    assert project.run("audit").code == (status == "fail")


def test_last_run_is_unknown_for_a_verifier_that_only_replies(project, commit):
    project.role("verifier", "Reply with `verdict: PASS` or `verdict: FAIL`.")
    for days in range(90, 0, -2):
        commit(days)
    assert row(project, "last-run")["status"] == "unknown"


def test_markdown_shows_commits_and_verdicts_by_week(project, commit):
    project.render(GATE)
    project.write(VERDICT, PASS)
    for days in (7, 0):
        commit(days)
    lines = project.run("audit", "--format", "markdown").out.splitlines()
    assert next(line for line in lines if line.startswith("| Commits")).endswith("| 0 | 1 | 1 |")
    assert next(line for line in lines if line.startswith("| Verdicts")).endswith("| 0 | 1 | 0 |")


def test_many_passes_in_a_row_get_advice_unless_sample_work_was_recently_judged_correctly(project):
    project.render(SPEC + "audit: {passes: 3}\n")
    project.write("src/a.py", "A = 1\n")
    for number, verdict in enumerate([FAIL, PASS, PASS, PASS]):
        assert not row(project, "record")["help"]
        act(project, "verifier", {f"docs/review-{number}.md": verdict})
    assert "it may pass everything" in project.run("audit", "--verbose").out
    for days, has_advice in ((1, False), (100, True)):
        time = (datetime.now(UTC) - timedelta(days=days)).isoformat()
        state.save(project.root, "ducks of verifier", {"time": time, "told_apart": True})
        assert bool(row(project, "record")["help"]) == has_advice


@pytest.mark.parametrize("before", ["Use when work is claimed done.", "Use when you want an opinion on style."])
@pytest.mark.parametrize("write", ["docs/review-*.md", "none"])
def test_work_from_before_a_role_became_the_gates_verifier_does_not_count(project, commit, before, write):
    project.role("checker", "Review the change.", description=before)
    for days in range(100, 65, -1):
        commit(days)
    role = f"{{kind: verifier, description: Use when work is claimed done., write: '{write}', prompt: Review.}}"
    project.write("rolegen.yaml", f"targets: [claude]\nenforce: true\nroles:\n  checker: {role}\n")
    project.ok("render", "--force")
    assert row(project, "last-run")["figures"]["commits_since"] == 0
    for days in range(3, 0, -1):
        commit(days)
    assert row(project, "last-run")["figures"]["commits_since"] == 2
