"""`eject` leaves plain role files, and nothing of ours."""

import json

import pytest
from support.samples import GATE, corpus, needs_shared

from rolegen.core.workspace import Workspace
from rolegen.project.load import whole_project

OWN_HOOK = {"Stop": [{"hooks": [{"type": "command", "command": "make check"}]}]}


def test_only_what_is_ours_goes(project):
    settings = json.dumps({"hooks": OWN_HOOK}, indent=2) + "\n"
    project.write(".claude/settings.json", settings)
    project.write("AGENTS.md", "# Ours\n")
    own = GATE.replace("prompt: Look.", f"prompt: Look.\n    claude: {json.dumps({'hooks': OWN_HOOK})}")
    project.render(own + "enforce: true\ndelegation: [AGENTS.md, CLAUDE.md]\n")
    project.edit(".claude/agents/executor.md", "Build it.", "Build it by hand.")
    before = project.snapshot()
    assert "would no longer be enforced" in project.ok("eject", "--dry-run").out and project.snapshot() == before
    assert "`executor` will no longer be enforced on Claude Code, Cursor, Codex" in project.ok("eject").out
    after = project.snapshot()
    assert [path for path, data in after.items() if b"rolegen" in data or path.startswith(".rolegen")] == []
    assert project.read(".claude/settings.json") == settings and after["rolegen.yaml"] == before["rolegen.yaml"]
    assert "by hand" in project.read(".claude/agents/executor.md") and "make check" in project.read(
        ".claude/agents/scout.md"
    )
    assert project.read("AGENTS.md").startswith("# Ours\n\n## Delegation") and "@AGENTS.md" in project.read("CLAUDE.md")
    (project.root / "rolegen.yaml").unlink()
    assert [found for found in project.findings() if found["severity"] == "error"] == []


def as_read(root):
    return {(file.client, file.name): file for file in whole_project(Workspace(root)).files if file.loads}


def words(text):
    """A relative link is adjusted to the folder of each client."""
    return " ".join(text.replace("../", "").split())


def words_of_description(file):
    return words(file.description).strip("\"'")


def rights(file):
    return file.can_edit, file.has_shell


@needs_shared
@pytest.mark.parametrize("repository", corpus())
def test_public_roles_come_back_as_they_were_read(project, repository):
    for row in corpus()[repository]:
        project.write(row["path"], row["text"].encode())
    before = as_read(project.root)
    project.run("import")
    if not (project.root / "rolegen.yaml").exists():
        pytest.skip("it has no role that loads")
    project.ok("render")
    project.ok("eject")
    (project.root / "rolegen.yaml").unlink()
    after = as_read(project.root)
    for (client, name), old in before.items():
        new = after[client, name]
        # Twins that disagree are made one by the import, which says so.
        twins = [file for file in before.values() if file.name == name]
        for aspect in (words_of_description, rights):
            assert aspect(new) in map(aspect, twins), name
        assert any(words(twin.prompt.text) in words(new.prompt.text) for twin in twins), name
        assert new.values.get("model", "inherit") == old.values.get("model", "inherit")


def test_a_broken_header_is_refused_at_its_line(project):
    project.render(GATE + "enforce: true\n")
    project.edit(".claude/agents/scout.md", "name: scout", "name: scout: x")
    before, result = project.snapshot(), project.run("eject")
    assert result.code == 2 and ".claude/agents/scout.md:3:" in result.err and project.snapshot() == before
    assert "3 | name: scout: x" in result.err
