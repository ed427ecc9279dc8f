"""Any hook event may never come. Nothing passes because of that, and nothing stays blocked."""

import json
import re

import pytest
from support.agents import Agent
from support.gating import COVERED, review, unverified
from support.hooks import edit, fire, reason
from support.samples import needs_posix

from rolegen.guard import hook
from rolegen.guard.kernel.zones import Zones

pytestmark = needs_posix
PASS = "verdict: PASS\nchecked: src/a.py\n"
FILE = "docs/review-x.md"


@pytest.fixture
def changed(guarded):
    guarded.render(COVERED)
    guarded.base = guarded.commit()
    guarded.write("src/a.py", "A = 2\n")
    return guarded


def send(project, client, event, *flags, **payload):
    payload = {"hook_event_name": event, "cwd": str(project.root), "session_id": "s", **payload}
    return hook.answer(Zones.load(project.root), client, payload, *flags)


def give_verdict_twice(verifier, file=FILE):
    """Do what the guard asks. Return what it said at first."""
    verifier.write(file, PASS)
    said = verifier.stop()
    verifier.write(file, PASS + "note: read again\n")
    verifier.stop(again=True)
    return said


@pytest.mark.parametrize("reads_again", [True, False])
def test_without_a_start_the_verifier_must_read_again(changed, reads_again):
    verifier = Agent(changed, "verifier", sends_start=False)
    verifier.write(FILE, PASS)
    assert "does not know what the files held" in verifier.stop()
    if reads_again:
        verifier.write(FILE, PASS + "\n")
    verifier.stop(again=True)
    assert bool(unverified(changed)) != reads_again


def test_a_worktree_that_is_newer_than_the_run_must_be_read_again(changed):
    verifier = Agent(changed, "verifier")
    changed.git("worktree", "add", "-q", "../w")
    other = changed.at(changed.root.parent / "w")
    other.write("src/a.py", "A = 3\n")
    assert "does not know" in give_verdict_twice(verifier, other.root / FILE)
    assert unverified(other) == {}


def test_an_edit_in_another_worktree_during_the_run_is_seen(changed):
    changed.git("worktree", "add", "-q", "../w")
    other = changed.at(changed.root.parent / "w")
    verifier = Agent(changed, "verifier")
    Agent(changed).write(other.root / "src/a.py", "unseen")
    verifier.write(other.root / FILE, PASS)
    assert "changed while you checked" in verifier.stop() and unverified(other)


@pytest.mark.parametrize("is_edited", [True, False])
@pytest.mark.parametrize("client", ["codex", "claude"])
def test_a_run_starts_at_its_first_read_where_the_guard_sees_that(changed, client, is_edited):
    """On Codex a role reads through the shell. From a subfolder, Claude Code runs the role's own hooks."""
    verifier, flags = {"agent_type": "verifier", "agent_id": "v"}, [True] * (client == "claude")
    read = ("Bash", {"command": "cat src/a.py"}) if client == "codex" else ("Read", {"file_path": "src/a.py"})
    assert send(changed, client, "PreToolUse", *flags, tool_name=read[0], tool_input=read[1], **verifier) == {}
    if is_edited:
        changed.write("src/a.py", "unseen")
    send(changed, client, "PreToolUse", *flags, tool_name="Write", tool_input={"file_path": FILE}, **verifier)
    changed.write(FILE, PASS)
    send(changed, client, "SubagentStop", *flags, **verifier)
    assert bool(unverified(changed)) == is_edited


@pytest.mark.parametrize("how", ["shell", "commit", "no start", "unhooked tool"])
def test_a_verifier_cannot_pass_its_own_fix_but_another_can(changed, how):
    verifier = Agent(changed, "verifier", "v", sends_start=how != "no start")
    if how == "unhooked tool":
        changed.write("src/a.py", "fixed")
    else:
        verifier.shell("echo fix >> src/a.py" + "; git commit -qam fix" * (how == "commit"))
    assert "cannot pass its own work" in give_verdict_twice(verifier)
    give_verdict_twice(Agent(changed, "verifier", "v"))  # the same agent, resumed
    assert "may have changed it" in changed.run("gate", "check", "--since", changed.base).out
    assert review(changed, "new") is None and unverified(changed, "--since", changed.base) == {}


def test_a_verifier_that_is_cut_off_and_resumed_cannot_pass_its_own_fix(changed):
    Agent(changed, "verifier", "v").shell("echo fix >> src/a.py")
    assert "cannot pass its own work" in give_verdict_twice(Agent(changed, "verifier", "v")) and unverified(changed)


@pytest.mark.parametrize("own_step", ["shell", "fail"])
def test_a_verdict_that_another_agent_may_have_written_earns_no_pass(changed, own_step):
    verifier = Agent(changed, "verifier")
    verifier.shell("true") if own_step == "shell" else verifier.write(FILE, "verdict: FAIL\nchecked: src/a.py\n")
    Agent(changed).shell(f"mkdir -p docs; printf '{PASS}\n' > {FILE}")
    assert "Someone else may have written" in verifier.stop() and unverified(changed)


def test_another_agents_command_after_the_verdict_does_no_harm(changed):
    verifier = Agent(changed, "verifier")
    verifier.write(FILE, PASS)
    Agent(changed).shell("true")
    assert verifier.stop() is None and unverified(changed) == {}


