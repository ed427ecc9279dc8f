"""`import --update` copies hand edits of generated files into the spec."""

import pytest
from support.samples import GATE

CLAUDE, CODEX = ".claude/agents/executor.md", ".codex/agents/executor.toml"
SPEC = "# Ours.\n" + GATE.replace("  verifier:", "  # The gate.\n  verifier:") + "enforce: true  # always\n"


def update_and_render(project, *args):
    project.ok("import", "--update", *args)
    project.ok("render")
    project.ok("render", "--check")


def test_edits_and_new_roles_reach_every_client_and_comments_stay(project):
    project.render(SPEC)
    project.edit(CLAUDE, "Build it.", "Build it well.")
    project.edit(CLAUDE, "model: inherit", "model: opus\ncolor: red")
    project.write(CLAUDE, project.read(CLAUDE) + "\nNever push.\n")
    project.edit(CODEX, "is ready", "is quite ready")
    project.role("helper")
    before = project.snapshot()
    assert "+      Build it well." in project.ok("import", "--update", "--dry-run").out and project.snapshot() == before
    update_and_render(project)
    assert "Build it well.\n\nNever push.\n\n## Write zone" in project.read(CODEX)
    assert all(text in project.read(CLAUDE) for text in ("quite ready", "model: opus", "color: red"))
    spec = project.read("rolegen.yaml")
    expected_order = ["# Ours.", "executor:", "# The gate.", "verifier:", "helper:", "# always"]
    assert sorted(expected_order, key=spec.index) == expected_order and "hooks" not in spec


def test_copies_that_differ_are_shown_and_nothing_changes(project):
    project.render(SPEC)
    project.edit(CLAUDE, "Build it.", "Build it fast.")
    project.edit(CODEX, "Build it.", "Build it slowly.")
    project.role("helper")
    before, result = project.snapshot(), project.run("import", "--update")
    assert result.code == 2 and "+Build it fast." in result.out and "+Build it slowly." in result.out
    assert project.snapshot() == before
    update_and_render(project, "--prefer", "codex")
    assert "slowly" in project.read(CLAUDE)


@pytest.mark.parametrize(
    ("path", "old", "new", "message"),
    [
        (CLAUDE, "`src/**`", "`lib/**`", "a line that rolegen writes"),
        (CLAUDE, "name: executor", "name: maker", "cannot be renamed"),
        (".claude/agents/scout.md", "Write, Edit, ", "", "cannot represent this edit"),
        (CODEX, "name =", "name ==", "TOML"),
    ],
)
def test_an_edit_that_the_spec_cannot_represent_is_refused(project, path, old, new, message):
    project.render(SPEC)
    project.edit(path, old, new)
    before, result = project.snapshot(), project.run("import", "--update")
    assert result.code == 2 and message in result.err and path in result.err and project.snapshot() == before


def test_a_later_change_of_the_spec_is_not_undone(project):
    project.render(SPEC)
    project.edit(CLAUDE, "Build it.", "Build it well.")
    project.edit("rolegen.yaml", "is ready", "is framed")
    assert "both this file and the spec" in project.run("import", "--update").err
    project.write("rolegen.yaml", SPEC)
    project.ok("render", "--force")
    project.commit()  # the unedited file can then be read from git
    project.edit(CLAUDE, "Build it.", "Build it well.")
    project.edit("rolegen.yaml", "is ready", "is framed")
    update_and_render(project)
    assert "is framed" in project.read(CLAUDE) and "Build it well." in project.read(CODEX)


def test_prompt_text_that_other_roles_share_is_not_changed(project):
    project.write("common.md", "Shared.\n")
    project.write("own.md", "---\ntitle: x\n---\nOwn.\n")
    project.render("""\
        defaults: {description: Use when asked., write: none}
        roles:
          a: {prompt: [{file: own.md}, {file: common.md}]}
          b: {prompt: [Two., {file: common.md}]}
          c: {extends: b}
        """)
    project.edit(".claude/agents/a.md", "Own.", "Mine.")
    project.edit(".claude/agents/c.md", "Shared.", "Shared.\n\nMore.")
    update_and_render(project)
    assert (project.read("own.md"), project.read("common.md")) == ("---\ntitle: x\n---\nMine.\n", "Shared.\n")
    assert "More." in project.read(".codex/agents/c.toml") and "More." not in project.read(".codex/agents/b.toml")
    assert "inherit: prompt" in project.read("rolegen.yaml")


def test_the_baseline_survives_an_import(project):
    project.role("a", description="Code builder", header="")
    project.ok("lint", "--write-baseline")
    project.role("b", description="Code reader")
    project.ok("import")
    project.ok("render")
    assert {(found["rule"], found["role"]) for found in project.findings()} == {("title-description", "b")}
