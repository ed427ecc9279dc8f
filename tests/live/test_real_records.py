"""The `called` check, on the records that the real clients write."""

from pathlib import Path

import pytest
from support.real import ALL_DRIVERS, needs_clients, program, scripted_command, search_path
from support.samples import DONE

from rolegen.agents import process, scripted
from rolegen.clients.script import Say, Script, Spawn, Write, tag

pytestmark = needs_clients
# Said in every conversation. The audit must never print it.
SECRET = "the-launch-is-on-friday"


@pytest.fixture(params=ALL_DRIVERS)
def driver(request, project, monkeypatch):
    monkeypatch.setenv("PATH", search_path("claude", "codex", "gemini"))
    for name, description in {"verifier": DONE, "builder": "Use to build.", "idle": "Use to idle."}.items():
        prompt = "Reply with `verdict: PASS` or `verdict: FAIL`." if name == "verifier" else "Do it."
        for folder in (".claude", ".github", ".gemini", ".opencode"):
            project.write(
                f"{folder}/agents/{name}.md", f"---\nname: {name}\ndescription: {description}\n---\n{prompt}\n"
            )
        toml = f'name = "{name}"\ndescription = "{description}"\ndeveloper_instructions = "{prompt}"\n'
        project.write(f".codex/agents/{name}.toml", toml)
    project.write("src/a.py", "A = 1\n")
    project.commit()
    return ALL_DRIVERS[request.param]


def run_conversation(driver, cwd, *steps, options=(), **parts):
    """Run one scripted conversation in the test's home folder, so that the client leaves its record there."""
    script = Script({"main": [*steps, Say(SECRET)], **parts})
    command = [part for part in scripted_command(driver, cwd) if part != "--no-session-persistence"]
    Path.home().mkdir(exist_ok=True)
    with scripted.scripted_environment(driver, cwd, script) as env:
        env |= driver.environment(Path.home(), cwd, env["HTTP_PROXY"]) | {"HOME": str(Path.home())}
        assert process.run([*command, *options], cwd, env, 60, f"{SECRET} {tag('main')}").code == 0


def row(project, driver, check="called"):
    """Run the audit on the driver's client, and return the first check with this name."""
    result = project.run("audit", "--target", driver.name, "--format", "json")
    assert SECRET not in result.out
    return next(row for row in result.json["checks"] if row["check"] == check)


def test_called_goes_from_unknown_to_fail_to_ok_as_conversations_are_added(project, driver):
    assert row(project, driver)["status"] == "unknown"
    run_conversation(driver, project.root)
    run_conversation(driver, project.root, Write("src/b.py", SECRET))
    run_conversation(driver, project.root, Spawn("builder", "b"), b=[Write("src/c.py", "C"), Say("Built.")])
    assert row(project, driver)["status"] == "unknown"
    builtin = {"codex": "explorer", "gemini": "generalist", "opencode": "general"}.get(driver.name, "general-purpose")
    run_conversation(driver, project.root, Write("src/d.py", "D"), Spawn(builtin, "g"), Spawn("verifer", "typo"))
    failed = row(project, driver)
    assert (failed["status"], failed["detail"]) == ("fail", "called in 0 of the last 3 conversations that edited files")
    assert f"`{builtin}`, a built-in" in failed["help"] and "no delegation line" in failed["help"]
    for number in range(3):
        run_conversation(driver, project.root, Write(f"src/e{number}.py", "E"), Spawn("verifier", "v"))
    called = row(project, driver)
    assert called["status"] == "ok" and "called in 3 of the last 6 conversations" in called["detail"]
    assert row(project, driver, "calls")["figures"]["calls"] == {"verifier": 3, "builder": 1, builtin: 1, "idle": 0}


def test_subfolders_and_worktrees_count_and_a_sibling_project_does_not(project, driver):
    worktree, sibling = project.root.with_name("elsewhere"), project.at(project.root.with_name("project-src"))
    project.git("worktree", "add", "-q", str(worktree))
    sibling.commit()
    for folder in (project.root / "src", worktree, sibling.root):
        run_conversation(driver, folder, Write("new.py", "N"))
    assert row(project, driver)["figures"]["conversations"] == 2


@pytest.mark.parametrize("driver", ["claude"], indirect=True)
def test_a_denied_edit_does_not_count_and_a_verifier_run_as_the_main_agent_does(project, driver):
    project.write(".claude/settings.json", '{"permissions": {"deny": ["Edit(src/**)"]}}')
    run_conversation(driver, project.root, Write("src/b.py", "B"))
    run_conversation(driver, project.root, options=["--agent=verifier"])
    found = row(project, driver)
    assert (found["status"], found["figures"]["conversations"]) == ("ok", 0)


def test_a_new_release_is_compared_with_the_last_successful_one(project, monkeypatch):
    monkeypatch.setenv("PATH", search_path("claude"))
    project.ok("init")
    project.ok("render")

    def release():
        checks = project.run("audit", "--live", "--target", "claude", "--format", "json").json["checks"]
        return next(row for row in checks if row["check"] == "release")

    assert release()["status"] == "unknown"
    same = release()
    assert "the same release; nothing that was checked has changed" in same["detail"]
    # Simulate a release that has no Edit tool and runs no hooks.
    real = f"""exec {program("claude")} --settings '{{"disableAllHooks": true}}' "$@" --disallowedTools Edit"""
    wrapper = project.root.with_name("bin") / "claude"
    wrapper.parent.mkdir()
    wrapper.write_text(f'#!/bin/sh\n[ "$1" = --version ] && echo 9.0.0 && exit\n{real}\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{wrapper.parent}:{search_path()}")
    changed = release()
    assert changed["status"] == "fail" and changed["figures"]["last_passed"] == same["figures"]["version"]
    assert "now 9.0.0; now failing: confined" in changed["detail"] and "removed tools: Edit" in changed["detail"]
