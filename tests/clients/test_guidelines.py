"""What each client's main agent reads, and that the delegation block is part of it."""

import pytest
from support.guidelines import CASES, words_in
from support.samples import DONE

from rolegen.project.load import whole_project

LONG = "".join(f"Module {number} keeps its settings beside its code, in one file.\n" for number in range(700))


def render(project, targets, delegation):
    role = f"verifier: {{kind: verifier, description: {DONE}, write: docs/review-*.md, prompt: Check.}}"
    project.render(f"version: 1\ntargets: [{targets}]\ndelegation: [{delegation}]\nroles:\n  {role}\n")


def text(project, client, local=False):
    return whole_project(project.workspace, local).main_agent_text(client).text


def reported(project):
    return [(found["severity"], found["message"].rpartition(": ")[2]) for found in project.findings("never-delegated")]


@pytest.mark.parametrize(("client", "files", "expected"), CASES)
def test_what_is_loaded(project, client, files, expected):
    for path, content in files.items():
        project.write(path, content)
    assert words_in(text(project, client)) == set(expected.split())


@pytest.mark.parametrize("start", ["", "# Notes\n\nAbout.\n\n## Modules\n", "---\na: b\n---\n"])
def test_the_block_goes_where_codex_reads_it_and_is_removed_cleanly(project, start):
    project.write("AGENTS.md", start + LONG)
    render(project, "codex", "AGENTS.md")
    assert "rolegen:end" in text(project, "codex") and project.read("AGENTS.md").startswith(start[:9])
    project.ok("render", "--check")
    render(project, "codex", "")
    assert project.read("AGENTS.md") == start + LONG


def test_a_block_that_is_pushed_past_the_limit_is_reported_and_moved(project):
    render(project, "codex", "AGENTS.md")
    project.write("AGENTS.md", LONG + "\n" + project.read("AGENTS.md"))
    assert reported(project) == [("warning", "Codex reads only the first 32,768 bytes of AGENTS.md")]
    assert project.run("render", "--check").code == 1
    project.ok("render")
    assert reported(project) == [] and project.read("AGENTS.md").endswith("-->\n\n" + LONG)


def test_the_limit_is_shared_with_the_folders_above(project):
    project.write("AGENTS.md", LONG)
    project.commit()
    inner = project.at(project.root / "web")
    render(inner, "codex", "AGENTS.md")
    assert reported(inner) == [("warning", "Codex reads only the first 0 bytes of AGENTS.md")]


@pytest.mark.parametrize(
    ("client", "other", "expected"),
    [
        ("codex", "AGENTS.override.md", [("warning", "Codex reads AGENTS.override.md in place of AGENTS.md")]),
        ("claude", "CLAUDE.md", [("warning", "Claude Code reads CLAUDE.md in place of AGENTS.md")]),
        ("gemini", "GEMINI.md", [("note", "Gemini CLI does not load AGENTS.md")]),
        ("opencode", "CLAUDE.md", []),
    ],
)
def test_a_block_that_another_file_hides(project, client, other, expected):
    project.write(other, "Be brief.\n")
    render(project, client, "AGENTS.md")
    assert reported(project) == expected
    render(project, client, f"AGENTS.md, {other}")
    assert reported(project) == []


def test_an_ignored_personal_file_counts_only_locally(project):
    project.write(".gitignore", "AGENTS.override.md\n")
    project.write("AGENTS.override.md", "Be brief.\n")
    project.commit()
    render(project, "codex", "AGENTS.md")
    assert reported(project) == [] and text(project, "codex", local=True) == "Be brief.\n"


def test_a_client_that_follows_no_import_keeps_its_own_list(project):
    project.write("AGENTS.md", "@CLAUDE.md\n")
    project.write("CLAUDE.md", "Be brief.\n")
    render(project, "claude, codex", "AGENTS.md, CLAUDE.md")
    assert "`verifier`" in text(project, "codex") and "`verifier`" in text(project, "claude")


def test_a_mention_past_the_limit_does_not_count(project):
    role = f'name = "verifier"\ndescription = "{DONE}"\ndeveloper_instructions = "Reply `verdict: PASS` first."\n'
    project.write(".codex/agents/verifier.toml", role)
    project.write("AGENTS.md", LONG + "Spawn `verifier` at the end.\n")
    assert "only the first 32,768 bytes" in reported(project)[0][1]
    project.write(".codex/config.toml", "project_doc_max_bytes = 65536\n")
    assert reported(project) == []


def test_unusable_globs_in_the_settings_are_skipped(project):
    project.write("AGENTS.md", "Be brief.")
    project.write(".claude/settings.json", '{"claudeMdExcludes": ["**/[z-a]", 3]}')
    project.write("opencode.json", '{"instructions": ["[z-a]", "", "../*", "https://example.com/a.md"]}')
    assert text(project, "claude") == text(project, "opencode") == "Be brief."
