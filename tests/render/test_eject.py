"""`eject` leaves plain role files, and nothing of ours."""

import json

import pytest
from support.samples import GATE, corpus, needs_shared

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
    return {(file.client, file.name): file for file in whole_project(root).files if file.loads}


@needs_shared
@pytest.mark.parametrize("repository", corpus())
def test_public_roles_come_back_as_they_were_read(project, repository):
    for row in corpus()[repository]:
        project.write(row["path"], row["text"].encode())
    before = as_read(project.root)
    result = project.run("import")
    if not (project.root / "rolegen.yaml").exists():
        return
    project.ok("render")
    project.ok("eject")
    (project.root / "rolegen.yaml").unlink()
    after = as_read(project.root)
    for key, old in before.items():
        new = after[key]
        was_told = f"{old.name}: " in result.out
        assert new.description.split() == old.description.split() or was_told
        assert " ".join(old.prompt.text.split()) in " ".join(new.prompt.text.split()) or was_told
        assert (new.can_edit, new.has_shell) == (old.can_edit, old.has_shell) or was_told
