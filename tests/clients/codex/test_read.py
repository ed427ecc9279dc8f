"""Tests that lint reads role files the way Codex does."""

import pytest
from support.rules import WHEN
from support.samples import needs_posix


@pytest.mark.parametrize(
    ("extra", "expected_text"),
    [("tools = ['Read']", "no list of tools"), ("sandbox_mode = 'readonly'", "`read-only`")],
)
def test_codex_drops_a_role_with_one_invalid_key(project, extra, expected_text):
    project.write(
        ".codex/agents/a.toml", f"name = 'a'\ndescription = '{WHEN}'\n{extra}\ndeveloper_instructions = 'x'\n"
    )
    (finding,) = project.findings("unloadable-role")
    assert finding["line"] == 3 and expected_text in finding["help"]


@needs_posix
def test_codex_drops_a_linked_role_and_loads_one_registered_in_its_settings(project):
    project.write("a.toml", f"name = 'a'\ndescription = '{WHEN}'\ndeveloper_instructions = 'x'\n")
    project.write(".codex/agents/old.toml", "developer_instructions = 'x'\n")
    project.write(".codex/config.toml", "[agents]\nmax_depth = 0\n[agents.old]\nconfig_file = 'agents/old.toml'\n")
    (project.root / ".codex/agents/a.toml").symlink_to("../../a.toml")
    assert [finding["path"] for finding in project.findings("unloadable-role")] == [".codex/agents/a.toml"]
    assert [finding["line"] for finding in project.findings("delegation-disabled")] == [2]
