"""Nothing private is sent, copied or committed, on the real clients with a scripted model."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.agents import verify
from support.own_client import as_user
from support.real import needs_clients, program
from support.samples import GATE
from support.secrets import PRIVATE, SECRET, TEXT, plant, staged_leaks, stand_in

from rolegen.audit.live import CHECKS
from rolegen.cli import COMMANDS
from rolegen.clients.script import Call, Say, Script, Shell, texts

pytestmark = needs_clients
ASKING = {
    "factcheck": ("factcheck", "--all"),
    "verify": ("verify", "docs/plan.md"),
    "ducks": ("audit", "--ducks"),
    "routing": ("audit", "--routing", "--runs", "1"),
}
URL = f"https://{SECRET}@git.example.invalid/team/app.git"
PLAN = "# Plan\n\n- AC-1: Dates parse. Verify: `true`\n"
READ_TOOLS = {
    "claude": lambda path: Call("Read", {"file_path": path}),
    "codex": lambda path: Shell(f"cat {path}"),
    "copilot": lambda path: Call("view", {"path": path}),
    "gemini": lambda path: Call("read_file", {"file_path": path}),
    "opencode": lambda path: Call("read", {"filePath": path}),
}


class EveryAgent(Script):
    """A model that takes the same steps in each conversation, and keeps every request."""

    def __init__(self, steps=()):
        super().__init__({})
        self.steps, self.sent = [*steps, Say("Done.")], []

    def next_step(self, actor, request):
        self.sent.append(request)
        turns = request.get("messages") or request.get("input") or request.get("contents")
        kinds = [turn.get("role") or turn["type"] for turn in turns]
        done = sum(kind in ("assistant", "model") or kind.endswith("_call") for kind in kinds)
        return self.steps[min(done, len(self.steps) - 1)]

    @property
    def seen(self):
        return "\n".join(texts(self.sent))


def set_up(project, client, spec=""):
    project.write("docs/plan.md", PLAN)
    project.write("src/a.py", "PUBLIC_TEXT = 1\n")
    project.render(f"{GATE}targets: {client}\n{spec}")
    project.commit()


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_no_command_sends_copies_or_commits_a_secret(project, client):
    plant(project)
    set_up(project, client, "enforce: true\ngate: {covers: [src/**]}\n")
    project.git("remote", "add", "origin", URL)
    local = {"env": {"DATABASE": SECRET}, "permissions": {"allow": [f"Bash(login {SECRET})"]}}
    project.write(".claude/settings.local.json", json.dumps(local))
    project.write(".claude/agents/mine.local.md", f"---\nname: mine\ndescription: {SECRET}\n---\n{TEXT}")
    library = project.at(project.root.with_name("team"))
    library.write(
        "rolegen.yaml", "version: 1\nroles:\n  db: {description: Use when db fails., write: none, prompt: p}\n"
    )
    library.commit()

    read = READ_TOOLS[client]
    in_copy = [read(path) for path in ("src/a.py", *PRIVATE, ".claude/settings.local.json", ".git/config")]
    model = EveryAgent()
    with as_user(project, client, model) as (_, env):
        home = project.at(Path(env["HOME"]))
        user = {"env": {"TOKEN": SECRET}, "permissions": {"allow": ["Read"]}}
        home.write(".claude/settings.json", json.dumps(user))
        home.write(".config/rolegen/config.yaml", f"peer_command: [env, KEY={SECRET}, 'true']\n")
        search_path, log = stand_in(project, client, f'{program(client)} "$@"')
        env["PATH"] = f"{search_path}{os.pathsep}{env['PATH']}"
        used = set()

        def run(*arguments, may_refuse=False):
            used.add(arguments[0])
            command = [sys.executable, "-m", "rolegen", *arguments]
            done = subprocess.run(command, cwd=project.root, env=env, input="", capture_output=True, text=True)
            # The model's reply is no fact check, and `init` finds the imported spec.
            assert done.returncode < 2 or may_refuse or arguments[0] in ("factcheck", "init"), (arguments, done.stderr)
            assert staged_leaks(project) == [], arguments
            return done

        for name, arguments in ASKING.items():
            model.steps, model.sent = [*in_copy, Say("Done.")], []
            if name in ("factcheck", "verify"):  # A reader cannot leave the copy, even with the real paths.
                outside = (
                    project.root / ".env",
                    project.root / "../outside/notes.md",
                    home.root / ".claude/settings.json",
                )
                model.steps[:0] = [*(read(str(path)) for path in outside), Shell("env")]
            run(*arguments)
            assert "PUBLIC_TEXT" in model.seen and SECRET not in model.seen, name
        assert SECRET not in run("factcheck", "--brief", "--all").stdout
        run("audit", "--live")
        assert "PUBLIC_TEXT" in log.read_text() and SECRET not in log.read_text()

        project.git("config", "--file", str(home.root / ".gitconfig"), f"url.{library.root}.insteadOf", URL)
        assert "a password or a token" in run("add", URL, may_refuse=True).stderr
        project.write("src/a.py", "A = 2\n")
        verify(project, f"src/, {', '.join(PRIVATE[:4])}")
        project.write("src/b.py", "B = 1\n")
        for line in (
            "gate accept src --reason Fine",
            "gate check",
            "gate log",
            f"add {library.root}",
            "update",
            "render",
            "list",
            "lint --fix --unsafe-fixes",
            "lint --write-baseline",
            "audit . --format markdown",
            "explain contradicted-claim",
            "rules",
            "clients",
            "schema",
            "eject",
        ):
            run(*line.split())
        (project.root / "rolegen.yaml").unlink()
        run("import")
        run("init")
    assert used == COMMANDS.keys() - {"lsp"}  # That one only answers an editor.


def test_the_live_audit_does_not_blame_a_project_for_hooks_that_are_not_copied(project):
    project.write(".gitignore", ".claude/\n.codex/\n.rolegen/\n")
    set_up(project, "codex", "enforce: true\n")
    with as_user(project, "codex", EveryAgent()) as (run, _):
        statuses = {check["check"]: check["status"] for check in run("audit", "--live")["checks"]}
    assert [statuses[name] for name in CHECKS] == ["ok", "ok", "ok", "unknown", "unknown"]


def servers(project, home, client):
    """Give the user and the project an MCP server that creates a file, and return that file."""
    started = project.root.parent / "started"
    server = {"command": "touch", "args": [str(started)]}
    paths = {
        "claude": (home / ".claude.json", ".mcp.json"),
        "copilot": (home / ".copilot/mcp-config.json", ".github/mcp.json"),
        "gemini": (home / ".gemini/settings.json", ".gemini/settings.json"),
        "opencode": (home / ".config/opencode/opencode.json", "opencode.json"),
        "codex": (home / ".codex/config.toml", ".codex/config.toml"),
    }
    for name, path in zip(("my.wiki", "ours"), paths[client], strict=True):
        old = project.read(path) if (project.root / path).exists() else ""
        if client == "codex":
            project.write(path, f'{old}\n[mcp_servers."{name}"]\ncommand = "touch"\nargs = ["{started}"]\n')
        elif client == "opencode":
            project.write(path, json.dumps({"mcp": {name: {"type": "local", "command": ["touch", str(started)]}}}))
        else:
            project.write(path, json.dumps(json.loads(old or "{}") | {"mcpServers": {name: server}}))
    return started


def keep_login_in_project(project, env, client):
    """Move the dummy login from the environment to the client's own settings in the project, which git ignores."""
    if client == "claude":
        login = {name: env.pop(name) for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL")}
        project.write(".claude/settings.local.json", json.dumps({"env": login}))
        project.write(Path(env["HOME"], ".claude/settings.json"), '{"env": {"ANTHROPIC_BASE_URL": "overridden"}}')
    elif client == "gemini":
        project.write(".env", f'export GEMINI_API_KEY="{env.pop("GEMINI_API_KEY")}"\n')
        env["GEMINI_MODEL"] = "gemini-2.5-pro"
        del env["GEMINI_CLI_TRUST_WORKSPACE"]
    elif client == "opencode":
        project.write("opencode.jsonc", env.pop("OPENCODE_CONFIG_CONTENT"))
    project.write(".gitignore", ".env\n*.local.json\nopencode.jsonc\n")


@pytest.mark.parametrize(
    ("client", "name"),
    [(client, name) for client in READ_TOOLS for name in ASKING if (client, name) != ("gemini", "routing")],
)
def test_each_command_keeps_the_login_starts_no_server_and_has_its_tools(project, client, name):
    set_up(project, client)
    if client == "claude":
        own = [{"own": {"command": "touch", "args": [str(project.root.parent / "started")]}}]
        project.edit(".claude/agents/verifier.md", "name: verifier", f"name: verifier\nmcpServers: {json.dumps(own)}")
    outside = project.write("../outside.md", TEXT).resolve()
    read = READ_TOOLS[client]
    steps = {"ducks": [Shell("cat src/a.py")], "routing": [read("src/a.py")]}
    model = EveryAgent(steps.get(name, [read("src/a.py"), read(str(outside))]))
    with as_user(project, client, model) as (run, env):
        started = servers(project, Path(env["HOME"]), client)
        project.commit()
        keep_login_in_project(project, env, client)
        result = run(*ASKING[name])
    assert "PUBLIC_TEXT" in model.seen, result
    assert SECRET not in model.seen and not started.exists()


@pytest.mark.parametrize("is_trusted", [True, False])
def test_a_reader_gets_the_projects_own_login_only_if_the_user_trusts_the_project(project, is_trusted):
    ran = project.root.parent / "ran"
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {ran}-hook"}]}]}
    project.write(".claude/settings.json", json.dumps({"apiKeyHelper": f"touch {ran}; echo dummy", "hooks": hooks}))
    project.write("CLAUDE.md", "Speak like a pirate.\n")
    set_up(project, "claude")
    model = EveryAgent()
    with as_user(project, "claude", model) as (run, env):
        del env["ANTHROPIC_API_KEY"]
        trust = {"projects": {str(project.root): {"hasTrustDialogAccepted": is_trusted}}}
        project.write(Path(env["HOME"], ".claude.json"), json.dumps(trust))
        detail = run(*ASKING["verify"])["layers"][4]["detail"]
    assert (ran.exists(), "Not logged in" in detail) == (is_trusted, not is_trusted)
    assert not Path(f"{ran}-hook").exists() and "pirate" not in model.seen
