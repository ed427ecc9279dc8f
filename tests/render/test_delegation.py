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


@pytest.mark.parametrize(
    ("file", "text", "is_import"),
    [
        ("CLAUDE.md", None, True),
        ("CLAUDE.md", "See @./AGENTS.md\n", True),
        ("GEMINI.md", "@AGENTS.md\n", True),
        ("CLAUDE.md", "`@AGENTS.md`\n", False),
    ],
)
def test_a_file_that_imports_the_block_does_not_repeat_it(project, file, text, is_import):
    if text:
        project.write(file, text)
    project.render(GATE + f"targets: [claude, gemini]\ndelegation: [AGENTS.md, {file}]\n")
    texts = [data.decode() for path, data in project.snapshot().items() if path in ("AGENTS.md", file)]
    assert "@" in project.read(file) and "".join(texts).count("`verifier`: Use when") == 1
    assert ("`verifier`" in project.read(file)) != is_import
    checks = project.run("audit", "--format", "json", "--target", file.removesuffix(".md").lower()).json["checks"]
    assert {check["status"] for check in checks if check["check"] == "delegation"} == {"ok"}
