"""What a verdict applies to: only the paths that it lists exactly. A FAIL counts whatever it lacks."""

import json

import pytest
from support.agents import Agent, act, verify
from support.gating import TASK, VERDICT, conditions, unverified

BOTH = {"src/a.py", "src/b.py"}


@pytest.fixture
def changed(covered):
    covered.write("src/a.py", "A = 2\n")
    covered.write("src/b.py", "B = 2\n")
    return covered


def give(project, text):
    """Have the verifier write a verdict, and return what the guard tells it. It then stops without correcting it."""
    verifier = Agent(project, "verifier")
    verifier.write(VERDICT, text)
    said = verifier.stop()
    if said:
        verifier.stop(again=True)
    return said


@pytest.mark.parametrize(
    "checked",
    [
        "src/a.py (did not open src/b.py)",
        "src/a.py (skipped)",
        "src/a.py — not read",
        "src/a.py; not checked: src/b.py",
        "src/a.py, skipped: src/c.py, src/b.py",
        "src/, except src/b.py",
        "src/**, !src/b.py",
        "src/a.py, ran `ruff check ./`",
        "\n- src/a.py\n- skipped: src/b.py",
        "\n- src/a.py\n- Not opened:\n  - src/b.py",
        "\n- [x] src/a.py\n- [ ] src/b.py",
        "\n- src/a.py\n- ~~src/b.py~~",
        "a.py, b.py",
        "src/a.py, ../src/b.py",
        "everything in src/",
    ],
)
def test_an_entry_that_is_not_a_path_is_sent_back_and_nothing_passes(changed, checked):
    assert "as `checked: src/a.py, tests/`" in give(changed, f"verdict: PASS\nchecked: {checked}\n")
    assert set(unverified(changed)) == BOTH
    assert "is not a path" in changed.run("gate", "check").out


@pytest.mark.parametrize(
    "remark",
    [
        "note: did not open src/b.py",
        "src/b.py was not opened.",
        "Not checked:\n- src/b.py",
        "Files that I could not open:\nsrc/b.py",
        "## Skipped\n- src/b.py",
        "  but I did not open\n  src/b.py",
        "coverage: src/b.py",
        "mismatches:\n```\nchecked: src/b.py\n```",
    ],
)
def test_a_remark_on_its_own_line_certifies_nothing(changed, remark):
    assert give(changed, f"verdict: PASS\nchecked: src/a.py\n{remark}\n") is None
    assert set(unverified(changed)) == {"src/b.py"}


@pytest.mark.parametrize(
    "checked",
    [
        "src/a.py src/b.py",
        "src/a.py and src/b.py",
        "src/a.py,\nsrc/b.py",
        "src/a.py\nchecked: src/b.py",
        "\n1. `src/a.py`\n   read in full\n2. <src/b.py>",
        '"src/a.py"; @src/b.py.',
        "\n```\nsrc/a.py\nsrc/b.py\n```",
        "src",
        ".",
        "**/*.py",
    ],
)
def test_plain_spellings_pass(changed, checked):
    assert give(changed, f"verdict: PASS\nchecked: {checked}\n") is None
    assert unverified(changed) == {}


def test_a_corrected_verdict_passes(changed):
    verifier = Agent(changed, "verifier")
    verifier.write(VERDICT, "verdict: PASS\nchecked: src/a.py (all of it), src/b.py\n")
    assert "`src/a.py (all of it)` is not a path" in verifier.stop()
    verifier.write(VERDICT, "verdict: PASS\nchecked: src/a.py, src/b.py\nnote: read all of it\n")
    assert verifier.stop(again=True) is None and unverified(changed) == {}


@pytest.mark.parametrize(
    "name", ["src/a, b.py", "src/[id]/(x) y.ts", "src/é.py", "src/__init__.py", "src/c#.md", "src/v."]
)
def test_unusual_file_names(covered, name):
    covered.write(name, "1")
    assert give(covered, f"verdict: PASS\nchecked: `{name}`, src/a.py\n") is None
    assert unverified(covered) == {}


