"""A command that was killed while it wrote files can be run again, with the same result as one whole run."""

import shutil
import subprocess
import sys
from itertools import count

import pytest
from support.samples import GATE, needs_posix

# Runs rolegen, and kills it just before its Nth rename.
KILLED_RUN = """
import itertools, os, sys
from rolegen.cli import main
renames, fatal, replace = itertools.count(1), int(sys.argv.pop(1)), os.replace
os.replace = lambda *paths: os.kill(os.getpid(), 9) if next(renames) == fatal else replace(*paths)
main()
"""
SPEC = GATE + "enforce: true\ntargets: [claude]\ndelegation: AGENTS.md\n"


def prepare(project, command):
    if command == "import":
        project.role(body="A line.\n" * 30)
    elif command != "init":
        project.write(".claude/settings.json", "{}")
        project.write("rolegen.yaml", SPEC)
    if command in ("eject", "import --update"):
        project.ok("render")
        project.edit(".claude/agents/scout.md", "Look.", "Look twice.")


@needs_posix
@pytest.mark.parametrize("command", ["init", "import", "render", "import --update", "eject"])
def test_running_it_again_finishes_the_job(project, command):
    prepare(project, command)
    whole = project.at(shutil.copytree(project.root, project.root.parent / "whole"))
    whole.ok(*command.split())
    for rename in count(1):
        copy = project.at(shutil.copytree(project.root, project.root.parent / f"killed-{rename}"))
        killed = [sys.executable, "-c", KILLED_RUN, str(rename), *command.split()]
        if subprocess.run(killed, cwd=copy.root, capture_output=True).returncode == 0:
            break
        copy.ok(*command.split())
        assert copy.snapshot() == whole.snapshot(), rename
    assert rename > 2
