"""Tests that lint reads role files the way Claude Code does."""

import pytest
from support.rules import WHEN


@pytest.mark.parametrize(
    ("name", "text", "expected_text"),
    [
        ("a.md", f"\n---\nname: a\ndescription: {WHEN}\n---\nGo.\n", "does not start on line 1"),
        ("a.md", f"---\ndescription: {WHEN}\n---\nGo.\n", "no `name`"),
        ("a.md", f"---\nname: a\ndescription: {WHEN}\nGo.\n", "never closed"),
        ("a.markdown", f"---\nname: a\ndescription: {WHEN}\n---\nGo.\n", "only `.md`"),
    ],
)
def test_files_that_claude_drops_are_reported(project, name, text, expected_text):
    project.write(f".claude/agents/{name}", text.encode())
    (finding,) = project.findings("unloadable-role")
    assert expected_text in finding["message"]


def test_a_file_with_a_bom_and_crlf_gets_only_a_note(project):
    file = project.role(description=WHEN)
    file.write_bytes(file.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert [(finding["rule"], finding["severity"]) for finding in project.findings()] == [("fragile-header", "note")]
