"""The guard script that `render` bundles into a project."""

import json
import subprocess
import sys

from support.samples import GATE


def test_init_and_render_add_five_tracked_files_to_the_rolegen_folder(project):
    project.ok("init")
    project.ok("render")
    project.commit()
    names = [".gitattributes", ".gitignore", "guard/run.py", "guard/start.sh", "zones.json"]
    assert project.git("ls-files", ".rolegen").split() == [f".rolegen/{name}" for name in names]


def test_the_check_before_an_edit_imports_few_modules_and_caches_its_bytecode(project):
    project.render(GATE + "enforce: true\n")
    payload = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"file_path": "a"}}
    command = [sys.executable, "-IS", "-X", "importtime", project.root / ".rolegen/guard/run.py", "claude"]
    done = subprocess.run(command, input=json.dumps(payload), text=True, capture_output=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "rolegen_guard.calls" in loaded
    assert loaded.isdisjoint({"typing", "subprocess", "hashlib", "rolegen_guard.runs", "rolegen_guard.dialects.codex"})
    (cached,) = project.root.glob(".rolegen/guard/__pycache__/rolegen_guard.calls.*.pyc")
    first = cached.stat().st_ino
    subprocess.run(command, input=json.dumps(payload), text=True, capture_output=True, check=True)
    assert cached.stat().st_ino == first, "the bytecode was written again instead of being used"