@pytest.mark.parametrize("has_company", [True, False])
def test_on_cursor_a_verdict_counts_only_if_no_other_role_ran_meanwhile(changed, has_company):
    common = {"cursor_version": "3", "conversation_id": "c"}
    for role in ["executor"] * has_company + ["verifier"]:
        send(changed, "claude", "subagentStart", subagent_type=role, subagent_id=role, **common)
    changed.write(FILE, PASS)
    send(changed, "claude", "subagentStop", subagent_type="verifier", **common)
    assert bool(unverified(changed)) == has_company


def test_a_verifier_that_is_the_main_agent_earns_a_receipt(changed):
    send(changed, "claude", "UserPromptSubmit", agent_type="verifier")
    send(changed, "claude", "PreToolUse", agent_type="verifier", tool_name="Write", tool_input={"file_path": FILE})
    changed.write(FILE, PASS)
    assert send(changed, "claude", "Stop", agent_type="verifier") == {} and unverified(changed) == {}


def test_a_verifier_is_told_the_base_the_files_and_where_to_write(changed):
    def brief():
        call = {"subagent_type": "verifier", "prompt": "Check it."}
        reply = send(changed, "claude", "PreToolUse", tool_name="Agent", tool_input=call)
        return reply["hookSpecificOutput"]["updatedInput"]["prompt"]

    assert brief().startswith("Check it.") and "`src/a.py`" in brief() and f"The base is `{changed.base}" in brief()
    assert len({re.search(r"docs/review-\S+", brief())[0] for _ in range(2)}) == 2
    review(changed, "x", value="FAIL")
    assert f"failed in `{FILE}`" in brief()


# The stop check


@pytest.mark.parametrize("more", [{"background_tasks": []}, {"background_tasks": [{"type": "shell"}]}, {}])
def test_a_role_that_was_cut_off_does_not_turn_the_stop_check_off(changed, more):
    main = Agent(changed)
    main.write("src/a.py", "3")
    Agent(changed, "verifier").shell("true")
    assert "`src/a.py`" in main.stop(**more)


@pytest.mark.parametrize("sends_prompt", [True, False])
def test_the_turn_after_an_interrupted_one_is_checked(changed, sends_prompt):
    main = Agent(changed)
    main.write("src/a.py", "3")
    assert main.stop()
    if sends_prompt:
        main.fire("UserPromptSubmit")
    main.write("src/b.py", "1")
    assert "This work has not passed: `src/b.py`." in main.stop()


def test_what_the_user_edits_after_an_interrupt_is_not_the_agents_work(changed):
    main = Agent(changed)
    main.shell("true")
    changed.write("src/a.py", "mine")
    main.fire("UserPromptSubmit")
    main.shell("true")
    assert main.stop() is None


@pytest.mark.parametrize("how", ["edit", "command", "same command"])
def test_work_in_another_worktree_is_checked(changed, how):
    main, add, write = Agent(changed), "git worktree add -q ../elsewhere", "echo 3 > ../elsewhere/src/a.py"
    if how == "same command":
        main.shell(f"{add} && {write}")
    else:
        changed.git(*add.split()[1:])
        main.write(changed.root.parent / "elsewhere/src/a.py", "3") if how == "edit" else main.shell(write)
    assert re.search(r"`src/a.py` in `.*elsewhere`", main.stop())


def test_the_verifier_is_named_as_the_client_knows_it(changed):
    changed.render(COVERED.replace("prompt: Check it.", "prompt: Check it.\n    claude: {name: checker}"))
    main = Agent(changed)
    main.write("src/a.py", "3")
    assert "call `checker`" in main.stop() and "Have `checker`" in main.write(FILE, PASS)


@pytest.mark.parametrize("tool", ["Write", "Delete"])
def test_cursor_alone_sends_its_edits_to_the_guard(changed, tool):
    changed.render(COVERED + "targets: [cursor]\n")
    entries = json.loads(changed.read(".cursor/hooks.json"))["hooks"]["preToolUse"]
    (index,) = (index for index, entry in enumerate(entries) if re.fullmatch(entry["matcher"], tool))
    cursor = {"client": "cursor", "cursor_version": "3", "conversation_id": "c"}
    for path, is_denied in ((".rolegen/receipts/a.json", True), ("src/a.py", False)):
        done = fire(changed, "preToolUse", index=index, tool_name=tool, tool_input={"file_path": path}, **cursor)
        assert bool(reason(done)) == is_denied
    changed.write("src/a.py", "3") if tool == "Write" else (changed.root / "src/a.py").unlink()
    assert "`src/a.py`" in reason(fire(changed, "stop", status="completed", **cursor))


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_a_branch_from_before_rolegen_is_left_alone(project, client):
    project.write("src/a.py", "A = 1\n")
    old = project.commit()
    project.ok("init")
    project.ok("render")
    project.commit()
    edit(project, None, "src/a.py")
    settings = {path: project.read(path) for path in (".claude/settings.json", ".codex/hooks.json")}
    project.git("switch", "-q", "--detach", old)
    assert project.git("status", "--short") == ""
    for path, text in settings.items():  # the client still has them in memory
        project.write(path, text)
    assert reason(edit(project, None, "src/a.py", client=client)) is None
    assert reason(fire(project, "Stop", client=client)) is None
