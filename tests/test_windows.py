"""rolegen on Windows Python, under Wine. `scripts/test-windows` installs what these tests need, and runs them."""

import json
import os
import shutil
import subprocess

import pytest
from support.guarding import SPEC
from support.samples import REPOSITORY

from rolegen.clients import CLIENTS, hooks

PYTHON = os.environ.get("ROLEGEN_WINDOWS_PYTHON")
pytestmark = pytest.mark.skipif(not PYTHON, reason="run scripts/test-windows")


def wine(folder, *args, stdin=b""):
    env = {name: os.environ[name] for name in ("PATH", "HOME", "WINEPREFIX")}
    env |= {"WINEDEBUG": "-all", "LANG": "C.UTF-8", "PYTHONPATH": windows_path(REPOSITORY)}
    return subprocess.run(["wine", *args], input=stdin, capture_output=True, cwd=folder, env=env)


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def files_of(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture
def team(project):
    team = project.at(project.root / "mon café")
    team.write("rolegen.yaml", f"{SPEC}targets: {list(CLIENTS)}\ndelegation: AGENTS.md\n".replace("Go.", "Иди → 行."))
    team.write("src/a.py", "A = 1\n")
    return team


def test_render_writes_the_same_bytes(team):
    copy = shutil.copytree(team.root, team.root.with_name("copy"))
    team.ok("render")
    done = wine(copy, PYTHON, "-m", "rolegen", "render")
    assert done.returncode == 0, done.stderr
    assert files_of(copy) == files_of(team.root)


@pytest.mark.parametrize("output", ["json", "text"])
def test_lint_gives_the_same_findings(project, output):
    shutil.copytree(REPOSITORY / "examples/rotten", project.root, dirs_exist_ok=True)
    project.role("qa", "Read `docs/план.md` first.", "tools: Raed", "Тестировщик")
    expected = project.run("lint", "--format", output)
    done = wine(project.root, PYTHON, "-m", "rolegen", "lint", "--format", output)
    assert done.returncode == expected.code == 1
    assert done.stdout.decode().replace("\r\n", "\n") == expected.out


def test_the_guard_holds_a_zone_for_each_spelling_of_a_path(team):
    team.ok("render")
    root = windows_path(team.root)

    def reply(file, encoding="utf-8"):
        call = {"hook_event_name": "PreToolUse", "agent_type": "verifier", "tool_name": "Write", "cwd": root}
        payload = json.dumps({**call, "tool_input": {"file_path": file}}, ensure_ascii=False).encode(encoding)
        return json.loads(wine(team.root, PYTHON, "-IS", hooks.ENTRY_POINT, "claude", stdin=payload).stdout)

    for start in (root, root.lower(), root.upper(), f"/z{team.root}", f"/z:{team.root}", f"\\\\?\\{root}", "."):
        assert "src/a.py" in str(reply(f"{start}\\src\\a.py")), start
        assert reply(f"{start}\\docs\\review-task-a.md") == {}, start
    for encoding in ("utf-8-sig", "utf-16"):
        assert "src/a.py" in str(reply(f"{root}\\SRC\\A.PY", encoding)).lower()


def test_cmd_passes_the_alias_to_git_as_one_argument(team):
    """There is no Windows git to run here, so Python takes its place and prints the arguments."""
    command = hooks.command("codex", "block")
    team.write("show.py", "import json, sys; print(json.dumps(sys.argv[1:]))")
    team.write("hook.bat", f"@{windows_path(PYTHON)} show.py {command.removeprefix('git ')}\r\n".encode())
    arguments = json.loads(wine(team.root, "cmd", "/c", "hook.bat").stdout)
    assert arguments == ["--git-dir=none", "-c", command.split('"')[1], "rolegen"]
