import pytest
from support.linting import SCOUT


@pytest.mark.parametrize("is_repository", [True, False])
def test_gitignore_paths_and_plugins(project, is_repository):
    project.role(description="Scout")
    ignored = project.write("tmp/.claude/agents/x.md", "---\nname: x\ndescription: X\ntools: Read\n---\nGo.\n")
    project.write("kit/agents/y.md", ignored.read_text())
    project.write(".gitignore", "tmp/\n")
    if is_repository:
        project.commit()
    for paths, found in [((), SCOUT), ((".",), SCOUT), (("kit",), "kit/agents/y.md"), ((ignored,), "tmp/")]:
        (finding,) = project.findings(None, *paths)
        assert finding["path"].startswith(found)
    assert project.findings(None, ".gitignore") == []
