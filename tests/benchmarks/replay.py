"""Replay a repository's last merged changes through the gate that `init` sets up, and list those that it blocks.

Usage: replay.py CLONE [COUNT]. Each commit is made again with the gate's files added. A scripted verifier passes a
person's branch at its tip, on the base that it really had. Then the real merge is checked, as CI would check it.
Nothing from the repository is run.
"""

import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from measure import ROLEGEN

from rolegen.audit.gate import gate_checks
from rolegen.core.cache import Cache
from rolegen.core.workspace import Workspace
from rolegen.gate.check import check_project
from rolegen.gate.projects import gated_projects
from rolegen.guard import hook
from rolegen.guard.kernel.zones import Zones
from rolegen.guard.runs.review import Review
from rolegen.project.history import History
from rolegen.project.specs import valid_spec
from rolegen.project.versions import Versions

IDENTITY = {f"GIT_{who}_{what}": "replay" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}


class Replay:
    def __init__(self, root):
        self.root = root
        self.copies = {}
        """For each original commit, its copy and the index entries of the gate's files there."""

    def git(self, *arguments, stdin="", **env):
        env = os.environ | IDENTITY | env
        done = subprocess.run(["git", *arguments], cwd=self.root, input=stdin, env=env, text=True, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def set_up(self, start):
        self.git("checkout", "-q", "--detach", start)
        for command in ("init", "render"):
            subprocess.run([ROLEGEN, command], cwd=self.root, check=True, capture_output=True)
        self.exempt = valid_spec(Workspace(self.root)).gate.exempt
        self.git("add", "-A")
        self.gate_files = self.entries(*self.git("diff", "--cached", "--name-only", "--diff-filter=A").splitlines())
        self.git("reset", "-q", "--hard")

    def entries(self, *paths):
        return set(self.git("ls-files", "--stage", "--", *paths).splitlines())

    def copy(self, commit, parents):
        """Make a commit again, on the copies of its parents. One with none gets the gate."""
        entries = self.gate_files.union(*(self.copies[parent][1] for parent in parents))
        index = {"GIT_INDEX_FILE": str(self.root / ".git/replay-index")}
        self.git("read-tree", commit, **index)
        self.git("update-index", "--index-info", stdin="".join(f"{entry}\n" for entry in entries), **index)
        options = [word for parent in parents for word in ("-p", self.copies[parent][0])] or ["-p", commit]
        author = {"GIT_AUTHOR_NAME": self.git("log", "-1", "--format=%an", commit)}
        tree = self.git("write-tree", **index)
        self.copies[commit] = self.git("commit-tree", tree, *options, "-m", commit, **author), entries

    def verify(self, tip, target):
        """Have the verifier pass all that has not passed on a branch. Return whether there was anything."""
        self.git("checkout", "-q", "-B", "work", self.copies[tip][0])
        self.git("branch", "-f", "main", self.copies[target][0])
        authors = self.git("log", "--no-merges", "--format=%an", "main..work").splitlines()
        zones, verdict = Zones.load(str(self.root)), f"docs/review-{tip[:8]}.md"
        paths = Review(zones, zones.root).unpassed("verifier", bool)
        if not paths or set(authors) <= set(self.exempt):
            return False
        agent = {"agent_type": "verifier", "agent_id": tip}
        hook.answer(zones, "claude", {"hook_event_name": "SubagentStart", **agent})
        call = {"tool_name": "Write", "tool_input": {"file_path": verdict}}
        hook.answer(zones, "claude", {"hook_event_name": "PreToolUse", **call, **agent})
        (self.root / "docs").mkdir(exist_ok=True)
        (self.root / verdict).write_text("verdict: PASS\nchecked:\n" + "".join(f"- {path}\n" for path in paths))
        said = hook.answer(zones, "claude", {"hook_event_name": "SubagentStop", **agent})
        assert not said, said
        self.git("add", "-f", verdict, ".rolegen/receipts")
        self.git("commit", "-qm", "verdict", "--no-verify")
        self.copies[tip] = self.git("rev-parse", "HEAD"), self.copies[tip][1] | self.entries(verdict, ".rolegen")
        return True

    def check(self, commit, base):
        self.git("checkout", "-q", "--detach", self.copies[commit][0])
        versions = Versions(Workspace(self.root), self.copies[base][0])
        with Cache().active():
            return check_project(gated_projects(versions)[0], versions, [], []).files

    def merge(self, commit, base, *other):
        """Replay one merged change, and return the gate's result for each file."""
        tip = other[0] if other else commit
        known = "".join(f"^{each}\n" for each in self.copies)
        for line in self.git(
            "rev-list", "--topo-order", "--reverse", "--parents", "--stdin", stdin=f"{tip}\n{known}"
        ).splitlines():
            inner, *parents = line.split()
            for parent in set(parents) - self.copies.keys():  # the branch is older than the gate
                self.copy_before_gate(parent)
            self.copy(inner, parents)
        if tip not in self.copies:
            self.copy_before_gate(tip)
        self.verify(tip, base)
        if other:
            self.copy(commit, [base, tip])
        return self.check(commit, base)

    def copy_before_gate(self, commit):
        self.copies[commit] = commit, set()


def main(source, count, root):
    subprocess.run(["git", "clone", "-q", "--shared", source, root], check=True)
    replay = Replay(root)
    changes = [
        line.split() for line in replay.git("rev-list", "--first-parent", "--parents", f"-{count}", "HEAD").split("\n")
    ]
    start = changes[-1][1]
    replay.set_up(start)
    for ref in replay.git("for-each-ref", "--format=%(refname)").split():
        replay.git("update-ref", "--no-deref", "-d", ref)
    replay.copy(start, [])
    counts = Counter()
    for commit, *parents in reversed(changes):
        files = replay.merge(commit, *parents)
        blocked = [f"{file.path} ({file.condition})" for file in files if file.condition]
        counts["blocked" if blocked else min((file.passed_by for file in files), default="no covered file")] += 1
        if len(parents) > 1:
            sides = (set(replay.git("diff", "--name-only", commit, parent).split()) for parent in parents[:2])
            both = set.intersection(*sides, (file.path for file in files))
            counts["passed although the base had changed the same file"] += bool(both and not blocked)
        if blocked:
            print(replay.git("log", "-1", "--format=%h %an: %s", commit), *blocked, sep="\n  ")
    print(dict(counts))
    workspace = Workspace(root)
    *_, covered = gate_checks(valid_spec(workspace), History(workspace), None)
    print("audit:", covered.status, covered.detail, covered.figures or "")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 100, Path(scratch).resolve() / "replay")
