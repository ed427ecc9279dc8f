"""The `called` check on synthetic records. tests/live/test_real_records.py tests it on those of the real clients."""

import json

import pytest
from support.gating import COVERED
from support.records import record_conversation
from support.samples import DONE

VERIFIER_PROMPT = "Reply with `verdict: PASS` or `verdict: FAIL`."


def write_role(project, name, description):
    project.write(
        f".claude/agents/{name}.md", f"---\nname: {name}\ndescription: {description}\n---\n{VERIFIER_PROMPT}\n"
    )


def called(project):
    """Run the audit, and return the `called` check of the verifier on Claude Code."""
    checks = project.run("audit", "--format", "json").json["checks"]
    return next(row for row in checks if (row["check"], row["client"], row["role"]) == ("called", "claude", "verifier"))


def test_a_failure_lists_its_causes_with_the_lines_to_change(project):
    write_role(project, "verifier", "Code reviewer")
    write_role(project, "quick-review", "Use to review a change.")
    for number in range(3):
        record_conversation(project, number, "quick-review")
    result = project.run("audit")
    assert result.code == 1 and result.out.startswith("No: the main agent is not told to call `verifier`")
    title, delegation, competing_role = called(project)["help"].split("\n")
    assert title.startswith(".claude/agents/verifier.md:3: ") and "CLAUDE.md has no delegation line" in delegation
    assert "`quick-review` was called 3 times instead" in competing_role and competing_role.endswith(
        ".claude/agents/quick-review.md:3"
    )


def test_a_call_in_a_conversation_without_edits_counts(project):
    write_role(project, "verifier", DONE)
    for number in range(3):
        record_conversation(project, number)
    record_conversation(project, 3, "verifier", edits=None)
    assert called(project)["status"] == "ok"
    for number in range(4, 7):
        record_conversation(project, number)
    assert called(project)["status"] == "fail"


def test_conversations_from_before_the_verifier_do_not_count(project, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2020-01-01T00:00:00Z")
    project.commit()
    for number in range(-9, -6):
        record_conversation(project, number)
    write_role(project, "verifier", DONE)
    assert called(project)["status"] == "unknown"


@pytest.mark.parametrize(("path", "status"), [("src/b.py", "fail"), ("README.md", "unknown"), ("/plan.md", "unknown")])
def test_only_edits_of_covered_work_count(project, path, status):
    project.render(COVERED + "audit: {conversations: 1}\n")
    record_conversation(project, 1, edits=path)
    assert called(project)["status"] == status


def test_unreadable_lines_are_counted_and_rows_of_an_unexpected_shape_are_ignored(project):
    write_role(project, "verifier", DONE)
    unexpected_shape = json.dumps(
        {"type": "assistant", "timestamp": 5, "message": {"content": [1, {"type": "tool_use", "name": "Write"}]}}
    )
    invalid_json = '{"tool_use" "Write" {}'
    too_long = "x" * 17 * 2**20 + "}"
    truncated = '{"type": "assis'
    record_conversation(
        project, 1, "verifier", tail="\n".join([unexpected_shape, invalid_json, "", too_long, truncated])
    )
    found = called(project)
    assert found["status"] == "ok" and found["detail"].endswith("3 unreadable lines skipped")


def test_records_in_an_unknown_format_give_the_status_unknown(project):
    write_role(project, "verifier", DONE)
    record_conversation(project, 1).write_text('{"v": 9, "where": "here"}\n')
    found = called(project)
    assert found["status"] == "unknown" and "had an unknown format" in found["detail"]


@pytest.mark.parametrize("preset", ["gate", "playbook", "verify", "pull-request"])
def test_the_output_for_a_healthy_project_has_at_most_6_lines(project, preset):
    project.ok("init", "--preset", preset)
    project.ok("render")
    project.commit()
    record_conversation(project, 1, *(file.stem for file in project.root.glob(".claude/agents/*.md")))
    lines = project.ok("audit").out.splitlines()
    assert lines[0].startswith("Yes: ") and len(lines) <= 6
