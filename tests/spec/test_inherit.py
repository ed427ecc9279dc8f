"""Inheritance in a spec: `defaults`, `extends`, and prompts that are a list of parts."""

import pytest

from rolegen.spec.load import read_spec

SPEC = """\
defaults:
  write: src/**
  claude: {color: red, maxTurns: 9}
roles:
  base:
    description: Use when a task is ready.
    prompt: [First., {file: common.md}]
  child:
    extends: base
    write: web/**
    claude: {color: blue}
    prompt:
      - inherit: prompt
      - Last.
"""


@pytest.fixture
def team(project):
    """A project whose spec is `SPEC`."""
    project.write("common.md", "Shared.\n")
    project.write("rolegen.yaml", SPEC)
    return project


def test_a_role_overrides_inherited_values_and_maps_are_merged(team):
    base, child = read_spec(team.workspace, "rolegen.yaml").roles
    assert (base.zone, child.zone, child.description) == (("src/**",), ("web/**",), base.description)
    assert child.extras == {"claude": {"color": "blue", "maxTurns": 9}}
    assert child.prompt.text == "First.\n\nShared.\n\nLast."


@pytest.mark.parametrize(
    ("old", "new", "line", "expected_text"),
    [
        ("extends: base", "extends: bse", 9, "did you mean `base`"),
        ("extends: base", "extends: child", 9, "cycle: child → child"),
        ("  base:\n", "  base:\n    extends: child\n", 6, "in a cycle"),
        ("write: src/**", "write: /src", 2, "not inside the project"),
        ("common.md", "comon.md", 7, "did you mean `common.md`"),
        ("{file: common.md}", "{}", 7, "this part is empty"),
        ("First.", "{inherit: prompt}", 7, "no prompt to inherit"),
        ("  write: src/**\n", "", 4, "`base` has no `write`"),
    ],
)
def test_an_error_is_reported_at_its_line_and_nothing_is_rendered(team, old, new, line, expected_text):
    team.edit("rolegen.yaml", old, new)
    result = team.run("render")
    assert result.code == 2 and f"rolegen.yaml:{line}:" in result.err and expected_text in result.err
    assert not (team.root / ".claude").exists()


def test_a_finding_points_at_where_the_value_was_written(team):
    team.edit("rolegen.yaml", "Use when a task is ready.", "Code builder")
    assert {finding["line"] for finding in team.findings("title-description")} == {6}
    team.write("common.md", "Shared.\n\nFollow [the guide](docs/guide.md).\n")
    team.write("docs/guide.md", "# Guide\n")
    team.commit()
    team.git("rm", "-q", "docs/guide.md")
    findings = [finding for finding in team.findings() if "guide" in finding["message"]]
    assert {(finding["path"], finding["line"]) for finding in findings} == {("common.md", 3)}


def test_the_guard_protects_the_files_of_prompt_parts(team):
    team.render(SPEC + "enforce: true\n")
    assert '"common.md"' in team.read(".rolegen/zones.json")
