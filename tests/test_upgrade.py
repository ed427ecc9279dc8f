"""Projects that an earlier release set up. The release itself is taken from this repository's history, and run."""

import os
import subprocess
import sys

import pytest
from support.hooks import edit, fire, reason
from support.real import NODE_BIN, needs_node
from support.samples import GATE, REPOSITORY, needs_posix

pytestmark = needs_posix
RELEASES = ("69b098b", "2adee4d")
VERDICT = "docs/review-task-a.md"


@pytest.fixture(scope="module", params=RELEASES)
def release(request, tmp_path_factory):
    command = ["git", "archive", request.param, "rolegen", "templates"]
    archive = subprocess.run(command, cwd=REPOSITORY, capture_output=True)
    if archive.returncode:
        pytest.skip("this checkout has no history")
    folder = tmp_path_factory.mktemp("release")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


@pytest.fixture
def old_rolegen(project, release):
    def rolegen(*arguments):
        env = os.environ | {"PYTHONPATH": str(release)}
        subprocess.run([sys.executable, "-m", "rolegen", *arguments], cwd=project.root, env=env, check=True)

    return rolegen


@pytest.fixture
def old_project(project, old_rolegen):
    project.write("src/a.py", "A = 1\n")
    project.commit()
    old_rolegen("init")
    old_rolegen("render")
    assert "release:" not in project.read(".claude/agents/verifier.md")
    project.role("helper", description="Helper")
    old_rolegen("lint", "--write-baseline", "known.json")
    project.write("docs/task-a.md", "status: open\n\n# Task\n- One.\n")
    fire(project, "SubagentStart", "verifier")
    edit(project, "verifier", VERDICT)
    project.write(VERDICT, "verdict: PASS\nchecked: src/, docs/task-a.md\n")
    assert reason(fire(project, "SubagentStop", "verifier")) is None
    project.edit("docs/task-a.md", "open", "accepted")
    project.commit()
    return project


def assert_all_is_well(project):
    assert "1 accepted task, 0 blocked" in project.ok("gate", "check", "docs/task-a.md").out
    project.ok("lint", "--baseline", "known.json")
    project.ok("audit")
    assert project.ok("gate", "log", "--format", "json").json["runs"] == {"verifier": 1}
    assert "outside the zone" in reason(edit(project, "verifier", "src/a.py"))


def test_it_passes_before_and_after_its_next_render(old_project):
    assert_all_is_well(old_project)
    notes = old_project.findings("stale-render")
    assert [(note["severity"], "another release" in note["message"]) for note in notes] == [("note", True)]
    old_project.ok("render")
    assert_all_is_well(old_project)
    assert old_project.findings("stale-render") == []
    assert [path.name for path in old_project.root.glob(".rolegen/guard/*.py")] == ["run.py"]
    old_project.write("src/a.py", "A = 2\n")
    assert "stale" in old_project.run("gate", "check", "docs/task-a.md").out


def test_a_render_for_one_client_leaves_the_others_hooks_working(old_project):
    old_project.ok("render", "--target", "codex")
    assert "outside the zone" in reason(edit(old_project, "verifier", "src/a.py"))


def test_a_change_to_the_spec_is_still_stale(old_project):
    old_project.edit("rolegen.yaml", "docs/review-*.md", "docs/checks/*.md")
    assert "error" in [finding["severity"] for finding in old_project.findings("stale-render")]


@pytest.mark.parametrize("lang", ["en", "ru"])
@pytest.mark.parametrize("preset", ["gate", "playbook", "verify"])
def test_every_preset_passes_before_and_after_its_next_render(project, old_rolegen, preset, lang):
    old_rolegen("init", "--preset", preset, "--lang", lang)
    old_rolegen("render")
    project.commit()
    for _ in range(2):
        project.ok("lint")
        project.ok("gate", "check")
        project.ok("render")


def test_a_committed_hand_edit_of_an_old_file_can_still_be_imported(old_project):
    old_project.edit(".cursor/agents/verifier.md", "\n\n## Write zone", "\n\nAlso read the changelog.\n\n## Write zone")
    old_project.commit()
    old_project.ok("import", "--update")
    assert "Also read the changelog." in old_project.read("rolegen.yaml")


@pytest.mark.parametrize("release", ["2adee4d"], indirect=True)
def test_passes_on_covered_files_still_count(project, old_rolegen):
    project.write("src/a.py", "A = 1\n")
    project.write("src/b.py", "B = 1\n")
    old_rolegen("init", "--preset", "pull-request")
    old_rolegen("render")
    base = project.commit()
    project.write("src/a.py", "A = 2\n")
    project.git("rm", "-q", "src/b.py")
    fire(project, "SubagentStart", "verifier")
    edit(project, "verifier", VERDICT)
    project.write(VERDICT, "verdict: PASS\nchecked: src/\n")
    assert reason(fire(project, "SubagentStop", "verifier")) is None
    project.commit()
    for _ in range(2):
        assert "2 passed, 0 blocked" in project.ok("gate", "check", "--since", base).out
        project.ok("lint")
        project.ok("render")


@pytest.mark.parametrize(("old", "new"), [("\nmodel:", "\n# model:"), ("src/**", "src/*")])
def test_a_small_edit_of_an_old_file_is_found(old_project, old, new):
    old_project.edit(".claude/agents/executor.md", old, new)
    errors = [finding["path"] for finding in old_project.findings("stale-render") if finding["severity"] == "error"]
    assert errors == [".claude/agents/executor.md"] and old_project.run("render").code == 2


def test_a_restriction_that_was_commented_out_in_an_old_file_is_found(project, old_rolegen):
    project.write("rolegen.yaml", GATE)
    old_rolegen("render")
    project.edit(".cursor/agents/scout.md", "\nreadonly:", "\n# readonly:")
    assert "scout.md (this file was edited" in project.run("render", "--check").out


@needs_node
@pytest.mark.parametrize("release", ["2adee4d"], indirect=True)
def test_old_files_that_prettier_formatted_are_not_edits(old_project):
    options = ["--write", "--prose-wrap", "always", "--print-width", "100", "--single-quote"]
    subprocess.run([NODE_BIN / "prettier", *options, ".claude", "AGENTS.md"], cwd=old_project.root, check=True)
    assert [finding["severity"] for finding in old_project.findings("stale-render")] == ["note"]
    old_project.ok("render")


def test_an_old_baseline_still_accepts_its_findings(project, old_rolegen):
    body = "For example, `lib/cart.py`.\nRead `lib/cart.py` first.\nCheck `lib/cart.py`.\nRead `docs/plan.md` too."
    for name, description in (("a", "Log reader"), ("b", "Release planner")):
        project.role(name, body, "tools: Read, codebase, usages\nmodle: opus", description)
    project.write("lib/cart.py", "total = 0\n")
    project.write("docs/other.md", "")
    project.commit()
    project.git("rm", "lib/cart.py")
    project.commit()
    assert project.run("lint").code == 1
    old_rolegen("lint", "--write-baseline")
    assert project.findings() == []


@pytest.mark.parametrize("release", ["2adee4d"], indirect=True)
def test_render_says_who_must_trust_the_new_hook_commands(old_project):
    assert "Codex skips them until each user trusts them again" in old_project.ok("render").out
    assert "command -v" not in old_project.read(".codex/hooks.json")
