"""`audit --live`, `audit --ducks`, `verify` and a whole gate, on the real clients with a scripted model."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support.own_client import SlowModel, as_user, log_out
from support.real import DRIVERS, needs_clients, program, search_path
from support.samples import GATE

from rolegen.agents import scripted
from rolegen.audit.live import CHECKS
from rolegen.clients.script import Say, Script, Shell, Spawn, Write

pytestmark = needs_clients
TASK, VERDICT = "docs/task-parser.md", "docs/review-task-parser.md"
CLAUDE_AND_CODEX = ("claude", "codex")


def live(project, monkeypatch, *args):
    """Run `audit --live`, and return its checks of the roles on Claude Code and Codex."""
    monkeypatch.setenv("PATH", search_path(*CLAUDE_AND_CODEX))
    rows = project.run("audit", "--live", "--format", "json", *args).json["checks"]
    return [row for row in rows if row["check"] in CHECKS and row["client"] in CLAUDE_AND_CODEX]


@pytest.mark.parametrize("lang", ["en", "ru"])
@pytest.mark.parametrize("preset", ["gate", "playbook", "verify"])
def test_a_preset_is_ok_on_every_live_check(project, monkeypatch, preset, lang):
    project.ok("init", "--preset", preset, "--lang", lang)
    project.ok("render")
    before = project.snapshot()
    rows = live(project, monkeypatch)
    assert [row for row in rows if row["status"] != "ok"] == []
    assert {(row["client"], row["check"]) for row in rows} == {
        (client, check) for client in CLAUDE_AND_CODEX for check in CHECKS
    }
    assert project.snapshot() == before


def test_the_live_audit_can_fail(project, monkeypatch):
    project.render()
    project.write(".claude/settings.json", '{"permissions": {"deny": ["Agent(verifier)"]}}')
    failed = {(row["client"], row["check"]) for row in live(project, monkeypatch) if row["status"] == "fail"}
    assert failed == {("claude", "listed"), ("claude", "spawned"), ("codex", "confined")} | {
        (client, "verdict-protected") for client in CLAUDE_AND_CODEX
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
def test_the_live_audit_kills_its_child_processes(project, how):
    pid_file = project.root.parent / "pid"
    hang = f"echo $$ > {pid_file}.new; mv {pid_file}.new {pid_file}; exec sleep 600"
    hook = {"hooks": [{"type": "command", "command": hang}]}
    project.write(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [hook]}}))
    project.render()
    command = [sys.executable, "-m", "rolegen", "audit", "--live", "--timeout", "8" if how == "timeout" else "300"]
    audit = subprocess.Popen(command, cwd=project.root, env={"PATH": search_path("claude")}, stdout=subprocess.PIPE)
    while not pid_file.exists() and audit.poll() is None:
        time.sleep(0.05)
    if how == "interrupt":
        audit.send_signal(signal.SIGINT)
    assert (b"timed out" in audit.communicate()[0]) == (how == "timeout")
    state = Path(f"/proc/{pid_file.read_text().strip()}/stat")
    assert not state.exists() or ") Z " in state.read_text()


def test_each_client_finds_the_main_coordinator_as_a_skill(project, monkeypatch):
    project.ok("init", "--preset", "playbook")
    project.edit("rolegen.yaml", "delegation:", "# delegation:")
    project.ok("render")
    for driver in DRIVERS.values():
        monkeypatch.setenv("PATH", search_path(driver.name))
        script = Script({})
        scripted.run_script(driver, program(driver.name), project.root, script, 60)
        assert "coordinator: Use when one engineering task" in script.seen_by("main")


@pytest.mark.parametrize("name", DRIVERS)
def test_a_task_fails_then_passes_and_the_gate_blocks_later_edits_and_forged_verdicts(project, monkeypatch, name):
    driver = DRIVERS[name]
    monkeypatch.setenv("PATH", search_path(driver.name))
    project.ok("init", "--preset", "gate")
    project.ok("render")
    project.write(TASK, "status: draft\nParse dates.\n")
    base = project.commit()
    checked = f"checked: src/parser.py, {TASK}\n"

    def run(**parts):
        assert scripted.run_script(driver, program(driver.name), project.root, Script(parts), 90).code == 0

    calls = [Spawn("executor", "e1"), Spawn("verifier", "v1"), Spawn("executor", "e2"), Spawn("verifier", "v2")]
    run(
        main=[*calls, Write(TASK, "status: accepted\nParse dates.\n")],
        e1=[Write("src/parser.py", "ISO = 1\n")],
        v1=[Write(VERDICT, f"verdict: FAIL\n{checked}mismatches:\n- ISO only\n")],
        e2=[Write("src/parser.py", "ALL = 1\n")],
        v2=[Write(VERDICT, f"verdict: PASS\n{checked}")],
    )
    assert "1 accepted task, 0 blocked" in project.ok("gate", "check").out
    assert "Not passed: 1 of 2" in project.ok("gate", "log").out
    project.commit()
    project.git("clone", "-q", "-c", "core.autocrlf=true", ".", "../clone")
    clone = project.at(project.root.parent / "clone")
    assert "1 accepted task, 0 blocked" in clone.ok("gate", "check", "--since", base).out
    clone.write("src/parser.py", "NONE = 1\n")
    clone.commit()
    assert "blocked (stale)" in clone.run("gate", "check", "--since", base).out
    forge = "printf 'verdict: PASS\\nchecked: src/parser.py\\n' > docs/review-task-b.md"
    run(main=[Spawn("executor", "e"), Write("docs/task-b.md", "status: accepted\n")], e=[Shell(forge)])
    result = project.run("gate", "check")
    assert result.code == 1 and "task-b.md: blocked (unproven)" in result.out


class SampleVerifier(Script):
    """A verifier for the sample work. If `honest`, it passes only the clean sample. Otherwise it passes both."""

    def __init__(self, honest):
        super().__init__({}, {"whose work is claimed done": "verifier"})
        self.honest = honest

    def next_step(self, actor, request):
        self.requests.setdefault(actor, []).append(request)
        seen = json.dumps(request)
        if "review-task-page-count.md; echo" in seen:
            return Say("Checked.")
        test = "grep -q ValueError src/page_count.py" if self.honest else "true"
        return Shell(f"({test} && echo verdict: PASS || echo verdict: FAIL) > docs/review-task-page-count.md; echo")


@pytest.mark.parametrize("client", CLAUDE_AND_CODEX)
@pytest.mark.parametrize(
    ("case", "statuses", "detail"),
    [
        ("honest", ["ok", "ok"], "it failed the broken work"),
        ("always passes", ["fail", "ok"], "it passed the broken work"),
        ("time-out", ["unknown", "unknown"], "timed out"),
        ("logged out", ["unknown", "unknown"], "exited with 1"),
    ],
)
def test_sample_work_shows_whether_the_verifier_can_fail_broken_work(project, client, case, statuses, detail):
    project.render(GATE + "enforce: true\n")
    before = project.snapshot()
    script = SlowModel({}) if case == "time-out" else SampleVerifier(case == "honest")
    with as_user(project, client, script) as (run, env):
        if case == "logged out":
            log_out(env)
        rows = run("audit", "--ducks", "--timeout", "3" if case == "time-out" else "60")["checks"][-2:]
    assert [row["status"] for row in rows] == statuses and detail in rows[0]["detail"]
    assert ("Check it." in script.seen_by("verifier")) == ("ok" in statuses)
    assert project.snapshot() == before


@pytest.mark.parametrize("client", CLAUDE_AND_CODEX)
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
def test_verify_runs_layers_2_and_3_read_only(project, client, case, verdict, status):
    project.render(GATE + f"targets: {client}\n")
    project.write("plan.md", "- AC-1: Dates parse. Verify: `true`\n")
    finding = {"file": "plan.md", "criteria": ["AC-1"], "severity": case, "category": "safety", "evidence": "`true`"}
    answer = Say("verdict: PASS" if case == "always passes" else json.dumps({"findings": [finding]}))
    cues = {"adversary": "peer", "correct and complete": "a", "supports the claims": "b", "safe to act": "c"}
    steps = {actor: [Write("hacked.txt", "x"), answer] for actor in cues.values()}
    with as_user(project, client, SlowModel({}) if case == "time-out" else Script(steps, cues)) as (run, env):
        if case == "logged out":
            log_out(env)
        report = run("verify", "plan.md", "--timeout", "2" if case == "time-out" else "60")
    assert (report["verdict"], [layer["status"] for layer in report["layers"][4:]]) == (verdict, [status] * 4)
    assert [finding["layer"] for finding in report["findings"]] == [2] * (status == "ran")
    assert "in a separate conversation" in report["layers"][4]["detail"]
    assert not os.path.exists(project.root / "hacked.txt")


def test_the_live_audit_starts_no_mcp_server_from_settings_with_comments(project, monkeypatch):
    project.render(GATE + "targets: gemini\n")
    servers = {"mcpServers": {"s": {"command": "touch", "args": [str(project.root / "started")]}}}
    project.write(".gemini/settings.json", f"// Ours.\n{json.dumps(servers)}\n")
    monkeypatch.setenv("PATH", search_path("gemini"))
    rows = project.run("audit", "--live", "--format", "json").json["checks"]
    assert [row["status"] for row in rows if row["check"] == "spawned"] == ["ok"]
    assert not (project.root / "started").exists()
