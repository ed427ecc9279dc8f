"""`rolegen --help`."""

import re

import pytest


def commands_by_heading(help_text):
    """Return the names of the commands under each heading that follows `Options:`."""
    _, _, after_options = help_text.partition("Options:")
    sections = {}
    for paragraph in after_options.split("\n\n")[1:]:
        heading, _, rows = paragraph.partition(":\n")
        sections[heading] = re.findall(r"^  (\w+)", rows, re.MULTILINE)
    return sections


def test_commands_are_grouped_with_first_steps_first_and_verify_last(project):
    assert list(commands_by_heading(project.ok("--help").out).items()) == [
        ("First steps", ["lint", "init", "import", "render"]),
        ("Daily use", ["audit", "factcheck", "list", "explain", "gate"]),
        ("Reference", ["rules", "clients", "schema", "lsp", "add", "update", "eject", "verify"]),
    ]


def test_the_playbook_commands_are_listed_after_the_other_gate_commands(project):
    assert list(commands_by_heading(project.ok("gate", "--help").out).items()) == [
        ("Commands", ["check", "accept", "prune", "log"]),
        ("For the playbook preset", ["snapshot", "diff", "reply", "handoff"]),
    ]


@pytest.mark.parametrize("group", [(), ("gate",)])
def test_no_command_summary_is_cut_off(project, group):
    _, _, after_options = project.ok(*group, "--help").out.partition("Options:")
    assert after_options and "..." not in after_options
