"""Merged work is held to the spec of its time, before and after `gate prune`."""

import pytest
from support.agents import act
from support.gating import (
    PASS,
    SPEC,
    TASK,
    VERDICT,
    audit_row,
    blocked,
    conditions,
    fresh_clone,
    merge,
    on_branch,
    review,
    set_line,
    unverified,
)
from support.samples import DONE

from rolegen.audit.activity import Activity
from rolegen.audit.called import evidence
from rolegen.audit.model import verifiers_on
from rolegen.project.load import whole_project

SECOND = (
    f"  security:\n    kind: verifier\n    description: {DONE}\n    write: docs/security-*.md\n    prompt: Check.\n"
)
SPEC_EDITS = {
    "another verifier": ("roles:\n", f"roles:\n{SECOND}"),
    "renamed": ("  verifier:", "  reviewer:"),
    "wider": ('covers: ["src/**"', 'covers: ["src/**", "lib/**"'),
}


def edit_spec(project, name):
    project.edit("rolegen.yaml", *SPEC_EDITS[name])
    project.ok("render")
    project.commit()


def merge_change(project, name, line, how="merge", verdicts=("PASS",)):
    with on_branch(project, name, "main"):
        for number, value in enumerate(verdicts or [None]):
            set_line(project, line + 2 * number, name)
            project.commit()
            if value:
                review(project, name, value=value)
    merge(project, name, how)


def accused(project):
    return (audit_row(project, "covered")["figures"] or {}).get("files", [])


@pytest.mark.parametrize("edit", SPEC_EDITS)
@pytest.mark.parametrize("is_verified", [True, False])
def test_an_edit_of_the_spec_neither_accuses_nor_clears_earlier_work(team, edit, is_verified):
    with on_branch(team, "main"):
        team.write("lib/l.py", "not covered yet")
    merge_change(team, "first", 10, verdicts=["PASS"] * is_verified)
    edit_spec(team, edit)
    assert accused(team) == list(blocked(team, team.base)) == ([] if is_verified else ["src/a.py"])
    set_line(team, 30, "later")
    assert "src/a.py" in unverified(team)


@pytest.mark.parametrize("edit", ["another verifier", "renamed"])
def test_a_finished_task_stays_finished(gated, edit):
    act(gated, "verifier", {VERDICT: PASS})
    gated.edit(TASK, "draft", "done")
    gated.commit()
    edit_spec(gated, edit)
    assert conditions(gated) == conditions(gated, "--since", "HEAD") == [None]


def test_an_old_unverified_task_does_not_block_a_pull_request(gated):
    gated.edit(TASK, "draft", "done")
    gated.commit()
    assert conditions(gated) == ["missing"] and conditions(gated, "--since", "HEAD") == []


@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_parallel_branches_of_several_commits_leave_the_audit_green(team, how):
    for name, line in (("one", 10), ("two", 30)):
        with on_branch(team, name, "main"):
            for step in (0, 3, 6):
                set_line(team, line + step, name)
                if step:
                    review(team, f"{name}{step}")
                team.commit()
    for name in ("one", "two"):
        merge(team, name, how)
        team.git("branch", "-qD", name)
    assert audit_row(fresh_clone(team), "covered")["status"] == "ok"


def test_a_later_pass_does_not_clear_an_unverified_change_but_a_check_of_the_file_does(team):
    merge_change(team, "hotfix", 10, verdicts=[])
    merge_change(team, "next", 30)
    assert accused(team) == ["src/a.py"] and unverified(team, "src/a.py") == {"src/a.py": "missing"}
    with on_branch(team, "other", "main"):
        team.write("src/b.py", "B = 2\n")
        review(team, "other", "src/b.py, src/a.py")
    merge(team, "other", "merge")
    assert accused(team) == ["src/a.py"]
    review(team, "whole")
    assert accused(team) == []


