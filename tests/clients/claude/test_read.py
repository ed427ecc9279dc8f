import pytest
from support.rules import WHEN


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("a.md", f"\n---\nname: a\ndescription: {WHEN}\n---\nGo.\n", "does not start on line 1"),
        ("a.md", f"---\ndescription: {WHEN}\n---\nGo.\n", "no `name`"),
        ("a.md", f"---\nname: a\ndescription: {WHEN}\nGo.\n", "never closed"),
        ("a.markdown", f"---\nname: a\ndescription: {WHEN}\n---\nGo.\n", "only `.md`"),
    ],
)
def test_files_that_claude_drops(project, name, text, said):
    project.write(f".claude/agents/{name}", text.encode())
    (finding,) = project.findings("unloadable-role")
    assert said in finding["message"]


def test_a_bom_and_crlf_are_a_note_at_most(project):
    file = project.role(description=WHEN)
    file.write_bytes(file.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert [(finding["rule"], finding["severity"]) for finding in project.findings()] == [("fragile-header", "note")]
