"""Roles that load and cannot do their job, restrictions that restrict nothing, and sound files that look like them."""

import json

import pytest
from support.samples import DONE

RULES = "unloadable-role,unknown-key,unknown-tool,ineffective-restriction,broken-reference,unrunnable-command"
UNLOADABLE, NO_LIMIT, NO_TOOL = "unloadable-role", "ineffective-restriction", "unknown-tool"
BROKEN, LACKS = "broken-reference", "unrunnable-command"
SERVERS = json.dumps({"mcpServers": {"wiki": {}, "my-db": {}, "my.docs": {}}})
CODEX_ROLE = f'name = "scout"\ndescription = "{DONE}"\ndeveloper_instructions = "Look."\n'


def reported(project, rules=RULES):
    """Return the rule of each warning and error, separated by spaces."""
    return " ".join(found["rule"] for found in project.findings(rules) if found["severity"] != "note")


def role_text(name, header=""):
    return f"---\nname: {name}\ndescription: {DONE}\n{header}\n---\nLook.\n"


def hook(command, matcher="Write|Edit", **more):
    return {"PreToolUse": [{"matcher": matcher, "hooks": [{"type": "command", "command": command, **more}]}]}


def edits(*patterns):
    return f"permission: {{edit: {json.dumps(dict(patterns))}}}"


@pytest.mark.parametrize(
    ("client", "header", "expected"),
    [
        *(("claude", f"tools: Read, mcp__{name}", "") for name in ("wiki", "wiki__*", "my_docs__get", "other__get")),
        *(("claude", f"tools: Read, mcp__{name}", NO_TOOL) for name in ("*", "wiki__get*", "wiki__.*", "wiki__")),
        *(("claude", f"tools: Read, mcp__{name}", NO_TOOL) for name in ("Wiki", "my_db__a", "my.docs__a", "wiki_get")),
        *(("claude", f"disallowedTools: Bash, {name}", NO_LIMIT) for name in ("*", "mcp__*__a", "mcp__Wiki__a")),
        ("claude", "disallowedTools: mcp__*", ""),
        ("claude", "tools: Read, Artifact, Agent(reader)", ""),
        ("claude", "tools: Read, WebFetch(domain:example.com)", NO_LIMIT),
        ("claude", "tools: Read\ndisallowedTools: Read", NO_TOOL),
        ("claude", "disabled: true", NO_LIMIT),
        *(("claude", f"model: {model}", UNLOADABLE) for model in ("sonet", "opus-4.5")),
        *(("claude", f"model: {model}", "") for model in ("Sonnet", "opus[1m]", "claude-opus-4-5", "gpt-5.5")),
        *(("claude", f"hooks: {json.dumps(hook('x', each))}", NO_LIMIT) for each in ("*.md", "Write Edit", "Wri")),
        *(("claude", f"hooks: {json.dumps(hook('x', each))}", "") for each in ("Write, Edit", "Wri.*", "", "mcp__a")),
        ("claude", f"hooks: {json.dumps(hook('x', ['Write']))}", UNLOADABLE),
        ("gemini", "model: sonnet", UNLOADABLE),
        ("gemini", "model: flash", ""),
        ("github", "model: haiku", UNLOADABLE),
        ("github", "tools: [read]\nagents: [scout]", "unknown-key"),
        ("github", "tools: [read, agent/runSubagent]\nagents: [scout, '*']", ""),
        ("github", "agents: [gone]", BROKEN),
        ("github", "handoffs: [{agent: agent}, {agent: gone}]", BROKEN),
        *(
            ("opencode", edits(("*", "deny"), (pattern, "allow")), NO_LIMIT)
            for pattern in ("/src/*", "~/notes/*", "./src/*", "src/", "{src,lib}/*", "src/**/*", "**/*.md")
        ),
        *(("opencode", edits(("*", "deny"), (pattern, "allow")), "") for pattern in ("src/**", "app/[id]/*", "*.md")),
        ("opencode", edits(("*", "deny"), ("**/*.md", "allow"), ("*.md", "allow")), ""),
        ("opencode", edits(("**/.env", "deny")), NO_LIMIT),
        ("opencode", edits(("docs/*", "allow")), NO_LIMIT),
        ("opencode", 'permission: {write: {"*": deny}}', NO_LIMIT),
        ("opencode", 'permission: {edit: deny, "*": allow}', NO_LIMIT),
        ("opencode", 'permission: {bash: {"git push:*": deny}}', NO_LIMIT),
        ("opencode", 'permission: {bash: {"npm run test:*": deny}}', ""),
    ],
)
def test_header(project, client, header, expected):
    project.write(".mcp.json", SERVERS)
    project.role(header=header, client=client)
    assert reported(project) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        *((f'model = "{model}"', UNLOADABLE) for model in ("sonnet", "inherit", "GPT 5", "")),
        ('model = "gpt-5.5"', ""),
        ('model_reasoning_effort = "High"', UNLOADABLE),
        ("features = {\n  apps = false,\n}", ""),
        ("[permissions.reader]", NO_LIMIT),
        ("daybreak = true\n[code_mode]\n[responses]\n[rollout_trace]", ""),
    ],
)
def test_codex_role(project, line, expected):
    project.write(".codex/agents/scout.toml", CODEX_ROLE + line)
    assert reported(project) == expected


