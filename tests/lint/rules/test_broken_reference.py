import pytest
from support.rules import WHEN


@pytest.mark.parametrize(
    "body",
    [
        "Read `docs/extra.md` if it exists.",
        "Never run `make deploy`. Tell the user to run `make test`.",
        "Cite places such as `lib/x.py:3`. Read `docs/<task>.md`.",
        "Do not write to `out/log.md`.",
        "Does it follow the conventions in STYLE.md? Look for any guidelines in TEAM.md.",
    ],
)
def test_conditions_prohibitions_and_examples_are_not_reported(project, body):
    project.role("helper", body, "tools: Read, Skill, mcp__db__query", WHEN)
    project.write(".claude/agents/README.md", "Our roles.\n")
    assert project.findings() == []


def test_a_missing_file_that_git_ignores_is_not_reported(project):
    project.role(body="Read `tmp/state.json`. Then read `ops/gone.md`.")
    project.write(".gitignore", "tmp/\n")
    project.commit()
    (finding,) = project.findings("broken-reference")
    assert "`ops/gone.md`" in finding["message"]
