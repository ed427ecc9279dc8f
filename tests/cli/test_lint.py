"""The arguments of `rolegen lint`."""

import pytest


@pytest.mark.parametrize("mistyped", [".codex/agnets", ".claude/agents/scuot.md", "agnets/"])
def test_a_mistyped_path_is_not_treated_as_the_baseline(project, mistyped):
    project.role(description="Scout")
    before = project.snapshot()
    result = project.run("lint", "--write-baseline", mistyped)
    assert result.code == 2 and f"{mistyped.rstrip('/')} does not exist" in result.err
    assert project.snapshot() == before


def test_a_json_file_after_the_flag_is_the_baseline(project):
    project.role(description="Scout")
    project.ok("lint", "--write-baseline", "known.json")
    assert project.findings(None, "--baseline", "known.json") == []
