"""The time of `gate check`, the audit and the guard, with many receipts or tasks.

Usage: gate.py [COUNT]. The history is made with `git fast-import`, from a receipt that the guard wrote.
"""

import hashlib
import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from measure import ROLEGEN, medians, once, put, stay_offline
from own import branch, git, hook

from rolegen.guard.kernel.contents import task_digest, verdict_digest

VERDICTS_PER_COMMIT = 5


def version(text):
    return "100644:" + hashlib.sha1(b"blob %d\0%s" % (len(text), text.encode())).hexdigest()


def sample_receipt(root):
    hook(root, "SubagentStart", role="verifier")
    hook(root, "PreToolUse", role="verifier", tool_name="Write", tool_input={"file_path": "docs/review-a.md"})
    put(root / "docs/review-a.md", "verdict: PASS\nchecked: src/a.py\n")
    hook(root, "SubagentStop", role="verifier")
    return json.loads(next(root.glob(".rolegen/receipts/*")).read_text())


def add_history(root, count, with_tasks):
    """Commit `count` verified changes of 200 files to the branch `work`, five in each commit."""
    sample, texts, stream = sample_receipt(root), {}, []
    for number in range(count):
        path, task, verdict = f"src/m{number % 200}.py", f"docs/task-{number}.md", f"docs/review-task-{number}.md"
        before = version(texts[path]) if path in texts else ""
        texts[path] = texts.get(path, "") + f"N{number} = 1\n"
        files = {path: texts[path], verdict: f"verdict: PASS\nchecked: {path}\nmismatches: none\nnote: {number}\n"}
        checked = {path: version(texts[path])}
        if with_tasks:
            files[task] = f"# Task {number}\nstatus: done\n\n- It adds `N{number}`.\n- It is tested.\n"
            checked[task] = task_digest(files[task].encode())
        changes = {path: {"after": checked[path], "before": {before: number if before else None}}}
        own = {"checked": checked, "changes": changes, "verdict": verdict}
        own["digest"] = verdict_digest(files[verdict].encode())
        files[f".rolegen/receipts/{number}.json"] = json.dumps(sample | own, indent=1)
        if number % VERDICTS_PER_COMMIT == 0:
            stream.append(
                f"commit refs/heads/work\ncommitter b <b@example.invalid> {1798000000 + number} +0000\ndata 0\n"
            )
            stream.append("" if number else "from refs/heads/main\n")
        stream += [f"M 100644 inline {name}\ndata {len(text)}\n{text}\n" for name, text in files.items()]
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input="".join(stream).encode(), check=True)
    git(root, "reset", "-q", "--hard")
    git(root, "clean", "-qfd")
    git(root, "repack", "-qadf")
    git(root, "status", "-s")


def report(label, root, *commands):
    jobs = {command: partial(once, [ROLEGEN, *command.split()], root) for command in commands}
    for command, sample in medians(jobs, 3).items():
        print(f"{label}, {command}: {sample.seconds:.2f} s, exit {sample.code}", flush=True)


def main(folder, count):
    for noun, size in (("receipts", count), ("tasks", count // 5)):
        root = branch(folder / noun)
        if noun == "tasks":
            spec = root / "rolegen.yaml"
            put(spec, spec.read_text().replace("  on_stop:", "  tasks: docs/task-*.md\n  on_stop:"))
            once([ROLEGEN, "render"], root)
            git(root, "commit", "-qam", "tasks")
            git(root, "branch", "-f", "main")
        add_history(root, size, noun == "tasks")
        report(f"{size} {noun}, all on the branch", root, "gate check --since main")
        git(root, "branch", "-f", "main")
        report(f"{size} {noun}, merged", root, "audit")
        put(root / "src/m1.py", "unverified\n")
        git(root, "add", "-A")
        report(f"{size} {noun}, merged", root, "gate check", "gate check --staged", "gate check --since main")
    edit = partial(hook, root, "PreToolUse", role=None, tool_name="Write", tool_input={"file_path": "src/a.py"})
    found = medians({"edit": edit, "bare": partial(once, [sys.executable, "-c", "pass"], root)}, 40)
    edit, bare = found["edit"].seconds, found["bare"].seconds
    print(f"check before an edit: {edit * 1000:.1f} ms, {edit / bare:.2f} times a bare start ({bare * 1000:.1f} ms)")


if __name__ == "__main__":
    stay_offline()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 5000)
