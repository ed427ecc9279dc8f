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
def test_what_is_no_order_raises_nothing(project, body):
    project.role("helper", body, "tools: Read, Skill, mcp__db__query", WHEN)
    project.write(".claude/agents/README.md", "Our roles.\n")
    assert project.findings() == []


def test_a_file_that_git_ignores_need_not_be_there(project):
    project.role(body="Read `tmp/state.json`. Then read `ops/gone.md`.")
    project.write(".gitignore", "tmp/\n")
    project.commit()
    assert ["`ops/gone.md`" in finding["message"] for finding in project.findings("broken-reference")] == [True]
