"""Which changes and verdicts the guard attributes to a role when it stops."""

import shutil

import pytest
from support.guarding import PASS, SPEC, VERDICT
from support.hooks import edit, fire, reason, shell
from support.samples import needs_posix

from rolegen.guard.kernel import receipts

pytestmark = needs_posix


@pytest.mark.parametrize("is_repository", [True, False])
def test_only_files_that_the_role_may_have_changed_are_reported(guarded, is_repository):
    if not is_repository:
        shutil.rmtree(guarded.root / ".git")
    guarded.write("dirty.txt", "before")
    fire(guarded, "SubagentStart", "scout")
    shell(guarded, "scout")
    edit(guarded, "executor", "src/theirs.py")
    for file in ("src/theirs.py", "src/a.py", "src/__pycache__/a.pyc"):
        guarded.write(file, "changed")
    if is_repository:
        guarded.write("build/out", "changed")  # git ignores this file
        guarded.commit()
    message = reason(fire(guarded, "SubagentStop", "scout"))
    assert "its run: `src/a.py`. The user may have done it" in message
    assert reason(fire(guarded, "SubagentStop", "scout", stop_hook_active=True)) is None
    assert guarded.read("src/a.py") == "changed"


def test_only_the_verdict_that_the_verifier_wrote_gets_a_receipt(guarded):
    guarded.write("docs/review-old.md", PASS)
    fire(guarded, "SubagentStart", "verifier")
    for role in ("verifier", "executor"):
        shell(guarded, role)
    edit(guarded, "verifier", VERDICT)
    guarded.write(VERDICT, "Verdict: mostly fine\n")
    guarded.write("docs/review-forged.md", PASS)
    assert "must be exactly" in reason(fire(guarded, "SubagentStop", "verifier"))
    guarded.write(VERDICT, "вердикт: FAIL\nпроверял: `src/a.py:3`\n")
    assert reason(fire(guarded, "SubagentStop", "verifier", stop_hook_active=True)) is None
    (receipt,) = receipts.read_all(guarded.root)
    assert (receipt.verdict, receipt.value, list(receipt.checked)) == (VERDICT, "FAIL", ["src/a.py"])
    assert guarded.git("status", "--porcelain", ".rolegen") == "?? .rolegen/receipts/"


@pytest.mark.parametrize("main_used_shell", [True, False])
def test_an_unlogged_write_earns_no_receipt_and_is_held_against_the_only_suspect(guarded, main_used_shell):
    fire(guarded, "SubagentStart", "verifier")
    if main_used_shell:
        shell(guarded, None)
    guarded.write(VERDICT, PASS)
    guarded.write("src/a.py", "changed")
    message = reason(fire(guarded, "SubagentStop", "verifier"))
    assert "Someone else may have written" in message and ("`src/a.py`" in message) != main_used_shell
    assert receipts.read_all(guarded.root) == []


def test_a_reply_that_breaks_the_return_contract_sends_the_role_back(guarded):
    guarded.render(SPEC.replace("prompt: Look.", "prompt: Look.\n    returns: report"))
    for reply, is_sent_back in (("RESULT: done\nEVIDENCE: src/a.py:1", False), ("It all went well.", True)):
        fire(guarded, "SubagentStart", "scout")
        assert bool(reason(fire(guarded, "SubagentStop", "scout", last_assistant_message=reply))) == is_sent_back


def test_a_worktree_created_during_a_run_is_not_a_change_outside_the_zone(guarded):
    fire(guarded, "SubagentStart", "scout")
    shell(guarded, "scout")
    guarded.git("worktree", "add", "-q", ".claude/worktrees/w")
    assert reason(fire(guarded, "SubagentStop", "scout")) is None
