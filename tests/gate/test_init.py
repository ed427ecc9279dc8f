"""What `init` sets up for a team: code is covered, prose and the team's own documents are left alone."""

import os
import re
import subprocess

import pytest
import yaml
from support.agents import Agent
from support.gating import blocked, conditions, on_branch, review, set_line
from support.hooks import PATH
from support.samples import needs_posix


def test_prose_and_task_files_need_no_verdict(team):
    for path in ("README.md", "src/README.md", "src/guide.rst"):
        team.write(path, "# The app\n")
    team.write("docs/task-old.md", "Status: done\n")
    assert blocked(team) == {} and conditions(team) == []


@pytest.mark.parametrize("preset", ["pull-request", "starter", "gate"])
def test_a_teams_document_is_not_taken_for_a_verdict(project, preset):
    for path in ("docs/review-process.md", "docs/second-look-rules.md"):
        project.write(path, "A review ends in:\n\n- Pass\n- Fail\n")
    project.ok("init", "--preset", preset)
    project.ok("render")
    for path in ("docs/review-process.md", "docs/second-look-rules.md"):
        assert Agent(project).write(path, "Be kind.\n") is None
        assert "outside the zone" in Agent(project, "verifier").write(path, "")


def test_the_main_agent_is_told_of_exclusions_in_words_and_to_pass_on_the_request(team):
    told = team.read("AGENTS.md")
    assert "except `**/*.{md,rst,adoc}`" in told and "`!" not in told and "request" in told.partition("must pass")[2]


@needs_posix
@pytest.mark.parametrize("in_queue", [False, True])
def test_the_workflow_judges_only_the_pull_request(team, in_queue):
    team.ok("init", "--ci", "github")
    workflow = yaml.safe_load(team.read(".github/workflows/gate.yml"))
    assert {"pull_request", "merge_group"} <= workflow[True].keys()
    set_line(team, 10, "ten")
    team.commit()
    set_line(team, 20, "twenty")
    review(team, "x")
    with on_branch(team, "main"):
        team.write("src/b.py", "an admin's hotfix")
    team.git("switch", "-q", "--detach", "main")
    team.git(*(["cherry-pick", "--allow-empty", "main..work"] if in_queue else ["merge", "--no-ff", "work"]))
    step = workflow["jobs"]["gate"]["steps"][-1]
    base = team.git("rev-parse", "main") * in_queue
    env = {
        name: re.sub(r"\$\{\{ github.event.merge_group.base_sha \}\}", base, text) for name, text in step["env"].items()
    }
    done = subprocess.run(
        ["bash", "-ec", step["run"]], cwd=team.root, env=os.environ | env | {"PATH": PATH}, capture_output=True
    )
    assert done.returncode == 0 and b"1 passed, 0 blocked" in done.stdout
