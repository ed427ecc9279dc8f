"""`gate check` on changed files. `unverified` returns the condition of each covered file that has not passed."""

import pytest
from support.agents import verify
from support.gating import SPEC, VERDICT, unverified
from support.samples import GATE


def test_each_kind_of_change_needs_a_pass(covered):
    covered.write("src/a.py", "A = 2\n")
    covered.git("mv", "src/b.py", "src/c.py")
    covered.write("src/new file.py", "")
    covered.write("docs/free.md", "")
    assert list(unverified(covered)) == ["src/a.py", "src/b.py", "src/c.py", "src/new file.py"]
    assert "src/c.py: blocked (missing)" in covered.run("gate", "check").out
    verify(covered, "src/a.py, src/b.py, src/c.py, src/new file.py")
    covered.commit()
    assert unverified(covered, "--since", covered.base) == {}
    covered.write("src/a.py", "A = 3\n")
    assert unverified(covered, "--since", covered.base) == {"src/a.py": "stale"}
    assert unverified(covered, "src/a.py") == {"src/a.py": "missing"}


def test_a_verdict_on_a_folder_passes_only_the_files_that_were_in_it(covered):
    covered.write("src/a.py", "A = 2\n")
    verify(covered, "src/")
    covered.write("src/c.py", "")
    assert unverified(covered) == {"src/c.py": "missing"}


def test_a_sign_off_replaces_a_pass_but_does_not_override_a_fail(covered):
    covered.write("src/a.py", "A = 2\n")
    covered.git("rm", "-q", "src/b.py")
    covered.ok("gate", "accept", "src/a.py", "src/b.py", "--reason", "read it")
    assert unverified(covered) == {}
    verify(covered, "src/a.py", "FAIL")
    assert unverified(covered) == {"src/a.py": "failed"}


def test_a_verdict_with_no_receipt_counts_only_where_none_is_required(covered):
    covered.write("src/a.py", "A = 2\n")
    covered.write(VERDICT, "verdict: PASS\nchecked: src/a.py\n")
    assert list(unverified(covered)) == ["src/a.py"]
    covered.render(GATE + "gate: {covers: src/**}\n")
    assert unverified(covered) == {}
    covered.commit()
    covered.write("src/a.py", "A = 3\n")
    assert unverified(covered, "--since", "main") == {"src/a.py": "stale"}


def test_changes_on_the_base_branch_do_not_block_a_pull_request_or_its_merge_commit(covered):
    covered.write("src/a.py", "A = 2\n")
    verify(covered, "src/a.py")
    covered.commit()
    covered.git("switch", "-q", "main")
    covered.write("src/b.py", "unverified, but not by this branch")
    tip = covered.commit()
    covered.git("switch", "-q", "work")
    assert unverified(covered, "--since", tip) == {}
    covered.git("switch", "-q", "--detach", tip)
    covered.git("merge", "-q", "--no-edit", "work")
    assert unverified(covered, "--since", tip) == {}


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        (SPEC + "gate: {on_stop: true}\n", "no effect without `covers`"),
        (GATE + "gate: {covers: src/**, on_stop: true}\n", "enforce: true"),
        ("roles: {}\ngate: {covers: src/**}\n", "no role gives a verdict"),
    ],
)
def test_a_setting_that_would_have_no_effect_is_refused(project, spec, expected):
    project.write("rolegen.yaml", spec)
    result = project.run("render")
    assert result.code == 2 and expected in result.err
