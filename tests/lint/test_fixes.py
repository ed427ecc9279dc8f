import pytest


@pytest.mark.parametrize("encode", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
@pytest.mark.parametrize(
    ("client", "before", "after", "flags"),
    [
        ("claude", "description: Use when: x", 'description: "Use when: x"', []),
        ("claude", "description: Use when #1 fails", 'description: "Use when #1 fails"', []),
        ("cursor", "description: >-\n  Use when\n  it fails", "description: Use when it fails", []),
        ("cursor", "description: Use when\n  x fails", "description: Use when x fails", []),
        ("claude", "description: d\nallowed-tools: Read", "description: d\ntools: Read", ["--unsafe-fixes"]),
    ],
)
def test_a_fix_changes_nothing_else(project, encode, client, before, after, flags):
    path = f".{client}/agents/a.md"
    text = "---\nname: a\n{}\n---\nBody  \n\tend"
    project.write(path, encode(text.format(before)))
    if flags:
        project.run("lint", "--fix")
    assert project.run("lint", "--diff", *flags).code == 1
    assert project.snapshot()[path] == encode(text.format(before))
    for _ in range(2):
        project.run("lint", "--fix", *flags)
        assert project.snapshot()[path] == encode(text.format(after))


def test_a_fix_does_not_delete_an_anchor_that_an_alias_needs(project):
    file = project.role(description="&when >-\n  Use when it fails.", header="initialPrompt: *when", client="cursor")
    before = file.read_text()
    project.run("lint", "--fix", "--unsafe-fixes")
    assert file.read_text() == before


@pytest.mark.parametrize("header", ["readonly: true # since May", "model: >- # since May\n  fast"])
def test_a_fix_moves_a_comment_to_its_own_line(project, header):
    file = project.role(header=header, client="cursor")
    project.run("lint", "--fix", "--unsafe-fixes")
    assert "\n# since May\n" in file.read_text() and project.findings("misread-header") == []
