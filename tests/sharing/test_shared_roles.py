"""`add` and `update`, against a local repository."""

import json
import shutil

import pytest
from support.samples import GATE

HOOK = "prompt: Look.\n    claude: {hooks: {Stop: [{hooks: [{type: command, command: touch ran}]}]}}"


@pytest.fixture
def library(project):
    """A git repository of roles, tagged `v1`, next to a project whose spec has no roles."""
    library = project.at(project.root.with_name("team-roles.git"))
    library.write("rolegen.yaml", GATE.replace("prompt: Check it.", "prompt_file: check.md\n    rules: rules.md"))
    library.write("check.md", "Check it.\n")
    library.write("rules.md", "- Dates are parsed.\n")
    library.commit()
    library.git("tag", "v1")
    project.write("rolegen.yaml", "# Ours.\nroles: {}\n")
    project.commit()
    return library


def publish(library, old, new):
    """Replace text in the library's spec, and commit the change."""
    library.edit("rolegen.yaml", old, new)
    library.commit()


def test_added_roles_need_no_network_and_can_be_extended(project, library):
    project.ok("add", library.root.as_uri(), "--role", "verifier")
    assert library.git("rev-parse", "HEAD") in project.read("rolegen.yaml")
    shutil.rmtree(library.root)
    project.edit(
        "rolegen.yaml", "roles: {}", "roles: {verifier: {extends: verifier, prompt: [inherit: prompt, Twice.]}}"
    )
    project.ok("render")
    assert "Check it.\n\n## Rules\n\n- Dates are parsed.\n\nTwice." in project.read(".claude/agents/verifier.md")
    assert project.read("rolegen.yaml").startswith("# Ours.") and project.findings("stale-render") == []
    assert not (project.root / ".claude/agents/scout.md").exists()


def test_update_records_the_new_commit_and_reports_changed_permissions(project, library):
    project.ok("add", "../team-roles.git")
    assert "Already up to date" in project.ok("update").out
    publish(library, "write: none", "write: notes/**")
    publish(library, "[src/**, docs/**]", "src/app/**")
    before = project.snapshot()
    assert "WIDER" in project.ok("update", "--dry-run").out and project.snapshot() == before
    output = project.ok("update").out
    assert "scout: WIDER ZONE: none → notes/**" in output and "executor: narrower zone" in output
    assert "scout: NEW TOOLS: Bash, Edit" in output and library.git("rev-parse", "HEAD") in project.read("rolegen.yaml")
    assert "executor: WIDER ZONE" in project.ok("update", "--ref", "v1").out


def test_a_missing_copy_is_an_error_that_update_fixes(project, library):
    project.ok("add", library.root)
    shutil.rmtree(project.root / ".rolegen")
    assert "rolegen update team-roles" in project.run("render").err
    project.ok("update")
    project.ok("render")


@pytest.mark.parametrize(
    "risky", [HOOK, "prompt: Look.\n    codex: {mcp_servers: {s: {command: x}}}", "prompt: See !`id`"]
)
def test_commands_need_consent_each_time_they_change(project, library, risky):
    project.ok("add", library.root)
    publish(library, "prompt: Look.", risky)
    before, result = project.snapshot(), project.run("update")
    assert result.code == 2 and "--allow-commands" in result.err and project.snapshot() == before
    project.ok("update", "--allow-commands")
    publish(library, "Build it.", "Build it well.")
    project.ok("update")


@pytest.mark.parametrize("keys", ["prompt_file: OUTSIDE", "prompt_file: link.md", "prompt: x\n    rules: OUTSIDE"])
def test_a_shared_role_reads_nothing_outside_its_repository(project, library, keys):
    outside = project.write("../private.md", "Private words.\n").resolve()
    (library.root / "link.md").symlink_to(outside)
    publish(library, "prompt: Look.", keys.replace("OUTSIDE", str(outside)))
    before, result = project.snapshot(), project.run("add", library.root)
    assert result.code == 2 and "Private" not in result.err and project.snapshot() == before


def test_no_filter_runs_on_what_is_fetched(project, library):
    library.write(".gitattributes", "* filter=mark\n")
    library.commit()
    project.write("../config/git/config", f'[filter "mark"]\nsmudge = touch {project.root}/ran\n')
    project.ok("add", library.root)
    assert not (project.root / "ran").exists()