def test_an_unverified_return_to_a_version_that_once_passed_is_accused(team):
    merge_change(team, "feature", 10)
    merge_change(team, "fix", 30)
    set_line(team, 30, "30")
    team.commit()
    assert accused(team) == ["src/a.py"]
    team.ok("gate", "accept", "src/a.py", "--reason", "The fix was wrong")
    assert accused(team) == []


@pytest.mark.parametrize("has_more", [False, True])
def test_a_squashed_release_is_accused_only_of_what_no_verdict_judged(team, has_more):
    for name, line in (("one", 10), ("two", 30)):
        with on_branch(team, name, "main"):
            set_line(team, line, name)
            review(team, name)
    for name in ("one", "two"):
        team.git("merge", "-q", "--no-edit", name)
    if has_more:
        set_line(team, 50, "unverified")
        team.commit()
    merge(team, "work", "squash")
    assert accused(team) == ["src/a.py"] * has_more


@pytest.mark.parametrize("by_person", [True, False])
def test_a_file_that_is_no_longer_covered_stays_accused_until_it_is_checked(team, by_person):
    merge_change(team, "hotfix", 10, verdicts=[])
    team.edit("rolegen.yaml", '"src/**"', '"src/b.py"')
    team.ok("render")
    team.commit()
    assert accused(team) == ["src/a.py"]
    team.ok("gate", "accept", "src/a.py", "--reason", "It is generated") if by_person else review(team, "a")
    assert accused(team) == []


def test_an_answered_fail_with_no_receipt_does_not_taint_earlier_work_in_its_folder(team):
    merge_change(team, "first", 10)
    with on_branch(team, "second", "main"):
        team.write("src/b.py", "B = 2\n")
        team.write("docs/review-cut-off.md", "verdict: FAIL\nchecked: src/\n")
        review(team, "again", "src/b.py")
    merge(team, "second", "squash")
    assert accused(team) == [] and blocked(team, team.base) == {}


def audit_answers(project):
    loaded = whole_project(project.workspace)
    verifiers = verifiers_on(loaded, "claude")
    result = project.run("audit", "--format", "json").json
    return result["checks"], result["weeks"], evidence(Activity(loaded, verifiers), verifiers[0])


def test_prune_removes_merged_records_and_the_audit_answers_the_same(team):
    merge_change(team, "one", 10, "squash")
    merge_change(team, "two", 20, "rebase", ["FAIL", "PASS"])
    merge_change(team, "three", 30, verdicts=[])
    merge_change(team, "four", 40)
    before = audit_answers(team)
    assert before[2][:3] == (5, 4, 2) and accused(team) == ["src/a.py"]
    assert "would remove docs/review-one.md" in team.ok("gate", "prune", "--dry-run").out
    assert "Removed 7 files" in team.ok("gate", "prune").out and audit_answers(team) == before
    team.commit()
    assert audit_answers(team) == before and not team.git("ls-files", "docs", ".rolegen/receipts")


def test_prune_keeps_what_is_not_merged_or_has_no_receipt(team):
    merge_change(team, "merged", 10)
    team.write("docs/review-by-hand.md", "My notes.\n")
    team.commit()
    team.git("switch", "-qc", "open")
    set_line(team, 30, "open")
    review(team, "open")
    team.commit()
    team.ok("gate", "prune")
    assert sorted(file.name for file in team.root.glob("docs/*")) == ["review-by-hand.md", "review-open.md"]
    assert blocked(team) == {}


def test_a_pruned_task_stays_passed_and_an_open_one_keeps_its_verdict(project):
    project.write("src/a.py", "A = 1\n")
    project.render(SPEC)
    project.write(TASK, "status: done\n")
    project.write("docs/task-b.md", "status: open\n")
    review(project, "task-a")
    review(project, "task-b", value="FAIL")
    project.commit()
    before = audit_answers(project)
    assert "Removed 2 files" in project.ok("gate", "prune").out
    project.commit()
    assert conditions(project) == [None] and audit_answers(project) == before
    project.write(TASK, "status: done\nAnd more.\n")
    assert conditions(project) == ["missing"]
