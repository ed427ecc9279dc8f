"""The GitHub action's own shell code."""

import json
import os
import shutil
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


@needs_posix
@pytest.mark.skipif(not shutil.which("jq"), reason="needs jq")
@pytest.mark.parametrize("event", [{"NUMBER": "7"}, {"QUEUE_REF": "refs/heads/gh-readonly-queue/main/pr-7-1a2b3c"}])
def test_only_the_teams_reviews_are_handed_to_the_gate(project, event):
    people = {"bob": "MEMBER", "stranger": "NONE"}
    reviews = [
        {"user": {"login": name}, "author_association": tie, "state": "APPROVED", "commit_id": "abc"}
        for name, tie in people.items()
    ]
    project.write("repos/o/r/pulls/7.json", '{"user": {"login": "ann"}}')
    project.write("repos/o/r/pulls/7/reviews.json", json.dumps(reviews))
    project.write("bin/gh", '#!/bin/bash\njq -r "${@: -1}" "${@: -3:1}.json"\n').chmod(0o755)
    script = yaml.safe_load((REPOSITORY / "action.yml").read_text())["runs"]["steps"][-2]["run"]
    env = {"PATH": f"bin:{os.environ['PATH']}", "GITHUB_REPOSITORY": "o/r", "RUNNER_TEMP": ".", "GITHUB_ENV": "env"}
    subprocess.run(["bash", "-eo", "pipefail", "-c", script], env=env | event, cwd=project.root, check=True)
    assert project.read("env") == "ROLEGEN_AUTHOR=ann\nROLEGEN_REVIEWS=./reviews\n"
    assert project.read("reviews") == "bob APPROVED abc\n"
