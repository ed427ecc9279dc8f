"""`audit --routing` with a stand-in for the client. tests/live has it on the real clients."""

import pytest
from support.rules import WHEN

from rolegen.agents import process
from rolegen.audit import routing

ASK = ("audit", "--routing", "--request", "The job failed", "--expect", "scout")


@pytest.mark.parametrize(
    ("calls", "code", "expected"),
    [
        (
            ["scout", "scout", "other"],
            0,
            'ok routing (scout on claude): call "The job failed": called in 2 of 3 runs; instead, other in 1',
        ),
        (["scout", "other", "no role"], 1, "called in 1 of 3 runs; instead, other in 1, no role in 1"),
        (["scout", "scout", None], 0, "called in 2 of 2 runs; 1 not counted, because it timed out"),
        (["scout", "other", None], 0, "unknown"),
        (["other", "other", None], 1, "fail"),
    ],
)
def test_most_runs_decide(project, monkeypatch, calls, code, expected):
    project.role(description=WHEN)
    runs = [routing._Run(call) if call else routing._Run(failure="it timed out") for call in calls]
    monkeypatch.setattr(process, "locate", lambda name: name)
    monkeypatch.setattr(process, "in_parallel", lambda job, items: runs)
    result = project.run(*ASK)
    assert result.code == code and expected in result.out and "Routing: 3 runs" in result.err


def test_a_client_that_is_not_installed_is_unknown(project, monkeypatch):
    project.role(description=WHEN)
    monkeypatch.setattr(process, "locate", lambda name: None)
    assert [check["status"] for check in project.ok(*ASK, "--format", "json").json["checks"]] == ["unknown"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--routing"], "no sample request"),
        (["--routing", "--request", "x"], "--expect"),
        (["--request", "x", "--expect", "scuot"], "did you mean `scout`?"),
    ],
)
def test_bad_input_is_refused(project, arguments, expected):
    project.role(description=WHEN)
    result = project.run("audit", *arguments)
    assert result.code == 2 and expected in result.err


def test_list_estimates_what_each_role_costs(project):
    project.role("a", "x" * 4000, description="d" * 400)
    project.role("b", "Look.", description="d" * 40)
    listed = project.ok("list", "--format", "json").json
    assert [(row["description_tokens"], row["prompt_tokens"]) for row in listed["roles"]] == [(100, 1000), (10, 2)]
    assert listed["description_tokens"] == {"claude": 110}
    assert "about 110 tokens to every conversation" in project.ok("list").out


def test_delegation_can_be_limited_to_some_roles(project):
    roles = "".join(
        f"  {name}: {{description: Use when {name} fails., write: none, prompt: p}}\n" for name in ("db", "ui")
    )
    project.render(f"version: 1\ndelegation: {{files: AGENTS.md, roles: db}}\nroles:\n{roles}")
    assert "`db`" in project.read("AGENTS.md") and "`ui`" not in project.read("AGENTS.md")
    project.edit("rolegen.yaml", "roles: db", "roles: dbs")
    assert "did you mean `db`?" in project.run("render").err


def test_a_verifier_that_the_block_leaves_out_is_not_delegated(project):
    roles = "  a: {description: Use when a fails., write: none, prompt: p}\n"
    roles += "  v: {kind: verifier, description: Use when work is claimed done., write: none, prompt: p}\n"
    project.render(f"version: 1\ndelegation: {{files: AGENTS.md, roles: a}}\nroles:\n{roles}")
    assert "`delegation.roles`" in project.findings("never-delegated")[0]["help"]
