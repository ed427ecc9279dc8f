import pytest
from support.agents import verify
from support.gating import TASK, WITH_TASKS, conditions, unverified


def accept(project, *arguments):
    return project.run("gate", "accept", *arguments, "--reason", "read it")


@pytest.fixture
def branch(covered):
    covered.write("src/a.py", "A = 2\n")
    covered.git("rm", "-q", "src/b.py")
    covered.write("src/ui/c.ts", "")
    covered.commit()
    return covered


@pytest.mark.parametrize(
    ("arguments", "left"),
    [
        (["--since", "main"], []),
        (["src"], []),
        (["."], []),
        (["src/*.py"], ["src/ui/c.ts"]),
        (["src/ui", "--since", "main"], ["src/a.py", "src/b.py"]),
    ],
)
def test_a_branch_a_folder_or_a_glob(branch, arguments, left):
    assert accept(branch, *arguments).code == 0
    assert list(unverified(branch, "--since", "main")) == left
    assert len(list(branch.root.glob(".rolegen/receipts/*"))) == 1


def test_a_sign_off_goes_stale_only_for_the_file_that_changes(branch):
    accept(branch, "src")
    branch.write("src/a.py", "A = 3\n")
    assert unverified(branch, "--since", "main") == {"src/a.py": "stale"}


def test_since_also_signs_off_the_branchs_tasks(branch):
    branch.render(WITH_TASKS)
    branch.write(TASK, "status: accepted\n")
    assert accept(branch, "--since", "main").code == 0
    assert conditions(branch, "--since", "main") == [None]


def test_it_says_which_files_a_fail_keeps_blocked(branch):
    verify(branch, "src/a.py", "FAIL")
    result = accept(branch, "--since", "main")
    assert result.code == 1 and "src/a.py stays blocked" in result.err and "src/a.py" not in result.out
    assert unverified(branch, "--since", "main") == {"src/a.py": "failed"}


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["docs"], 1, "Nothing was signed off"),
        (["--since", "HEAD"], 0, "nothing is blocked"),
        (["rolegen.yaml"], 2, "the gate does not apply to rolegen.yaml"),
        (["src/a.py", "src/never.py"], 2, "is not a file of this project"),
        (["../elsewhere"], 2, "is not in this project"),
        ([], 2, "nothing is named"),
    ],
)
def test_it_writes_nothing_when_it_cannot_help(branch, arguments, code, said):
    result = accept(branch, *arguments)
    assert result.code == code and said in result.out + result.err
    assert not (branch.root / ".rolegen/receipts").exists()
