"""The stop check."""

import pytest
from support.agents import Agent, verify
from support.gating import COVERED
from support.samples import needs_posix

pytestmark = needs_posix


@pytest.fixture
def main(guarded):
    guarded.render(COVERED)
    guarded.commit()
    return Agent(guarded)


@pytest.mark.parametrize("command", [None, "echo 2 >> src/a.py", "rm src/a.py; git commit -qam gone"])
def test_it_is_sent_back_once(main, command):
    main.shell(command) if command else main.write("src/a.py", "2")
    said = main.stop()
    assert "`src/a.py`" in said and "call `verifier`" in said
    assert [main.stop(), main.stop()] == [None, None]


def test_a_pass_lets_it_finish_and_a_later_turn_is_checked_again(guarded, main):
    Agent(guarded, "executor").write("src/a.py", "2")
    Agent(guarded, "executor").stop()
    verify(guarded, "src/a.py")
    assert main.stop() is None
    main.write("src/a.py", "3")
    assert main.stop()


def test_what_it_did_not_change_is_not_held_against_it(guarded, main):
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


def test_a_change_that_it_took_back_or_pulled_in_is_none(guarded, main, monkeypatch):
    guarded.git("switch", "-qc", "other")
    guarded.write("src/b.py", "1")
    with monkeypatch.context() as earlier:
        earlier.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00")
        guarded.commit()
    guarded.git("switch", "-q", "-")
    main.write("src/a.py", "2")
    main.shell("git checkout -- src/a.py; git merge other")
    assert main.stop() is None


def test_it_may_wait_for_a_role_in_the_background(guarded, main):
    main.write("src/a.py", "2")
    scout = Agent(guarded, "scout")
    assert main.stop() is None
    scout.stop()
    assert main.stop()
