import pytest
from support.rules import WHEN, reported
from support.samples import DONE, GATE

RULE = "never-delegated"
INSTRUCTION = "When work is claimed done, spawn `verifier`.\n"


def codex_role(project, name="verifier", description=DONE):
    text = f'name = "{name}"\ndescription = "{description}"\ndeveloper_instructions = "Check the work."\n'
    project.write(f".codex/agents/{name}.toml", text)


def never_called(name="verifier", path=None, line=1):
    message = f"Codex will not call `{name}`, because AGENTS.md does not mention it"
    return (path or f".codex/agents/{name}.toml", line, "warning", message)


def test_a_verifier_is_reported_if_there_is_no_agents_md(project):
    codex_role(project)
    assert reported(project, RULE) == [never_called()]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("AGENTS.md", "Prefer small commits.\n"),
        ("AGENTS.md", "When work is claimed done, spawn `api-verifier`.\n"),
        ("CLAUDE.md", INSTRUCTION),
        ("README.md", INSTRUCTION),
        (".claude/skills/finish/SKILL.md", INSTRUCTION),
    ],
)
def test_another_name_or_a_file_that_codex_does_not_read_does_not_count(project, path, text):
    codex_role(project)
    project.write(path, text)
    assert reported(project, RULE) == [never_called()]


@pytest.mark.parametrize(
    "path",
    [
        "AGENTS.md",
        "AGENTS.override.md",
        "web/AGENTS.md",
        ".agents/skills/finish/SKILL.md",
        ".codex/skills/finish/SKILL.md",
    ],
)
def test_a_mention_in_a_file_that_codex_reads_is_enough(project, path):
    codex_role(project)
    project.write(path, INSTRUCTION)
    assert reported(project, RULE) == []


def test_each_verifier_needs_its_own_mention_in_any_case_and_with_either_separator(project):
    for name in ("api_verifier", "db_verifier", "ui_verifier"):
        codex_role(project, name)
    project.write("AGENTS.md", "When work is claimed done, spawn DB-Verifier.\n")
    assert reported(project, RULE) == [never_called("api_verifier"), never_called("ui_verifier")]


def test_other_roles_and_other_clients_are_not_reported(project):
    codex_role(project, "scout", WHEN)
    project.role("verifier")
    project.role("verifier", header="readonly: true", client="cursor")
    assert reported(project, RULE) == []


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("", [never_called(path="rolegen.yaml", line=7)]),
        ("delegation: CLAUDE.md\n", [never_called(path="rolegen.yaml", line=7)]),
        ("delegation: AGENTS.md\n", []),
        ("targets: [claude, cursor]\n", []),
    ],
)
def test_a_spec_that_targets_codex_needs_a_delegation_block_in_agents_md(project, setting, expected):
    project.write("rolegen.yaml", GATE + setting)
    assert reported(project, RULE) == expected
