"""What teams do to a branch after its check: moved files, other bases, reverts, and commits by and on top of bots."""

import contextlib
import subprocess

import pytest
from support.agents import Agent
from support.gating import audit_row, blocked, fresh_clone, merge, on_branch, review, set_line

NEW = "src/né w.py"


def conflict(project, *command):
    with contextlib.suppress(subprocess.CalledProcessError):
        project.git(*command)
    assert project.git("ls-files", "-u")


def move_and_review(project, is_edited=True, listed="src/"):
    (project.root / "src/a.py").rename(project.root / NEW)
    if is_edited:
        set_line(project, 10, "ten", NEW)
    review(project, "move", listed)
    with on_branch(project, "main"):
        set_line(project, 50, "theirs")
        review(project, "theirs")


@pytest.mark.parametrize(("how", "is_edited"), [("rebase", True), ("merge", False)])
def test_a_moved_file_keeps_its_pass_when_the_base_changes_it(team, how, is_edited):
    move_and_review(team, is_edited)
    team.git(how, "-q", "main")
    assert blocked(fresh_clone(team), "origin/main") == {}
    merge(team, "work", "squash")
    assert audit_row(team, "covered")["status"] == "ok"


def test_a_moved_file_loses_its_pass_with_any_other_edit(team):
    move_and_review(team)
    team.git("rebase", "-q", "main")
    for line, text in ((50, "50"), (30, "more")):
        set_line(team, line, text, NEW)
        assert "src/a.py" in blocked(team)
        team.git("checkout", "src")
    (team.root / NEW).chmod(0o755)
    assert NEW in blocked(team)


def test_a_fail_follows_a_moved_file(team):
    move_and_review(team)
    review(team, "second", "src/", "FAIL")
    team.commit()
    team.git("rebase", "-q", "main")
    assert blocked(team) == {"src/a.py": "failed", NEW: "failed"}


@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.parametrize("has_main", [False, True])
def test_a_conflict_with_a_base_of_any_name_can_get_a_pass(team, has_main, is_committed):
    team.git("branch", "-c" if has_main else "-m", "main", "stable")
    set_line(team, 10, "ten")
    review(team, "ten")
    with on_branch(team, "stable"):
        set_line(team, 10, "theirs")
        review(team, "theirs")
    conflict(team, "merge", "stable")
    team.git("checkout", "--ours", "src/a.py")
    set_line(team, 10, "both")
    if is_committed:
        team.commit()
    review(team, "both")
    team.commit()
    assert blocked(team, "stable") == {}


@pytest.mark.parametrize("how", ["revert", "cherry-pick"])
def test_reverted_work_needs_a_new_pass_although_its_receipt_comes_back(team, how):
    team.git("switch", "-q", "main")
    set_line(team, 10, "ten")
    review(team, "ten")
    first = team.commit()
    team.git("revert", "--no-edit", "HEAD")
    undo = team.git("rev-parse", "HEAD")
    review(team, "undo")
    team.commit()
    team.git("switch", "-qc", "again")
    team.git(how, "--no-edit", undo if how == "revert" else first)
    assert list(blocked(team)) == ["src/a.py"]
    review(team, "again")
    team.commit()
    assert blocked(team) == {}
    merge(team, "again", "merge")
    assert audit_row(team, "covered")["status"] == "ok"


def test_the_stop_check_sees_a_conflict_that_was_resolved_in_a_rebase(team):
    set_line(team, 10, "ten")
    review(team, "ten")
    with on_branch(team, "main"):
        set_line(team, 10, "theirs")
    agent = Agent(team)
    agent.shell("git rebase main; echo both >src/a.py; git add -A; GIT_EDITOR=true git rebase --continue")
    assert "src/a.py" in (agent.stop() or "")
