"""`gate check` on tasks. `conditions` returns why each accepted task is blocked, or None for one that passes."""

import pytest
from support.agents import Agent, act, verify
from support.gating import FAIL, PASS, SPEC, TASK, VERDICT, conditions


def accept(project, status="status: accepted"):
    """Rewrite the task with this status."""
    project.write(TASK, f"{status}\n# A\n")


@pytest.mark.parametrize(
    ("verdict", "condition"),
    [
        (PASS, None),
        (PASS.replace("\n", "\r\n"), None),
        ("вердикт: ПРИНЯТО\nпроверял:\n- `src/`\n", None),
        (None, "missing"),
        (FAIL, "failed"),
        ("verdict: PASS, mostly\nchecked: src/a.py\n", "malformed"),
        ("# Review\n" + PASS, "malformed"),
        ("verdict: PASS\nchecked: everything\n", "nothing-checked"),
    ],
)
@pytest.mark.parametrize("status", ["status: accepted", "**Статус:** Принято"])
def test_each_kind_of_verdict_gives_its_condition(gated, verdict, condition, status):
    assert conditions(gated) == []
    act(gated, "verifier", {VERDICT: verdict} if verdict else {})
    accept(gated, status)
    assert conditions(gated) == [condition]


def test_only_named_or_recently_accepted_tasks_can_be_stale(gated):
    base = gated.git("rev-parse", "HEAD")
    act(gated, "verifier", {VERDICT: PASS})
    accept(gated)
    gated.write("src/a.py", "A = 2\n")
    assert conditions(gated) == ["stale"]
    accepted = gated.commit()
    assert conditions(gated) == conditions(gated, "--since", accepted) == [None]
    assert conditions(gated, "--since", base) == conditions(gated, TASK) == ["stale"]
    gated.git("config", "core.autocrlf", "input")
    gated.write("src/a.py", "A = 1\r\n")
    assert conditions(gated, TASK) == [None]
    assert gated.run("gate", "check", "--since", "nowhere").code == 2


def test_an_old_pass_restored_over_a_later_fail_is_reported_as_altered(gated):
    act(gated, "verifier", {VERDICT: PASS})
    act(gated, "verifier", {VERDICT: FAIL})
    gated.write(VERDICT, PASS)
    accept(gated)
    assert conditions(gated) == ["altered"]


@pytest.mark.parametrize("checked", ["src/a.py", "src/"])
def test_without_receipts_a_stale_verdict_is_found_from_git_history(gated, checked):
    gated.write(VERDICT, PASS.replace("src/a.py", checked))
    accept(gated)
    assert conditions(gated) == ["unproven"]
    gated.render(SPEC + "gate: {require_receipt: false}\n")
    gated.commit()
    assert "unproven" in gated.ok("gate", "check", TASK).out
    gated.write("src/a.py", "A = 2\n")
    assert conditions(gated, TASK) == ["stale"]


@pytest.mark.parametrize(("verdict", "condition"), [(PASS, None), (None, None), (FAIL, "failed")])
def test_a_sign_off_replaces_a_missing_receipt_or_verdict_but_does_not_override_a_fail(gated, verdict, condition):
    if verdict:
        gated.write(VERDICT, verdict)
    accept(gated)
    assert gated.run("gate", "accept", TASK, "--reason", "read it myself").code == bool(condition)
    assert conditions(gated) == [condition]
    assert ("signed off by a person" in gated.run("gate", "check").out) == (condition is None)
    gated.write(TASK, "status: accepted\n# Something else\n")
    assert conditions(gated) == [condition or "stale"]


def test_a_verdict_in_a_reply_counts_through_its_receipt(project):
    project.write("src/a.py", "A = 1\n")
    project.ok("init", "--preset", "playbook")
    project.ok("render")
    accept(project)
    assert conditions(project) == ["missing"]
    act(project, "blind-reviewer", reply=f"VERDICT: APPROVED\nCOVERAGE: {TASK}, src/a.py\nEVIDENCE: 3 passed")
    assert conditions(project) == [None]
    found = "FINDINGS:\n- high src/a.py:1 - A is wrong - make it 2"
    act(project, "blind-reviewer", reply=f"VERDICT: REVISE\nCOVERAGE: {TASK}, src/a.py\nEVIDENCE: 1 failed\n{found}")
    assert "stays blocked" in project.run("gate", "accept", TASK, "--reason", "looks fine to me").err
    assert conditions(project) == ["failed"]


@pytest.mark.parametrize(
    "status",
    [
        "Status: ✅ Done",
        "## Status: Completed",
        "## Status\n\nAccepted",
        "Status\n------\n**Done**",
        "| Field | Value |\n|---|---|\n| **Status** | Done |",
        "| Status | Owner |\n|---|---|\n| done | web |",
        "`status: accepted`",
        "status: [x] done",
        "## Status\n- [x] started\n- [x] done",
        "**Owner:** web | **Status:** done",
        'status = "done"',
        "Text.\n" * 30 + "## Статус\nВыполнено",
    ],
)
def test_each_spelling_of_an_accepted_status_is_recognised(gated, status):
    accept(gated, status)
    assert conditions(gated) == ["missing"]
    verify(gated, "src/a.py")
    assert conditions(gated, TASK) == [None]


