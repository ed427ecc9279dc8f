from support.samples import GATE


def test_an_ignore_comment_applies_only_to_its_own_role(project):
    project.role(description="Scout", header="# rolegen: ignore[title-description]\ntools: Read")
    spec = GATE.replace("Use when", "Does").replace("  scout:", "  # rolegen: ignore[title-description]\n  seeker:")
    project.write("rolegen.yaml", spec)
    assert [finding["role"] for finding in project.findings("title-description")] == ["executor", "verifier"]
