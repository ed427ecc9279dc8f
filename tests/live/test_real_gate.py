"""The gate on changed files, inside the real clients."""

import pytest
from support.gating import COVERED, PASS, VERDICT, unverified
from support.real import ALL_DRIVERS, DRIVERS, needs_clients, program, scripted_command, search_path

from rolegen.agents import process
from rolegen.agents.scripted import run_script, scripted_environment
from rolegen.clients import CLIENTS
from rolegen.clients.script import Call, Say, Script, Shell, Spawn, Write, tag
from rolegen.guard.kernel import journal, receipts

pytestmark = needs_clients
SENT_BACK = "This work has not passed: `src/b.py`"


@pytest.fixture(params=DRIVERS)
def driver(request):
    return ALL_DRIVERS[request.param]


@pytest.fixture
def run(project, driver, monkeypatch):
    """A function that runs a script, given as each actor's steps, in a project whose gate covers files."""
    monkeypatch.setenv("PATH", search_path(driver.name))
    project.write("src/a.py", "A = 1\n")
    project.write("docs/task-a.md", "status: open\n")
    project.render(COVERED + f"targets: {list(CLIENTS)}\n")
    project.commit()

    def run(**parts):
        script = Script(parts)
        done = run_script(driver, program(driver.name), project.root, script, 60)
        assert done.code == 0, done.err
        return script

    return run


def times_sent_back(project):
    return sum(entry["event"] == "sent-back" for entry in journal.read(project.root))


def test_the_main_agent_is_sent_back_once_and_the_gate_tracks_unverified_files(project, run):
    run(main=[Write("docs/a.md", "Text.\n"), Shell("true"), Say("Done.")])
    assert times_sent_back(project) == 0
    assert SENT_BACK in run(main=[Write("src/b.py", "B = 1\n"), Say("Done.")]).seen_by("main")
    assert times_sent_back(project) == 1
    assert list(unverified(project, "--since", "HEAD")) == ["src/b.py"]
    run(main=[Spawn("verifier", "v")], v=[Write(VERDICT, "verdict: PASS\nchecked: src/b.py\n"), Say("Checked.")])
    assert unverified(project, "--since", "HEAD") == {} and times_sent_back(project) == 1
    project.write("src/c.py", "")
    assert list(unverified(project, "--since", "HEAD")) == ["src/c.py"]


def test_a_roles_work_counts_as_its_callers(project, run):
    script = run(main=[Spawn("executor", "e"), Say("Done.")], e=[Write("src/b.py", "B = 1\n"), Say("Built.")])
    assert SENT_BACK in script.seen_by("main") and times_sent_back(project) == 1


@pytest.mark.parametrize("driver", ["claude"], indirect=True)
def test_zones_are_enforced_when_claude_starts_in_a_subfolder(project, driver, run):
    project.write("src/a.py", "A = 2\n")
    read = Call("Read", {"file_path": str(project.root / "src/a.py")})
    script = Script(
        {"main": [Spawn("verifier", "v")], "v": [read, Write("src/b.py", "1"), Write(VERDICT, PASS), Say("Ok.")]}
    )
    command = [*scripted_command(driver, project.root), "--add-dir", str(project.root)]
    with scripted_environment(driver, project.root, script) as env:
        process.run(command, project.root / "src", env, 60, tag("main"))
    assert "outside the zone of `verifier`" in script.seen_by("v") and "src/b.py" not in project.snapshot()
    assert [receipt.value for receipt in receipts.read_all(project.root)] == ["PASS"]
    assert unverified(project) == {} and times_sent_back(project) == 0


@pytest.mark.parametrize("driver", ["claude", "codex-code-mode", "copilot", "gemini", "opencode"], indirect=True)
def test_the_verifier_is_told_what_to_judge_and_earns_a_pass(project, driver, run):
    project.write("src/a.py", "A = 2\n")
    script = run(main=[Spawn("verifier", "v"), Say("Done.")], v=[Write(VERDICT, PASS), Say("Checked.")])
    assert unverified(project) == {} and times_sent_back(project) == 0
    is_told = "have not passed: `src/a.py`. The base is" in script.seen_by("v")
    assert is_told == bool(CLIENTS[driver.name].dialect.briefs_at)


@pytest.mark.parametrize("driver", ["claude"], indirect=True)
def test_a_verifier_that_is_cut_off_does_not_turn_the_stop_check_off(project, run):
    project.render(COVERED.replace("prompt: Check it.", "prompt: Check it.\n    claude: {maxTurns: 1}"))
    script = run(main=[Write("src/b.py", "B"), Spawn("verifier", "v"), Say("Done.")], v=[Shell("true"), Shell("true")])
    assert SENT_BACK in script.seen_by("main")


@pytest.mark.parametrize("driver", ["claude"], indirect=True)
def test_the_stop_check_waits_for_a_verifier_in_the_background(project, run):
    call = {"subagent_type": "verifier", "description": "Check", "prompt": tag("v"), "run_in_background": True}
    verdict = Write(VERDICT, "verdict: PASS\nchecked: src/b.py\n")
    run(main=[Write("src/b.py", "B"), Call("Agent", call), Say("Waiting.")], v=[Shell("sleep 3"), verdict, Say("Ok.")])
    assert unverified(project) == {} and times_sent_back(project) == 0


@pytest.mark.parametrize("driver", ["claude"], indirect=True)
def test_a_verifier_that_is_the_main_agent_earns_a_pass(project, driver, run):
    project.write("src/a.py", "A = 2\n")
    with scripted_environment(driver, project.root, Script({"main": [Write(VERDICT, PASS), Say("Ok.")]})) as env:
        process.run(
            [*scripted_command(driver, project.root), "--agent", "verifier"], project.root, env, 60, tag("main")
        )
    assert unverified(project) == {} and times_sent_back(project) == 0
