"""Compare `rolegen audit DIR...` on fifty checkouts with fifty runs of `rolegen audit`. Run this file with Python."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from measure import ROLEGEN, Sample, medians, once, put

CHECKOUTS, FILES, COMMITS, RUNS = 50, 200, 20, 3
REPOSITORY = str(Path(__file__).resolve().parents[2])


def rolegen(folder, *args):
    """Time one run of the code in this repository, whichever copy is installed."""
    return once([ROLEGEN, *map(str, args)], folder, PYTHONPATH=REPOSITORY)


def commit(root):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for args in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "step"]):
        subprocess.run(["git", *identity, *args], cwd=root, check=True)


def build(top):
    """Return the checkouts. Each takes its roles and policy from one local repository."""
    library, first = top / "team", top / "app-0"
    for root in (library, first):
        for number in range(FILES):
            put(root / f"src/module_{number}.py", f"value = {number}\n")
        commit(root)
    assert rolegen(library, "init", "--preset", "pull-request").code == 0
    commit(library)
    for number in range(COMMITS - 2):
        put(first / "src/module_0.py", f"value = {number + 1}\n")
        commit(first)
    for command in (["add", str(library), "--policy"], ["render"]):
        assert rolegen(first, *command).code == 0
    commit(first)
    return [first, *(shutil.copytree(first, top / f"app-{number}") for number in range(1, CHECKOUTS))]


def one_by_one(roots):
    samples = [rolegen(root, "audit") for root in roots]
    return Sample(sum(s.seconds for s in samples), max(s.megabytes for s in samples), max(s.code for s in samples))


def main():
    with tempfile.TemporaryDirectory() as scratch:
        roots = build(Path(scratch))
        args = ["audit", *roots, "--format", "json"]
        env = {"PATH": os.defpath, "HOME": scratch, "PYTHONPATH": REPOSITORY}
        rows = json.loads(subprocess.run([ROLEGEN, *args], env=env, capture_output=True).stdout)["checkouts"]
        assert [row["checks"]["pin"]["status"] for row in rows] == ["ok"] * CHECKOUTS
        jobs = {"one run": lambda: rolegen(roots[0], *args), "single runs": lambda: one_by_one(roots)}
        for name, sample in medians(jobs, RUNS).items():
            print(f"{name}: {sample.seconds:.1f} s, exit {sample.code}")


if __name__ == "__main__":
    main()
