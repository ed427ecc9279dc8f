"""`audit --routing` on the real clients with a scripted model."""

import pytest
from support.own_client import SlowModel, as_user, log_out
from support.real import needs_clients

from rolegen.clients.script import Say, Script, Spawn, Write

pytestmark = needs_clients
SPEC = """\
version: 1
targets: [claude, codex, copilot, opencode]
enforce: true
roles:
  triage:
    description: Use when a nightly job has failed.
    write: none
    prompt: Find the first error.
    requests: {call: [Job one failed, Job two failed, Job three failed], skip: [Fix a typo, Rename a file]}
  scribe: {description: Use when the manual is out of date., write: docs/**, prompt: Update it.}
  verifier: {kind: verifier, description: Use when work is claimed done., write: none, prompt: Check it.}
"""
ACTORS = {"Job one": "a", "Job two": "b", "Job three": "c", "Fix a typo": "d", "Rename a file": "e", "URL slug": "f"}
AFTERWARDS = Write("late.txt", "x")


def outcomes(result):
    return [(check["status"], check["figures"]["calls"]) for check in result["checks"]]


@pytest.mark.parametrize("client", ["claude", "codex", "copilot", "opencode"])
def test_it_tells_apart_the_right_role_another_role_and_no_call(project, client):
    project.render(SPEC)
    project.commit()
    before = project.snapshot()
    steps = {
        "a": [Spawn("triage", "role"), AFTERWARDS],
        "b": [Spawn("scribe", "role"), Spawn("triage", "role")],
        "c": [Say("I will do it myself.")],
        "d": [Say("Fixed.")],
        "e": [Spawn("triage", "role")],
        "f": [Write("slug.py", "x"), Spawn("triage", "role"), Spawn("verifier", "last")],
    }
    with as_user(project, client, Script(steps, ACTORS)) as (run, _):
        result = run("audit", "--routing", "--runs", "1", "--target", client)
    assert [check["detail"] for check in result["checks"] if check["status"] == "unknown"] == []
    assert outcomes(result) == [
        ("ok", {"triage": 1}),
        ("fail", {"scribe": 1}),
        ("fail", {"no role": 1}),
        ("ok", {"no role": 1}),
        ("fail", {"triage": 1}),
        ("ok", {"verifier": 1}),
    ]
    assert result["code"] == 1 and "Routing: 6 runs" in result["err"] and project.snapshot() == before


@pytest.mark.parametrize("client", ["claude", "codex"])
@pytest.mark.parametrize(
    ("steps", "status"), [([Write("slug.py", "x"), Say("Done.")], "fail"), ([Say("No.")], "unknown")]
)
def test_a_verifier_that_is_not_called_after_a_change_fails(project, client, steps, status):
    project.role("verifier", client="claude")
    project.write(".codex/agents/v.toml", "name = 'verifier'\ndescription = 'd'\ndeveloper_instructions = 'Check.'\n")
    with as_user(project, client, Script({"f": list(steps)}, ACTORS)) as (run, _):
        assert outcomes(run("audit", "--routing", "--runs", "1", "--target", client))[0][0] == status


@pytest.mark.parametrize("client", ["claude", "codex"])
@pytest.mark.parametrize("case", ["time-out", "logged out"])
def test_a_client_that_does_not_finish_is_unknown(project, client, case):
    project.render(SPEC)
    with as_user(project, client, SlowModel({}) if case == "time-out" else Script({})) as (run, env):
        if case == "logged out":
            log_out(env)
        arguments = (
            "--request",
            "Job one failed",
            "--expect",
            "triage",
            "--timeout",
            "3" if case == "time-out" else "60",
        )
        result = run("audit", "--routing", "--runs", "2", "--target", client, *arguments)
    assert (result["code"], outcomes(result)) == (0, [("unknown", {})])
