"""`render` says what it leaves undone."""

import pytest
from support.samples import GATE

ROLE = "roles:\n  log-reader: {description: Use when a job has failed., write: none, prompt: Find the error.}\n"


def test_a_hand_written_role_beside_the_spec(project):
    project.render()
    project.write(".claude/agents/README.md", "Our roles.\n")
    assert project.findings("stale-render") == []
    project.role("triage")
    assert "triage.md" in project.ok("render", "--check").err
    assert [(found["path"], found["severity"]) for found in project.findings("stale-render")] == [
        (".claude/agents/triage.md", "note")
    ]


@pytest.mark.parametrize(
    ("ignored", "severity"),
    [
        (".claude/settings.local.json", None),
        (".codex/agents/", "note"),
        (".claude/", "warning"),
        (".rolegen/", "warning"),
    ],
)
def test_generated_files_that_git_ignores(project, ignored, severity):
    project.write(".gitignore", ignored)
    project.commit()
    assert ("git ignores" in project.render(GATE + "enforce: true\n").err) == bool(severity)
    assert [found["severity"] for found in project.findings("stale-render")] == [severity] * bool(severity)
    project.git("add", "--force", ".")
    assert project.findings("stale-render") == []


@pytest.mark.parametrize("in_git", [True, False])
@pytest.mark.parametrize("new", ["output: {claude: two/}\n" + ROLE, ROLE, "roles: {}\n"])
def test_files_in_a_folder_that_output_no_longer_names(project, new, in_git):
    project.render("targets: [claude]\noutput: {claude: one/}\n" + ROLE)
    nested = project.at(project.root / "web")
    nested.render(ROLE)
    if in_git:
        project.commit()
    said = project.render("targets: [claude]\n" + new).err
    assert "one/log-reader.md" in said and "web/" not in said


def test_a_role_that_moves_inside_its_clients_folder_leaves_no_copy(project):
    project.render(ROLE.replace("write:", "output: {claude: .claude/agents/team/logs.md}, write:"))
    project.render(ROLE)
    assert [path for path in project.snapshot() if path.startswith(".claude/")] == [".claude/agents/log-reader.md"]


@pytest.mark.parametrize("caller", ["AGENTS.md", ".claude/commands/fix.md", ".agents/skills/ci/SKILL.md"])
@pytest.mark.parametrize("new", [ROLE.replace("log-reader", "triage"), "roles: {}\n"])
def test_a_text_that_calls_a_role_that_is_gone(project, caller, new):
    project.write(caller, "# Guide\n\nCall the `log-reader` subagent.\n")
    project.write("CLAUDE.md", "# Ours\n")
    assert "still names" not in project.render(ROLE + "delegation: CLAUDE.md\n").err
    said = project.render(new + "delegation: CLAUDE.md\n").err
    assert said.count("still names `log-reader`") == 1 and f"{caller}:3:" in said


@pytest.mark.parametrize(
    "keys",
    ['claude: {tools: "Read, mcp__wiki__get"}', "claude: {disallowedTools: WebFetch}", "gemini: {tools: [glob]}"],
)
def test_a_list_of_tools_that_another_client_does_not_get(project, keys):
    spec = ROLE.replace("write:", f"{keys}, write:")
    assert "MCP" not in project.render(f"targets: [{keys.partition(':')[0]}]\n{spec}").err
    assert "On Codex it keeps" in project.render(f"targets: [{keys.partition(':')[0]}, codex]\n{spec}").err
    assert [found["severity"] for found in project.findings("ineffective-restriction")] == ["note"]
