"""Templates, names of built-in agents, settings that do nothing, and valid files that look like any of these."""

import pytest
from support.samples import DONE

FOLDERS = {"claude": ".claude", "copilot": ".github", "gemini": ".gemini", "opencode": ".opencode"}
RULES = (
    "unloadable-role,unknown-key,unknown-tool,ineffective-restriction,duplicate-name,broken-reference,long-description"
)
DROPPED = [("unloadable-role", "error")]
IGNORED = [("unknown-key", "warning")]
NO_LIMIT = [("ineffective-restriction", "warning")]
NO_TOOL = [("unknown-tool", "warning")]
BROKEN = [("broken-reference", "warning")]
TAKEN = [("duplicate-name", "warning")]
LONG_PROMPT = "Look at the next step.\n" * 1400


def reported(project, *paths):
    return [(found["rule"], found["severity"]) for found in project.findings(RULES, *paths)]


def write_role(project, client, header="", prompt="Look.", name="triage"):
    text = f"---\nname: {name}\ndescription: {DONE}\n{header}\n---\n{prompt}\n"
    project.write(f"{FOLDERS[client]}/agents/{name}.md", text)


def write_spec(project, client, name="triage", keys="write: none, prompt: Look."):
    project.write(
        "rolegen.yaml", f"version: 1\ntargets: [{client}]\nroles:\n  {name}: {{description: {DONE}, {keys}}}\n"
    )


def hook(event, matcher):
    return f'hooks: {{{event}: [{{matcher: "{matcher}", hooks: [{{type: command, command: x}}]}}]}}'


@pytest.mark.parametrize(
    ("client", "prompt", "expected"),
    [
        ("gemini", "Look in ${LOG_DIR}, then in ${LOG_DIR} again.", DROPPED),
        ("gemini", "```sh\necho \\${1}\n```", DROPPED),
        ("gemini", "${query} ${today} ${activeModel} ${cliVersion} $A ${A:-b} ${a.b} ${{ a }} ${путь}", []),
        ("claude", "Look in ${LOG_DIR} and {env:HOME}.", []),
        ("opencode", "{file:./prompts/triage.txt}", BROKEN),
        ("opencode", "Look in {env:LOG_DIR}.", BROKEN),
        ("opencode", 'Keys look like `{env:KEY}` or ${env:KEY}.\n```json\n{"key": "{env:KEY}"}\n```', []),
    ],
)
def test_placeholder_in_a_prompt(project, client, prompt, expected):
    write_role(project, client, prompt=prompt)
    assert reported(project) == expected


def test_placeholder_in_a_spec_is_reported(project):
    write_spec(project, "gemini", keys='write: none, prompt: "Look in ${LOG_DIR}."')
    result = project.run("render")
    assert result.code == 2 and "${LOG_DIR}" in result.err
    write_spec(project, "opencode", keys='write: none, prompt: "{file:./triage.txt}"')
    assert reported(project) == BROKEN


@pytest.mark.parametrize(
    ("client", "name", "header", "expected"),
    [
        ("claude", "Explore", "", []),
        ("copilot", "code-review", "", TAKEN),
        ("copilot", "code-review", "target: vscode", []),
        ("copilot", "Explore", "", []),
        ("gemini", "generalist", "", DROPPED),
        ("opencode", "build", "mode: subagent", TAKEN),
        ("opencode", "build", "mode: primary", []),
        ("opencode", "title", "", []),
        ("opencode", "general", "mode: subagent", []),
        ("opencode", "explore", "", [("duplicate-name", "note")]),
        ("opencode", "explore", "permission: {edit: allow}", []),
    ],
)
def test_file_named_like_a_built_in_agent(project, client, name, header, expected):
    write_role(project, client, header, name=name)
    assert reported(project) == expected


@pytest.mark.parametrize(
    ("client", "name", "write", "expected"),
    [
        *(("opencode", name, "src/**", TAKEN) for name in ("build", "plan", "explore", "summary")),
        ("opencode", "explore", "none", []),
        ("copilot", "research", "none", TAKEN),
        ("codex", "worker", "none", []),
    ],
)
def test_role_of_a_spec_named_like_a_built_in_agent(project, client, name, write, expected):
    write_spec(project, client, name, f"write: {write}, prompt: Look.")
    project.ok("render")
    assert reported(project) == expected


