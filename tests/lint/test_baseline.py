import pytest
from support.linting import SCOUT


@pytest.mark.parametrize(
    "content", [b"my notes", b"\x89PNG\xff\x00", b"x" * 20_000_000], ids=["text", "binary", "huge"]
)
def test_a_baseline_never_replaces_another_file(project, content):
    project.ok("init")
    (project.root / "mine").write_bytes(content)
    assert project.run("lint", "--baseline", "mine", "--write-baseline").code == 2
    assert (project.root / "mine").read_bytes() == content


def test_a_baseline_still_matches_after_lines_move(project):
    project.role(description="Scout")
    project.ok("lint", "--baseline", "known.json", "--write-baseline")
    project.edit(SCOUT, "name:", "# moved\nname:")
    project.ok("lint", "--baseline", "known.json")
    project.role("other", description="Other")
    assert [finding["role"] for finding in project.findings(None, "--baseline", "known.json")] == ["other"]


@pytest.mark.parametrize(
    "part", [[".claude/agents/a.md"], ["--select", "unknown-key"], ["--ignore", "title-description"]]
)
def test_writing_it_for_a_part_keeps_the_other_entries(project, part):
    for name in "ab":
        project.role(name, description="Log reader")
    project.ok("lint", "--write-baseline")
    whole = project.read(".rolegen-baseline.json")
    project.ok("lint", *part, "--write-baseline")
    assert project.read(".rolegen-baseline.json") == whole
    project.role("a")
    project.ok("lint", ".claude/agents/a.md", "--write-baseline")
    assert "a.md" not in project.read(".rolegen-baseline.json") and "b.md" in project.read(".rolegen-baseline.json")
