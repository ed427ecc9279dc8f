"""Templates and retired roles are not live roles, so they get only notes."""

import pytest

BLANK = "---\nname: [YOUR-NAME]\ndescription: [WHEN TO CALL IT]\n---\nFill this in.\n"


def loud(project):
    return [found["rule"] for found in project.findings() if found["severity"] != "note"]


@pytest.mark.parametrize(
    "path",
    [
        "agents/templates/lead.md",
        ".claude/agents/templates/lead.md",
        ".claude/agents/team/_template/lead.md",
        ".claude/agents/lead-template.md",
        ".claude/agents/template.md",
    ],
)
def test_a_blank_form_is_no_role(project, path):
    project.write(".claude-plugin/plugin.json", '{"name": "shop"}')
    project.role()
    project.write(path, BLANK)
    assert loud(project) == []


def test_a_role_about_templates_is_live(project):
    project.role("email-template", description="Mail expert")
    project.write(".claude/agents/template-checker/lead.md", BLANK)
    assert set(loud(project)) == {"title-description", "unloadable-role"}


@pytest.mark.parametrize(
    ("description", "is_live"),
    [
        ("Deprecated placeholder, kept for history. Do not use it; use the current review roles instead.", False),
        ("[DEPRECATED] Checks work on request.", False),
        ("Retired. See the new verifier.", False),
        ("This role is obsolete; ask the reviewer when needed.", False),
        ("Superseded by the release verifier.", False),
        ("Устарел: вызывай нового проверяющего.", False),
        ("Legacy code checker. Use when the user asks. Do not use for new code.", True),
        ("Use when the user asks to find deprecated calls.", True),
    ],
)
def test_nothing_says_that_a_retired_verifier_should_be_called(project, description, is_live):
    project.write("AGENTS.md", "Run the tests.\n")
    text = f'name = "review-gate"\ndescription = "{description}"\ndeveloper_instructions = "Read `docs/gone.md`."\n'
    project.write(".codex/agents/review-gate.toml", text)
    assert ("never-delegated" in loud(project)) == bool(loud(project)) == is_live


def test_a_notice_above_the_header_may_retire_a_role(project):
    text = project.role().read_text()
    project.write(".claude/agents/old-scout.md", f"> Deprecated: kept for history.\n\n{text}")
    assert loud(project) == []


def test_a_project_inside_a_clients_folder_is_checked_only_if_it_is_named(project):
    project.role()
    project.write(".claude/kit/cli/.claude/agents/broken.md", "You are broken.\n")
    assert ".claude/kit/cli/ looks like a copy" in project.ok("lint").err
    assert "unloadable-role" in project.run("lint", ".claude/kit/cli").out
