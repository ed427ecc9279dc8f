"""`gate check` says what it checked, and names the real cause when it cannot."""

import contextlib
import shlex
import subprocess
import sys

import pytest
import yaml
from support.agents import verify
from support.gating import COVERED, unverified
from support.samples import REPOSITORY, needs_posix


def test_green_says_how_many_files_changed_and_passed(covered):
    assert covered.ok("gate", "check").out == "0 of 2 covered files changed since HEAD: 0 passed, 0 blocked.\n"
    covered.write("src/a.py", "A = 2\n")
    verify(covered, "src/a.py")
    out = covered.ok("gate", "check", "--since", "main").out
    assert out.splitlines() == [
        "src/a.py: passed: `verifier` wrote PASS in docs/review-task-a.md",
        "1 of 2 covered files changed since main: 1 passed, 0 blocked.",
    ]
    summary = covered.ok("gate", "check", "--format", "json").json["summary"]
    assert summary == {
        "covered": 2,
        "files": 1,
        "files_blocked": 0,
        "files_without_verifier": 0,
        "tasks": 0,
        "tasks_blocked": 0,
    }


@pytest.mark.parametrize(
    ("covers", "code", "said"),
    [
        ("scr/**", 1, "did you mean `src/**`?"),
        ("Src/**", 1, "did you mean `src/**`?"),
        ("backend/**", 1, "the gate protects nothing"),
        ("src/**/*.ts", 1, "the gate protects nothing"),
        ("docs/**, scr/**", 0, "`scr/**` in `gate.covers` matches no file"),
    ],
)
def test_a_covers_that_matches_nothing(covered, covers, code, said):
    covered.render(COVERED.replace("covers: [src/**]", f"covers: [{covers}]"))
    covered.commit()
    result = covered.run("gate", "check")
    assert result.code == code and said in result.err
    assert said in covered.run("lint", "--select", "unmatched-glob").out
    assert covered.run("audit").code == 1


@pytest.mark.parametrize("damage", ["", "{", "[]", "<<<<<<< HEAD\n{}", '{"time": "1", "checked": {}, "passed": "no"}'])
def test_a_damaged_receipt_blocks_the_work_that_brings_it(covered, damage):
    covered.write(".rolegen/receipts/a.json", damage)
    result = covered.run("gate", "check")
    assert result.code == 1 and ".rolegen/receipts/a.json:1:1: error: this receipt is damaged" in result.err
    covered.commit()
    assert covered.run("gate", "check", "--since", "main").code == 1
    assert "warning: this receipt is damaged" in covered.ok("gate", "check").err


def test_receipts_that_git_ignores(covered):
    covered.write(".gitignore", "receipts/\n")
    covered.write("src/a.py", "A = 2\n")
    verify(covered, "src/a.py")
    assert "git ignores .rolegen/receipts/" in covered.ok("gate", "check").err


def test_a_project_that_ignores_json_files_still_commits_its_receipts(covered):
    covered.write(".gitignore", "*.json\n")
    covered.write("src/a.py", "A = 2\n")
    verify(covered, "src/a.py")
    covered.git("add", "-A")
    assert covered.ok("gate", "check", "--staged").err == ""


def test_a_missing_merge_base(covered):
    covered.commit()
    covered.git("switch", "-q", "main")
    covered.write("src/b.py", "B = 2\n")
    covered.commit()
    covered.git("clone", "-q", "--depth=1", "--no-single-branch", "-b", "work", f"file://{covered.root}", "../clone")
    result = covered.at(covered.root.parent / "clone").run("gate", "check", "--since", "origin/main")
    assert result.code == 2 and "shallow clone has no merge base" in result.err
    covered.git("switch", "-q", "--orphan", "other")
    covered.render(COVERED)
    covered.commit()
    assert "have no merge base" in covered.run("gate", "check", "--since", "main").err


@pytest.mark.parametrize("options", [[], ["--since", "main"], ["--staged"]])
def test_a_refusal_by_git_is_quoted(covered, monkeypatch, options):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    result = covered.run("gate", "check", *options)
    assert result.code == 2 and "safe.directory" in result.err


def test_what_a_merge_in_progress_brings_is_not_the_work(covered):
    covered.write("README", "ours")
    covered.commit()
    covered.git("switch", "-q", "main")
    covered.write("README", "theirs")
    covered.write("src/b.py", "B = 2\n")
    covered.commit()
    covered.git("switch", "-q", "work")
    with contextlib.suppress(subprocess.CalledProcessError):
        covered.git("merge", "main")
    for options in ([], ["--since", "main"], ["--staged"]):
        assert unverified(covered, *options) == {}
    covered.write("src/b.py", "B = 3\n")
    assert unverified(covered) == unverified(covered, "--since", "main") == {"src/b.py": "missing"}


def test_staged_judges_what_would_be_committed(covered):
    covered.write("src/a.py", "unverified")
    covered.git("add", "src/a.py")
    covered.write("src/a.py", "A = 2\n")
    verify(covered, "src/a.py")
    covered.git("add", ".rolegen")
    assert unverified(covered) == {}
    assert unverified(covered, "--staged") == {"src/a.py": "stale"}
    covered.git("add", "src/a.py")
    covered.write("src/b.py", "not staged")
    covered.write("src/c.py", "only intended")
    covered.git("add", "-N", "src/c.py")
    covered.write("rolegen.yaml", "not staged either: [")
    assert unverified(covered, "--staged") == {}


def test_a_receipt_that_is_not_staged_does_not_count(covered):
    covered.write("src/a.py", "A = 2\n")
    verify(covered, "src/a.py")
    covered.git("add", "src/a.py")
    result = covered.run("gate", "check", "--staged")
    assert result.code == 1 and "git add .rolegen/receipts" in result.err


@needs_posix
@pytest.mark.parametrize("how", [["-a"], ["src/a.py"]])
def test_the_pre_commit_hook_sees_what_git_commit_stages_itself(covered, how):
    hooks = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    command = next(hook["entry"] for hook in hooks if hook["id"] == "rolegen-gate")
    covered.write(".git/hooks/pre-commit", f"#!/bin/sh\n{shlex.quote(sys.executable)} -m {command}\n").chmod(0o755)
    covered.write("src/a.py", "A = 2\n")
    with pytest.raises(subprocess.CalledProcessError) as refused:
        covered.git("commit", "-m", "unverified", *how)
    assert "src/a.py: blocked (missing)" in refused.value.stderr
    covered.git("commit", "-m", "nothing staged", "--allow-empty")


def test_github_annotations_stay_within_the_limit(covered):
    for number in range(12):
        covered.write(f"src/{number:02}.py", "")
    result = covered.run("gate", "check", "--format", "github", cwd="src")
    lines = result.out.splitlines()
    assert result.code == 1 and lines[0].startswith("::error file=src/00.py,line=1,col=1,title=gate (missing)::")
    assert sum(line.startswith("::error") for line in lines) == 10
    assert "2 more errors" in lines[9] and lines[11].startswith("src/11.py")
