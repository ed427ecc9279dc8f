import pytest


@pytest.mark.parametrize(
    ("name", "header", "mended"),
    [
        ("a.md", "alwaysApply: true", None),
        ("a.mdc", "alwaysApply: True", "alwaysApply: true"),
        ("a.mdc", 'globs: ["*.go", "*.mod"]', "globs: *.go,*.mod"),
    ],
)
def test_cursor_rules(project, name, header, mended):
    file = project.write(f".cursor/rules/{name}", f"---\n{header}\n---\nBe brief.\n")
    assert len(project.findings("unloaded-rule")) == 1
    project.run("lint", "--fix")
    assert file.read_text() == f"---\n{mended or header}\n---\nBe brief.\n"
