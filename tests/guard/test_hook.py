"""The guard as a whole: damaged files, the oldest supported Python, and unknown events."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from support.guarding import PASS, VERDICT
from support.hooks import edit, fire, reason, shell
from support.samples import needs_posix

from rolegen.guard import hook
from rolegen.guard.kernel import journal, receipts
from rolegen.guard.kernel.zones import Zones

pytestmark = needs_posix


@pytest.mark.parametrize("file", ["zones.json", "guard/run.py"])
def test_a_damaged_guard_blocks_edits_but_not_commands_or_stops(guarded, file):
    guarded.write(f".rolegen/{file}", "{}")
    done = edit(guarded, "executor", "src/a.py")
    message = json.loads(done.stdout)["hookSpecificOutput"]["permissionDecisionReason"]
    assert "damaged" in message and "Traceback" not in done.stderr
    for other in (shell(guarded, "executor"), fire(guarded, "SubagentStop", "executor")):
        assert other.returncode == 0 and "decision" not in json.loads(other.stdout)
    repair = message.split("run: git ")[1].split(". Or")[0]
    guarded.git(*repair.split())
    assert reason(edit(guarded, "executor", "src/a.py")) is None


@pytest.mark.parametrize("text", [None, "", "<<<<<<< HEAD\n"])
def test_a_missing_or_damaged_start_script_blocks_edits_but_not_commands(guarded, text):
    (guarded.root / ".rolegen/guard/start.sh").unlink()
    if text is not None:
        guarded.write(".rolegen/guard/start.sh", text)
    done = edit(guarded, "executor", "src/a.py")
    assert done.returncode == 2 and "rolegen render" in done.stderr
    assert json.loads(shell(guarded, "executor").stdout) == {}


def test_the_guard_runs_on_python_3_9(guarded):
    python = shutil.which(os.environ.get("ROLEGEN_OLD_PYTHON", "python3.9"))
    if not python or subprocess.run([python, "-V"], capture_output=True).returncode:
        pytest.skip("no Python 3.9 is installed")
    guarded.write(VERDICT, "")
    for event in ("SubagentStart", "PreToolUse", "SubagentStop"):
        payload = {"hook_event_name": event, "agent_type": "verifier", "tool_name": "Bash"}
        command = [python, "-IS", guarded.root / ".rolegen/guard/run.py", "claude"]
        subprocess.run(command, input=json.dumps(payload).encode(), check=True)
        guarded.write(VERDICT, PASS)
    assert len(receipts.read_all(guarded.root)) == 1


def test_an_unknown_event_is_allowed_and_logged(guarded):
    assert hook.answer(Zones.load(guarded.root), "claude", {"hook_event_name": "Dawn"}) == {}
    assert [(entry["event"], entry["name"]) for entry in journal.read(guarded.root)] == [("unknown", "Dawn")]


@pytest.mark.parametrize("start", ["\ufeff", "\ufeff\ufeff", "ï»¿"])
def test_byte_order_marks_before_the_payload_are_skipped(guarded, start):
    payload = {"hook_event_name": "preToolUse", "cursor_version": "3", "tool_input": {"path": ".rolegen/receipts/a"}}
    command = [sys.executable, "-IS", guarded.root / ".rolegen/guard/run.py", "claude"]
    done = subprocess.run(command, input=(start + json.dumps(payload)).encode(), capture_output=True)
    assert json.loads(done.stdout)["permission"] == "deny"
