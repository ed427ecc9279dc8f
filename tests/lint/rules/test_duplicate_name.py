import pytest
from support.linting import SCOUT
from support.rules import WHEN, reported

RULE = "duplicate-name"
MARKDOWN = f"---\nname: scout\ndescription: {WHEN}\n---\nLook.\n"
TOML = f'name = "scout"\ndescription = "{WHEN}"\ndeveloper_instructions = "Look."\n'


def duplicate(path, line=2, client="Claude Code"):
    return (path, line, "error", f"{client} has two roles named `scout`, and loads only one")


@pytest.mark.parametrize(
    ("first", "second", "text", "line", "client"),
    [
        (".claude/agents/a.md", ".claude/agents/b.md", MARKDOWN, 2, "Claude Code"),
        (".cursor/agents/a.md", ".cursor/agents/b.md", MARKDOWN, 2, "Cursor"),
        (".codex/agents/a.toml", ".codex/agents/b.toml", TOML, 1, "Codex"),
    ],
)
def test_the_second_file_is_reported_and_points_at_the_first(project, first, second, text, line, client):
    project.write(first, text)
    project.write(second, text)
    assert reported(project, RULE) == [duplicate(second, line, client)]
    (finding,) = project.findings(RULE)
    assert [(related["path"], related["line"]) for related in finding["related"]] == [(first, line)]


def test_every_file_but_the_shallowest_is_reported(project):
    for path in (".claude/agents/archive/old.md", ".claude/agents/archive/older.md", SCOUT):
        project.write(path, MARKDOWN)
    assert reported(project, RULE) == [duplicate(".claude/agents/archive/old.md")]
    assert [other["path"] for other in project.findings(RULE)[0]["related"]] == [
        SCOUT,
        ".claude/agents/archive/older.md",
    ]


def test_a_handwritten_file_is_reported_rather_than_the_generated_one(project):
    project.render()
    assert reported(project, RULE) == []
    project.write(".claude/agents/a.md", MARKDOWN)
    assert reported(project, RULE) == [duplicate(".claude/agents/a.md")]


def test_files_for_different_clients_may_share_a_name(project):
    project.write(SCOUT, MARKDOWN)
    project.write(".cursor/agents/scout.md", MARKDOWN)
    project.write(".codex/agents/scout.toml", TOML)
    assert reported(project, RULE) == []


def test_the_name_in_the_header_counts_and_the_file_name_does_not(project):
    project.write(SCOUT, MARKDOWN)
    project.write(".claude/agents/archive/scout.md", MARKDOWN.replace("name: scout", "name: old-scout"))
    assert reported(project, RULE) == []


def test_a_file_that_does_not_load_is_not_a_duplicate(project):
    project.write(SCOUT, MARKDOWN)
    project.write(".claude/agents/a.md", "---\nname: scout\n---\nLook.\n")
    assert [finding["path"] for finding in project.findings("unloadable-role")] == [".claude/agents/a.md"]
    assert reported(project, RULE) == []


def test_a_name_must_be_unique_only_within_a_plugin(project):
    project.write(
        ".claude-plugin/marketplace.json",
        '{"plugins": [{"name": "a", "source": "./plugins/a"}, {"name": "b", "source": "./plugins/b"}]}',
    )
    for plugin in "ab":
        project.write(f"plugins/{plugin}/.claude-plugin/plugin.json", f'{{"name": "{plugin}"}}')
        project.write(f"plugins/{plugin}/agents/scout.md", MARKDOWN)
    assert reported(project, RULE) == []
    project.write("plugins/b/agents/second.md", MARKDOWN)
    assert reported(project, RULE) == [duplicate("plugins/b/agents/second.md")]
