import pytest
from support.agents import Agent
from support.samples import needs_posix


def advice(project, zone):
    role = f"{{description: Use when asked., write: '{zone}', prompt: Go.}}"
    project.write("rolegen.yaml", f"roles:\n  rules: {role}\n")
    return [finding["help"] for finding in project.findings("unmatched-glob")]


@pytest.mark.parametrize(
    ("zone", "meant"),
    [
        ("app/RulesEngine/**", "app/RuleEngine/**"),
        ("app/ruleengine/*.php", "app/RuleEngine/*.php"),
        ("pap/**", "app/**"),
        ("{app,tset}/**", "test/**"),
        ("app/RuleEngine/rule.pph", "app/RuleEngine/rule.php"),
        ("reports/**", None),
        ("api/**", None),
        ("app/v3/**", None),
        ("app/RuleEngine/*.md", None),
        ("tests/*.md", None),
    ],
)
def test_a_zone_one_letter_from_existing_files(project, zone, meant):
    for path in ("app/RuleEngine/rule.php", "app/v2/a.php", "test/a.php"):
        project.write(path, "")
    assert advice(project, zone) == ([f"did you mean `{meant}`?"] if meant else [])


@needs_posix
def test_a_zone_behind_a_link_is_reported_and_init_avoids_it(project):
    project.write("site/docs/index.md", "")
    (project.root / "docs").symlink_to("site/docs")
    assert advice(project, "docs/review-*.md") == ["write `site/docs/review-*.md`"]
    (project.root / "rolegen.yaml").unlink()
    for command in ("init", "render", "lint"):
        project.ok(command)
    assert Agent(project, "verifier").write("docs/review-task-a.md", "verdict: FAIL\n") is None
