import pytest
from support.rules import WHEN
from support.samples import DONE, GATE


@pytest.mark.parametrize(
    ("client", "header", "body", "rule", "expected"),
    [
        ("claude", "<example>\nuser: hi\n</example>", "Look.", "unloadable-role", "not valid YAML"),
        ("claude", "color: a --- b\ntools: Read", "Look.", "misread-header", "ends the header"),
        ("claude", "tools: Read\ntools: Grep", "Look.", "fragile-header", "twice"),
        ("claude", "tools:", "Look.", "unknown-tool", "no tool"),
        ("claude", "tools: read", "Look.", "unknown-tool", "refuses to call"),
        ("claude", "tools: Read, Edit(a/**)", "Look.", "ineffective-restriction", "discards the path"),
        ("claude", "tools: Bash(git log:*)", "Look.", "ineffective-restriction", "runs anything"),
        ("claude", "permissionMode: plan", "Look.", "ineffective-restriction", "accepts edits"),
        ("claude", "tools: Read", "First run:\n```sh\nmake lint\n```", "unrunnable-command", "`make lint`"),
        ("claude", "tools: Read", "Запиши вердикт в `out/v.md`.", "unwritable-verdict", "out/v.md"),
        ("claude", "tools: Read", "Open `AGENTS.md#Release`.", "broken-reference", "`Release`"),
        ("cursor", "readonly: yes", "Look.", "misread-header", "not read-only"),
        ("cursor", "readonly: true # why", "Look.", "misread-header", "not read-only"),
        ("cursor", "meta:\n  model: x", "Look.", "misread-header", "ignores indents"),
        ("cursor", "readonly: true", "", "unloadable-role", "no prompt"),
        ("cursor", "tools: Read", "Look.", "ineffective-restriction", "does not enforce"),
    ],
)
def test_a_problem_specific_to_one_client_is_reported(project, client, header, body, rule, expected):
    project.write("AGENTS.md", "# Rules\n")
    project.role("helper", body, header, WHEN, client)
    (finding,) = project.findings(rule)
    assert expected in finding["message"]


def test_a_problem_in_a_spec_is_reported_there_and_not_in_the_generated_files(project):
    project.render(GATE.replace(DONE, "Code reviewer") + "delegation: AGENTS.md\n")
    failing = [(f["rule"], f["path"], f["line"], f["severity"]) for f in project.findings() if f["severity"] != "note"]
    assert failing == [("title-description", "rolegen.yaml", 9, "error")]
    project.edit("rolegen.yaml", "    write: none\n", "")
    assert [finding["role"] for finding in project.findings("missing-write-scope")] == ["scout"]


@pytest.mark.parametrize(
    ("rest", "rule"), [("\nLook.", "fragile-header"), ("model: opus\n---\nLook.", "misread-header")]
)
def test_dashes_at_the_end_of_a_header_line_lose_only_the_keys_after_them(project, rest, rule):
    header = "name: scout\ndescription: Use when a job has failed.\ntools: Read"
    project.write(".claude/agents/scout.md", f"---\n{header}---\n{rest}\n")
    assert [found["rule"] for found in project.findings("fragile-header,misread-header")] == [rule]


@pytest.mark.parametrize(("tool", "count"), [("read", 1), ("docs_*", 0)])
def test_turning_on_an_mcp_tool_in_opencode_is_not_a_restriction(project, tool, count):
    header = f"description: Use when a job has failed.\ntools:\n  {tool}: true"
    project.write(".opencode/agents/scout.md", f"---\n{header}\n---\nLook.\n")
    assert len(project.findings("ineffective-restriction")) == count


def test_the_files_that_a_plugin_lists_and_lacks_are_one_finding(project):
    project.role()
    project.write(".claude-plugin/plugin.json", '{"name": "p", "agents": [\n"./agents/a.md",\n"./agents/b.md"]}')
    (finding,) = project.findings("unloadable-role")
    assert "./agents/b.md" in finding["related"][0]["message"]


@pytest.mark.parametrize(("mode", "count"), [("default", 0), ("dontAsk", 1)])
def test_a_plugin_loses_nothing_with_the_default_permission_mode(project, mode, count):
    project.write(".claude-plugin/plugin.json", '{"name": "p"}')
    header = f"name: scout\ndescription: Use when a job has failed.\ntools: Read\npermissionMode: {mode}"
    project.write("agents/scout.md", f"---\n{header}\n---\nLook.\n")
    assert len(project.findings("ineffective-restriction")) == count
