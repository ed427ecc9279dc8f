"""A pass is about a change. It holds on any base that leaves the change as it was, and for nothing else."""

import contextlib
import subprocess

import pytest
from support.gating import TASK, blocked, conditions, fresh_clone, merge, on_branch, review, set_line, unverified

STALE = {"src/a.py": "stale"}


@pytest.fixture
def passed(team):
    """Line 10 of `src/a.py` is changed and has passed."""
    set_line(team, 10, "ten")
    review(team, "ten")
    team.commit()
    return team


def move_main(project, line=50, text="theirs"):
    with on_branch(project, "main"):
        set_line(project, line, text)


@pytest.mark.parametrize("line", [50, 12])
@pytest.mark.parametrize("how", ["rebase", "merge", "squash", "test merge"])
def test_it_holds_when_the_base_changes_the_same_file(passed, how, line):
    move_main(passed, line)
    if how in ("rebase", "merge"):
        passed.git(how, "-q", "main")
    else:
        passed.git("switch", "-qc", "merged", "main")
        passed.git("merge", "-q", "--squash" if how == "squash" else "--no-ff", "work")
        passed.commit()
        passed.git("branch", "-qD", "work")
    assert blocked(fresh_clone(passed), "origin/main") == {}


@pytest.mark.parametrize("has_crlf", [False, True])
def test_it_holds_while_a_merge_is_not_committed(passed, has_crlf):
    move_main(passed)
    passed.git("config", "core.autocrlf", str(has_crlf))
    passed.git("merge", "-q", "--no-commit", "main")
    assert unverified(passed) == unverified(passed, "--staged") == blocked(passed) == {}


def test_it_follows_a_file_that_the_base_renamed(passed):
    with on_branch(passed, "main"):
        passed.git("mv", "src/a.py", "src/c.py")
    passed.git("rebase", "-q", "main")
    assert blocked(passed) == {}


@pytest.mark.parametrize(
    "edit",
    [
        lambda project: set_line(project, 10, "    ten"),
        lambda project: set_line(project, 10, "ten "),
        lambda project: set_line(project, 10, "ten\r"),
        lambda project: set_line(project, 30, "more"),
        lambda project: set_line(project, 50, "50"),
        lambda project: (project.root / "src/a.py").chmod(0o755),
    ],
    ids=["indentation", "trailing space", "line end", "further edit", "drops the base's fix", "mode"],
)
def test_any_other_change_after_a_rebase_is_stale(passed, edit):
    move_main(passed)
    passed.git("rebase", "-q", "main")
    edit(passed)
    assert blocked(passed) == STALE


@pytest.mark.parametrize("other", ["a\n\nb\n\nnew\n\nc\n\nd\n\nEND\n", "a\n\nnew\n\nc\n\nb\n\nd\n\nEND\n"])
def test_the_same_lines_in_another_place_are_stale(team, other):
    with on_branch(team, "main"):
        team.write("src/a.py", "a\n\nb\n\nc\n\nd\n\nend\n")
    team.git("rebase", "-q", "main")
    team.write("src/a.py", "a\n\nnew\n\nb\n\nc\n\nd\n\nend\n")
    review(team, "x")
    move_main(team, 9, "END")
    team.git("rebase", "-q", "main")
    assert blocked(team) == {}
    team.write("src/a.py", other)
    assert blocked(team) == STALE


def test_a_merge_that_drops_what_the_base_brought_is_stale(passed):
    move_main(passed)
    passed.git("merge", "-q", "-s", "ours", "main")
    assert blocked(passed) == STALE


def test_a_resolved_conflict_needs_a_verdict_and_can_get_one_before_the_commit(passed):
    move_main(passed, 10)
    with contextlib.suppress(subprocess.CalledProcessError):
        passed.git("merge", "main")
    passed.git("checkout", "--ours", "src/a.py")
    set_line(passed, 10, "both")
    assert blocked(passed) == STALE
    review(passed, "both")
    assert unverified(passed) == {}
    passed.commit()
    assert blocked(passed) == {}


