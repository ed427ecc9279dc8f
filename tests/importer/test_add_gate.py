"""`init --preset pull-request` in a project that has roles or a spec."""

import json
from importlib import metadata

import pytest
import yaml

from rolegen.render import workflow

INIT = ("init", "--preset", "pull-request")
SPEC = """\
# Our roles.
version: 1
targets: [claude]
roles:
  reviewer:  # reads only
    description: Use when a change is ready for review.
    write: none
    prompt: Review it.
  # The one that builds.
  builder:
    description: Use when a task is ready to be built.
    write: lib/**
    prompt: Build it.
"""
HEADER = "---\nname: reviewer\ndescription: Use when a change is ready for review.\n{}\n---\nReview it.\n"
READ_ONLY_ROLES = [
    (".claude/agents/reviewer.md", HEADER.format("tools: Read, Grep")),
    (".claude/agents/reviewer.md", HEADER.format("tools: [Read, Bash]\npermissionMode: plan")),
    (".claude/agents/reviewer.md", HEADER.format("disallowedTools: Write, Edit, NotebookEdit")),
    (".cursor/agents/reviewer.md", HEADER.format("readonly: true")),
    (".github/agents/reviewer.agent.md", HEADER.format("tools: [read, execute]")),
    (".gemini/agents/reviewer.md", HEADER.format("tools: [read_file]")),
    (".opencode/agents/reviewer.md", HEADER.format("mode: subagent\npermission: {edit: deny}")),
    (".opencode/agents/reviewer.md", HEADER.format("mode: subagent\ntools: {write: false, edit: false}")),
    (
        ".codex/agents/reviewer.toml",
        'name = "reviewer"\ndescription = "Use when a change is ready for review."\n'
        'sandbox_mode = "read-only"\ndeveloper_instructions = "Review it."\n',
    ),
]


@pytest.fixture(autouse=True)
def code(project):
    project.write("lib/a.py", "A = 1\n")


def spec_of(project):
    return yaml.safe_load(project.read("rolegen.yaml"))


@pytest.mark.parametrize(("path", "text"), READ_ONLY_ROLES)
def test_a_read_only_role_can_write_its_verdict(project, path, text):
    project.write(path, text)
    project.ok(*INIT, "--verifier", "reviewer")
    project.ok("render")
    checks = project.run("audit", "--format", "json").json["checks"]
    assert [check for check in checks if check["status"] == "fail"] == []
    assert any(check["check"] == "verdict-writable" for check in checks)


def test_a_spec_keeps_its_comments_where_they_were(project):
    project.write("rolegen.yaml", SPEC)
    project.ok(*INIT, "--verifier", "reviewer")
    text, spec = project.read("rolegen.yaml"), spec_of(project)
    assert text.startswith("# Our roles.") and "# reads only" in text and "# The one that builds.\n  builder:" in text
    assert spec["gate"]["covers"] == ["lib/**", "!**/*.{md,rst,adoc}"] and spec["delegation"]["roles"] == ["reviewer"]
    assert spec["roles"]["reviewer"]["shell"] is False
    assert "already has a gate" in project.ok(*INIT).out and project.read("rolegen.yaml") == text


def test_a_verifier_is_added_under_a_free_name_and_a_free_path(project):
    project.role("verifier")
    project.write("docs/review-guide.md", "How we review.\n")
    project.ok(*INIT)
    assert spec_of(project)["roles"]["gate-verifier"]["write"] == "docs/gate-review-*.md"
    project.ok("render")


def test_another_verdict_format_is_named(project):
    project.role("reviewer", "Review it.\n\nEnd with VERDICT: APPROVED or VERDICT: REJECTED.")
    assert "another verdict format" in project.ok(*INIT, "--verifier", "reviewer").out


def test_a_role_can_be_named_by_its_file(project):
    project.write(".github/agents/qa.agent.md", HEADER.format("tools: [read]").replace("reviewer", "QA Lead"))
    project.ok(*INIT, "--verifier", "qa")
    assert spec_of(project)["roles"]["QA Lead"]["kind"] == "verifier"


def test_an_unknown_role_changes_nothing(project):
    project.role("reviewer")
    before = project.snapshot()
    result = project.run(*INIT, "--verifier", "reviwer", "--ci", "github")
    assert result.code == 2 and "did you mean `reviewer`" in result.err and project.snapshot() == before


def test_the_workflow_goes_to_the_top_of_the_repository_and_is_never_overwritten(project):
    project.commit()
    project.write("web/src/a.py", "A = 1\n")
    assert workflow.PLACEHOLDER in project.ok(*INIT, "--ci", "github", cwd="web").out
    job = yaml.safe_load(project.read(".github/workflows/gate.yml"))["jobs"]["gate"]
    assert "rolegen gate check" in job["steps"][-1]["run"]
    assert "was not changed" in project.ok(*INIT, "--ci", "github", cwd="web").out


def test_the_workflow_names_the_repository_that_rolegen_came_from(monkeypatch):
    origin = {"url": "https://github.com/example/rolegen.git", "vcs_info": {"commit_id": "abc123"}}
    monkeypatch.setattr(metadata.PathDistribution, "read_text", lambda self, name: json.dumps(origin))
    assert workflow.action_reference() == "example/rolegen@abc123"


def test_a_verifier_that_does_not_load_is_refused_with_the_cause(project):
    project.write(".claude/agents/reviewer.md", "You are a reviewer.\n")
    result = project.run(*INIT, "--verifier", "reviewer")
    assert result.code == 2 and "it has no header" in result.err
