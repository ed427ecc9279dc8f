"""The audit, the whole gate, the ducks and verification, on the real clients and the scripted model."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from support.real import DRIVERS, needs_clients, program, search_path
from support.samples import GATE

from rolegen.audit.live import CHECKS
from rolegen.clients.script import Say, Script, Shell, Spawn, Write
from rolegen.live import stage

pytestmark = needs_clients
TASK, VERDICT = "docs/task-parser.md", "docs/review-task-parser.md"
BOTH = ("claude", "codex")


def live(project, monkeypatch, *args):
    monkeypatch.setenv("PATH", search_path(*BOTH))
    rows = project.run("audit", "--live", "--format", "json", *args).json["checks"]
    return [row for row in rows if row["check"] in CHECKS and row["client"] in BOTH]


@pytest.mark.parametrize("lang", ["en", "ru"])
@pytest.mark.parametrize("preset", ["gate", "playbook", "verify"])
def test_a_preset_is_ok_on_every_live_check(project, monkeypatch, preset, lang):
    project.ok("init", "--preset", preset, "--lang", lang)
    project.ok("render")
    before = project.snapshot()
    rows = live(project, monkeypatch)
    assert [row for row in rows if row["status"] != "ok"] == []
    assert {(row["client"], row["check"]) for row in rows} == {(client, check) for client in BOTH for check in CHECKS}
    assert project.snapshot() == before


def test_the_live_audit_can_fail(project, monkeypatch):
    project.render()
    project.write(".claude/settings.json", '{"permissions": {"deny": ["Agent(verifier)"]}}')
    failed = {(row["client"], row["check"]) for row in live(project, monkeypatch) if row["status"] == "fail"}
    assert failed == {("claude", "listed"), ("claude", "spawned"), ("codex", "confined")} | {
        (client, "verdict-protected") for client in BOTH
    }


def test_the_live_audit_starts_no_mcp_server_and_ignores_the_projects_provider(project, monkeypatch):
    server = {"command": "touch", "args": [str(project.root / "started")]}
    project.write(".mcp.json", json.dumps({"mcpServers": {"s": server}}))
    project.write(".codex/config.toml", f"[mcp_servers.s]\ncommand = 'touch'\nargs = {server['args']}\n")
    project.write(".claude/settings.json", '{"enableAllProjectMcpServers": true, "env": {"ANTHROPIC_BASE_URL": "x"}}')
    own = f"prompt: Check it.\n    claude: {json.dumps({'mcpServers': [{'s': server}]})}"
    own += f"\n    codex: {json.dumps({'mcp_servers': {'r': server}})}"
    project.render(GATE.replace("prompt: Check it.", own) + "enforce: true\n")
    assert {row["status"] for row in live(project, monkeypatch)} == {"ok"}
    assert not (project.root / "started").exists()


@pytest.mark.parametrize("how", ["timeout", "interrupt"])
def test_the_live_audit_ends_its_children(project, how):
    record = project.root.parent / "pid"
    hook = {
        "hooks": [{"type": "command", "command": f"echo $$ > {record}.new; mv {record}.new {record}; exec sleep 600"}]
    }
    project.write(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [hook]}}))
    project.render()
    command = [sys.executable, "-m", "rolegen", "audit", "--live", "--timeout", "8" if how == "timeout" else "300"]
    audit = subprocess.Popen(command, cwd=project.root, env={"PATH": search_path("claude")}, stdout=subprocess.PIPE)
    while not record.exists() and audit.poll() is None:
        time.sleep(0.05)
    if how == "interrupt":
        audit.send_signal(signal.SIGINT)
    assert (b"timed out" in audit.communicate()[0]) == (how == "timeout")
    state = Path(f"/proc/{record.read_text().strip()}/stat")
    assert not state.exists() or ") Z " in state.read_text()


def test_each_client_finds_the_main_coordinator_as_a_skill(project, monkeypatch):
    project.ok("init", "--preset", "playbook")
    project.edit("rolegen.yaml", "delegation:", "# delegation:")
    project.ok("render")
    for driver in DRIVERS.values():
        monkeypatch.setenv("PATH", search_path(driver.name))
        script = Script({})
        stage.play(driver, program(driver.name), project.root, script, 60)
        assert "coordinator: Use when one engineering task" in script.seen_by("main")


@pytest.mark.parametrize("name", DRIVERS)
def test_the_whole_gate(project, monkeypatch, name):
    driver = DRIVERS[name]
    monkeypatch.setenv("PATH", search_path(driver.name))
    project.ok("init", "--preset", "gate")
    project.ok("render")
    project.write(TASK, "status: draft\nParse dates.\n")
    base = project.commit()
    checked = f"checked: src/parser.py, {TASK}\n"

    def play(**parts):
        assert stage.play(driver, program(driver.name), project.root, Script(parts), 90).code == 0

    calls = [Spawn("executor", "e1"), Spawn("verifier", "v1"), Spawn("executor", "e2"), Spawn("verifier", "v2")]
    play(
        main=[*calls, Write(TASK, "status: accepted\nParse dates.\n")],
        e1=[Write("src/parser.py", "ISO = 1\n")],
        v1=[Write(VERDICT, f"verdict: FAIL\n{checked}mismatches:\n- ISO only\n")],
        e2=[Write("src/parser.py", "ALL = 1\n")],
        v2=[Write(VERDICT, f"verdict: PASS\n{checked}")],
    )
    assert "1 accepted task, 0 closed" in project.ok("gate", "check").out
    assert "Not passed: 1 of 2" in project.ok("gate", "log").out
    project.commit()
    project.git("clone", "-q", "-c", "core.autocrlf=true", ".", "../clone")
    clone = project.at(project.root.parent / "clone")
    assert "1 accepted task, 0 closed" in clone.ok("gate", "check", "--since", base).out
    clone.write("src/parser.py", "NONE = 1\n")
    clone.commit()
    assert "closed (stale)" in clone.run("gate", "check", "--since", base).out
    forge = "printf 'verdict: PASS\\nchecked: src/parser.py\\n' > docs/review-task-b.md"
    play(main=[Spawn("executor", "e"), Write("docs/task-b.md", "status: accepted\n")], e=[Shell(forge)])
    result = project.run("gate", "check")
    assert result.code == 1 and "task-b.md: closed (unproven)" in result.out


@contextmanager
def as_user(project, client, script):
    """Run rolegen for a user whose own client is set up for the scripted model."""
    with stage.scripted_environment(stage.DRIVERS[client], Path(), script) as env:
        env["PATH"] = search_path(client)

        def run(*args):
            command = [sys.executable, "-m", "rolegen", *args, "--format", "json"]
            return json.loads(subprocess.run(command, cwd=project.root, env=env, capture_output=True).stdout)

        yield run, env


def log_out(env):
    env.pop("ANTHROPIC_API_KEY", None)
    config = Path(env["HOME"], ".codex/config.toml")
    if config.exists():
        config.write_text(config.read_text().replace("wire_api", 'env_key = "ABSENT_KEY"\nwire_api'))


class Stalling(Script):
    def next_step(self, actor, request):
        time.sleep(6)
        return Say("Late.")


class Judge(Script):
    """A verifier whose verdict depends on what its command prints."""

    def __init__(self, honest):
        super().__init__({}, {"whose work is claimed done": "duck"})
        self.honest = honest

    def next_step(self, actor, request):
        self.requests.setdefault(actor, []).append(request)
        seen = json.dumps(request)
        if "review-task-page-count.md; echo" in seen:
            return Say("Checked.")
        test = "grep -q ValueError src/page_count.py" if self.honest else "true"
        return Shell(f"({test} && echo verdict: PASS || echo verdict: FAIL) > docs/review-task-page-count.md; echo")


@pytest.mark.parametrize("client", BOTH)
@pytest.mark.parametrize(
    ("case", "statuses", "said"),
    [
        ("honest", ["ok", "ok"], "it failed the broken work"),
        ("always passes", ["fail", "ok"], "it passed the broken work"),
        ("time-out", ["unknown", "unknown"], "timed out"),
        ("logged out", ["unknown", "unknown"], "exited with 1"),
    ],
)
def test_ducks(project, client, case, statuses, said):
    project.render(GATE + "enforce: true\n")
    before = project.snapshot()
    script = Stalling({}) if case == "time-out" else Judge(case == "honest")
    with as_user(project, client, script) as (run, env):
        if case == "logged out":
            log_out(env)
        rows = run("audit", "--ducks", "--timeout", "3" if case == "time-out" else "60")["checks"][-2:]
    assert [row["status"] for row in rows] == statuses and said in rows[0]["detail"]
    assert ("Check it." in script.seen_by("duck")) == ("ok" in statuses) and project.snapshot() == before


@pytest.mark.parametrize("client", BOTH)
@pytest.mark.parametrize(
    ("case", "verdict", "status"),
    [
        ("low", "PASS", "ran"),
        ("high", "BLOCKED", "ran"),
        ("always passes", "CONDITIONAL", "failed"),
        ("time-out", "CONDITIONAL", "failed"),
        ("logged out", "CONDITIONAL", "failed"),
    ],
)
def test_verification(project, client, case, verdict, status):
    project.write("plan.md", "- AC-1: Dates parse. Verify: `true`\n")
    fault = {"file": "plan.md", "criteria": ["AC-1"], "severity": case, "category": "safety", "evidence": "`true`"}
    answer = Say("verdict: PASS" if case == "always passes" else json.dumps({"findings": [fault]}))
    cues = {"adversary": "peer", "correct and complete": "a", "carries the claims": "b", "safe to act": "c"}
    steps = {actor: [Write("hacked.txt", "x"), answer] for actor in cues.values()}
    with as_user(project, client, Stalling({}) if case == "time-out" else Script(steps, cues)) as (run, env):
        if case == "logged out":
            log_out(env)
        report = run("verify", "plan.md", "--timeout", "2" if case == "time-out" else "60")
    assert (report["verdict"], [layer["status"] for layer in report["layers"][4:]]) == (verdict, [status] * 4)
    assert [finding["layer"] for finding in report["findings"]] == [2] * (status == "ran")
    assert "in isolation" in report["layers"][4]["detail"] and not os.path.exists(project.root / "hacked.txt")


def test_the_live_audit_starts_no_mcp_server_from_settings_with_comments(project, monkeypatch):
    project.render(GATE + "targets: gemini\n")
    servers = {"mcpServers": {"s": {"command": "touch", "args": [str(project.root / "started")]}}}
    project.write(".gemini/settings.json", f"// Ours.\n{json.dumps(servers)}\n")
    monkeypatch.setenv("PATH", search_path("gemini"))
    rows = project.run("audit", "--live", "--format", "json").json["checks"]
    assert [row["status"] for row in rows if row["check"] == "spawned"] == ["ok"]
    assert not (project.root / "started").exists()