@pytest.mark.parametrize(
    ("settings", "stops"),
    [
        *((text, True) for text in ("[[agents]]", "[[hooks]]", "[agents", 'approval_policy = "untrusted"')),
        *((f"[agents]\n{line}", True) for line in ('scout = "a.toml"', 'max_depth = "2"', "max_thread = 2")),
        *((text, False) for text in ("unheard_of = 1", 'notify = "x"', '[agents.a]\ndescription = "b"')),
    ],
)
def test_settings_that_stop_codex(project, settings, stops):
    project.write(".codex/agents/scout.toml", CODEX_ROLE)
    project.write(".codex/config.toml", settings)
    assert ["does not start" in found["message"] for found in project.findings("delegation-disabled")] == [True] * stops


@pytest.mark.parametrize(
    ("tools", "expected"),
    [("Read", "delegation-disabled"), ("Agent(a)", "delegation-disabled"), ("Agent(a, scout)", ""), ("Task", "")],
)
def test_a_main_agent_from_the_settings_must_be_able_to_call(project, tools, expected):
    project.role()
    project.role("lead", header=f"tools: {tools}")
    project.write(".claude/settings.json", '{"agent": "lead"}')
    assert reported(project, "delegation-disabled") == expected
    assert project.findings(NO_LIMIT) == []


@pytest.mark.parametrize(
    ("denied", "is_blocked"),
    [(["Read(docs/**)"], True), (["Write", "Edit"], True), (["Write"], False), (["Write(docs/**)"], False)],
)
def test_denials_that_block_a_verdict(project, denied, is_blocked):
    project.role(header="", body="Write your verdict to `docs/review.md`.")
    project.write(".claude/settings.json", json.dumps({"permissions": {"deny": denied}}))
    assert bool(reported(project, "unwritable-verdict")) == is_blocked


@pytest.mark.parametrize(
    ("client", "header", "prompt", "is_missing"),
    [
        ("claude", "tools: Read", "Then call the `WebFetch` tool.", True),
        ("claude", "tools: WebSearch", "If the log is unclear, use WebSearch and WebFetch.", True),
        ("claude", "tools: Read", "Load the checklist with the Skill tool.", True),
        ("claude", "tools: Read", "Вызови `WebFetch`.", True),
        ("claude", "", "Use AskUserQuestion to confirm.", True),
        ("claude", "disallowedTools: mcp__wiki", "Call mcp__wiki__get_page.", True),
        ("claude", "tools: Read, mcp__wiki__*", "Call mcp__wiki__get_page.", False),
        ("claude", "tools: Read\nmcpServers: [wiki]", "Call mcp__wiki__get_page.", False),
        ("claude", "tools: Read", "Do not use the WebFetch tool. Use WebSearch if it is available.", False),
        ("claude", "tools: Read", "You are called via the Task tool. Use Bash syntax in samples.", False),
        ("claude", "tools: Bash, Task", "Use the `Grep` tool. Use the Agent tool.", False),
        ("gemini", "tools: [read_file]", "Use `web_fetch` for the page.", True),
        ("opencode", "permission: {webfetch: deny}", "Use the webfetch tool.", True),
        ("opencode", "", "Use the webfetch tool.", False),
    ],
)
def test_tool_that_the_prompt_needs(project, client, header, prompt, is_missing):
    project.role(header=header, body=prompt, client=client)
    assert reported(project) == LACKS * is_missing


@pytest.mark.parametrize(
    ("name", "header", "prompt", "is_blind"),
    [
        ("verifier", "isolation: worktree", "Check.", True),
        ("code-reviewer", "isolation: remote", "Check.", True),
        ("verifier", "tools: Write", "Check.", True),
        ("verifier", "isolation: worktree", "Start with `gh pr checkout`.", False),
        ("builder", "isolation: worktree", "Build.", False),
    ],
)
def test_verifier_that_cannot_see_the_work(project, name, header, prompt, is_blind):
    project.role(name, header=header, body=prompt)
    assert reported(project) == LACKS * is_blind


