import json

import pytest
from support.linting import SCOUT
from support.rules import WHEN, reported

RULE = "unenforced-scope"
PROMPT_WITH_ZONE = "Find the first error.\nWrite only `notes/triage.md`."
ZONE_IN_PROMPT = (SCOUT, 7, "note", "the zone of `scout` is not enforced: nothing stops a write outside it")


def write_spec(project, role_keys, settings=""):
    """Write a spec with one role. The first of `role_keys` is on line 6."""
    lines = ["version: 1", "roles:", "  scout:", f"    description: {WHEN}", "    prompt: Look."]
    project.write("rolegen.yaml", "\n".join([*lines, *(f"    {key}" for key in role_keys), settings]))


def zone_in_spec(clients):
    return ("rolegen.yaml", 6, "note", f"the zone of `scout` is not enforced on {clients}")


def test_a_zone_in_a_prompt_is_reported_at_its_sentence(project):
    project.role(body=PROMPT_WITH_ZONE, header="tools: Read, Write", description=WHEN)
    assert reported(project, RULE) == [ZONE_IN_PROMPT]


def test_a_read_only_role_with_a_shell_is_reported_at_its_tools(project):
    project.role(header="tools: Read, Bash", description=WHEN)
    message = "`scout` has no editing tool, but its shell can write anywhere"
    assert reported(project, RULE) == [(SCOUT, 4, "note", message)]


@pytest.mark.parametrize(
    ("client", "header", "prompt"),
    [
        ("claude", "tools: Read, Grep", PROMPT_WITH_ZONE),
        ("cursor", "readonly: true", PROMPT_WITH_ZONE),
        ("claude", "tools: Read, Write", "Tidy the imports."),  # missing-write-scope reports this one
        ("claude", "hooks: {PreToolUse: [{matcher: Write, hooks: [{command: check-zone}]}]}", PROMPT_WITH_ZONE),
    ],
)
def test_a_role_that_cannot_write_or_has_no_zone_or_has_its_own_hook_is_not_reported(project, client, header, prompt):
    project.role(body=prompt, header=header, description=WHEN, client=client)
    assert reported(project, RULE) == []


@pytest.mark.parametrize(("checked_role", "expected"), [("scout", []), ("builder", [ZONE_IN_PROMPT])])
def test_a_hook_of_the_project_counts_only_if_its_script_names_the_role(project, checked_role, expected):
    project.role(body=PROMPT_WITH_ZONE, header="tools: Read, Write", description=WHEN)
    hook = {"matcher": "Edit|Write", "hooks": [{"type": "command", "command": "sh hooks/zone.sh"}]}
    project.write(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [hook]}}))
    project.write("hooks/zone.sh", f"check_zone {checked_role}\n")
    assert reported(project, RULE) == expected


@pytest.mark.parametrize(
    ("role_keys", "settings", "clients"),
    [
        (["write: notes/**"], "", "Claude Code, Cursor, Codex"),
        (["write: notes/**"], "targets: [cursor]\n", "Cursor"),
        (["write: none"], "", "Codex"),
        (["write: none", "shell: true"], "targets: [claude]\n", "Claude Code"),
    ],
)
def test_a_spec_without_enforce_is_reported_with_the_clients_that_ignore_the_zone(
    project, role_keys, settings, clients
):
    write_spec(project, role_keys, settings)
    assert reported(project, RULE) == [zone_in_spec(clients)]


@pytest.mark.parametrize(
    ("role_keys", "settings"),
    [
        (["write: notes/**"], "enforce: true\n"),
        (["write: none"], "targets: [claude, cursor]\n"),
        (["write: anywhere"], ""),
        (["write: journal.md", "kind: coordinator", "main: true"], ""),
    ],
)
def test_a_spec_is_not_reported_if_enforce_is_on_or_would_change_nothing(project, role_keys, settings):
    write_spec(project, role_keys, settings)
    assert reported(project, RULE) == []
