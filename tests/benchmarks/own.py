"""The guard's cost, the live audit, hostile input, and how the linter scales."""

import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from measure import ROLEGEN, medians, once, put, stay_offline

from rolegen.clients.hooks import ENTRY_POINT

sys.path.append(str(Path(__file__).resolve().parent.parent))
from support.real import program


def gate(root):
    root.mkdir()
    for command in (["git", "init", "-q"], [ROLEGEN, "init", "--preset", "starter"], [ROLEGEN, "render"]):
        assert once(command, root).code == 0
    return root


def hook(root, event, index=0, role="executor", **payload):
    """Run one of the guard's hooks. A repository's own hooks are never run."""
    groups = json.loads((root / ".claude/settings.json").read_text())["hooks"][event]
    command = [each["command"] for group in groups for each in group["hooks"] if ENTRY_POINT in each["command"]][index]
    payload |= {"hook_event_name": event, "cwd": str(root)} | ({"agent_type": role, "agent_id": "1"} if role else {})
    return once(["sh", "-c", command], root, stdin=json.dumps(payload).encode(), CLAUDE_PROJECT_DIR=str(root))


def guard(folder):
    root = gate(folder / "guard")
    for number in range(50_000):
        put(root / f"src/{number // 100}/{number}.py", f"N = {number}\n")
    for command in (["add", "-A"], ["commit", "-qm", "files"], ["status", "-s"]):
        git(root, *command)

    def stop():
        hook(root, "SubagentStart")
        hook(root, "PreToolUse", 1, tool_name="Bash", tool_input={"command": "true"})
        put(root / "stray.txt", str(random.random()))
        return hook(root, "SubagentStop", stop_hook_active=True)

    print(f"comparison at a stop, 50,000 files: {medians({'stop': stop}, 7)['stop'].seconds:.2f} s")
    assert '"stray"' in (root / ".git/rolegen/journal.jsonl").read_text()


def git(root, *command):
    subprocess.run(["git", "-c", "user.name=b", "-c", "user.email=", "-c", "gc.auto=0", *command], cwd=root, check=True)


def branch(root):
    """A project with the pull-request preset, on a new branch off `main`."""
    put(root / "src/a.py", "A = 1\n")
    git(root, "init", "-qb", "main")
    for command in (["init", "--preset", "pull-request"], ["render"]):
        assert once([ROLEGEN, *command], root).code == 0
    git(root, "add", "-A")
    git(root, "commit", "-qm", "start")
    git(root, "switch", "-qc", "work")
    return root


def change_files(root, count):
    for number in range(count):
        put(root / f"src/{number // 100}/{number}.py", f"N = {number}\n")


def verify_folder(root):
    verdict = root / "docs/review-a.md"
    hook(root, "SubagentStart", role="verifier")
    hook(root, "PreToolUse", role="verifier", tool_name="Write", tool_input={"file_path": str(verdict)})
    put(verdict, "verdict: PASS\nchecked: src/\n")
    return hook(root, "SubagentStop", role="verifier")


def gate_check(folder):
    root = branch(folder / "gate")
    change_files(root, 5000)
    verify_folder(root)
    for label in ("uncommitted", "committed"):
        found = medians({"check": partial(once, [ROLEGEN, "gate", "check", "--since", "main"], root)}, 5)["check"]
        print(f"gate check, 5,000 files, {label}: {found.seconds:.2f} s, {found.megabytes:.0f} MB, exit {found.code}")
        git(root, "add", "-A")
        git(root, "commit", "-qm", label, "--allow-empty")


def stop_check(folder):
    root = branch(folder / "stop")
    hook(root, "PreToolUse", 1, role=None, tool_name="Bash", tool_input={"command": "true"})
    (turn,) = root.glob(".git/rolegen/turns/*/*")
    at_start = turn.read_text()
    change_files(root, 2000)

    def main_agent():
        put(turn, at_start)
        return hook(root, "Stop", role=None)

    found = medians({"verifier": partial(verify_folder, root), "main agent": main_agent}, 5)
    for name, sample in found.items():
        print(f"the stop of the {name}, 2,000 changed files: {sample.seconds:.2f} s")


