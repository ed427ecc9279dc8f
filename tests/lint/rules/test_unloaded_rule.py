import pytest


@pytest.mark.parametrize(
    ("name", "header", "fixed"),
    [
        ("a.md", "alwaysApply: true", None),
        ("a.mdc", "alwaysApply: True", "alwaysApply: true"),
        ("a.mdc", 'globs: ["*.go", "*.mod"]', "globs: *.go,*.mod"),
    ],
)
def test_a_malformed_cursor_guideline_is_reported_and_fixed_if_possible(project, name, header, fixed):
    file = project.write(f".cursor/rules/{name}", f"---\n{header}\n---\nBe brief.\n")
    assert len(project.findings("unloaded-rule")) == 1
    project.run("lint", "--fix")
    assert file.read_text() == f"---\n{fixed or header}\n---\nBe brief.\n"
