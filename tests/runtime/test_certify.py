"""A pass means that this verifier saw these bytes."""

import os
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.agents import Agent, verify
from support.gating import TASK, conditions
from support.guarding import PASS, SPEC, VERDICT
from support.hooks import fire, reason
from support.samples import needs_posix

from rolegen.runtime.kernel import receipts

pytestmark = needs_posix


@pytest.fixture
def claimed(guarded):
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
        "`src/a.py` (imports, constants)",
        "./src/a.py.",
        "src\\a.py",
        "a.py",
        "src/*.py",
        "{root}/src/a.py",
    ],
)
def test_spellings_of_a_checked_path(claimed, entry):
    claimed.write("src/b.py", "")
    separator = "" if entry.startswith("\n") else ","
    verifier = Agent(claimed, "verifier")
    verifier.write(
        VERDICT,
        f"verdict: PASS\nchecked: {TASK} {separator}{entry}\n".replace("{root}", str(claimed.root)),
    )
    assert verifier.stop() is None and conditions(claimed) == [None]
    claimed.write("src/a.py", "A = 2\n")
    assert conditions(claimed) == ["stale"]


def test_an_entry_that_names_nothing_is_sent_back_unless_it_was_deleted(claimed):
    claimed.git("rm", "-q", "src/a.py")
    verifier = Agent(claimed, "verifier")
    verifier.write(VERDICT, f"verdict: PASS\nchecked: {TASK}, src/a.py, scr/b.py, the tests (3/3 pass)\n")
    assert "`scr/b.py` names no file" in verifier.stop()


@pytest.mark.parametrize("is_before_verdict", [True, False])
@pytest.mark.parametrize("looks_again", [True, False])
@pytest.mark.parametrize("checked", ["src/a.py", "src/"])
def test_work_that_changes_under_the_verifier(claimed, is_before_verdict, looks_again, checked):
    verifier, verdict = Agent(claimed, "verifier"), PASS.replace("src/a.py", checked)
    steps = [lambda: verifier.write(VERDICT, verdict), lambda: Agent(claimed, "executor").write("src/a.py", "broken(")]
    for step in reversed(steps) if is_before_verdict else steps:
        step()
    assert "`src/a.py` changed while you checked" in verifier.stop()
    if looks_again:
        verifier.write(VERDICT, verdict + "\n")
    assert verifier.stop(again=True) is None
    assert conditions(claimed) == [None if looks_again else "stale"]


def test_an_ignored_file_that_changes_after_the_verdict(claimed):
    verifier = Agent(claimed, "verifier")
    verifier.write(VERDICT, "verdict: PASS\nchecked: build/out.js\n")
    os.utime(claimed.root / VERDICT, (1, 1))
    claimed.write("build/out.js", "later")
    assert "changed while you checked" in verifier.stop()


@pytest.mark.parametrize(
    "command", [f"touch {VERDICT}", "git stash -u; git stash pop", f"echo >> {VERDICT}", f"git checkout -- {VERDICT}"]
)
def test_a_verdict_that_is_only_touched_or_restored_earns_nothing(claimed, command):
    verify(claimed, "src/a.py")
    claimed.commit()
    claimed.write("src/a.py", "broken(")
    if "checkout" in command:
        verify(claimed, "src/a.py", "FAIL")
    verifier = Agent(claimed, "verifier")
    verifier.shell(command)
    assert "No verdict was written" in verifier.stop()
    assert conditions(claimed, TASK) != [None]


def test_a_new_verdict_may_come_from_the_shell(claimed):
    verifier = Agent(claimed, "verifier")
    verifier.shell(f"printf '{PASS}' > {VERDICT}")
    assert verifier.stop() is None and conditions(claimed) == [None]


def test_verifiers_that_stop_together_do_not_blame_each_other(guarded):
    verifiers = [Agent(guarded, "verifier", name) for name in "abc"]
    for name, verifier in zip("abc", verifiers, strict=True):
        verifier.shell("true")
        verifier.write(f"docs/review-{name}.md", PASS)
    with ThreadPoolExecutor() as pool:
        stops = pool.map(lambda name: reason(fire(guarded, "SubagentStop", "verifier", agent_id=name)), "abc")
    assert list(stops) == [None] * 3
    assert sorted(receipt.verdict[-4] for receipt in receipts.read_all(guarded.root)) == list("abc")


def test_a_verdict_that_is_handed_back_through_a_tool(guarded):
    guarded.render(SPEC.replace("write: docs/review-*.md", "write: none"))
    verifier = Agent(guarded, "verifier")
    verifier.call("SubagentHandback", message=PASS)
    assert verifier.stop("Done.") is None
    assert [receipt.value for receipt in receipts.read_all(guarded.root)] == ["PASS"]


def test_a_large_file_is_not_held_in_memory(claimed):
    with (claimed.root / "src/big.md").open("wb") as stream:
        stream.truncate(64 * 2**20)
    tracemalloc.start()
    verify(claimed, "src/")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 16 * 2**20 and conditions(claimed) == [None]


@pytest.mark.parametrize(
    ("memory", "folder"),
    [("project", ".claude/agent-memory"), ("local", ".claude/agent-memory-local"), ("user", "~/.claude/agent-memory")],
)
def test_a_role_may_write_its_own_memory_alone(guarded, monkeypatch, memory, folder):
    monkeypatch.setenv("HOME", "/home/nobody")
    guarded.render(SPEC.replace("prompt: Check it.", f"prompt: Check it.\n    claude: {{memory: {memory}}}"))
    verifier = Agent(guarded, "verifier")
    assert verifier.call("Write", file_path=f"{folder}/verifier/MEMORY.md") is None
    assert "outside" in verifier.call("Write", file_path=f"{folder}/executor/MEMORY.md")


def test_a_role_is_known_under_its_plugins_name(guarded):
    guarded.write(".claude-plugin/plugin.json", '{"name": "kit"}')
    guarded.render(SPEC + "output: {claude: agents}\n")
    assert Agent(guarded, "kit:verifier").write(VERDICT, PASS) is None
    assert "outside the zone" in Agent(guarded, "kit:verifier").write("src/a.py", "")
    assert "only that role" in Agent(guarded, "other:verifier").write(VERDICT, PASS)
