"""The delegation block in AGENTS.md and CLAUDE.md."""

import pytest
from support.samples import GATE, needs_posix


@pytest.mark.parametrize("text", [b"# Ours\n", b"\xef\xbb\xbf# Ours\r\n\r\nText.\r\n"])
def test_the_delegation_block_is_added_and_removed_without_changing_other_text(project, text):
    project.write("AGENTS.md", text)
    project.render(GATE + "delegation: [AGENTS.md, CLAUDE.md]\n")
    written = project.snapshot()["AGENTS.md"]
    assert written.startswith(text) and b'fork_turns="none"' in written and b"`verifier`: Use when" in written
    is_all_crlf = written.count(b"\r\n") == written.count(b"\n")
    assert is_all_crlf == (b"\r" in text)
    project.render()
    assert project.snapshot()["AGENTS.md"] == text and "CLAUDE.md" not in project.snapshot()


@needs_posix
def test_a_linked_claude_md_gets_one_block_and_an_edit_in_it_is_kept(project):
    project.write("AGENTS.md", "# Ours\n")
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    project.render(GATE + "delegation: [AGENTS.md, CLAUDE.md]\n")
    assert (project.root / "CLAUDE.md").is_symlink() and project.read("AGENTS.md").count("rolegen:begin") == 1
    project.edit("AGENTS.md", "## Delegation", "## Delegation\nMine.")
    assert project.run("render").code == 2 and "Mine." in project.read("AGENTS.md")
