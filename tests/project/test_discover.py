"""Which role files lint finds for the paths on its command line."""

import pytest
from support.linting import SCOUT


@pytest.mark.parametrize("is_repository", [True, False])
def test_ignored_and_loose_role_files_are_linted_only_when_named(project, is_repository):
    project.role(description="Scout")
    ignored = project.write("tmp/.claude/agents/x.md", "---\nname: x\ndescription: X\ntools: Read\n---\nGo.\n")
    project.write("kit/agents/y.md", ignored.read_text())
    project.write(".gitignore", "tmp/\n")
    if is_repository:
        project.commit()
    cases = [([], SCOUT), (["."], SCOUT), (["kit"], "kit/agents/y.md"), ([ignored], "tmp/")]
    for arguments, expected_path in cases:
        (finding,) = project.findings(None, *arguments)
        assert finding["path"].startswith(expected_path)
    assert project.findings(None, ".gitignore") == []
