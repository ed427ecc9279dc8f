"""What lint prints: one finding for each mistake, notes as counts, and what it could not check."""

import sys

import pytest
from support.rules import WHEN

from rolegen.cli import common
from rolegen.project import history


@pytest.mark.parametrize(
    ("rule", "header", "body", "places"),
    [
        ("unknown-tool", "tools: Read, codebase, fetch, usages", "Look.", 90),
        ("unknown-key", "tools: Read\nmodle: opus", "Look.", 30),
        ("ineffective-restriction", "tools: Bash(git log:*), Bash(git diff:*)", "Look.", 60),
        ("broken-reference", "tools: Read", "Read `docs/plan.md` first.", 30),
    ],
)
def test_a_mistake_in_thirty_roles_is_one_finding_for_each_cause(project, rule, header, body, places):
    for number in range(30):
        project.role(f"r{number}", body, header, WHEN)
    findings = project.findings(rule)
    assert len(findings) <= 2 and sum(1 + len(found["related"]) for found in findings) == places
    assert len(project.run("lint", "--select", rule).out.splitlines()) < 60


def test_a_fix_and_a_baseline_apply_to_each_repeat(project):
    project.role("a", header="tools: Read\nmodle: opus")
    project.role("b", header="tools: Read\nmodle: opus")
    project.ok("lint", "--write-baseline")
    project.role("c", header="tools: Read\nmodle: opus")
    assert [(found["role"], found["related"]) for found in project.findings("unknown-key")] == [("c", [])]
    project.run("lint", "--fix", "--unsafe-fixes")
    assert all("model: opus" in project.read(f".claude/agents/{name}.md") for name in "abc")


def test_a_role_with_no_valid_tool_is_not_also_told_that_it_has_no_shell(project):
    project.role("a", "Run `make test`. Save the result to `out/a.md`.", "tools: read_file, run_command", WHEN)
    assert {found["rule"] for found in project.findings() if found["severity"] != "note"} == {"unknown-tool"}


@pytest.mark.parametrize("asked", [["--notes"], ["--select", "unknown-key"], ["--fail-on", "note"]])
def test_notes_are_one_line_unless_they_are_asked_for(project, asked):
    project.role(header="tools: Read\ncategory: data", description=WHEN)
    assert project.ok("lint").out == "Notes: 1 unknown-key. --notes shows them.\nChecked 1 role: 1 note.\n"
    assert "note[unknown-key]" in project.run("lint", *asked).out


@pytest.mark.parametrize(
    "path",
    [
        ".claude/agents/_archive/a.md",
        ".claude/agents/a.old.md",
        ".claude/agents/a copy.md",
        "backups/.claude/agents/a.md",
        "web.bak/.claude/agents/a.md",
    ],
)
def test_a_backup_is_checked_only_if_it_is_named(project, path):
    project.role(description=WHEN)
    project.write(path, "---\nname: a\ndescription: Log reader\ntools: Read\n---\nLook.\n")
    assert "archive" in project.ok("lint", "--ignore", "unloadable-role").err
    assert [found["path"] for found in project.findings("title-description", path)] == [path]


@pytest.mark.parametrize("path", ["session-backup/.claude/agents/a.md", ".claude/agents/archive-keeper.md"])
def test_a_role_about_backups_is_checked(project, path):
    project.role(description=WHEN)
    project.write(path, "---\nname: a\ndescription: Log reader\ntools: Read\n---\nLook.\n")
    assert [found["path"] for found in project.findings("title-description")] == [path]


@pytest.mark.parametrize(
    ("manifest", "role"),
    [
        ("README.md", "agents/a.agent.md"),
        ("plugins/logs/plugin.json", "plugins/logs/agents/a.agent.md"),
        ("plugins/logs/.github/plugin/plugin.json", "plugins/logs/agents/a.md"),
        ("logs/.cursor-plugin/plugin.json", "logs/agents/a.md"),
    ],
)
def test_published_roles_are_found(project, manifest, role):
    project.write(manifest, '{"name": "logs"}')
    project.write(role, "---\nname: verifier\ndescription: Log reader\n---\nLook.\n")
    project.write("agents/README.md", "Our Python agents.\n")
    assert [found["path"] for found in project.findings("title-description")] == [role]
    assert project.findings("unloadable-role") == []


def test_a_codex_prompt_in_a_file_of_its_own_is_checked(project):
    project.write(".codex/config.toml", f"[agents.a]\ndescription = '{WHEN}'\nconfig_file = './agents/a.toml'\n")
    project.write(".codex/agents/a.toml", "name = 'a'\nmodel_instructions_file = './a.md'\n")
    project.write(".codex/agents/a.md", "Look.\nRead `docs/plan.md` first.\n")
    assert [(found["path"], found["line"]) for found in project.findings("broken-reference")] == [
        (".codex/agents/a.md", 2)
    ]


@pytest.mark.parametrize(
    ("format", "expected"), [("json", '"line": 3'), ("github", "::error"), ("sarif", '"startLine": 3')]
)
def test_an_invalid_spec_is_reported_in_the_format_that_was_asked_for(project, format, expected):
    project.write("rolegen.yaml", "version: 1\nroles:\n  v: {kind: verifer, description: d, write: none, prompt: p}\n")
    result = project.run("lint", "--format", format)
    assert result.code == 2 and expected in result.out and "verifer" in result.out


def test_the_history_limit_is_said(project, monkeypatch):
    project.role(description=WHEN)
    for _ in range(3):
        project.commit()
    assert project.ok("lint").err == ""
    monkeypatch.setattr(history, "MAX_COMMITS", 2)
    monkeypatch.setattr(history, "MAX_COMMITS", 2)
    result = project.ok("lint", "--format", "json")
    assert "only the last 2 commits" in result.err and "only the last 2 commits" in result.json["skipped"][0]


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_is_shown_only_on_a_terminal(capsys, monkeypatch, is_terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setattr(common, "_DELAY_SECONDS", 0)
    shown = ""
    with common.progress("Checking") as show:
        show("twin-drift")
        while is_terminal and "twin-drift" not in shown:
            shown += capsys.readouterr().err
    assert (shown + capsys.readouterr().err).endswith("\r\x1b[K") == is_terminal
