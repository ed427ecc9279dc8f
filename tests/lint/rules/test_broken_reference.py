import pytest
from support.rules import WHEN


@pytest.mark.parametrize(
    "body",
    [
        "Read `docs/extra.md` if it exists.",
        "Never run `make deploy`. Tell the user to run `make test`.",
        "Cite places such as `lib/x.py:3`. Read `docs/<task>.md`.",
        "Link to each page as [its name](./path-to-the-page.md).",
        "Do not write to `out/log.md`.",
        "Does it follow the conventions in STYLE.md? Look for any guidelines in TEAM.md.",
    ],
)
def test_conditions_prohibitions_and_examples_do_not_fail(project, body):
    project.role("helper", body, "tools: Read, Skill, mcp__db__query", WHEN)
    project.write(".claude/agents/README.md", "Our roles.\n")
    assert [found for found in project.findings() if found["severity"] != "note"] == []


def test_a_missing_file_that_git_ignores_is_not_reported(project):
    project.role(body="Read `tmp/state.json`. Then read `ops/gone.md`.")
    project.write(".gitignore", b"tmp/\n\r\n")
    project.commit()
    (finding,) = project.findings("broken-reference")
    assert "`ops/gone.md`" in finding["message"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("## Required reading\n\n1. `README.md`: the rules\n2. `docs/state.md`: what is built", "warning"),
        ("Before you start, read:\n\n- **`docs/state.md`**", "warning"),
        ("The details are in [the state](docs/state.md).", "warning"),
        ("Then run `python docs/check.py`.", "warning"),
        ("The code is in `docs/api/`, `docs/plan.md` and `docs/api/a.md`. Also `docs/state.md`.", "note"),
        ("Read `elsewhere/state.md` first.", "note"),
        ("Read `docs/state.md` first. Then save your notes to `docs/state.md`.", "note"),
    ],
)
def test_a_file_that_never_existed_is_a_warning_if_the_role_relies_on_it(project, body, expected):
    project.role(body=body)
    for path in ("README.md", "docs/plan.md", "docs/api/a.md"):
        project.write(path, "Text.")
    project.commit()
    assert [found["severity"] for found in project.findings("broken-reference")] == [expected]


def test_only_the_first_missing_paths_get_a_search_for_a_similar_one(project):
    project.role(body="".join(f"- Read `src/file{number}_.py`.\n" for number in range(30)))
    for number in range(30):
        project.write(f"src/file{number}.py", "")
    hints = [found["help"] for found in project.findings("broken-reference")]
    assert (len(hints), sum("did you mean" in hint for hint in hints)) == (30, 20)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("See [the limits](../common/limits.md).", "warning"),
        ("See [the limits](./limits.md).", "warning"),
        ("See [the limits](limits.md#memory).", "warning"),
        ("See [the limits](handbook/limits.md).", "warning"),
        ("```sh\nbash tools/audit/links.sh web\n```", "warning"),
        ("```sh\n./tools/audit.sh web\n```", "warning"),
        ("```sh\ncd ../other\nbash tools/audit.sh\n```", "note"),
        ("Link to it as in this example: [the limits](../common/limits.md).", "note"),
    ],
)
def test_a_dead_link_or_a_missing_script_is_a_warning_even_if_its_folder_is_missing(project, body, expected):
    project.role(body=body)
    project.commit()
    assert [found["severity"] for found in project.findings("broken-reference")] == [expected]


def test_a_link_to_a_file_beside_the_role_resolves(project):
    project.role(body="See [the guide](guide.md) and [the rules](AGENTS.md).")
    project.role("guide")
    project.write("AGENTS.md", "Rules.")
    assert project.findings("broken-reference") == []
