"""Which files `render` writes, removes and refuses to overwrite."""

import itertools
import os

import pytest
from support.samples import GATE, needs_posix

VERIFIER = ".claude/agents/verifier.md"


def role_file(name):
    return f"name: {name}\ndescription: Use when asked.\nwrite: none\nprompt: Go.\n"


def test_check_and_diff_write_nothing(project):
    project.render()
    project.edit("rolegen.yaml", "Check it.", "Check it twice.")
    before = project.snapshot()
    check, diff = project.run("render", "--check"), project.run("render", "--diff", "--target", "codex")
    assert (check.code, diff.code) == (1, 1)
    assert f"would update {VERIFIER}" in check.out
    assert "+Check it twice." in diff.out and ".claude" not in diff.out
    assert project.snapshot() == before


@pytest.mark.parametrize("is_edit", [True, False])
def test_overwriting_a_hand_written_or_edited_file_needs_force(project, is_edit):
    project.render()
    project.write(VERIFIER, (project.read(VERIFIER) if is_edit else "") + "Mine.\n")
    project.edit("rolegen.yaml", "Build it.", "Build it well.")
    before = project.snapshot()
    result = project.run("render")
    assert result.code == 2 and VERIFIER in result.err and "--force" in result.err
    assert project.snapshot() == before
    project.ok("render", "--force")
    assert "Mine." not in project.read(VERIFIER)


def test_obsolete_files_are_removed_only_if_unedited(project):
    project.render()
    hand_written = project.role("mine")
    project.edit(".cursor/agents/scout.md", "Look.", "Look harder.")
    project.write("rolegen.yaml", GATE.partition("  scout:")[0])
    project.ok("render", "--target", "claude")
    assert (project.root / ".codex/agents/scout.toml").exists()
    assert "it was edited" in project.ok("render", "--force").err
    assert [path for path in project.snapshot() if "scout" in path] == [".cursor/agents/scout.md"]
    assert hand_written.exists()


def test_rendering_a_single_role_file_keeps_the_other_roles(project):
    project.write("roles/a.yaml", role_file("a"))
    project.render(GATE + "include: roles/*.yaml\n")
    project.write("extra.yaml", role_file("extra"))
    before = set(project.snapshot())
    project.ok("render", "roles/a.yaml")
    project.ok("render", "extra.yaml")
    project.ok("render")
    assert {path.rpartition("/")[2] for path in set(project.snapshot()) - before} == {
        "extra.md",
        "extra.toml",
    }
    assert before <= set(project.snapshot())


@pytest.mark.parametrize("spec", [GATE.replace("docs/**]", "docs/**"), GATE.replace("scout:", "../x:"), ""])
def test_a_broken_spec_changes_no_file(project, spec):
    project.render()
    project.write("rolegen.yaml", spec)
    before = project.at(project.root.parent).snapshot()
    assert project.run("render").code == 2
    assert project.at(project.root.parent).snapshot() == before


@needs_posix
@pytest.mark.parametrize("target", ["../../outside", "../.cursor/agents"])
def test_a_linked_agents_folder_is_refused_and_not_changed(project, target):
    project.write("rolegen.yaml", GATE)
    (project.root / ".claude").mkdir()
    project.write(f".claude/{target}/mine.md", "Mine.\n")
    (project.root / ".claude/agents").symlink_to(target)
    before = project.at(project.root.parent).snapshot()
    result = project.run("render", "--force")
    assert result.code == 2 and "link" in result.err
    assert project.at(project.root.parent).snapshot() == before


@pytest.mark.parametrize("step", range(6))
def test_a_failure_half_way_is_rolled_back(project, monkeypatch, step):
    project.render()
    project.write("rolegen.yaml", GATE.replace(" it.", " that.").replace("scout", "seeker"))
    before = project.snapshot()
    call_numbers = itertools.count()
    real_replace = os.replace

    def failing_replace(source, target):
        if next(call_numbers) == step:
            raise OSError(28, "No space left on device")
        real_replace(source, target)

    monkeypatch.setattr(os, "replace", failing_replace)
    result = project.run("render")
    assert result.code == 2 and "No space left" in result.err
    assert project.snapshot() == before
