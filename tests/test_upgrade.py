"""Projects that an earlier release set up. The release itself is taken from this repository's history, and run."""

import os
import shutil
import subprocess
import sys

import pytest
from support.hooks import edit, fire, reason
from support.real import NODE_BIN, needs_node
from support.samples import GATE, REPOSITORY, needs_posix

from rolegen.clients.claude.hooks import HOOKS
from rolegen.render import guard, templates

pytestmark = needs_posix
RELEASES = ("69b098b", "2adee4d", "5c62fb4", "d056bfe", "1acb986")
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
    old_rolegen("init", "--preset", "starter")
    old_rolegen("render")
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
    assert "Another release" in old_project.ok("render", "--check").out
    assert {note["severity"] for note in old_project.findings("stale-render")} == {"note"}
    old_project.ok("render")
    assert_all_is_well(old_project)
    assert [note["path"] for note in old_project.findings("stale-render")] == [".claude/agents/helper.md"]
    assert [path.name for path in old_project.root.glob(".rolegen/guard/*.py")] == ["run.py"]
    old_project.write("src/a.py", "A = 2\n")
    assert "stale" in old_project.run("gate", "check", "docs/task-a.md").out


def test_a_render_for_one_client_leaves_the_others_hooks_working(old_project):
    old_project.ok("render", "--target", "codex")
    assert "outside the zone" in reason(edit(old_project, "verifier", "src/a.py"))


@pytest.mark.parametrize(
    ("old", "new", "path"),
    [
        ("docs/review-*.md", "docs/checks/*.md", ".claude/agents/verifier.md"),
        (", docs/journal.md]", "]", ".cursor/agents/coordinator.md"),
        ("kind: verifier", "kind: verifier\n    model: {codex: big}", ".codex/agents/verifier.toml"),
        ("kind: verifier", "kind: verifier\n    rules: AGENTS.md", ".cursor/agents/verifier.md"),
        ("kind: verifier", "kind: verifier\n    verdict: {pass: GOOD}", ".rolegen/zones.json"),
    ],
)
def test_a_change_to_the_spec_is_still_stale(old_project, old, new, path):
    old_project.edit("rolegen.yaml", old, new)
    assert f"would update {path}" in old_project.run("render", "--check").out


def test_a_later_release_that_rewords_the_templates_fails_no_check(project, monkeypatch, tmp_path):
    project.ok("init", "--preset", "playbook")
    project.ok("render")
    project.edit("rolegen.yaml", "\nroles:", "\nlint: {}\ndefaults: {cursor: {is_background: false}}\nroles:")
    project.ok("render")
    folder = shutil.copytree(templates.templates_dir(), tmp_path / "templates")
    for file in (folder / "en").glob("*.md.j2"):
        file.write_text(file.read_text().replace("## ", "## New `a/b.md` "))
    monkeypatch.setattr(templates, "templates_dir", lambda: folder)
    monkeypatch.setattr(guard, "_START", "# Version 99\n")
    monkeypatch.setitem(HOOKS.entries, "PostToolUse", HOOKS.entries["SubagentStart"])
    project.ok("render", "--check")
    assert [note["severity"] for note in project.findings("stale-render")] == ["note"]
    project.edit("rolegen.yaml", "Use when", "Use only when")
    stale = project.run("render", "--check").out
    assert "AGENTS.md" in stale and "agents/explorer.md" in stale and "settings.json" not in stale
    project.ok("render")


def test_the_digest_of_the_inputs_never_changes(project):
    project.render(GATE)
    digests = [project.read(f".claude/agents/{name}.md").split(" release:")[0][-8:] for name in ("scout", "verifier")]
    assert digests == ["97fe28f0", "26d06f52"]


@pytest.mark.parametrize("lang", ["en", "ru"])
@pytest.mark.parametrize("preset", ["gate", "playbook", "verify", "pull-request"])
def test_every_preset_passes_before_and_after_its_next_render(project, release, old_rolegen, preset, lang):
    if preset == "pull-request" and not (release / "templates/en/presets/pull-request.yaml.j2").exists():
        pytest.skip("this release has no such preset")
    project.write("src/a.py", "A = 1\n")
    old_rolegen("init", "--preset", preset, "--lang", lang)
    old_rolegen("render")
    project.commit()
    for _ in range(2):
        project.ok("lint")
        project.ok("render", "--check")
        project.ok("gate", "check")
        project.ok("render")


def test_a_committed_hand_edit_of_an_old_file_can_still_be_imported(old_project):
    old_project.edit(".cursor/agents/verifier.md", "\n\n## Write zone", "\n\nAlso read the changelog.\n\n## Write zone")
    old_project.commit()
    old_project.ok("import", "--update")
    assert "Also read the changelog." in old_project.read("rolegen.yaml")


@pytest.mark.parametrize("release", ["2adee4d", "d056bfe"], indirect=True)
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
@pytest.mark.parametrize("release", RELEASES[1:], indirect=True)
def test_old_files_that_prettier_formatted_are_not_edits(old_project):
    options = ["--write", "--prose-wrap", "always", "--print-width", "100", "--single-quote"]
    subprocess.run([NODE_BIN / "prettier", *options, ".claude", "AGENTS.md"], cwd=old_project.root, check=True)
    assert {finding["severity"] for finding in old_project.findings("stale-render")} == {"note"}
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


@pytest.mark.parametrize("release", RELEASES[1:], indirect=True)
def test_roles_that_an_earlier_release_imported_still_pass(project, old_rolegen):
    project.role(header="tools: [Read, Bash]\nhooks: {Stop: [{hooks: [{type: command, command: ls}]}]}")
    project.role(header="readonly: true", client="cursor")
    project.write(
        ".codex/agents/a.toml",
        'name = "a"\ndescription = \'Use when "x".\'\nweb_search = "live"\ndeveloper_instructions = "Go."',
    )
    old_rolegen("import")
    old_rolegen("render")
    project.ok("render", "--check")
    project.ok("render")
