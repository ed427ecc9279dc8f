"""`rolegen list`."""

import tomllib

from support.samples import GATE


def test_list_shows_zones_and_their_enforcement_in_each_format(project):
    project.render(GATE.replace("Use when a task", 'Use "when" a task') + "enforce: true\n")
    enforcement = {role["name"]: role["held"] for role in project.ok("list", "--format", "json").json["roles"]}
    assert enforcement["verifier"] == {"claude": "edits prevented", "cursor": "detected", "codex": "edits prevented"}
    assert enforcement["scout"] == {"claude": "prevented", "cursor": "prevented", "codex": "edits prevented"}
    assert "docs/review-*.md" in project.ok("list").out
    assert project.ok("list", "--path", "docs/review-a.md").out.endswith("by: verifier\n")
    assert project.ok("list", "--path", "src/a.py").out.endswith("by: executor, the main agent\n")
    chart = project.ok("list", "--format", "mermaid").out
    assert chart.startswith("flowchart") and "#34;when#34;" in chart and "zone0 -.->|checked by| role1" in chart
    assert tomllib.loads(project.read(".codex/agents/scout.toml"))["name"] in chart