@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.parametrize(
    ("name", "entry"),
    [
        ("src/Makefile", "src/Makefile"),
        ("src/my file.7z", "`src/my file.7z`"),
        ("src/old.py", "deleted: src/old.py"),
        ("src/old.py", "src/old.py (deleted)"),
        ("src/old.py", "src/a.py (renamed from src/old.py)"),
        ("src/old.py", "src/old.py -> src/a.py"),
        ("src/gone/x.py", "src/gone/"),
        ("src/gone/x.rb", "src/**/*.rb"),
    ],
)
def test_a_deleted_file_can_be_listed(covered, name, entry, is_committed):
    covered.write(name, "1")
    base = covered.commit()
    covered.git("rm", "-q", name)
    if is_committed:
        covered.commit()
    assert list(unverified(covered, "--since", base)) == [name]
    assert give(covered, f"verdict: PASS\nchecked:\n- src/b.py\n- {entry}\n") is None
    assert unverified(covered, "--since", base) == {}


@pytest.mark.parametrize(
    "text",
    [
        "verdict: FAIL\nmismatches:\n- SQL injection (src/a.py:2)\n",
        "verdict: FAIL\nchecked: the diff\n",
        "verdict: FAIL\nchecked: a.py\n",
        "# Review\n**Verdict:** fail, see below\nchecked: src/\n",
        "FAIL\n",
    ],
)
@pytest.mark.parametrize("has_hook", [True, False])
def test_a_fail_replaces_a_pass_whatever_it_lacks(changed, text, has_hook):
    verify(changed, "src/a.py, src/b.py")
    if has_hook:
        give(changed, text)
    else:
        changed.write(VERDICT, text)
    changed.commit()
    assert unverified(changed, "--since", "main") == dict.fromkeys(BOTH, "failed")
    verify(changed, "src/a.py, src/b.py")
    assert unverified(changed, "--since", "main") == {}


def test_a_fail_on_other_files_replaces_only_the_pass_in_the_same_verdict_file(changed):
    verify(changed, "src/a.py, src/b.py")
    verify(changed, TASK, "FAIL", "docs/review-other.md")
    assert unverified(changed) == {}
    verify(changed, TASK, "FAIL")
    assert unverified(changed) == dict.fromkeys(BOTH, "failed")


def test_a_fail_in_a_reply_needs_no_list_to_block_a_task(project):
    project.write("src/a.py", "A = 1\n")
    project.ok("init", "--preset", "playbook")
    project.ok("render")
    project.write(TASK, "status: accepted\n")
    act(project, "blind-reviewer", reply=f"VERDICT: APPROVED\nCOVERAGE: {TASK}, src/a.py\nEVIDENCE: 3 passed")
    act(project, "blind-reviewer", reply="VERDICT: REVISE")
    assert conditions(project) == ["failed"]


def test_a_folders_receipt_holds_only_the_changed_files(covered):
    covered.write("src/c.py", "1")
    covered.commit()
    covered.git("rm", "-q", "src/b.py")
    verify(covered, "src/")
    (receipt,) = (json.loads(file.read_text()) for file in covered.root.glob(".rolegen/receipts/*"))
    old, new = ("100644:" + covered.git("rev-parse", f"HEAD:src/{name}.py") for name in "bc")
    assert receipt["changes"] == {
        "src/b.py": {"after": "", "before": {old: None}},
        "src/c.py": {"after": new, "before": {"": None}},
    }


def test_a_folders_pass_survives_an_unrelated_merge(covered):
    covered.git("rm", "-q", "src/b.py")
    covered.write("src/c.py", "1")
    covered.commit()
    verify(covered, "src/")
    covered.commit()
    covered.git("switch", "-q", "main")
    covered.write("src/a.py", "A = 2\n")
    covered.commit()
    covered.git("switch", "-q", "--detach")
    covered.git("merge", "-q", "--no-edit", "work")
    assert unverified(covered, "--since", "main") == {}


def test_a_folders_pass_covers_commits_made_on_the_main_branch(covered):
    covered.git("switch", "-q", "main")
    covered.git("branch", "-qD", "work")
    covered.write("src/c.py", "1")
    covered.commit()
    verify(covered, "src/")
    covered.write("src/d.py", "1")
    assert unverified(covered, "--since", covered.base) == {"src/d.py": "missing"}
