"""The guard as the clients start it: through the rendered shell command, with a payload on standard input."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.samples import GATE, needs_posix

from rolegen.runtime import hook
from rolegen.runtime.kernel import journal, receipts
from rolegen.runtime.kernel.zones import Zones

pytestmark = needs_posix
SPEC = GATE + "  free:\n    description: Use when stuck.\n    write: anywhere\n    prompt: Go.\nenforce: true\n"
VERDICT, PASS = "docs/review-task-a.md", "verdict: PASS\nchecked: src/a.py\n"
FILES = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json", "cursor": ".cursor/hooks.json"}
PATH = os.pathsep.join([os.path.dirname(sys.executable), os.defpath])


@pytest.fixture
def guarded(project):
    project.write("src/a.py", "A = 1\n")
    project.write(".gitignore", "build/\n")
    project.render(SPEC)
    project.commit()
    return project


def fire(project, event, role=None, client="claude", index=0, cwd=".", path=PATH, **payload):
    entry = json.loads(project.read(FILES[client]))["hooks"][event][index]
    agent = {"agent_type": role, "agent_id": f"{role}-1"} if role else {}
    payload = {"hook_event_name": event, "cwd": str(project.root / cwd), **agent, **payload}
    env = {"PATH": path} | ({"CLAUDE_PROJECT_DIR": str(project.root)} if client == "claude" else {})
    command = ["/bin/sh", "-c", entry.get("hooks", [entry])[0]["command"]]
    return subprocess.run(
        command, input=json.dumps(payload), text=True, capture_output=True, cwd=project.root / cwd, env=env
    )


def reason(done):
    assert done.returncode == 0 and not done.stderr, done.stderr
    reply = json.loads(done.stdout)
    said = reply.get("hookSpecificOutput", {}).get("permissionDecisionReason")
    return said or reply.get("reason") or reply.get("followup_message") or reply.get("user_message")


def edit(project, role, file, **more):
    return fire(
        project, "PreToolUse", role, tool_name="Write", tool_input={"file_path": str(project.root / file)}, **more
    )


def shell(project, role, command="true", **more):
    return fire(project, "PreToolUse", role, index=1, tool_name="Bash", tool_input={"command": command}, **more)


@pytest.mark.parametrize(
    ("role", "file", "said"),
    [
        ("executor", "src/new/b.py", None),
        ("executor", "src/../README.md", "Your zone: `src/**`, `docs/**`"),
        ("executor", "src/link/x.md", "outside the zone"),
        ("executor", "src/out/x.md", "outside the project"),
        ("executor", VERDICT, "only that role writes it"),
        ("executor", "../scratch.txt", None),
        ("executor", "/opt/elsewhere/x", "outside the project"),
        ("verifier", VERDICT, None),
        ("verifier", "src/a.py", "report the fault in your verdict"),
        ("scout", "src/a.py", "You write no files"),
        ("free", "README.md", None),
        ("free", VERDICT, "only that role"),
        *(("free", file, "part of the gate") for file in ("rolegen.yaml", ".rolegen/zones.json", *FILES.values())),
        (None, "rolegen.yaml", None),
        (None, VERDICT, "only that role"),
        (None, ".rolegen/receipts/x.json", "guard alone"),
        ("stranger", "src/a.py", None),
        ("stranger", VERDICT, "only that role"),
    ],
)
def test_edits(guarded, role, file, said):
    (guarded.root / "src/link").symlink_to("../notes")
    (guarded.root / "src/out").symlink_to(guarded.root.parent)
    denial = reason(edit(guarded, role, file))
    assert denial is None if said is None else said in denial


def test_a_zone_that_names_the_spec_and_a_file_system_that_ignores_case(guarded):
    guarded.render(SPEC.replace("[src/**,", "[rolegen.yaml, src/**,"))
    assert reason(edit(guarded, "executor", "rolegen.yaml")) is None
    assert reason(edit(guarded, "free", "DOCS/Review-a.md")) is None
    (guarded.root / ".ROLEGEN").symlink_to(".rolegen")
    assert "only that role" in reason(edit(guarded, "free", "DOCS/Review-a.md"))


@pytest.mark.parametrize("where", ["../tree", ".claude/worktrees/w"])
def test_worktrees(guarded, where):
    guarded.git("worktree", "add", "-q", where)
    assert reason(edit(guarded, "executor", f"{where}/src/b.py")) is None
    assert "only that role" in reason(edit(guarded, "executor", f"{where}/{VERDICT}"))


@pytest.mark.parametrize(
    ("source", "target", "is_denied"), [("a.py", "b.py", False), ("a.py", "../x", True), ("../x", "a.py", True)]
)
def test_both_ends_of_a_move_from_a_subfolder(guarded, source, target, is_denied):
    guarded.write("src/.rolegen/schema.json", "{}")  # a nested project with no guard of its own
    patch = f"*** Begin Patch\n*** Update File: {source}\n*** Move to: {target}\n*** End Patch"
    done = fire(
        guarded, "PreToolUse", "executor", "codex", cwd="src", tool_name="apply_patch", tool_input={"command": patch}
    )
    assert bool(reason(done)) == is_denied


@pytest.mark.parametrize(
    ("command", "is_denied"),
    [
        ("rolegen gate accept docs/t.md --reason x", True),
        ("cd x && uv run python -m rolegen -C . gate accept t", True),
        ("bash -c 'rolegen gate accept t'", True),
        ("rolegen gate check", False),
        ('grep "rolegen gate accept" README.md', False),
    ],
)
def test_agents_cannot_sign_off(guarded, command, is_denied):
    assert bool(reason(shell(guarded, None, command))) == is_denied


@pytest.mark.parametrize("damage", ["zones", "guard", "python"])
def test_a_broken_guard_fails_closed_on_edits_alone(guarded, damage):
    more = {"path": "/nowhere"} if damage == "python" else {}
    if damage == "zones":
        guarded.write(".rolegen/zones.json", "{}")
    if damage == "guard":
        shutil.rmtree(guarded.root / ".rolegen/guard")
    done = edit(guarded, "executor", "src/a.py", **more)
    assert done.returncode == 2 and "Traceback" not in done.stderr
    for other in (shell(guarded, "executor", **more), fire(guarded, "SubagentStop", "executor", **more)):
        assert other.returncode == 0 and "decision" not in json.loads(other.stdout)
    repair = done.stderr.split("run: git ")[1].split(" . ")[0]
    guarded.git(*repair.split())
    assert reason(edit(guarded, "executor", "src/a.py")) is None


@pytest.mark.parametrize("is_repository", [True, False])
def test_only_what_the_role_could_have_done_is_blamed(guarded, is_repository):
    if not is_repository:
        shutil.rmtree(guarded.root / ".git")
    guarded.write("dirty.txt", "before")
    fire(guarded, "SubagentStart", "scout")
    shell(guarded, "scout")
    edit(guarded, "executor", "src/theirs.py")
    for file in ("src/theirs.py", "src/a.py", "src/__pycache__/a.pyc", *["build/out"] * is_repository):
        guarded.write(file, "changed")
    if is_repository:
        guarded.commit()
    said = reason(fire(guarded, "SubagentStop", "scout"))
    assert "its run: `src/a.py`. The user may have done it" in said
    assert reason(fire(guarded, "SubagentStop", "scout", stop_hook_active=True)) is None
    assert guarded.read("src/a.py") == "changed"


def test_a_receipt_only_for_what_the_verifier_wrote(guarded):
    guarded.write("docs/review-old.md", PASS)
    fire(guarded, "SubagentStart", "verifier")
    edit(guarded, "verifier", VERDICT)
    for role in ("verifier", "executor"):
        shell(guarded, role)
    guarded.write(VERDICT, "Verdict: mostly fine\n")
    guarded.write("docs/review-forged.md", PASS)
    assert "must be exactly" in reason(fire(guarded, "SubagentStop", "verifier"))
    guarded.write(VERDICT, "вердикт: FAIL\nпроверял: `src/a.py:3`\n")
    assert reason(fire(guarded, "SubagentStop", "verifier", stop_hook_active=True)) is None
    (receipt,) = receipts.read_all(guarded.root)
    assert (receipt["verdict"], receipt["value"], list(receipt["checked"])) == (VERDICT, "FAIL", ["src/a.py"])
    assert guarded.git("status", "--porcelain", ".rolegen") == "?? .rolegen/receipts/"


@pytest.mark.parametrize("main_used_shell", [True, False])
def test_a_write_that_no_hook_saw(guarded, main_used_shell):
    fire(guarded, "SubagentStart", "verifier")
    if main_used_shell:
        shell(guarded, None)
    guarded.write(VERDICT, PASS)
    guarded.write("src/a.py", "changed")
    said = reason(fire(guarded, "SubagentStop", "verifier"))
    assert ("`src/a.py`" in said, "No verdict was written" in said) == (not main_used_shell, main_used_shell)
    assert [receipt["inferred"] for receipt in receipts.read_all(guarded.root)] == [True] * (not main_used_shell)


def test_cursor(guarded):
    cursor = {"cursor_version": "2.0", "subagent_type": "verifier"}
    write = edit(guarded, None, VERDICT, hook_event_name="preToolUse", cursor_version="2.0")
    assert json.loads(write.stdout) == {}
    fire(guarded, "subagentStart", client="cursor", subagent_id="s1", **cursor)
    guarded.write(VERDICT, PASS)
    guarded.write("src/a.py", "changed")
    assert "Another agent or the user" in reason(fire(guarded, "subagentStop", client="cursor", **cursor))
    assert [(r["inferred"], r["outside_zone"]) for r in receipts.read_all(guarded.root)] == [(True, ["src/a.py"])]


def test_the_return_contract_is_applied_at_the_stop(guarded):
    guarded.render(SPEC.replace("prompt: Look.", "prompt: Look.\n    returns: report"))
    for reply, is_sent_back in (("RESULT: done\nEVIDENCE: src/a.py:1", False), ("It all went well.", True)):
        fire(guarded, "SubagentStart", "scout")
        assert bool(reason(fire(guarded, "SubagentStop", "scout", last_assistant_message=reply))) == is_sent_back


def test_the_journal_survives_a_cut_line_and_concurrent_hooks(guarded):
    guarded.write(journal.FILE, '{"time": 1, "event": "ed')
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda number: edit(guarded, "executor", f"src/{number}.py"), range(36)))
    assert len({record["paths"][0] for record in journal.read(guarded.root)}) == 36


@pytest.mark.parametrize(
    "settings",
    [
        '{"model": "x"}',
        '{\r\n\t"hooks": {\r\n\t\t"Stop": [ ],\r\n\t\t"PreToolUse": [{"matcher": "Bash", "hooks": []}]'
        '\r\n\t},\r\n\t"é": 1.50\r\n}',
    ],
)
def test_hooks_are_merged_in_and_taken_out_byte_for_byte(project, settings):
    project.write(FILES["claude"], settings.encode())
    project.render()
    before = project.snapshot()
    project.render(GATE + "enforce: true\n")
    assert json.loads(project.read(FILES["claude"])).keys() >= json.loads(settings).keys()
    project.ok("render", "--check")
    project.render()
    assert project.snapshot() == before


def test_damaged_settings_are_never_overwritten(project):
    project.write(FILES["claude"], '{"a": 1,}')
    project.write("rolegen.yaml", SPEC)
    assert "settings.json:1:" in project.run("render", "--force").err and len(project.snapshot()) == 2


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


def test_an_unknown_event_is_let_through(guarded):
    assert hook.answer(Zones.load(guarded.root), "claude", {"hook_event_name": "Stop"}) == {}
