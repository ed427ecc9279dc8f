"""Linting open files again and again."""

import gc
import shutil

import pytest
from support.samples import GATE, REPOSITORY

from rolegen.lsp.checker import Checker
from rolegen.project.model import Project


@pytest.fixture
def checker():
    yield Checker()
    gc.unfreeze()


def rules(checker, file, text=None):
    report = checker.check({file: file.read_text("utf-8-sig") if text is None else text})
    return {path.name: [finding.rule for finding in found] for path, found in report.findings.items()}


def test_the_baseline_and_suppression_comments_apply(project, checker):
    file = project.role(header="tools: Read, Gerp")
    project.ok("lint", "--write-baseline")
    assert rules(checker, file) == {}
    other = file.read_text().replace("Gerp", "Golb")
    assert rules(checker, file, other) == {"scout.md": ["unknown-tool"]}
    assert rules(checker, file, other + "<!-- rolegen: ignore[unknown-tool] -->\n") == {}


def test_an_unreadable_baseline_is_a_finding_on_that_file(project, checker):
    file = project.role(header="tools: Read, Gerp")
    project.write(".rolegen-baseline.json", "{")
    assert set(rules(checker, file)) == {"scout.md", ".rolegen-baseline.json"}


@pytest.mark.parametrize("spec", [b"roles: [", b"\xff\xff\xff", b"version: 1\nlint: {ignore: [nothing]}"])
def test_a_spec_that_was_never_readable_does_not_hide_other_findings(project, checker, spec):
    project.write("rolegen.yaml", spec)
    file = project.role(header="tools: Read, Gerp")
    assert rules(checker, file) == {"rolegen.yaml": ["invalid-spec"], "scout.md": ["unknown-tool"]}


def test_a_role_in_a_spec_is_checked(project, checker):
    project.render()
    text = GATE.replace("Use when a task is ready to be built.", "Builder")
    assert "title-description" in rules(checker, project.root / "rolegen.yaml", text)["rolegen.yaml"]


def test_a_byte_order_mark_that_the_editor_hides_is_reported(project, checker):
    file = project.role()
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes())
    assert rules(checker, file) == {"scout.md": ["fragile-header"]}


def test_an_unsaved_guideline_is_seen_through_a_link_to_it(project, checker):
    shutil.copytree(REPOSITORY / "examples/rotten", project.root, dirs_exist_ok=True)
    guideline = (project.root / "AGENTS.md").rename(project.root / "CLAUDE.md")
    (project.root / "AGENTS.md").symlink_to("CLAUDE.md")
    role = project.root / ".claude/agents/verifier.md"
    for share, has_drifted in (("90%", True), ("75%", False)):
        report = checker.check({role: role.read_text(), guideline: guideline.read_text().replace("90%", share)})
        assert ("checklist-drift" in [finding.rule for finding in report.findings[role]]) == has_drifted


def test_a_personal_role_is_checked(project, checker):
    home = project.at(project.root.parent / "home")
    assert rules(checker, home.role(header="tools: Read, Gerp")) == {"scout.md": ["unknown-tool"]}
    assert rules(checker, home.write("notes.md", "Notes")) == {}


def test_saving_the_open_role_keeps_what_was_read_but_another_change_does_not(project, checker):
    file = project.role()
    texts = {file: file.read_text()}
    checker.check(texts)
    project.role(body="Look again.")
    assert not checker.notice_changes(texts)
    project.write("AGENTS.md", "Be brief.\n")
    assert checker.notice_changes(texts)


def test_keystrokes_leave_nothing_behind(project, checker):
    project.write("AGENTS.md", "- Run all of the tests.\n- Keep each commit small.\n")
    file = project.role(body="- Run all of the tests.\n- Keep each commit small.")
    project.commit()

    def objects_after(keystrokes):
        for count in keystrokes:
            checker.check({file: f"{file.read_text()}- Check the item number {count} twice.\n"})
        gc.collect()
        return gc.get_objects()

    before = len(objects_after(range(10)))
    after = objects_after(range(10, 110))
    assert len(after) < before + 100
    assert sum(isinstance(each, Project) for each in after) <= 2
