import pytest
from support.samples import REPOSITORY


def rule_ids(findings):
    return [finding["rule"] for finding in findings]


def test_the_broken_example_has_its_three_findings_and_the_other_examples_pass(project):
    rotten = project.at(REPOSITORY / "examples/rotten")
    failing = [finding for finding in rotten.findings() if finding["severity"] != "note"]
    assert rule_ids(failing) == ["title-description", "checklist-drift", "missing-write-scope"]
    assert list(failing[1]) == [
        "rule",
        "severity",
        "path",
        "line",
        "column",
        "role",
        "message",
        "help",
        "related",
        "end_line",
        "end_column",
        "fix",
    ]
    text = rotten.run("lint")
    assert text.code == 1 and "at least 75%" in text.out and "at least 90%" in text.out and "\x1b" not in text.out
    for spec in (REPOSITORY / "examples").glob("*/rolegen.yaml"):
        project.at(spec.parent).ok("render", "--check")
        project.at(spec.parent).ok("lint")


def test_exit_codes(project):
    assert project.run("lint").code == 2
    project.role(description="Scout")
    assert project.run("lint").code == 1
    assert project.run("lint", "--fail-on", "error").code == 0
    assert project.run("lint", "--ignore", "title-description").code == 0
    assert project.run("lint", "gone.md").code == 2
    assert "title-description" in project.run("lint", "--select", "title-descr").err


@pytest.mark.parametrize(
    ("settings", "severities"),
    [
        ("{ignore: [title-description]}", []),
        ("{severity: {title-description: note}}", ["note", "note"]),
        ("{per_path: {'**/scout.md': {ignore: title-description}}}", ["warning"]),
        ("{per_path: {'**/scout.md': {severity: {title-description: error}}}}", ["warning", "error"]),
        ("{exclude: '**/other.md'}", ["warning"]),
    ],
)
def test_lint_settings_ignore_findings_and_change_severities(project, settings, severities):
    project.role(description="Scout")
    project.role("other", description="Other")
    project.write("rolegen.yaml", f"lint: {settings}\n")
    assert [finding["severity"] for finding in project.findings()] == severities
