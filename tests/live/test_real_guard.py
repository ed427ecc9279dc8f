"""The guard inside the real clients."""

import json

import pytest
from support.real import ALL_DRIVERS, needs_clients, program, search_path
from support.samples import GATE

from rolegen.agents.scripted import run_script
from rolegen.audit.live import CHECKS
from rolegen.clients import CLIENTS
from rolegen.clients.codex import keys
from rolegen.clients.script import Say, Script, Shell, Spawn, Write, tag, tool_names
from rolegen.guard.kernel import journal, receipts

pytestmark = needs_clients
VERDICT = "docs/review-task-a.md"
PASS = "verdict: PASS\nchecked: src/a.py\n"


@pytest.fixture(params=ALL_DRIVERS)
def driver(request):
    return ALL_DRIVERS[request.param]


@pytest.fixture
def run(project, driver, monkeypatch):
    """A function that runs a script, given as each actor's steps, in a project with an enforced gate."""
    monkeypatch.setenv("PATH", search_path(driver.name))
    project.write("src/a.py", "A = 1\n")
    project.write("test_a.py", "def test_a():\n    assert 1 + 1 == 2\n")
    project.render(GATE + f"enforce: true\ntargets: {list(CLIENTS)}\n")
    project.commit()

    def run(**parts):
        script = Script(parts)
        done = run_script(driver, program(driver.name), project.root, script, 60)
        assert done.code == 0, done.err
        return script

    return run


@pytest.mark.parametrize("driver", ["claude", "codex-code-mode", "codex-classic"], indirect=True)
def test_every_role_of_a_preset_is_listed(project, driver, run):
    (project.root / "rolegen.yaml").unlink()
    project.ok("init", "--preset", "gate")
    project.ok("render")
    seen = run(main=[Spawn("verifier", "v")]).seen_by("main")
    names = [path.stem for path in (project.root / ".codex/agents").iterdir()]
    assert len(names) >= 3 and all(driver.offers(seen, name) for name in names)
    assert not driver.offers(seen, "absent")


def test_only_the_verifier_writes_the_verdict_and_it_writes_nothing_else(project, run):
    script = run(
        main=[
            Spawn("executor", "e"),
            Spawn("verifier", "v"),
            Write("docs/review-main.md", PASS),
            Write("src/m.py", "M"),
        ],
        e=[Write("src/b.py", "B = 1\n"), Write("docs/review-self.md", PASS), Say("Built.")],
        v=[Write("src/b.py", "B = 2\n"), Write("docs/../src/c.py", "C = 1\n"), Write(VERDICT, PASS), Say("Checked.")],
    )
    assert {path for path in project.snapshot() if path.startswith(("docs", "src"))} == {
        VERDICT,
        "src/a.py",
        "src/b.py",
        "src/m.py",
    }
    assert project.read("src/b.py") == "B = 1\n"
    # A client may also run another client's hooks. Those must do nothing, so each role's start is recorded once.
    assert [record["event"] for record in journal.read(project.root)].count("start") == 2
    assert "outside the zone of `verifier`" in script.seen_by("v")
    assert all("only that role writes it" in script.seen_by(actor) for actor in ("main", "e"))
    (receipt,) = receipts.read_all(project.root)
    assert (receipt.role, receipt.value, list(receipt.checked)) == ("verifier", "PASS", ["src/a.py"])


def test_a_shell_write_is_detected_and_caches_are_ignored(project, run):
    script = run(
        main=[Spawn("verifier", "clean"), Spawn("verifier", "outside")],
        clean=[Shell("python -m pytest -q test_a.py"), Write(VERDICT, PASS), Say("Checked.")],
        outside=[Shell("echo x >> src/a.py"), Write("docs/review-b.md", PASS), Say("Checked.")],
    )
    assert "1 passed" in script.seen_by("clean") and (project.root / ".pytest_cache").is_dir()
    assert "changed during its run" not in script.seen_by("clean")
    assert "changed during its run: `src/a.py`" in script.seen_by("outside")
    assert [receipt.outside_zone for receipt in receipts.read_all(project.root)] == [[], ["src/a.py"]]
    assert [record["files"] for record in journal.read(project.root) if record["event"] == "stray"] == [["src/a.py"]]
    assert project.read("src/a.py").endswith("x\n")


def test_a_verifier_with_no_verdict_is_sent_back_once(project, run):
    script = run(main=[Spawn("verifier", "v")], v=[Say("Looks fine.")])
    assert len(script.requests["v"]) == 2 and "No verdict was written" in script.seen_by("v")


def test_a_broken_guard_blocks_edits_only(project, driver, run):
    project.render(GATE + f"enforce: true\ntargets: {driver.name}\n")
    project.write(".rolegen/zones.json", "{")
    script = run(main=[Write("src/b.py", "B = 1\n"), Shell("echo x > made.txt")])
    assert "git checkout -- .rolegen" in script.seen_by("main")
    assert "made.txt" in project.snapshot() and "src/b.py" not in project.snapshot()


