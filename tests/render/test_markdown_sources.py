"""A Markdown file as a role's source, and the keys that limit what `render` adds."""

import pytest

ROLE = "---\ndescription: Use when a job has failed.\nwrite: none\n---\n\n# Triage\n\nFind the first error.\n"
SPEC = "version: 1\ninclude: [roles/*.md]\n"


@pytest.mark.parametrize("text", [ROLE.encode(), b"\xef\xbb\xbf" + ROLE.replace("\n", "\r\n").encode()])
def test_the_header_has_the_keys_and_the_body_is_the_prompt(project, text):
    project.write("roles/triage.md", text)
    project.render(SPEC)
    for path in (".claude/agents/triage.md", ".cursor/agents/triage.md", ".codex/agents/triage.toml"):
        assert "# Triage\n\nFind the first error.\n" in project.read(path)
    assert project.findings() == [found for found in project.findings() if found["severity"] == "note"]


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("write: none", "write: none\ntools: Read", "roles/triage.md:4:1: error: unknown key `tools`"),
        ("write: none", "write: none\nprompt: Go.", "roles/triage.md:4:1: error: the file has both"),
        ("---\ndescription", "description", "roles/triage.md:1:1: error: this file has no header"),
        ("a job has", "a job: has", "roles/triage.md:2:"),
    ],
)
def test_a_mistake_names_its_line(project, old, new, error):
    project.write("roles/triage.md", ROLE.replace(old, new))
    project.write("rolegen.yaml", SPEC)
    result = project.run("render")
    assert result.code == 2 and error in result.err


def test_a_finding_points_into_the_body(project):
    project.write("roles/triage.md", ROLE + "Save the result to `out/log.md`.\n")
    project.render(SPEC)
    assert [(found["path"], found["line"]) for found in project.findings("unwritable-verdict")] == [
        ("roles/triage.md", 9)
    ]


def test_a_hand_edit_goes_back_into_the_source(project):
    project.write("roles/triage.md", ROLE)
    project.render(SPEC)
    project.edit(".claude/agents/triage.md", "first error", "last error")
    project.edit(".claude/agents/triage.md", "a job", "a build")
    project.ok("import", "--update")
    assert project.read("roles/triage.md") == ROLE.replace("first", "last").replace("a job", "a build")


def test_a_source_is_never_overwritten(project):
    project.write(".claude/agents/triage.md", ROLE)
    project.write("rolegen.yaml", "include: .claude/agents/*.md\n")
    assert (
        "a role's source" in project.run("render", "--force").err and project.read(".claude/agents/triage.md") == ROLE
    )


def test_a_fresh_clone_passes_when_git_ignores_the_generated_files(project):
    project.write(".gitignore", ".claude/\n.cursor/\n.codex/\n")
    project.write("roles/triage.md", ROLE)
    project.commit()
    project.render(SPEC)
    project.commit()
    project.git("clean", "-fdxq")
    project.ok("lint")
    project.ok("render", "--check")
    project.ok("render")
    project.edit("roles/triage.md", "first", "last")
    assert project.run("render", "--check").code == 1


def test_sections_can_be_turned_off(project):
    project.write("roles/triage.md", "---\ndescription: Use.\nwrite: none\nsections: false\n---\n確認してください。\n")
    project.render(SPEC)
    text = project.read(".claude/agents/triage.md")
    assert text.endswith("---\n\n確認してください。\n") and "disallowedTools" in text


def test_a_role_that_is_kept_as_written_gets_only_what_is_spelled_out(project):
    project.write("RULES.md", "Be brief.\n")
    project.write("roles/triage.md", ROLE.replace("write: none", "write: none\nas_written: claude\nrules: RULES.md"))
    said = project.render(SPEC).out
    text = project.read(".claude/agents/triage.md")
    assert "RULES.md" in text and not any(word in text for word in ("disallowedTools", "model:", "Write zone"))
    assert "readonly: true" in project.read(".cursor/agents/triage.md")
    assert "On Claude Code, Codex the write zone is not enforced" in said
