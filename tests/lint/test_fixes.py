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
