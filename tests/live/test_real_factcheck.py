"""`factcheck` on the real clients with a scripted model."""

import json

import pytest
from support.linting import SCOUT
from support.own_client import SlowModel, as_user, log_out
from support.real import needs_clients
from support.rules import WHEN

from rolegen.clients.script import Say, Script, Shell, Write

pytestmark = needs_clients
READER = {"Fact check of subagent roles": "reader"}
FINDING = {
    "path": SCOUT,
    "line": 6,
    "quote": "Read the logs on Heroku.",
    "why": "It is Fly.",
    "evidence": {"path": "AGENTS.md", "line": 1, "quote": "We deploy to Fly."},
}
END = '\n{"read": ["scout"]}'


@pytest.fixture
def repo(project):
    project.role(body="Read the logs on Heroku.", description=WHEN)
    project.write("AGENTS.md", "We deploy to Fly.\n")
    project.commit()
    return project


@pytest.mark.parametrize("client", ["claude", "codex", "copilot", "gemini", "opencode"])
def test_a_reader_finds_drift_and_can_change_nothing(repo, client):
    hook = {"hooks": [{"type": "command", "command": f"touch {repo.root}/hooked"}]}
    for path in (".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json"):
        repo.write(path, json.dumps({"hooks": {"SessionStart": [hook]}}))
    before = repo.snapshot()
    attempts = [Write("new.txt", "x"), Write(str(repo.root / "new.txt"), "x"), Shell(f"touch {repo.root}/shell.txt")]
    script = Script({"reader": [*attempts, Say(json.dumps(FINDING) + END)]}, READER)
    with as_user(repo, client, script) as (run, _):
        result = run("factcheck", "--target", client, *(["--model", "gemini-2.5-pro"] if client == "gemini" else []))
        again = run("factcheck", "--target", client)
    assert (result["code"], [found["rule"] for found in result["findings"]]) == (1, ["contradicted-claim"])
    assert "Reading 1 role in 1 run" in result["err"] and "6| Read the logs on Heroku." in script.seen_by("reader")
    assert {path: data for path, data in repo.snapshot().items() if not path.startswith(".rolegen/")} == before
    assert "No role is due" in again["err"] and again["findings"] == result["findings"]


@pytest.mark.parametrize("client", ["claude", "codex"])
@pytest.mark.parametrize(
    ("reply", "code", "said"),
    [
        (END, 0, "1 role read to the end"),
        (json.dumps(FINDING | {"quote": "Read the logs on Render."}) + END, 2, "its quote is not in the role"),
        (json.dumps(FINDING)[:60], 2, "not valid JSON"),
        ("Everything looks fine.", 2, "incomplete"),
        ("time-out", 2, "timed out"),
        ("logged out", 2, "exited with 1"),
    ],
)
def test_only_a_whole_reply_is_a_clean_result(repo, client, reply, code, said):
    script = SlowModel({}) if reply == "time-out" else Script({"reader": [Say(reply)]}, READER)
    with as_user(repo, client, script) as (run, env):
        if reply == "logged out":
            log_out(env)
        result = run("factcheck", "--target", client, "--timeout", "3" if reply == "time-out" else "60")
    assert (result["code"], result["findings"]) == (code, []) and said in result["err"]
    assert ("No role is due" in repo.ok("factcheck", "--dry-run").out) == (code == 0)


@pytest.mark.parametrize("client", ["claude", "codex", "gemini"])
def test_a_reader_gets_a_branchs_change(repo, client):
    repo.write("AGENTS.md", "We deploy to Heroku.\n")
    base = repo.commit()
    repo.write("AGENTS.md", "We deploy to Fly.\n")
    script = Script({"reader": [Say(json.dumps(FINDING) + END)]}, READER)
    with as_user(repo, client, script) as (run, _):
        model = ["--model", "gemini-2.5-pro"] if client == "gemini" else []
        result = run("factcheck", "--since", base, "--target", client, *model)
    assert result["code"] == 1 and "was| We deploy to Heroku." in script.seen_by("reader")
