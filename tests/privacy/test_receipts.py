"""A receipt is committed, so it has no hash of an ignored file and no name of the user's untracked files."""

import json

import pytest
from support.agents import Agent, verify
from support.gating import COVERED, TASK, VERDICT, WITH_TASKS, conditions, unverified
from support.samples import needs_posix
from support.secrets import SECRET, plant, staged_leaks

from rolegen.guard.kernel import receipts

pytestmark = needs_posix


@pytest.fixture
def repo(project):
    plant(project)
    project.write("src/a.py", "A = 1\n")
    project.render(WITH_TASKS)
    project.commit()
    project.write("src/a.py", "A = 2\n")
    return project


def recorded(project):
    return "".join(file.read_text() for file in project.root.glob(".rolegen/receipts/*"))


@pytest.mark.parametrize("value", ["PASS", "FAIL"])
@pytest.mark.parametrize("entry", [".env", "secrets/", "secrets/*.md", "**/notes.md", "docs/to-ignored.md"])
def test_an_ignored_file_is_left_out(repo, entry, value):
    verify(repo, f"src/a.py, {entry}", value)
    (receipt,) = receipts.read_all(repo.root)
    assert receipt.checked.keys() - {"docs/to-ignored.md"} == {"src/a.py"} and staged_leaks(repo) == []
    assert unverified(repo) == ({} if value == "PASS" else {"src/a.py": "failed"})


def test_a_fail_takes_no_ignored_file_from_an_earlier_receipt(repo):
    receipts.write(str(repo.root), receipts.Receipt("verifier", True, {".env": "0"}, verdict=VERDICT))
    verify(repo, "everything", "FAIL")
    assert staged_leaks(repo) == []


def test_the_deletion_of_a_tracked_file_that_matches_an_ignore_rule_can_pass(repo):
    repo.write("src/x.local.py", "1")
    repo.git("add", "-f", "src/x.local.py")
    repo.commit()
    repo.git("rm", "-q", "src/x.local.py")
    verify(repo, "src/x.local.py")
    assert unverified(repo) == {}


@pytest.mark.parametrize(("checked", "value"), [("src/a.py", "PASS"), ("src/", "PASS"), (".", "FAIL"), ("all", "FAIL")])
def test_an_untracked_file_is_not_named(repo, checked, value):
    repo.write("src/offer-from-acme.txt", "draft")
    verifier = Agent(repo, "verifier")
    verifier.shell("true")
    repo.write("letter-to-acme.txt", "draft")
    verifier.write(VERDICT, f"verdict: {value}\nchecked: {checked}\n")
    verifier.stop(again=True)
    assert "acme" not in recorded(repo) and receipts.read_all(repo.root)[0].outside_zone


@pytest.mark.parametrize(("value", "expected"), [("PASS", None), ("FAIL", "failed")])
def test_a_verdict_on_a_new_file_lasts_when_its_folder_changes(repo, value, expected):
    repo.write("src/new.py", "1")
    verify(repo, "src/", value)
    repo.write("src/later.py", "1")
    repo.git("add", "-A")
    assert unverified(repo).get("src/new.py") == expected


def test_the_words_of_a_reply_are_not_recorded(repo):
    repo.render(COVERED.replace("write: docs/review-*.md", "write: none"))
    Agent(repo, "verifier").stop(f"verdict: PASS\nchecked: src/a.py, the key {SECRET}\n", again=True)
    assert json.loads(recorded(repo))["unclear"] and staged_leaks(repo) == []
    assert "an entry of its list is not a path" in repo.run("gate", "check").out


def test_a_sign_off_records_no_ignored_file(repo):
    repo.write("src/key.local.py", repo.read(".env"))
    assert "git ignores it" in "".join(repo.run("gate", "accept", "src/key.local.py", "--reason", "Fine")[1:])
    repo.write(TASK, "status: accepted\n")
    repo.write(VERDICT, "verdict: PASS\nchecked: src/a.py, .env\n")
    repo.ok("gate", "accept", TASK, "--reason", "Fine")
    assert conditions(repo) == [None] and staged_leaks(repo) == []