@pytest.mark.parametrize("is_rebased", [False, True])
def test_dropping_the_first_of_two_judged_commits_is_stale(team, is_rebased):
    set_line(team, 10, "check_password()")
    team.commit()
    set_line(team, 30, "log_in()")
    review(team, "both")
    if is_rebased:
        move_main(team)
        team.git("rebase", "-q", "main")
    set_line(team, 10, "10")
    assert blocked(team) == STALE


@pytest.mark.parametrize("how", ["merge", "squash"])
def test_a_stacked_branch_keeps_its_pass_when_the_one_below_is_merged(passed, how):
    passed.git("switch", "-qc", "upper")
    set_line(passed, 30, "thirty")
    review(passed, "upper")
    move_main(passed)
    assert blocked(passed, "work") == unverified(passed) == {}
    merge(passed, "work", how)
    passed.git("rebase", "-q", "--onto", "main", "work", "upper")
    passed.git("branch", "-qD", "work")
    assert blocked(fresh_clone(passed), "origin/main") == {}


@pytest.mark.parametrize(("line", "text"), [(20, "20"), (10, "ten")], ids=["drops a fix", "repeats a reverted change"])
def test_a_merged_pass_does_not_pass_a_new_change(passed, line, text):
    merge(passed, "work", "merge")
    set_line(passed, line, "fix" if line == 20 else "10")
    review(passed, "later")
    passed.commit()
    passed.git("switch", "-qc", "again")
    set_line(passed, line, text)
    assert unverified(passed) == blocked(passed) == {"src/a.py": "missing"}


def test_a_merged_deletion_does_not_pass_another(team):
    team.git("switch", "-q", "main")
    for name in ("gone", "back"):
        team.git("rm", "-q", "src/b.py") if name == "gone" else team.write("src/b.py", "B = 1\n")
        review(team, name, "src/b.py")
        team.commit()
    assert blocked(team, team.base) == {}
    team.git("switch", "-qc", "again")
    team.git("rm", "-q", "src/b.py")
    assert blocked(team) == {"src/b.py": "missing"}


def test_one_verdict_can_be_committed_in_parts(team):
    set_line(team, 10, "ten")
    team.write("src/b.py", "B = 2\n")
    review(team, "both", "src/")
    team.git("add", ".rolegen", "docs", "src/a.py")
    team.git("commit", "-qm", "first")
    team.git("add", "src/b.py")
    assert unverified(team, "--staged") == {}


@pytest.mark.parametrize("has_hotfix", [False, True])
def test_a_release_passes_if_each_change_in_it_did(team, has_hotfix):
    team.edit("rolegen.yaml", "  on_stop:", "  tasks: docs/task-*.md\n  on_stop:")
    team.ok("render")
    team.git("branch", "-f", "main", team.commit())
    team.git("switch", "-qc", "develop")
    for line in (10, 30):
        with on_branch(team, f"task{line}", "develop"):
            set_line(team, line, "new")
            team.write(f"docs/task-{line}.md", "status: done\n")
            review(team, f"task-{line}")
    for line in (10, 30):
        team.git("merge", "-q", "--no-ff", f"task{line}")
    team.ok("gate", "prune")
    if has_hotfix:
        move_main(team)
    team.commit()
    team.git("switch", "-q", "--detach", "main")
    team.git("merge", "-q", "--no-ff", "develop")
    assert conditions(team, "--since", "HEAD^1") == [None, None]
    set_line(team, 20, "unverified")
    assert conditions(team, "--since", "HEAD^1") == ["stale", "stale"]


def test_a_task_keeps_its_pass_through_a_rebase_unless_its_work_is_undone(team):
    team.edit("rolegen.yaml", "  on_stop:", "  tasks: docs/task-*.md\n  on_stop:")
    team.ok("render")
    set_line(team, 10, "ten")
    team.write(TASK, "status: open\n")
    review(team, "task-a", "src/a.py, src/b.py")
    with on_branch(team, "main"):
        set_line(team, 50, "theirs")
        team.write("src/b.py", "B = 2\n")
    team.git("rebase", "-q", "main")
    team.write(TASK, "status: done\n")
    assert conditions(team) == conditions(team, "--since", "main") == [None]
    set_line(team, 10, "10")
    assert conditions(team, "--since", "main") == ["stale"]
