from support.samples import DONE


def test_cursor_reads_an_unshadowed_claude_file(project):
    project.role(description=f">\n  {DONE}")
    assert project.findings("misread-header") == []
    project.role("other", header="readonly: true", client="cursor")
    assert len(project.findings("misread-header")) == 1
    project.role(header="readonly: true", client="cursor")
    assert project.findings("misread-header") == []
