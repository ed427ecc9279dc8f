"""A team's second week: merges, formatters, subfolders, and starting over."""

import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from support.agents import act
from support.gating import PASS, TASK, VERDICT
from support.real import NODE_BIN, needs_node
from support.samples import GATE

SPEC = GATE + "enforce: true\ndelegation: [AGENTS.md, CLAUDE.md]\n"


def branches(project, ours, theirs):
    """Render each change on a branch of its own, and merge. Returns the files in conflict."""
    project.render(SPEC)
    base = project.commit()
    for branch, changes in (("theirs", theirs), ("ours", ours)):
        project.git("checkout", "-qb", branch, base)
        for old, new in changes:
            project.edit("rolegen.yaml", old, new)
        project.ok("render")
        project.commit()
    with suppress(subprocess.CalledProcessError):
        project.git("merge", "theirs", "--no-edit")
    return project.git("diff", "--name-only", "--diff-filter=U").split()


def test_changes_to_different_roles_merge(project):
    ours = [("[src/**, docs/**]", "[lib/**]"), ("is ready", "is framed")]
    assert branches(project, ours, [("claimed done", "claimed done or fixed"), ("Check it.", "Check it twice.")]) == []
    project.ok("render", "--check")


def test_after_a_conflict_the_spec_and_a_render_are_the_whole_cure(project):
    ours, theirs = [("src/**", "lib/**"), ("is ready", "is framed")], [("src/**", "app/**"), ("is ready", "is set")]
    assert {".rolegen/zones.json", "AGENTS.md", ".codex/agents/executor.toml"} <= set(branches(project, ours, theirs))
    project.render(SPEC.replace("src/**", "lib/**, app/**"))
    assert [path for path, data in project.snapshot().items() if b"\n<<<<<<<" in data] == []
    project.ok("render", "--check")


def prettier(project, *args):
    done = subprocess.run([NODE_BIN / "prettier", *args, "."], cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@needs_node
@pytest.mark.parametrize("preset", ["starter", "gate", "playbook", "verify", "pull-request"])
@pytest.mark.parametrize("options", ["{}", '{"singleQuote": true, "useTabs": true, "proseWrap": "always"}'])
def test_prettier_and_rolegen_are_content_with_each_other(project, preset, options):
    project.write(".prettierrc", options)
    for folder in (".github/agents", ".gemini/agents", ".opencode/agents"):
        (project.root / folder).mkdir(parents=True)
    project.ok("init", "--preset", preset)
    project.ok("render")
    project.commit()
    prettier(project, "--write")
    for command in (["render", "--check"], ["lint"], ["audit"], ["render"]):
        project.ok(*command)
    prettier(project, "--check")
    project.edit("rolegen.yaml", " Use when", " Use whenever")
    project.ok("render")
    if options == "{}":
        prettier(project, "--check")


@needs_node
def test_a_formatted_verdict_still_counts(project):
    project.render(SPEC)
    project.write("src/a.py", "A = 1\n")
    project.write(TASK, "status: accepted\n")
    project.commit()
    act(project, "verifier", {VERDICT: PASS + "mismatches:\n* none\n"})
    prettier(project, "--write")
    project.ok("audit")


def test_the_baseline_is_the_projects_from_any_folder(project):
    project.role(description="Code reader")
    project.write("src/a.py", "")
    project.commit()
    project.ok("lint", "--write-baseline", cwd="src")
    project.ok("lint", cwd="src")
    project.ok("lint")


def test_a_new_claude_md_imports_the_teams_instructions(project):
    project.write("AGENTS.md", "Never push on a Friday.\n")
    project.render(SPEC)
    project.write("CLAUDE.md", project.read("CLAUDE.md") + "\nOur own words.\n")
    project.ok("render")
    assert "\n@AGENTS.md\n" in project.read("CLAUDE.md")
    project.write("CLAUDE.md", "Ours alone.\n")
    project.ok("render")
    assert "@AGENTS.md" not in project.read("CLAUDE.md")


@pytest.mark.parametrize(
    "value", [">\n  Use when it fails,\n  #42 aside.", "Use when\n  it fails,\n  #42 aside.\n  Go."]
)
def test_a_safe_fix_loses_no_word(project, value):
    file = project.role(description=value, header="", client="cursor")
    project.run("lint", "--fix")
    assert "#42 aside." in file.read_text()


def test_no_guard_goes_into_the_home_folder(project):
    home = project.at(Path.home())
    assert "render --user" in home.run("init").err
    home.write("rolegen.yaml", SPEC)
    assert home.run("render").code == 2 and list(home.snapshot()) == ["rolegen.yaml"]


def test_an_import_that_was_given_up_grants_nothing(project):
    project.role("verifier", "My precious prompt.")
    project.ok("import")
    project.write("rolegen.yaml", GATE)
    assert "was not written by rolegen" in project.run("render").err


def test_a_hand_off_to_a_renamed_role_is_found(project):
    project.render(GATE.replace("Build it.", "Build it, then ask `scout`."))
    project.commit()
    project.edit("rolegen.yaml", "  scout:", "  finder:")
    project.ok("render")
    assert [found["role"] for found in project.findings("stale-reference")] == ["executor"]
