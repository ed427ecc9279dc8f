"""A file from a newer release is named as such, with the advice to upgrade."""

import json

import pytest
from support.agents import verify
from support.gating import SPEC

from rolegen import __version__
from rolegen.guard.kernel import journal

SCOUT = ".claude/agents/scout.md"


def from_the_future(project, path, old="", new=""):
    project.edit(path, f"release:{__version__}", "release:10.0.0")
    if old:
        project.edit(path, old, new)


def assert_advises_upgrade(project, *command, code=2):
    before = project.snapshot()
    result = project.run(*command)
    said = result.out + result.err
    assert result.code == code, said
    assert "newer release" in said and "upgrade rolegen" in said and "--force" not in said
    assert project.snapshot() == before


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (SCOUT, "sha256:", "another-digest:"),
        (".rolegen/guard/run.py", "import os", "import os, sys"),
        ("AGENTS.md", "## Delegation", "## Subagents"),
    ],
)
def test_a_generated_file_is_never_overwritten(project, path, old, new):
    project.render(SPEC + "delegation: AGENTS.md\n")
    from_the_future(project, path, old, new)
    for command in (["render"], ["render", "--force"], ["render", "--check"]):
        assert_advises_upgrade(project, *command)
    assert_advises_upgrade(project, "lint", "--select", "stale-render", code=1)


def test_a_file_with_the_same_content_is_up_to_date(project):
    project.render(SPEC + "delegation: AGENTS.md\n")
    for path in (SCOUT, ".rolegen/guard/run.py", "AGENTS.md"):
        from_the_future(project, path)
    project.ok("render", "--check")


def test_a_spec(project):
    project.write("rolegen.yaml", SPEC.replace("version: 1", "version: 2"))
    assert_advises_upgrade(project, "render")


def test_a_baseline(project):
    project.role()
    project.write(".rolegen-baseline.json", json.dumps({"version": 9, "baseline": {}}))
    assert_advises_upgrade(project, "lint")
    assert_advises_upgrade(project, "lint", "--write-baseline")


def test_an_import_record(project):
    project.render()
    project.write(".rolegen/imported.json", json.dumps({"version": 9}))
    assert_advises_upgrade(project, "render")


def test_a_receipt_and_the_journal(project):
    project.render(SPEC)
    project.write("src/a.py", "A = 1\n")
    verify(project, "src/a.py")
    (receipt,) = project.root.glob(".rolegen/receipts/*.json")
    receipt.write_text(json.dumps(json.loads(receipt.read_text()) | {"version": 99}))
    assert_advises_upgrade(project, "gate", "check")
    project.edit(journal.path_of(project.root), '"version": 1', '"version": 9')
    assert_advises_upgrade(project, "gate", "log")
