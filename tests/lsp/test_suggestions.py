"""What is suggested at the caret, which is written as `^` here."""

from pathlib import Path

import pytest

from rolegen.lsp.suggestions import suggestions_at

ROLE = "roles:\n  builder:\n"


def names(path, text):
    before = text.partition("^")[0].split("\n")
    found = suggestions_at(Path("/p", path), None, text.replace("^", "").split("\n"), len(before) - 1, len(before[-1]))
    return [suggestion.name for suggestion in found[1]] if found else []


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("rolegen.yaml", "^", "roles"),
        ("rolegen.yaml", ROLE + "    prompt: |\n      Note: text\n\n    wr^", "write"),
        ("rolegen.yaml", ROLE + "    kind: ^", "verifier"),
        ("rolegen.yaml", ROLE + "    prompt:\n      - |\n        Text\n      - fi^", "file"),
        ("rolegen.yaml", ROLE + "    claude: {model: x, tools: [Read, ^]}", "Grep"),
        ("rolegen.yaml", ROLE + "    gemini:\n      tools:\n      - ^", "read_file"),
        ("rolegen.yaml", "targets:\n- claude\n- ^", "codex"),
        ("rolegen.yaml", "gate: {covers: [a, b], ^}", "on_stop"),
        ("roles/one.yaml", "name: one\nprompt: Look.\n^", "write"),
        (".claude/agents/a.md", "---\ndisallowedTools:\n  - ^\n---\n", "Bash"),
        (".github/agents/a.agent.md", "---\ntools: ['read', 'e^']\n---\n", "edit"),
    ],
)
def test_what_is_suggested(path, text, expected):
    assert expected in names(path, text)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("rolegen.yaml", ROLE + "    prompt: |\n      wr^"),
        ("rolegen.yaml", ROLE + "    prompt:\n      - |\n        fi^"),
        ("rolegen.yaml", "# ro^"),
        ("rolegen.yaml", "roles:\n  ^"),
        ("rolegen.yaml", "unknown:\n  ^"),
        ("compose.yaml", "^"),
        (".claude/agents/a.md", "---\nname: ^\n---\n"),
        (".claude/agents/a.md", "---\nname: a\n---\ntools: ^"),
    ],
)
def test_where_nothing_is_suggested(path, text):
    assert names(path, text) == []
