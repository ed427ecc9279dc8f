import pytest
from support.samples import GATE


def test_an_ignore_comment_applies_only_to_its_own_role(project):
    project.role(description="Scout", header="# rolegen: ignore[title-description]\ntools: Read")
    spec = GATE.replace("Use when", "Does").replace("  scout:", "  # rolegen: ignore[title-description]\n  seeker:")
    project.write("rolegen.yaml", spec)
    assert [finding["role"] for finding in project.findings("title-description")] == ["executor", "verifier"]


@pytest.mark.parametrize(
    ("body", "is_suppressed"),
    [
        ("```yaml\n# rolegen: ignore[title-description]\n```", False),
        ("Write `# rolegen: ignore[title-description]` to hide it.", False),
        ("Write `<!-- rolegen: ignore[title-description] -->` to hide it.", False),
        ("<!-- rolegen: ignore[title-description] -->", True),
    ],
)
def test_a_quoted_comment_suppresses_nothing(project, body, is_suppressed):
    project.role(body=body, description="Log reader")
    assert (project.findings("title-description") == []) == is_suppressed


def test_a_comment_inside_a_specs_prompt_suppresses_nothing(project):
    role = "    description: Log reader\n    write: none\n    prompt: |\n      # rolegen: ignore[title-description]\n"
    project.write("rolegen.yaml", f"version: 1\nroles:\n  a:\n{role}")
    assert len(project.findings("title-description")) == 1


def test_a_mistyped_rule_is_reported(project):
    project.role(header="# rolegen: ignore[title-descripton]\ntools: Read")
    (found,) = project.findings("unknown-key")
    assert (found["line"], found["help"]) == (4, "did you mean `title-description`?")
