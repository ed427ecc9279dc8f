import pytest
from support.rules import WHEN


@pytest.mark.parametrize(
    ("header", "body", "is_open"),
    [
        ("", "Tidy the imports.", True),
        ("tools: Read\nmemory: project", "Tidy the imports.", True),
        ("", "Write code only after reading `docs/plan.md`.", True),
        ("", "Work in `./app/` and nowhere else.", False),
        ("disallowedTools: Edit", "Tidy the imports.", True),
        ("", "Read `notes/plan.md`, then implement it in the app.", True),
        ("", "Never touch `vendor/`.", True),
        ("", "Read only `app/` and fix the bugs.", True),
        ("", "Implement the task. Write a summary to `notes/done.md`.", True),
        ("", "Do not modify any files.", True),
        ("", "Прочитай `docs/plan.md` и реализуй план.", True),
        ("disallowedTools: Write, Edit, NotebookEdit", "Look.", False),
        ("tools: [Read, Bash]", "Look.", False),
        ("", "Touch only the paths in your hand-off.", False),
        ("", "Do not edit anything outside `lib/`.", False),
        ("", "Keep your changes within `web/`.", False),
        ("", "The only file you may write is:\n- `out/plan.md`", False),
        ("", "## Write zone\n- `api/**`", False),
        ("", "Save the report to `out/audit.md`.", False),
        ("", "Правь только файлы в `app/`.", False),
        ("", "Ничего не меняй вне `docs/`.", False),
        ("hooks: {PreToolUse: [{matcher: Write, hooks: [{command: ./zone.sh}]}]}", "Tidy up.", False),
    ],
)
def test_write_scopes(project, header, body, is_open):
    project.role("helper", body, header, WHEN)
    assert [finding["severity"] for finding in project.findings("missing-write-scope")] == ["warning"] * is_open


@pytest.mark.parametrize(
    ("setting", "severities"),
    [("", ["error"]), ("sandbox_mode = 'danger-full-access'", ["error"]), ("sandbox_mode = 'read-only'", [])],
)
def test_codex_read_only_counts_as_said_but_not_as_held(project, setting, severities):
    text = f"name = 'auditor'\ndescription = '{WHEN}'\n{setting}\ndeveloper_instructions = 'Change nothing.'\n"
    project.write(".codex/agents/a.toml", text)
    assert [finding["severity"] for finding in project.findings("missing-write-scope")] == severities
    assert len(project.findings("ineffective-restriction")) == (not severities)


@pytest.mark.parametrize(("header", "count"), [("readonly: false", 1), ("readonly: true", 0), ("readonly: True", 0)])
def test_cursor_scopes(project, header, count):
    project.role(header=header, client="cursor")
    assert len(project.findings("missing-write-scope")) == count
