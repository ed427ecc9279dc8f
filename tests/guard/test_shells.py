"""The rendered hook commands in the real shells. A shell that is not installed is skipped."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from support.guarding import SPEC
from support.hooks import PATH
from support.samples import needs_posix

from rolegen.clients import CLIENTS

pytestmark = needs_posix
SHELLS = ("sh", "bash", "zsh", "fish", "pwsh")
EVENTS = {"claude": "PreToolUse", "codex": "PreToolUse", "copilot": "preToolUse", "gemini": "BeforeTool"}
GUARDS_REASON = "Only the guard writes receipts"
RECEIPT = ".rolegen/receipts/café.json"


@pytest.fixture
def team(project):
    """A project with every client, below its repository's root, in a folder with a space, an accent and a `*`."""
    project.git("init", "-q")
    team = project.at(project.root / "mon  café *")
    team.write("src/a.py", "A = 1\n")
    team.render(f"{SPEC}targets: {list(CLIENTS)}\n")
    return team


def write_receipt(team, client, shell="sh", path=PATH, as_here_document=False):
    """Run the client's hook for an edit that no agent may make, from a subfolder. Return the reply."""
    entry = json.loads(team.read(CLIENTS[client].guard.hooks.file))["hooks"][EVENTS[client]][0]
    hook = entry.get("hooks", [entry])[0]
    command = hook.get("command") or hook["powershell" if shell == "pwsh" else "bash"]
    target = str(team.root / RECEIPT)
    call = {"hook_event_name": EVENTS[client], "tool_name": "Write", "tool_input": {"file_path": target}}
    if client == "copilot":
        call = {"toolName": "create", "toolArgs": {"path": target}}
    payload = json.dumps(call, ensure_ascii=False)
    if as_here_document:
        command, payload = f"{command} <<'END'\n{payload}\nEND", ""
    program = shutil.which(shell) or pytest.skip(f"{shell} is not installed")
    env = {"PATH": path, "HOME": os.environ["HOME"], "POWERSHELL_TELEMETRY_OPTOUT": "1", "LANG": "C.UTF-8"}
    if client == "claude":
        env["CLAUDE_PROJECT_DIR"] = str(team.root)
    cwd = team.root.parent if client == "claude" else team.root / "src"
    done = subprocess.run([program, "-c", command], input=payload.encode(), capture_output=True, cwd=cwd, env=env)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def denial(reply):
    reply = reply.get("hookSpecificOutput", reply)
    assert "deny" in (reply.get("permissionDecision"), reply.get("decision"))
    return reply.get("permissionDecisionReason") or reply["reason"]


def path_with(team, **scripts):
    """Return a PATH that has only these shell scripts, git, and `dirname`, which PowerShell needs."""
    for name, script in scripts.items():
        team.write(f"../bin/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)
    folder = team.root.parent / "bin"
    folder.mkdir(exist_ok=True)
    for name in ("git", "dirname"):
        if name not in scripts:
            (folder / name).symlink_to(shutil.which(name))
    return str(folder)


@pytest.mark.parametrize("shell", SHELLS)
def test_every_command_starts_the_guard(team, shell):
    for client in EVENTS:
        if client != "copilot" or shell in ("bash", "pwsh"):
            assert GUARDS_REASON in denial(write_receipt(team, client, shell))


@pytest.mark.parametrize("shell", ["sh", "bash", "zsh"])
def test_the_payload_may_be_a_here_document(team, shell):
    assert GUARDS_REASON in denial(write_receipt(team, "claude", shell, as_here_document=True))


def test_a_checkout_with_crlf_line_ends_works(team):
    for path in (".rolegen/guard/start.sh", ".rolegen/guard/run.py", ".rolegen/zones.json"):
        team.write(path, team.read(path).replace("\n", "\r\n").encode())
    assert GUARDS_REASON in denial(write_receipt(team, "codex"))


@pytest.mark.parametrize("placeholder", ["echo Python was not found; exit 49", "exit 0", "exit 1"])
@pytest.mark.parametrize("working", ["python", "py", "python3.12"])
def test_a_python_that_does_not_work_is_passed_over(team, placeholder, working):
    path = path_with(team, python3=placeholder, **{working: f'exec "{sys.executable}" "$@"'})
    assert GUARDS_REASON in denial(write_receipt(team, "claude", path=path))


@pytest.mark.parametrize("shell", ["bash", "pwsh"])
def test_without_python_every_client_is_told_why(team, shell):
    path = path_with(team, python3="exit 49")
    for client in EVENTS:
        reply = write_receipt(team, client, shell, path)
        assert "no Python 3.9" in denial(reply) and reply["systemMessage"] == denial(reply)


@pytest.mark.parametrize("shell", ["bash", "pwsh"])
def test_copilot_is_told_why_without_git_too(team, shell):
    assert "cannot start" in denial(write_receipt(team, "copilot", shell, path_with(team, git="exit 127")))
