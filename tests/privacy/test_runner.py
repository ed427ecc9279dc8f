"""Which client is started, and how, with stand-ins. tests/live has the same on the real clients."""

import json
import os
import pty
import subprocess
import sys

import pytest
from support.samples import GATE, needs_posix
from support.secrets import stand_in

from rolegen.agents.process import Finished

pytestmark = needs_posix
COMMANDS = [("factcheck",), ("verify", "plan.md"), ("audit", "--ducks"), ("audit", "--routing", "--runs", "1")]


@pytest.fixture
def repo(project, monkeypatch):
    project.write("plan.md", "A plan.\n")
    for variable in ("CLAUDECODE", "CODEX_THREAD_ID"):
        monkeypatch.delenv(variable, raising=False)
    return project


@pytest.mark.parametrize("command", COMMANDS)
def test_a_client_that_the_user_did_not_choose_is_not_started(repo, monkeypatch, command):
    search_path, log = stand_in(repo, "codex")
    monkeypatch.setenv("PATH", search_path)
    repo.render(GATE + "targets: claude\n")
    repo.run(*command)
    assert not log.exists()


@pytest.mark.parametrize("answer", ["y", "n"])
def test_verify_asks_on_a_terminal_before_it_uses_another_vendor(repo, answer):
    stand_in(repo, "claude")
    search_path, log = stand_in(repo, "codex")
    repo.render()
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    command, env = [sys.executable, "-m", "rolegen", "verify", "plan.md"], os.environ | {"PATH": search_path}
    done = subprocess.run(command, cwd=repo.root, env=env, stdin=terminal, capture_output=True, text=True)
    os.close(keyboard)
    os.close(terminal)
    assert "Let codex read this project" in done.stderr and log.exists() == (answer == "y")


@pytest.mark.parametrize("command", COMMANDS)
def test_codex_gets_each_of_the_users_servers_turned_off(repo, monkeypatch, command):
    search_path, log = stand_in(repo, "codex")
    monkeypatch.setenv("PATH", search_path)
    repo.write("../home/.codex/config.toml", '[mcp_servers."my.wiki"]\ncommand = "a"\n[mcp_servers.b]\ncommand = "b"\n')
    repo.render(GATE + "targets: codex\n")
    repo.run(*command)
    starts = [line for line in log.read_text().splitlines() if line.startswith("started: ")]
    assert starts and all('mcp_servers={"my.wiki"={"enabled"=false},"b"={"enabled"=false}}' in line for line in starts)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_shows_the_clients_reason_for_a_failure(repo, monkeypatch, command):
    event = {"usage": "0" * 400, "is_error": True, "result": "You have reached your weekly limit", "type": "result"}
    monkeypatch.setenv("PATH", stand_in(repo, "claude", f"echo '{json.dumps(event)}'; exit 1")[0])
    repo.render(GATE + "targets: claude\n")
    result = repo.run(*command, "--format", "json")
    assert "exited with 1: You have reached your weekly limit" in result.out + result.err


@pytest.mark.parametrize(
    ("out", "err", "reason"),
    [
        ('{"type": "session.error", "data": {"message": "No credit"}}\n{"type": "result"}', "", "No credit"),
        ('{"type": "error", "error": {"name": "APIError", "data": {"message": "No credit"}}}', "", "No credit"),
        ("Not logged in\n", "A warning\n", "Not logged in: A warning"),
        ("", "\x1b[91m\x1b[1mError: \x1b[0mNo credit\n", "Error: No credit"),
        ("", "Error loading config.toml: bad key\n  |\n1 | x\n  | ^\n", "Error loading config.toml: bad key"),
    ],
)
def test_the_reason_is_found_in_each_form_of_output(out, err, reason):
    assert Finished(1, out, err).failure_reason == f"it exited with 1: {reason}"
