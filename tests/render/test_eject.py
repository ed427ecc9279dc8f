"""`eject` keeps plain role files, and removes everything else that rolegen generated."""

import json

import pytest
from support.samples import GATE, corpus, needs_shared

from rolegen.core.workspace import Workspace
from rolegen.project.load import whole_project

USER_HOOK = {"Stop": [{"hooks": [{"type": "command", "command": "make check"}]}]}


def test_eject_removes_markers_hooks_and_guard_and_keeps_the_users_content(project):
    settings = json.dumps({"hooks": USER_HOOK}, indent=2) + "\n"
    project.write(".claude/settings.json", settings)
    project.write("AGENTS.md", "# Ours\n")
    spec = GATE.replace("prompt: Look.", f"prompt: Look.\n    claude: {json.dumps({'hooks': USER_HOOK})}")
    project.render(spec + "enforce: true\ndelegation: [AGENTS.md, CLAUDE.md]\n")
    project.edit(".claude/agents/executor.md", "Build it.", "Build it by hand.")
    before = project.snapshot()
    assert "would no longer be enforced" in project.ok("eject", "--dry-run").out and project.snapshot() == before
    assert "`executor` will no longer be enforced on Claude Code, Cursor, Codex" in project.ok("eject").out
    after = project.snapshot()
    assert [path for path, data in after.items() if b"rolegen" in data or path.startswith(".rolegen")] == []
    assert project.read(".claude/settings.json") == settings and after["rolegen.yaml"] == before["rolegen.yaml"]
    assert "by hand" in project.read(".claude/agents/executor.md")
    assert "make check" in project.read(".claude/agents/scout.md")
    assert project.read("AGENTS.md").startswith("# Ours\n\n## Delegation") and "@AGENTS.md" in project.read("CLAUDE.md")
    (project.root / "rolegen.yaml").unlink()
    assert [found for found in project.findings() if found["severity"] == "error"] == []


def loaded_roles(root):
    """Return the role files that load, by client and name."""
    return {(file.client, file.name): file for file in whole_project(Workspace(root)).files if file.loads}


def words(text):
    """Return text with normalised spacing and without `../`, because relative links differ by client."""
    return " ".join(text.replace("../", "").split())


def words_of_description(file):
    return words(file.description).strip("\"'")


def permissions(file):
    return file.can_edit, file.has_shell


@needs_shared
@pytest.mark.parametrize("repository", corpus())
def test_public_roles_are_unchanged_by_import_render_and_eject(project, repository):
    for row in corpus()[repository]:
        project.write(row["path"], row["text"].encode())
    before = loaded_roles(project.root)
    project.run("import")
    if not (project.root / "rolegen.yaml").exists():
        pytest.skip("it has no role that loads")
    project.ok("render")
    project.ok("eject")
    (project.root / "rolegen.yaml").unlink()
    after = loaded_roles(project.root)
    for (client, name), old in before.items():
        new = after[client, name]
        # Import merges twins (one role's files for different clients), so the result may match any of them.
        twins = [file for file in before.values() if file.name == name]
        for aspect in (words_of_description, permissions):
            assert aspect(new) in map(aspect, twins), name
        assert any(words(twin.prompt.text) in words(new.prompt.text) for twin in twins), name
        assert new.values.get("model", "inherit") == old.values.get("model", "inherit")


def test_a_broken_header_is_refused_at_its_line(project):
    project.render(GATE + "enforce: true\n")
    project.edit(".claude/agents/scout.md", "name: scout", "name: scout: x")
    before, result = project.snapshot(), project.run("eject")
    assert result.code == 2 and ".claude/agents/scout.md:3:" in result.err and project.snapshot() == before
    assert "3 | name: scout: x" in result.err
