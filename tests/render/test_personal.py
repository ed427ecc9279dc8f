"""`render --user`."""

from pathlib import Path

import pytest
from support.samples import GATE

SPEC = "../config/rolegen/rolegen.yaml"


def test_personal_roles_go_to_each_user_folder_and_other_files_are_kept(project, monkeypatch):
    home, dotfiles = project.at(Path.home()), project.at(project.root.with_name("dotfiles"))
    monkeypatch.setenv("CODEX_HOME", str(dotfiles.root))
    home.role("scout", "Mine.")
    home.role("other")
    project.write(SPEC, GATE)
    assert "was not written by rolegen" in project.run("render", "--user").err and dotfiles.snapshot() == {}
    assert project.run("render", "--user", "--check").code == 1
    project.ok("render", "--user", "--force")
    project.ok("render", "--user", "--check")
    assert "agents/scout.toml" in dotfiles.snapshot() and ".cursor/agents/scout.md" in home.snapshot()
    project.write(SPEC, "roles: {}\n")
    project.ok("render", "--user")
    assert list(home.snapshot()) == [".claude/agents/other.md"] and project.snapshot() == {}


@pytest.mark.parametrize(("text", "message"), [(None, "found no"), (GATE + "enforce: true\n", "rolegen.yaml:16")])
def test_bad_input_writes_nothing(project, text, message):
    if text:
        project.write(SPEC, text)
    result = project.run("render", "--user")
    assert result.code == 2 and message in result.err and not Path.home().exists()


def test_a_role_of_a_newer_release_is_not_overwritten(project):
    home = project.at(Path.home())
    project.write(SPEC, GATE)
    project.ok("render", "--user")
    home.edit(".claude/agents/scout.md", "release:", "release:99")
    project.write(SPEC, GATE.replace("Look.", "Listen."))
    before = home.snapshot()
    assert "upgrade rolegen" in project.run("render", "--user", "--force").err and home.snapshot() == before
