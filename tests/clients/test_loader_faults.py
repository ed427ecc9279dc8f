"""Roles that a client drops, cannot start or misreads, and similar roles that are valid."""

import json

import pytest
from support.samples import DONE, GATE

FOLDERS = {"claude": ".claude", "copilot": ".github", "gemini": ".gemini", "opencode": ".opencode"}
RULES = "unloadable-role,misread-header,unknown-key,unknown-tool,ineffective-restriction"


def reported_rules(project):
    """Return the ids of those `RULES` that report a finding."""
    return {found["rule"] for found in project.findings(RULES)}


@pytest.mark.parametrize(
    ("client", "line", "rule"),
    [
        ("claude", "name: ops:triage", "unloadable-role"),
        ("claude", "name: -triage", "unloadable-role"),
        ("claude", "model: Claude Opus 4.1", "unloadable-role"),
        ("claude", "hooks: {PreToolUse: [{command: x}]}", "unloadable-role"),
        ("claude", "permissionMode: ask", "unknown-key"),
        ("claude", "memory: true", "unknown-key"),
        ("claude", "omitClaudeMd: true", None),
        ("claude", "model: sonnet[1m]", None),
        ("copilot", "skills: a, b", "unloadable-role"),
        ("copilot", "tools: [edit(docs/**)]", "unknown-tool"),
        ("copilot", "disallowedTools: Write", "ineffective-restriction"),
        ("copilot", "tools: [search/codebase, githubRepo]\nhandoffs: []\nmodel: Claude Sonnet 4.5", None),
        ("gemini", "color: red", "unloadable-role"),
        ("gemini", "tools: [Read]", "unloadable-role"),
        ("gemini", "name: Upper", "unloadable-role"),
        ("gemini", "tools: [read_file, mcp_wiki_lookup]", None),
        ("opencode", "color: blue", "unloadable-role"),
        ("opencode", "model: sonnet", "unloadable-role"),
        ("opencode", "permission: {write: deny}", "ineffective-restriction"),
        ("opencode", 'permission: {edit: {"docs/**": allow, "*": deny}}', "misread-header"),
        ("opencode", 'permission: {edit: {"*": deny, "docs/**": allow}}\nreasoningEffort: high', None),
    ],
)
def test_header_line_is_reported_by_the_expected_rule(project, client, line, rule):
    name = "" if line.startswith("name:") else "name: triage\n"
    project.write(f"{FOLDERS[client]}/agents/triage.md", f"---\n{name}description: {DONE}\n{line}\n---\nLook.\n")
    assert reported_rules(project) == ({rule} if rule else set())


@pytest.mark.parametrize(
    ("lines", "loads"),
    [
        ("[mcp_servers.wiki]\nenabled = false", False),
        ('[mcp_servers.wiki]\ncommand = "a"\nurl = "b"', False),
        ('[mcp_servers.wiki]\ncommand = "a"', True),
        ('include_collaboration_mode_instructions = false\nmodel_auto_compact_token_limit_scope = "total"', True),
    ],
)
def test_codex_role_loads_only_with_valid_keys(project, lines, loads):
    project.write(
        ".codex/agents/a.toml", f'name = "a"\ndescription = "{DONE}"\ndeveloper_instructions = "p"\n{lines}\n'
    )
    assert ("unloadable-role" not in reported_rules(project)) == loads


@pytest.mark.parametrize(
    "keys", ["codex: {mcp_servers: {wiki: {enabled: false}}}", "gemini: {color: red}", "opencode: {color: red}"]
)
def test_render_refuses_what_a_client_would_drop(project, keys):
    project.write("rolegen.yaml", f"{GATE}    {keys}\ntargets: [codex, gemini, opencode]\n")
    result = project.run("render")
    assert result.code == 2 and "rolegen.yaml:16" in result.err


@pytest.mark.parametrize(
    ("agents", "is_valid"),
    [
        (["./agents/a.md"], True),
        (["agents/a.md"], False),
        ("./agents", False),
        (["./agents/a.md", "./b.md"], False),
        ([], False),
    ],
)
def test_plugin_manifest_must_list_its_roles_with_valid_paths(project, agents, is_valid):
    project.write("agents/a.md", f"---\ndescription: {DONE}\n---\nA plugin's role needs no name.\n")
    project.write(".claude-plugin/plugin.json", json.dumps({"name": "kit", "agents": agents}))
    findings = project.findings("unloadable-role")
    if is_valid:
        assert findings == []
    else:
        assert len([finding for finding in findings if finding["path"].endswith("plugin.json")]) == 1


def test_roles_listed_in_a_plugin_manifest_are_read_from_any_folder(project):
    project.write("kits/ops/a.md", f"---\nname: a\ndescription: {DONE}\npermissionMode: acceptEdits\n---\nLook.\n")
    project.write("kits/ops/.claude-plugin/plugin.json", '{"name": "kit", "agents": ["./a.md"]}')
    assert "in a plugin's role" in project.findings("ineffective-restriction")[0]["message"]


@pytest.mark.parametrize("format", ["github", "sarif"])
def test_annotation_paths_are_relative_to_the_repository_root(project, format):
    project.at(project.root / "pkg").role(header="tools: Gerp")
    project.commit()
    assert "pkg/.claude/agents/scout.md" in project.run("lint", "--format", format, cwd="pkg").out


@pytest.mark.parametrize(
    ("client", "path", "text"),
    [
        ("gemini", ".gemini/settings.json", '{"agents": {"overrides": {"scout": {"enabled": false}}}} // ours'),
        ("opencode", "opencode.jsonc", '{"$schema": "a://b", "permission": {"task": {"*": "allow", "sc*": "deny",}}}'),
    ],
)
def test_settings_that_disable_a_role_are_reported(project, client, path, text):
    project.role(header="", client=client)
    project.write(path, text)
    assert [found["role"] for found in project.findings("delegation-disabled")] == ["scout"]
