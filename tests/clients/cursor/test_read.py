"""Tests that lint reads role files the way Cursor does."""

from support.samples import DONE


def test_cursor_reads_a_claude_role_unless_it_has_its_own_with_that_name(project):
    project.role(description=f">\n  {DONE}")
    assert project.findings("misread-header") == []
    project.role("other", header="readonly: true", client="cursor")
    assert len(project.findings("misread-header")) == 1
    project.role(header="readonly: true", client="cursor")
    assert project.findings("misread-header") == []