@pytest.mark.parametrize(
    ("path", "text", "hint"),
    [
        (".claude/skills/a/SKILL.md", 'Call it with `subagent_type: "logs"`.', "write `log-reader`"),
        (".claude/commands/a.md", 'Task(subagent_type="log-readr")', "write `log-reader`"),
        ("CLAUDE.md", "Ask @agent-logs first.", "write `log-reader`"),
        (".claude/settings.json", '{"permissions": {"deny": ["Agent(logs)"]}}', "write `log-reader`"),
        (".claude/skills/a/SKILL.md", "---\ncontext: fork\nagent: Log_Reader\n---\n", "write `log-reader`"),
        (".claude/skills/a/SKILL.md", "---\ncontext: fork\nagent: Explore\n---\n", None),
        (".claude/commands/a.md", 'subagent_type="Log Reader", subagent_type="NAME", subagent_type="kit:logs"', None),
        (".cursor/commands/a.md", "---\nagent: anything\n---\n", None),
    ],
)
def test_name_that_a_caller_uses(project, path, text, hint):
    project.write(".claude/agents/logs.md", role_text("log-reader"))
    project.write(path, text)
    assert [found["help"] for found in project.findings(BROKEN)] == ([hint] if hint else [])


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("agents/notes/list.md", "# Dates\n", UNLOADABLE),
        ("agents/late.md", "\n" + role_text("late"), UNLOADABLE),
        ("agents/a.md", role_text("a", "tools: Read, mcp__wiki__get"), NO_TOOL),
        ("agents/a.md", role_text("a", "tools: Read, mcp__wiki__get, mcp__plugin_kit_wiki__get"), ""),
        ("commands/a.md", "subagent_type: scout", BROKEN),
        ("commands/a.md", "subagent_type: kit:scout", ""),
    ],
)
def test_plugin(project, path, text, expected):
    project.write(".claude-plugin/plugin.json", '{"name": "kit"}')
    project.write(".mcp.json", SERVERS)
    project.write("agents/scout.md", role_text("scout"))
    project.write(path, text)
    assert reported(project) == expected and "drops this file" not in project.run("lint").out


@pytest.mark.parametrize(
    ("path", "is_reported"),
    [
        *((path, True) for path in (".codex/agents/a.md", ".claude/agents/a.yaml", ".claude/agent/a.md")),
        (".claude/agents/archive/a.md", True),
        *((path, False) for path in (".claude/agents/a.md.disabled", ".claude/agents/scout.yaml")),
    ],
)
def test_file_that_never_loads_or_loads_by_surprise(project, path, is_reported):
    project.role()
    project.write(path, role_text("a"))
    assert reported(project) == UNLOADABLE * is_reported


def test_a_rendered_codex_role_that_became_a_link(project):
    project.render(f"version: 1\ntargets: [codex]\nroles:\n  scout: {{description: {DONE}, write: none, prompt: A.}}\n")
    link = project.root / ".codex/agents/scout.toml"
    link.symlink_to(link.rename(project.root / "scout.toml"))
    assert reported(project) == UNLOADABLE


@pytest.mark.parametrize(
    ("hooks", "cause", "is_zone"),
    [
        (hook('"$CLAUDE_PROJECT_DIR"/s/ok.sh'), None, True),
        (hook("bash s/plain.sh"), None, True),
        (hook("./s/gone.sh || exit 2"), None, True),
        (hook("./local/mine.sh"), None, True),
        (hook("./s/ok.sh", "Edit"), None, False),
        (hook("./s/gone.sh"), "does not exist", False),
        (hook('node "$(git rev-parse --show-toplevel)/s/gone.js" --strict'), "does not exist", False),
        (hook("${CLAUDE_PLUGIN_ROOT}/s/ok.sh"), "only for a plugin", False),
        (hook("./s/plain.sh"), "not executable", False),
        (hook("./s/crlf.sh"), "CRLF", False),
        (hook("./s/one.sh"), "exits with 1", False),
        (hook("./s/ok.sh", **{"async": True}), "does not wait", False),
    ],
)
@pytest.mark.parametrize("in_settings", [False, True])
def test_hook(project, hooks, cause, is_zone, in_settings):
    project.write(".gitignore", "local/\n")
    script = "#!/bin/sh\ngrep -q scout && exit 2\n"
    project.write("s/plain.sh", script)
    for name, text in (("ok", script), ("crlf", script.replace("\n", "\r\n")), ("one", script.replace("2", "1"))):
        project.write(f"s/{name}.sh", text.encode()).chmod(0o755)
    project.role(header="" if in_settings else f"hooks: {json.dumps(hooks)}", body="Write only `notes/a.md`.")
    project.write(".claude/settings.json", json.dumps({"hooks": hooks if in_settings else {}}))
    project.commit()
    assert [cause in found["message"] for found in project.findings(NO_LIMIT)] == [True] * bool(cause)
    names_role = not in_settings or "ok.sh" in str(hooks) or "plain.sh" in str(hooks)
    assert (project.findings("unenforced-scope") == []) == (is_zone and names_role)


def test_a_doubtful_model_in_a_spec_is_rendered_and_reported(project):
    role = f"scout: {{description: {DONE}, write: none, prompt: Look., model: {{codex: sonnet}}}}"
    project.render(f"version: 1\ntargets: [codex]\nroles:\n  {role}\n")
    assert [found["severity"] for found in project.findings(UNLOADABLE)] == ["warning"]
