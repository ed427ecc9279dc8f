"""The check of a verdict when its verifier stops. A receipt must record only content that the verifier checked."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.agents import Agent, verify
from support.gating import TASK, conditions
from support.guarding import PASS, SPEC, VERDICT
from support.hooks import fire, reason
from support.samples import needs_posix

from rolegen.guard.kernel import receipts

pytestmark = needs_posix


@pytest.fixture
def accepted(guarded):
    """A guarded project with a task that is marked as accepted and has no verdict yet."""
    guarded.write(TASK, "status: accepted\n")
    return guarded


@pytest.mark.parametrize(
    "entry",
    [
        "[the file](../src/a.py)",
        "src/a.py#L1-L5",
        "src/a.py:L10",
        "src/a.py:10–20",
        "src/a.py::test_one",
        "src/{a,b}.py",
        "\nsrc/a.py",
        "**src/a.py**",
        "`src/a.py` (lines 1-20)",
        "./src/a.py.",
        "src\\a.py",
        "src/a.py (modified)",
        "src/*.py",
        "{root}/src/a.py",
    ],
)
def test_each_spelling_of_a_checked_path_is_recognised(accepted, entry):
    accepted.write("src/b.py", "")
    separator = "" if entry.startswith("\n") else ","
    verifier = Agent(accepted, "verifier")
    verifier.write(
        VERDICT,
        f"verdict: PASS\nchecked: {TASK} {separator}{entry}\n".replace("{root}", str(accepted.root)),
    )
    assert verifier.stop() is None and conditions(accepted) == [None]
    accepted.write("src/a.py", "A = 2\n")
    assert conditions(accepted) == ["stale"]


def test_listing_a_missing_file_sends_the_verifier_back_unless_the_file_was_deleted(accepted):
    accepted.git("rm", "-q", "src/a.py")
    verifier = Agent(accepted, "verifier")
    verifier.write(VERDICT, f"verdict: PASS\nchecked: {TASK}, src/a.py, scr/b.py, the tests (3/3 pass)\n")
    assert "`scr/b.py`, `the tests (3/3 pass)` is not a path" in verifier.stop()


@pytest.mark.parametrize("is_before_verdict", [True, False])
@pytest.mark.parametrize("checks_again", [True, False])
@pytest.mark.parametrize("checked", ["src/a.py", "src/"])
def test_a_change_during_the_run_makes_the_verdict_stale_unless_it_is_written_again(
    accepted, is_before_verdict, checks_again, checked
):
    verifier, verdict = Agent(accepted, "verifier"), PASS.replace("src/a.py", checked)
    if is_before_verdict:
        Agent(accepted, "executor").write("src/a.py", "broken(")
        verifier.write(VERDICT, verdict)
    else:
        verifier.write(VERDICT, verdict)
        Agent(accepted, "executor").write("src/a.py", "broken(")
    assert "`src/a.py` changed while you checked" in verifier.stop()
    if checks_again:
        verifier.write(VERDICT, verdict + "\n")
    assert verifier.stop(again=True) is None
    assert conditions(accepted) == [None if checks_again else "stale"]


def test_a_verdict_that_lists_only_ignored_files_is_sent_back(accepted):
    accepted.write("build/out.js", "built")
    verifier = Agent(accepted, "verifier")
    verifier.write(VERDICT, "verdict: PASS\nchecked: build/out.js\n")
    assert "What git ignores does not count" in verifier.stop()


@pytest.mark.parametrize(
    "command", [f"touch {VERDICT}", "git stash -u; git stash pop", f"echo >> {VERDICT}", f"git checkout -- {VERDICT}"]
)
def test_a_verdict_that_is_only_touched_or_restored_gets_no_receipt(accepted, command):
    verify(accepted, "src/a.py")
    accepted.commit()
    accepted.write("src/a.py", "broken(")
    if "checkout" in command:
        verify(accepted, "src/a.py", "FAIL")
    verifier = Agent(accepted, "verifier")
    verifier.shell(command)
    assert "No verdict was written" in verifier.stop()
    assert conditions(accepted, TASK) != [None]


def test_a_new_verdict_written_through_the_shell_gets_a_receipt(accepted):
    verifier = Agent(accepted, "verifier")
    verifier.shell(f"printf '{PASS}' > {VERDICT}")
    assert verifier.stop() is None and conditions(accepted) == [None]


def test_verifiers_that_stop_at_the_same_time_each_get_a_receipt(guarded):
    verifiers = [Agent(guarded, "verifier", name) for name in "abc"]
    for name, verifier in zip("abc", verifiers, strict=True):
        verifier.shell("true")
        verifier.write(f"docs/review-{name}.md", PASS)
    with ThreadPoolExecutor() as pool:
        stops = pool.map(lambda name: reason(fire(guarded, "SubagentStop", "verifier", agent_id=name)), "abc")
    assert list(stops) == [None] * 3
    verdicts = sorted(receipt.verdict for receipt in receipts.read_all(guarded.root))
    assert verdicts == [f"docs/review-{name}.md" for name in "abc"]


def test_a_verdict_sent_through_the_handback_tool_gets_a_receipt(guarded):
    guarded.render(SPEC.replace("write: docs/review-*.md", "write: none"))
    verifier = Agent(guarded, "verifier")
    verifier.call("SubagentHandback", message=PASS)
    assert verifier.stop("Done.") is None
    assert [receipt.value for receipt in receipts.read_all(guarded.root)] == ["PASS"]


def test_a_large_file_is_not_loaded_into_memory(accepted):
    with (accepted.root / "src/big.md").open("wb") as stream:
        stream.truncate(64 * 2**20)
    tracemalloc.start()
    verify(accepted, "src/")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 16 * 2**20 and conditions(accepted) == [None]


@pytest.mark.parametrize(
    ("memory", "folder"),
    [("project", ".claude/agent-memory"), ("local", ".claude/agent-memory-local"), ("user", "~/.claude/agent-memory")],
)
def test_a_role_may_write_its_own_memory_but_not_that_of_another_role(guarded, monkeypatch, memory, folder):
    monkeypatch.setenv("HOME", "/home/nobody")
    guarded.render(SPEC.replace("prompt: Check it.", f"prompt: Check it.\n    claude: {{memory: {memory}}}"))
    verifier = Agent(guarded, "verifier")
    assert verifier.call("Write", file_path=f"{folder}/verifier/MEMORY.md") is None
    assert "outside" in verifier.call("Write", file_path=f"{folder}/executor/MEMORY.md")


def test_a_role_is_recognised_with_its_plugins_prefix(guarded):
    guarded.write(".claude-plugin/plugin.json", '{"name": "kit"}')
    guarded.render(SPEC + "output: {claude: agents}\n")
    assert Agent(guarded, "kit:verifier").write(VERDICT, PASS) is None
    assert "outside the zone" in Agent(guarded, "kit:verifier").write("src/a.py", "")
    assert "only that role" in Agent(guarded, "other:verifier").write(VERDICT, PASS)
