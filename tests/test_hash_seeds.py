"""Python orders a set differently in each process. No output may depend on that."""

import os
import shutil
import subprocess
import sys

from support.samples import REPOSITORY, corpus, needs_shared

SEEDS = ("1", "2", "3")


def run(root, seed, *args):
    command = [sys.executable, "-m", "rolegen", *args]
    done = subprocess.run(command, cwd=root, env=os.environ | {"PYTHONHASHSEED": seed}, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr
    return done.stdout, done.stderr


def test_whole_runs_agree(project):
    shutil.copytree(REPOSITORY / "examples/rotten", project.root, dirs_exist_ok=True)
    project.role("verifier", "Read `docs/gone.md` and `docs/lost.md`.", "readonly: true", client="cursor")
    project.role("helper", header="tools: Reed, Gerp\ncolour: red\nmodle: fast")
    project.commit()
    commands = (["lint", "--notes"], ["init"], ["render"], ["lint", "--format", "json"], ["list"], ["audit"])
    results = []
    for seed in SEEDS:
        results.append(([run(project.root, seed, *command) for command in commands], project.snapshot()))
        project.git("reset", "-q", "--hard")
        project.git("clean", "-qfdx")
    assert results == [results[0]] * len(SEEDS)


@needs_shared
def test_lint_agrees_on_public_roles(project):
    for number, rows in enumerate(list(corpus().values())[::3]):
        for row in rows:
            project.write(f"{number}/{row['path']}", row["text"].encode())
    first, *others = (run(project.root, seed, "lint", "--format", "json") for seed in SEEDS)
    assert '"rule"' in first[0] and others == [first] * len(others)