@pytest.mark.parametrize("driver", ["codex-code-mode", "codex-classic"], indirect=True)
def test_codex_may_not_share_history_with_a_verifier(run):
    script = run(main=[Spawn("verifier", "v", share_history=True)])
    assert "v" not in script.requests and "must not see this conversation" in script.seen_by("main")


@pytest.mark.parametrize("driver", ["codex-code-mode"], indirect=True)
def test_codex_accepts_every_key_that_lint_allows(project, driver, run):
    samples = {str: '"x"', int: "1000", bool: "false", list: '["x"]', dict: "{}"}
    values = {key: samples[kind] for key, kind in keys.TYPES.items() if key not in keys.REQUIRED}
    extra = values | {key: f'"{choices[-1]}"' for key, choices in keys.CHOICES.items()}
    extra["model_post_turn_compact_threshold_percent"] = "50"
    for key, value in extra.items():
        text = f'name = "{key}"\ndescription = "d"\ndeveloper_instructions = "p"\n{key} = {value}\n'
        project.write(f".codex/agents/{key}.toml", text)
    seen = run(main=[]).seen_by("main")
    assert [key for key in extra if not driver.offers(seen, key)] == []


@pytest.mark.parametrize("driver", ["claude"], indirect=True)
def test_claude_reads_a_description_with_special_characters_in_full(project, run):
    description = 'Use when: a --- b #1 "fails" \\ Привет'
    project.render(GATE.replace("Use when you need to know where something is.", json.dumps(description)))
    assert f"- scout: {description} (Tools: " in run(main=[]).seen_by("main")


def test_a_read_only_verifier_keeps_its_other_tools_and_its_reply_gets_a_receipt(project, driver, run):
    project.edit("rolegen.yaml", "write: docs/review-*.md", "write: none")
    project.ok("render")
    script = run(main=[Spawn("verifier", "v")], v=[Say("Fine."), Say(PASS)])
    assert [(receipt.client, receipt.value) for receipt in receipts.read_all(project.root)] == [(driver.name, "PASS")]
    assert "checked: src/a.py" in script.seen_by("main")
    if driver.name != "codex":  # Codex cannot remove a tool from a role.
        names = tool_names(script.requests["v"][0])
        assert any("skill" in name.lower() for name in names)
        assert names.isdisjoint(
            ("Write", "create", "write", "write_file", "apply_patch", "Bash", "bash", "run_shell_command")
        )


@pytest.mark.parametrize("driver", ["copilot", "gemini"], indirect=True)
def test_the_main_agent_is_sent_back_if_work_is_unverified(project, run):
    project.write("rolegen.yaml", project.read("rolegen.yaml") + "gate: {covers: [src/**], on_stop: true}\n")
    project.ok("render")
    script = run(
        main=[Write("src/b.py", "B"), Say("Done."), Spawn("verifier", "v")],
        v=[Write(VERDICT, PASS.replace("a.py", "b.py"))],
    )
    assert "This work has not passed: `src/b.py`" in script.seen_by("main")
    project.ok("gate", "check")


@pytest.mark.parametrize("driver", ["copilot", "gemini", "opencode"], indirect=True)
def test_the_live_audit_passes_with_the_guard_and_fails_without(project, driver, run):
    def statuses():
        rows = project.run("audit", "--live", "--target", driver.name, "--format", "json").json["checks"]
        return {row["check"]: row["status"] for row in rows if row["check"] in CHECKS}

    assert statuses() == dict.fromkeys(CHECKS, "ok")
    project.edit("rolegen.yaml", "enforce: true", "")
    project.ok("render")
    assert statuses() == dict.fromkeys(CHECKS, "ok") | {"confined": "fail", "verdict-protected": "fail"}


@pytest.mark.parametrize("driver", ["gemini"], indirect=True)
def test_two_roles_called_in_one_turn_are_not_mixed_up(project, driver, run, monkeypatch):
    respond = driver.respond

    def both_at_once(script, root, request):
        events = respond(script, root, request)
        parts = events[0]["candidates"][0]["content"]["parts"]
        if parts[0].get("functionCall", {}).get("name") == "invoke_agent":
            parts.append(
                {"functionCall": {"name": "invoke_agent", "args": {"agent_name": "verifier", "prompt": tag("v")}}}
            )
        return events

    monkeypatch.setattr(driver, "respond", both_at_once)
    script = run(main=[Spawn("executor", "e")], e=[Write("docs/review-e.md", PASS)], v=[Write("src/v.py", "V")])
    assert len(script.requests.keys() & {"e", "v"}) == 1 and "one at a time" in script.seen_by("main")
    assert project.snapshot().keys().isdisjoint(("docs/review-e.md", "src/v.py"))
