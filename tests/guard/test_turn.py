"""The stop check: the main agent is sent back if it changed covered files that have not passed."""

import pytest
from support.agents import Agent, verify
from support.gating import COVERED
from support.samples import needs_posix

pytestmark = needs_posix


@pytest.fixture
def main(guarded):
    """The main agent, in a project whose gate covers `src/**` and has `on_stop`."""
    guarded.render(COVERED)
    guarded.commit()
    return Agent(guarded)


@pytest.mark.parametrize("command", [None, "echo 2 >> src/a.py", "rm src/a.py; git commit -qam gone"])
def test_an_unverified_change_sends_the_main_agent_back_once(main, command):
    if command:
        main.shell(command)
    else:
        main.write("src/a.py", "2")
    message = main.stop()
    assert "`src/a.py`" in message and "call `verifier`" in message
    assert [main.stop(), main.stop()] == [None, None]


def test_a_pass_lets_the_main_agent_finish_and_a_later_turn_is_checked_again(guarded, main):
    Agent(guarded, "executor").write("src/a.py", "2")
    Agent(guarded, "executor").stop()
    verify(guarded, "src/a.py")
    assert main.stop() is None
    main.write("src/a.py", "3")
    assert main.stop()


def test_changes_by_the_user_or_by_another_conversation_are_ignored(guarded, main):
    guarded.write("src/before.py", "1")
    assert main.stop() is None
    main.shell("true")
    main.write("docs/a.md", "1")
    Agent(guarded, session="two").write("src/theirs.py", "1")
    assert main.stop() is None
    guarded.write("src/between_turns.py", "1")
    main.write("docs/a.md", "2")
    guarded.write("src/in_the_editor.py", "1")
    assert main.stop() is None


def test_reverted_changes_and_merged_older_commits_are_ignored(guarded, main, monkeypatch):
    guarded.git("switch", "-qc", "other")
    guarded.write("src/b.py", "1")
    with monkeypatch.context() as earlier:
        earlier.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00")
        guarded.commit()
    guarded.git("switch", "-q", "-")
    main.write("src/a.py", "2")
    main.shell("git checkout -- src/a.py; git merge other")
    assert main.stop() is None


def test_the_check_is_postponed_while_a_role_runs_in_the_background(guarded, main):
    main.write("src/a.py", "2")
    scout = Agent(guarded, "scout")
    assert main.stop(background_tasks=[{"id": "scout", "type": "subagent", "status": "running"}]) is None
    scout.stop()
    main.fire("UserPromptSubmit")
    assert main.stop()


@pytest.mark.parametrize("how", ["merge", "merge --no-ff --no-commit", "rebase", "reset --hard"])
def test_a_colleagues_new_commit_is_not_the_turns_work(guarded, main, how):
    main.shell("true")
    guarded.git("clone", "-q", ".", "../theirs")
    theirs = guarded.at(guarded.root.parent / "theirs")
    theirs.write("src/theirs.py", "1")
    theirs.commit()
    main.shell(f"echo 1 > src/ours.py; git add -A; git commit -m ours; git fetch ../theirs; git {how} FETCH_HEAD")
    said = main.stop() or ""
    assert "theirs.py" not in said and ("ours.py" in said) == (how != "reset --hard")