def live(folder):
    path = [Path(program(name)).parent for name in ("claude", "codex")]
    found = medians({"live": partial(once, [ROLEGEN, "audit", "--live"], gate(folder / "live"), path)}, 3)["live"]
    print(f"audit --live, both clients: {found.seconds:.1f} s, exit {found.code}")


def hostile(folder):
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
    inputs = {
        "alias bomb": bomb,
        "100,000 brackets": "a: " + "[" * 100_000,
        "50 MB": "a: b\n" * 10**7,
        "1 MB line": "a: " + "b" * 10**6,
    }
    for name, text in inputs.items():
        times = []
        for number, file in enumerate(
            ["rolegen.yaml", ".claude/agents/a.md", ".cursor/agents/a.md", ".codex/agents/a.toml"]
        ):
            root = folder / f"{name}{number}"
            put(
                root / file,
                f"---\n{text}\n---\nx\n" if file.endswith(".md") else text.replace("a: ", "a = ") if number else text,
            )
            times.append(once(["sh", "-c", f'ulimit -v 1048576; exec "{ROLEGEN}" lint'], root))
        print(f"{name}: at most {max(t.seconds for t in times):.2f} s under 1 GB, exits {[t.code for t in times]}")


def scaling(folder):
    pick = random.Random(1)
    words = ["".join(pick.choices("bcdfgklmnprstaeiou", k=7)) for _ in range(3000)]
    jobs = {}
    for count in (100, 1000):
        root = folder / f"scale{count}"
        for number in range(count):
            points = "".join(f"- The {' '.join(pick.sample(words, 4))} takes under 20 ms.\n" for _ in range(8))
            put(root / f".claude/rules/{number}.md", points)
            head = f"---\nname: r{number}\ndescription: Use when asked.\ntools: Read\n---\n"
            put(root / f".claude/agents/r{number}.md", head + points.replace("20", "50", 1))
        jobs[count] = partial(once, [ROLEGEN, "lint", "--format", "json"], root)
    small, large = (sample.seconds for sample in medians(jobs, 3).values())
    print(f"100 and 1000 roles and rules files: {small:.2f} s and {large:.2f} s, {large / small:.1f} times")


def records(folder):
    """A gigabyte of one project's conversations, in rows of 1 kB of which a quarter are edits."""
    root = gate(folder / "records")
    start = {"cwd": str(root), "timestamp": "2026-01-01T00:00:00Z"}
    use = {
        "type": "tool_use",
        "id": "ID",
        "name": "Write",
        "input": {"file_path": f"{root}/src/a.py", "content": "x" * 800},
    }
    change = {"type": "FileChange", "status": "completed", "changes": {f"{root}/src/a.py": "x" * 800}}
    talk = {"type": "user", "message": {"content": "y" * 900}, **start}
    name = re.sub("[^a-zA-Z0-9]", "-", str(root))
    shapes = {
        f".claude/projects/{name}/": (talk, {"type": "assistant", "message": {"content": [use]}, **start}),
        ".codex/sessions/rollout-": (
            {"type": "session_meta", "payload": start},
            {"payload": {"type": "item_completed", "item": change}, **start},
        ),
    }
    for place, (first, edit) in shapes.items():
        block = "".join(json.dumps(row) + "\n" for row in (edit, talk, talk, talk))
        text = json.dumps(first) + "\n" + "".join(block.replace("ID", str(n)) for n in range(10**7 // len(block)))
        for number in range(100):
            put(folder / "home" / f"{place}{number}.jsonl", text)
        found = medians({"audit": partial(once, [ROLEGEN, "audit"], root)}, 3)["audit"]
        print(f"audit, 1 GB in {place[:7]}: {found.seconds:.1f} s, {found.megabytes:.0f} MB, exit {found.code}")
        shutil.rmtree(folder / "home")


if __name__ == "__main__":
    stay_offline()
    # A child's peak memory starts from its parent's, so `records` comes before the large inputs.
    for part in (guard, gate_check, stop_check, live, records, hostile, scaling):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
