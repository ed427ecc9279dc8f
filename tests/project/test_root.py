"""Which folder is the project root when a command runs in a subfolder."""

import pytest
from support.samples import GATE

SPEC = GATE.replace("roles:", "delegation: AGENTS.md\nroles:")


def listed_roles(project, cwd):
    return [row["name"] for row in project.ok("list", "--format", "json", cwd=cwd).json["roles"]]


@pytest.mark.parametrize("folder", [".claude/agents", ".codex/agents"])
@pytest.mark.parametrize("leftover", [None, ".gitkeep", "README.md"])
def test_an_agents_folder_without_roles_does_not_make_a_nested_project(project, folder, leftover):
    project.render(SPEC)
    (project.root / "web" / folder).mkdir(parents=True)
    if leftover:
        project.write(f"web/{folder}/{leftover}", "")
    assert "up to date" in project.ok("render", "--check", cwd="web").out
    assert listed_roles(project, "web") == ["executor", "verifier", "scout"]
    assert "Checked 3 roles" in project.ok("lint", cwd="web").out
    project.ok("audit", cwd="web")


def test_a_subfolder_with_its_own_roles_is_a_nested_project(project):
    project.render(SPEC)
    project.at(project.root / "web").role("styler")
    assert listed_roles(project, "web") == ["styler"]
