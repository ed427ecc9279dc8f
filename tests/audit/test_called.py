"""The `called` check on records in the shape that tests/live/test_real_records.py shows to be real."""

import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from support.gating import COVERED
from support.samples import DONE

VERDICT = "Reply with `verdict: PASS` or `verdict: FAIL`."


def converse(project, number, *roles, edits="src/a.py", tail=""):
    time = (datetime.now(UTC) + timedelta(minutes=number)).isoformat()
    uses = [{"name": "Agent", "input": {"subagent_type": role}} for role in roles]
    uses += [{"name": "Write", "input": {"file_path": str(project.root / edits)}}] if edits else []
    blocks = [{"type": "tool_use", "id": str(index), **use} for index, use in enumerate(uses)]
    row = {"type": "assistant", "cwd": str(project.root), "timestamp": time, "message": {"content": blocks}}
    file = Path.home() / ".claude/projects" / re.sub("[^a-zA-Z0-9]", "-", str(project.root)) / f"{number}.jsonl"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(row) + "\n" + tail)
    return file


def role(project, name, description):
    project.write(f".claude/agents/{name}.md", f"---\nname: {name}\ndescription: {description}\n---\n{VERDICT}\n")


def called(project):
    checks = project.run("audit", "--format", "json").json["checks"]
    return next(row for row in checks if (row["check"], row["client"], row["role"]) == ("called", "claude", "verifier"))


def test_it_says_why_and_points_at_the_lines(project):
    role(project, "verifier", "Code reviewer")
    role(project, "quick-review", "Use to review a change.")
    for number in range(3):
        converse(project, number, "quick-review")
    result = project.run("audit")
    assert result.code == 1 and result.out.startswith("No: `verifier` is not being called on claude.")
    title, delegation, rival = called(project)["help"].split("\n")
    assert title.startswith(".claude/agents/verifier.md:3: ") and "CLAUDE.md has no delegation line" in delegation
    assert "`quick-review` took 3 calls" in rival and rival.endswith(".claude/agents/quick-review.md:3")


def test_a_call_in_a_conversation_of_its_own_counts(project):
    role(project, "verifier", DONE)
    for number in range(3):
        converse(project, number)
    converse(project, 3, "verifier", edits=None)
    assert called(project)["status"] == "ok"
    for number in range(4, 7):
        converse(project, number)
    assert called(project)["status"] == "fail"


def test_conversations_from_before_the_verifier_do_not_count(project, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2020-01-01T00:00:00Z")
    project.commit()
    for number in range(-9, -6):
        converse(project, number)
    role(project, "verifier", DONE)
    assert called(project)["status"] == "unknown"


@pytest.mark.parametrize(("path", "status"), [("src/b.py", "fail"), ("README.md", "unknown"), ("/plan.md", "unknown")])
def test_only_edits_of_covered_work_count(project, path, status):
    project.render(COVERED + "audit: {conversations: 1}\n")
    converse(project, 1, edits=path)
    assert called(project)["status"] == status


def test_torn_lines_are_counted_and_odd_rows_are_harmless(project):
    role(project, "verifier", DONE)
    odd = json.dumps(
        {"type": "assistant", "timestamp": 5, "message": {"content": [1, {"type": "tool_use", "name": "Write"}]}}
    )
    converse(project, 1, "verifier", tail=f'{odd}\n{{"tool_use" "Write" {{}}\n\n{"x" * 17 * 2**20}}}\n{{"type": "assis')
    found = called(project)
    assert found["status"] == "ok" and found["detail"].endswith("3 torn lines skipped")


def test_an_unknown_format_is_unknown(project):
    role(project, "verifier", DONE)
    converse(project, 1).write_text('{"v": 9, "where": "here"}\n')
    found = called(project)
    assert found["status"] == "unknown" and "format that is not known" in found["detail"]


@pytest.mark.parametrize("preset", ["gate", "playbook", "verify", "pull-request"])
def test_a_healthy_project_takes_15_lines_at_most(project, preset):
    project.ok("init", "--preset", preset)
    project.ok("render")
    project.commit()
    converse(project, 1, *(file.stem for file in project.root.glob(".claude/agents/*.md")))
    lines = project.ok("audit").out.splitlines()
    assert lines[0].startswith("Yes: ") and len(lines) <= 15