@pytest.mark.parametrize(
    "text",
    [
        "status: not done",
        "status: [ ] done",
        "## Status\n- [x] started\n- [ ] done",
        "```\nstatus: done\n```",
        "status: open\n- the job's row has status: done",
        "| Step | Status |\n|---|---|\n| one | done |\n| two | open |",
        "The status is shown once the job is done.",
    ],
)
def test_text_that_does_not_mark_a_task_as_accepted(gated, text):
    accept(gated, text)
    assert conditions(gated) == []


def test_only_a_tasks_status_may_change_after_the_verdict(gated):
    gated.write("docs/decision.md", "Status: proposed\n")
    verify(gated, "docs/decision.md")
    accept(gated, "## Status\n\nDone\n")
    assert conditions(gated, TASK) == [None]
    gated.write("docs/decision.md", "Status: rejected\n")
    assert conditions(gated, TASK) == ["stale"]


def test_formatting_and_journal_entries_do_not_block_a_task(gated):
    gated.render(SPEC + "gate: {journals: docs/journal.md}\n")
    gated.write(TASK, "status: draft\n# A\n* It is *fast*.\n")
    gated.write("docs/journal.md", "- start\n")
    act(gated, "verifier", {VERDICT: "verdict: PASS\nchecked: src/a.py, docs/\nmismatches:\n* none\n"})
    gated.write(VERDICT, "verdict: PASS checked: src/a.py, docs/\nmismatches:\n\n- none\n")
    gated.write(TASK, "status: done\n\n# A\n\n- It is _fast_.\n")
    gated.write("docs/journal.md", "- start\n- passed\n")
    assert conditions(gated, TASK) == [None]
    gated.write(VERDICT, "verdict: PASS\nchecked: src/a.py, docs/\nmismatches:\n* some\n")
    assert conditions(gated, TASK) == ["altered"]


@pytest.mark.parametrize("more", ["- One more criterion.\n", ""])
def test_a_reworked_task_needs_a_new_verdict(gated, more):
    verify(gated, "src/a.py")
    accept(gated)
    base = gated.commit()
    gated.write(TASK, f"status: open\n# A\n{more}")
    gated.write("src/a.py", "A = 1\n" if more else "A = 2\n")
    gated.commit()
    gated.edit(TASK, "open", "accepted")
    gated.commit()
    assert conditions(gated, "--since", base) == ["stale"]


def test_tasks_with_one_name_each_need_a_verdict_that_lists_them(gated):
    gated.render(SPEC + "gate: {tasks: specs/*/tasks.md}\n")
    for name in ("login", "pay"):
        gated.write(f"specs/{name}/tasks.md", "status: done\n")
    verify(gated, "specs/login/tasks.md", file="docs/review-tasks.md")
    assert conditions(gated) == [None, "missing"]
    verify(gated, "specs/pay/tasks.md", file="docs/review-tasks.md")
    assert conditions(gated) == [None, None]


def test_an_ignored_file_is_no_part_of_a_verdict(gated):
    gated.write(".gitignore", "out/\n")
    gated.write("out/report.txt", "1")
    verify(gated, "src/a.py, out/")
    accept(gated)
    gated.commit()
    gated.git("clone", "-q", ".", "../clone")
    assert conditions(gated.at(gated.root.parent / "clone"), TASK) == [None]
    gated.write("out/report.txt", "2")
    assert conditions(gated, TASK) == [None]


@pytest.mark.parametrize("checked", ["src/", "src/linked", "src/linked/b.py"])
def test_a_change_in_a_linked_folder_makes_the_verdict_stale(gated, checked):
    gated.write("lib/b.py", "1")
    (gated.root / "src/linked").symlink_to("../lib")
    verify(gated, checked)
    accept(gated)
    assert conditions(gated, TASK) == [None]
    gated.write("lib/b.py", "2")
    assert conditions(gated, TASK) == ["stale"]


@pytest.mark.parametrize("checked", ["src/", "src/sub"])
def test_a_change_in_a_submodule_makes_the_verdict_stale(gated, checked):
    other = gated.at(gated.root.parent / "other")
    other.write("b.py", "1")
    other.commit()
    gated.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(other.root), "src/sub")
    verify(gated, checked)
    accept(gated)
    gated.commit()
    gated.git("clone", "-q", ".", "../clone")
    assert conditions(gated, TASK) == conditions(gated.at(gated.root.parent / "clone"), TASK) == [None]
    gated.write("src/sub/b.py", "2")
    assert conditions(gated, TASK) == ["stale"]


def test_a_verdict_in_another_worktree_gets_its_receipt_in_that_worktree(gated):
    gated.git("worktree", "add", "-q", ".claude/worktrees/w")
    other = gated.at(gated.root / ".claude/worktrees/w")
    other.write("src/a.py", "A = 2\n")
    verifier = Agent(gated, "verifier")
    verifier.write(other.root / VERDICT, PASS)
    assert verifier.stop() is None
    accept(other)
    assert conditions(other) == [None]
