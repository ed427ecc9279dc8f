"""Rendering and checking a repository with several specs."""

from support.samples import GATE


def test_nested_specs_are_checked_from_the_root(project):
    for name in ("api", "web"):
        project.at(project.root / name).render(GATE + "delegation: AGENTS.md\n")
    project.ok("render", "--check")
    project.ok("lint")
    project.edit("web/rolegen.yaml", "Look.", "Peek.")
    assert "rolegen render web/rolegen.yaml" in project.run("render", "--check").out
    assert [finding["path"] for finding in project.findings("stale-render")] == ["web/rolegen.yaml"]
