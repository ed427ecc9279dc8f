import pytest
from support.rules import WHEN


@pytest.mark.parametrize(
    ("header", "body", "is_reported"),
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
def test_a_role_that_can_edit_is_reported_unless_it_has_a_zone(project, header, body, is_reported):
    project.role("helper", body, header, WHEN)
    assert len(project.findings("missing-write-scope")) == is_reported


@pytest.mark.parametrize(
    ("setting", "severities"),
    [("", ["note"]), ("sandbox_mode = 'danger-full-access'", ["note"]), ("sandbox_mode = 'read-only'", [])],
)
def test_codex_read_only_is_reported_as_ineffective_rather_than_missing(project, setting, severities):
    text = f"name = 'auditor'\ndescription = '{WHEN}'\n{setting}\ndeveloper_instructions = 'Change nothing.'\n"
    project.write(".codex/agents/a.toml", text)
    assert [finding["severity"] for finding in project.findings("missing-write-scope")] == severities
    assert len(project.findings("ineffective-restriction")) == (0 if severities else 1)


@pytest.mark.parametrize(("header", "count"), [("readonly: false", 1), ("readonly: true", 0), ("readonly: True", 0)])
def test_a_cursor_role_is_reported_unless_it_is_readonly(project, header, count):
    project.role(header=header, client="cursor")
    assert len(project.findings("missing-write-scope")) == count
