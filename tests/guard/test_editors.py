"""The guard with the payloads of VS Code and Cursor, which are not run themselves."""

import pytest
from support.guarding import PASS, SPEC, VERDICT

from rolegen.guard import hook
from rolegen.guard.kernel import journal, paths, receipts
from rolegen.guard.kernel.zones import Zones

VERIFIER = {"agent_type": "verifier", "agent_id": "v"}


@pytest.fixture(params=["[claude]", "[copilot]", "[claude, copilot]"])
def vscode(project, request, monkeypatch):
    """A function that sends an event to every hook that VS Code would run, and returns the non-empty replies."""
    monkeypatch.delenv("CLAUDE_CODE_ENTRYPOINT", raising=False)
    project.write("src/a.py", "A = 1\n")
    project.render(f"{SPEC}targets: {request.param}\n")
    project.commit()

    def send(event, **fields):
        payload = {"timestamp": "2026-01-01T00:00:00Z", "cwd": str(project.root), "hook_event_name": event, **fields}
        clients = [client for client in ("claude", "copilot") if client in request.param]
        return list(filter(None, [hook.answer(Zones.load(project.root), client, payload) for client in clients]))

    return send


def test_a_verifier_in_vs_code_earns_a_receipt(project, vscode):
    assert vscode("SubagentStart", **VERIFIER) == []
    assert vscode("PreToolUse", tool_name="create_file", tool_input={"filePath": VERDICT}) == []
    project.write(VERDICT, PASS)
    assert vscode("SubagentStop", **VERIFIER) == []
    assert len(receipts.read_all(project.root)) == 1


def test_a_role_in_vs_code_is_sent_back_once_for_a_write_outside_its_zone(project, vscode):
    vscode("SubagentStart", **VERIFIER)
    vscode("PreToolUse", tool_name="editFiles", tool_input={"files": ["src/a.py"]})
    project.write("src/a.py", "A = 2\n")
    [reply] = vscode("SubagentStop", **VERIFIER)
    assert reply["decision"] == "block" and "src/a.py" in reply["reason"]
    assert vscode("SubagentStop", **VERIFIER, stop_hook_active=True) == []


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("create_file", {"filePath": ".rolegen/receipts/a.json"}),
        ("multi_replace_string_in_file", {"replacements": [{"filePath": "a"}, {"filePath": ".rolegen/receipts/a"}]}),
        ("apply_patch", {"input": "*** Begin Patch\n*** Add File: .rolegen/receipts/a.json\n+{}"}),
        ("run_in_terminal", {"command": "rolegen gate accept src"}),
    ],
)
def test_vs_code_cannot_write_a_receipt(vscode, tool, arguments):
    [reply] = vscode("PreToolUse", tool_name=tool, tool_input=arguments)
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_an_edit_in_vs_code_is_prevented_if_it_names_its_role(vscode):
    [reply] = vscode("PreToolUse", **VERIFIER, tool_name="create_file", tool_input={"filePath": "src/b.py"})
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_reading_in_vs_code_is_not_an_edit(project, vscode):
    assert vscode("PreToolUse", tool_name="list_dir", tool_input={"path": ".rolegen/receipts/"}) == []
    assert journal.read(project.root) == []


@pytest.mark.parametrize(("status", "is_sent_back"), [("completed", True), ("aborted", False), ("error", False)])
def test_cursor_is_sent_back_only_after_a_completed_turn(project, status, is_sent_back):
    project.write("src/a.py", "A = 1\n")
    project.ok("init", "--preset", "pull-request")
    project.ok("render")
    project.commit()
    zones, common = Zones.load(project.root), {"cursor_version": "3", "conversation_id": "c"}
    hook.answer(zones, "claude", {**common, "hook_event_name": "preToolUse", "tool_name": "Shell"})
    project.write("src/a.py", "A = 2\n")
    reply = hook.answer(zones, "claude", {**common, "hook_event_name": "stop", "status": status})
    assert ("followup_message" in reply) == is_sent_back


@pytest.mark.parametrize("hooks", ['{"afterEdit": []}', '{"stop": {"command": "x"}}', '{"stop": [{"run": "x"}]}'])
def test_a_mistake_that_voids_cursors_hook_file_is_named(project, hooks):
    project.write(".cursor/hooks.json", f'{{"version": 1, "hooks": {hooks}}}')
    project.write("rolegen.yaml", SPEC)
    assert "Cursor ignores all of .cursor/hooks.json" in project.ok("render").out
    audit = project.run("audit")
    assert audit.code == 1 and "Cursor ignores all of" in audit.out


@pytest.mark.parametrize("path", ["/c/work/a.py", "/c:/work/a.py", r"\\?\c:\work\a.py", "c:/work/a.py"])
def test_the_spellings_of_a_windows_drive(path):
    assert paths.with_drive_letter(path) == "c:/work/a.py"
    assert paths.with_drive_letter("/src/a.py") == "/src/a.py"
