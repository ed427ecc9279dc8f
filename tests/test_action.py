"""The GitHub action's own shell code."""

import os
import subprocess

import pytest
import yaml
from support.samples import REPOSITORY, needs_posix


@needs_posix
@pytest.mark.parametrize("args", ["render --check *", "render\n--check\n*\n", "  render\r\n\t--check *\r\n"])
def test_every_argument_reaches_rolegen(project, args):
    project.write("bin/rolegen", '#!/bin/sh\nprintf "<%s>" "$@"\n').chmod(0o755)
    script = yaml.safe_load((REPOSITORY / "action.yml").read_text())["runs"]["steps"][-1]["run"]
    env = {"ARGS": args, "PATH": f"{project.root / 'bin'}:{os.defpath}"}
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", script], env=env, capture_output=True, text=True)
    assert done.stdout == "<render><--check><*>"