@pytest.mark.parametrize(
    ("client", "header", "expected"),
    [
        ("claude", "mcpServers: {wiki: {command: x}}", IGNORED),
        ("claude", "mcpServers: [{wiki: {command: x}}, docs]", []),
        ("claude", "tools: Read(docs/**)", NO_LIMIT),
        ("claude", "disallowedTools: Read(.env)", NO_LIMIT),
        ("claude", "tools: Read, Agent(scout), AskUserQuestion", [("ineffective-restriction", "note")]),
        ("claude", "tools: AskUserQuestion", NO_TOOL),
        ("claude", hook("preToolUse", "Bash"), IGNORED),
        ("claude", hook("PreToolUse", "bash"), NO_LIMIT),
        ("claude", hook("PreToolUse", "Bash(git push:*)"), NO_LIMIT),
        ("claude", hook("PreToolUse", "Write|write|Bash(.*)|Notebook.*|mcp__wiki__get"), []),
        ("copilot", "model: a\nreasoning-effort: low\nmodel-policy: required", []),
        ("copilot", "deferred-tool-loading: true\nstrict-tools-list: true\nargument-hint: a\nmetadata: {a: b}", []),
        ("copilot", "model-policy: required", IGNORED),
        ("copilot", "model-policy: always", DROPPED),
        ("copilot", "maturity: stable", IGNORED),
        ("gemini", "tools: [read_file, invoke_agent]", NO_TOOL),
        ("opencode", "prompt: Look.", IGNORED),
        ("opencode", "permission: {shell: deny}", NO_LIMIT),
        ("opencode", "tools: {Bash: false}", NO_LIMIT),
        ("opencode", "tools: {write: false}\npermission: {shell: deny, bash: deny}", []),
        ("opencode", 'permission: {bash: {"git push*": deny, "*": allow}}', NO_LIMIT),
        ("opencode", 'permission: {bash: {"ls": allow, "*": allow, "git push*": deny}}', []),
    ],
)
def test_header_setting(project, client, header, expected):
    write_role(project, client, header)
    assert reported(project) == expected


def test_own_data_in_a_collection_of_copilot_roles_is_a_note(project):
    project.write("agents/triage.agent.md", f"---\ndescription: {DONE}\nmaturity: stable\n---\nLook.\n")
    assert reported(project, "agents") == [("unknown-key", "note")]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("[mcp_servers]", NO_LIMIT),
        ('[mcp_servers.wiki]\ncommand = "a"\nenabled = false', NO_LIMIT),
        ('[mcp_servers.wiki]\ncommand = "a"\ndisabled_tools = ["put"]', NO_LIMIT),
        ('[mcp_servers.wiki]\ncommand = "a"', [("unknown-key", "note")]),
        ('web_search = "disabled"', NO_LIMIT),
        ('[[hooks.PreToolUse]]\nhooks = [{type = "command", command = "x"}]', NO_LIMIT),
        ('model_instructions_file = "a.md"', IGNORED),
        ('[features]\nshell_tool = false\n[[skills.config]]\nname = "a"\nenabled = false', []),
    ],
)
def test_codex_setting(project, lines, expected):
    text = f'name = "a"\ndescription = "{DONE}"\ndeveloper_instructions = "p"\n{lines}\n'
    project.write(".codex/agents/a.toml", text)
    assert reported(project) == expected


def test_codex_setting_in_a_spec(project):
    write_spec(project, "codex", keys="write: none, prompt: Look., codex: {mcp_servers: {}}")
    assert reported(project) == NO_LIMIT


@pytest.mark.parametrize(
    ("header", "severities"), [("", ["note"]), ("target: github-copilot", ["warning"]), ("target: vscode", [])]
)
def test_prompt_too_long_for_github(project, header, severities):
    write_role(project, "copilot", header, LONG_PROMPT)
    assert reported(project) == [("long-description", severity) for severity in severities]


def test_long_prompt_in_a_spec_is_rendered_with_a_note(project):
    write_spec(project, "copilot", keys=f"write: none, prompt: {' '.join(LONG_PROMPT.split())}")
    project.ok("render")
    assert reported(project) == [("long-description", "note")]


@pytest.mark.parametrize(
    ("header", "is_valid"),
    [
        ('- {kind: remote, name: a, agent_card_url: "https://a.invalid"}\n- {name: b, agent_card_json: "{}"}', True),
        ('name: a\nagent_card_json: "{}"', True),
        ("- {name: a, description: Use it.}", False),
        ('- {name: a, agent_card_json: "{}", tools: []}', False),
        ("kind: remote\nname: a", False),
    ],
)
def test_gemini_remote_agents(project, header, is_valid):
    project.write(".gemini/agents/services.md", f"---\n{header}\n---\n")
    assert [found["rule"] for found in project.findings()] == ([] if is_valid else ["unloadable-role"])


@pytest.mark.parametrize(
    ("skills", "expected"),
    [
        ("[log-reading, reading, tidy, kit:other]", []),
        ("log-reading, release", BROKEN),
        ("[log-readng]", BROKEN),
        ("[personal]", [("broken-reference", "note")]),
    ],
)
@pytest.mark.parametrize("in_spec", [False, True])
def test_listed_skill_must_reach_the_role(project, skills, expected, in_spec):
    project.write(".claude/skills/log-reading/SKILL.md", "---\nname: reading\ndisable-model-invocation: false\n---\n")
    project.write(".claude/skills/release/SKILL.md", "---\ndisable-model-invocation: true\n---\n")
    project.write(".claude/commands/tidy.md", "Tidy up.\n")
    if in_spec:
        value = skills if skills.startswith("[") else f'"{skills}"'
        write_spec(project, "claude", keys=f"write: none, prompt: Look., claude: {{skills: {value}}}")
    else:
        write_role(project, "claude", f"skills: {skills}")
    assert reported(project) == expected
