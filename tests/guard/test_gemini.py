"""Gemini CLI does not say who makes a tool call, so the guard has to track which agent is running."""

import json

import pytest
from support.gating import SPEC, VERDICT

from rolegen.guard import hook
from rolegen.guard.kernel.zones import Zones

VERIFIER = {"agent_name": "verifier", "prompt": "Check."}


@pytest.fixture
def is_denied(project):
    """A function that sends one event to the guard, and returns whether the guard denied it."""
    project.render(SPEC + "targets: gemini\n")

    def ask(tool, arguments, event="BeforeTool"):
        payload = {"hook_event_name": event, "tool_name": tool, "tool_input": arguments, "session_id": "s"}
        payload["transcript_path"] = str(project.root.with_name("chat.jsonl"))
        return hook.answer(Zones.load(str(project.root)), "gemini", payload).get("decision") == "deny"

    return ask


def test_roles_run_one_at_a_time(is_denied):
    executor = {"agent_name": "executor", "prompt": "Build."}
    assert not is_denied("invoke_agent", VERIFIER)
    assert is_denied("invoke_agent", executor)
    is_denied("invoke_agent", executor, "AfterTool")
    assert is_denied("write_file", {"file_path": "src/a.py"}) and not is_denied("write_file", {"file_path": VERDICT})
    is_denied("invoke_agent", VERIFIER, "AfterTool")
    assert is_denied("write_file", {"file_path": VERDICT}) and not is_denied("invoke_agent", executor)


def test_agents_outside_the_spec_may_run_at_the_same_time(is_denied):
    assert not any(is_denied("invoke_agent", {"agent_name": "generalist", "prompt": text}) for text in "ab")


def test_the_main_agent_cannot_write_the_verdict_after_a_declined_or_interrupted_call(project, is_denied):
    def write_transcript(status):
        project.write(
            "../chat.jsonl", json.dumps({"toolCalls": [{"name": "invoke_agent", "args": VERIFIER, "status": status}]})
        )

    write_transcript("scheduled")
    is_denied("invoke_agent", VERIFIER)
    assert not is_denied("write_file", {"file_path": VERDICT})
    write_transcript("cancelled")
    assert is_denied("write_file", {"file_path": VERDICT})
    is_denied("invoke_agent", VERIFIER)
    is_denied("", {}, "BeforeAgent")
    assert is_denied("write_file", {"file_path": VERDICT})