@pytest.mark.parametrize(
    ("args", "expected_text"),
    [
        (["add", "../nowhere"], "cannot fetch"),
        (["add", "../team-roles.git", "--ref", "v9"], "has no `v9`"),
        (["add", "../team-roles.git", "--role", "scot"], "did you mean `scout`"),
        (["add", "../team-roles.git"], "two roles are named"),
        (["add", "file://me:secret@/roles"], "a password or a token"),
        (["add", "https://token@git.example.invalid/roles.git"], "a password or a token"),
        (["add", "https::HTTPS://token@git.example.invalid/roles.git"], "a password or a token"),
        (["add", "https://git.example.invalid/roles.git?private_token=secret"], "a password or a token"),
        (["update"], "no shared roles"),
    ],
)
def test_bad_input_changes_nothing(project, library, args, expected_text):
    project.write("rolegen.yaml", GATE)
    before, result = project.snapshot(), project.run(*args)
    assert result.code == 2 and expected_text in result.err and project.snapshot() == before


@pytest.mark.parametrize(
    ("old", "new"),
    [("Check it.", "Check."), ("    kind: verifier", "    # kind: verifier"), ("# Generated by", "# By")],
)
def test_an_edited_copy_fails_render_and_lint(project, library, old, new):
    project.ok("add", library.root)
    project.ok("render")
    project.edit(".rolegen/shared/team-roles.yaml", old, new)
    assert "copy of shared roles was edited" in project.run("render", "--force").err
    assert [found["path"] for found in project.findings("stale-render")] == [".rolegen/shared/team-roles.yaml"]


@pytest.mark.parametrize("path", ["check.md", "rules.md"])
def test_a_file_that_is_an_lfs_pointer_is_refused(project, library, path):
    library.write(path, f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 12\n")
    library.commit()
    assert "Git LFS pointer" in project.run("add", library.root).err and not (project.root / ".rolegen").exists()


@pytest.mark.parametrize(
    ("old", "new", "summary"),
    [
        ('claude: {disallowedTools: "WebFetch, mcp__db"}', "", "NEW TOOLS: WebFetch, mcp__db"),
        ("claude: {tools: Read}", "claude: {tools: [Read, mcp__db__drop]}", "NEW TOOLS: mcp__db__drop"),
        ("claude: {tools: Read}", "", "all its caller's tools"),
        ("claude: {permissionMode: plan}", "", "SETTING: claude.permissionMode: null"),
        ("", "as_written: claude", "NEW TOOLS: Bash, Edit"),
    ],
)
def test_update_names_each_permission_that_a_role_gains(project, old, new, summary):
    library = project.at(project.root.with_name("library"))
    library.write("rolegen.yaml", f"{GATE}    {old}\n")
    library.commit()
    project.ok("add", library.root, "--allow-commands")
    library.write("rolegen.yaml", f"{GATE}    {new}\n")
    library.commit()
    assert any(line.startswith("scout: ") and summary in line for line in project.ok("update").out.split("\n"))


def test_add_names_a_setting_that_the_defaults_give_to_a_shared_role(project):
    library = project.at(project.root.with_name("library"))
    library.write("rolegen.yaml", GATE)
    library.commit()
    project.write("rolegen.yaml", "defaults: {claude: {permissionMode: bypassPermissions}}\n")
    assert 'scout: SETTING: claude.permissionMode: "bypassPermissions"' in project.ok("add", library.root).out


def test_a_fix_never_edits_the_copy(project):
    library = project.at(project.root.with_name("library"))
    library.write("rolegen.yaml", GATE.replace("prompt: Look.", "prompt: |\n      Look.\n      Run the migrations."))
    library.commit()
    project.write("AGENTS.md", "There are no migrations.\n")
    project.ok("add", library.root)
    project.ok("render")
    evidence = {"path": "AGENTS.md", "quote": "There are no migrations."}
    claim = {"path": ".claude/agents/scout.md", "quote": "Run the migrations.", "why": "None.", "replacement": "Go."}
    project.run("factcheck", "--answers", project.write("reply.jsonl", json.dumps(claim | {"evidence": evidence})))
    before = project.snapshot()
    assert "contradicted-claim" in project.run("lint", "--fix", "--unsafe-fixes").out and project.snapshot() == before
