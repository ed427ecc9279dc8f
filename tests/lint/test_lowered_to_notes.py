"""A finding is only a note where the project shows that it does no harm."""

import pytest

TITLE = "Log specialist"


def severities(project, rule):
    return {found["role"]: found["severity"] for found in project.findings(rule)}


def test_a_title_is_fine_if_a_command_lists_the_role_among_others(project):
    for name in ("auditor", "tester", "builder", "painter"):
        project.role(name, description=f"The {name} specialist")
    project.write(".claude/commands/quality.md", "Run auditor, tester and builder in turn.\n")
    expected = {"painter": "warning"}
    assert severities(project, "title-description") == expected


def test_a_title_is_fine_if_another_role_lists_its_team(project):
    for name in ("designer", "tester", "builder"):
        project.role(name, description=f"The {name} specialist")
    project.role("lead", "Your team:\n\n- **Designer**: looks\n- **Tester**: tests\n- **Builder**: code")
    assert severities(project, "title-description") == {}


@pytest.mark.parametrize(("name", "severity"), [("logs", None), ("reviewer", None), ("verifier", "warning")])
def test_a_title_in_a_menu_is_a_warning_only_for_a_verifier(project, name, severity):
    project.write(f".github/agents/{name}.agent.md", f"---\ndescription: {TITLE}\ntools: [read]\n---\nLook.\n")
    assert severities(project, "title-description").get(name) == severity


@pytest.mark.parametrize(
    ("text", "severity"),
    [("# Tiers\n\nThree.\n", "note"), ("# Crawl Plan\n", "error"), ("You are a planner.\n", "error")],
)
def test_a_document_among_working_roles_is_a_note(project, text, severity):
    project.role()
    project.write(".claude/agents/crawl-plan.md", text)
    assert [found["severity"] for found in project.findings("unloadable-role")] == [severity]


def test_a_file_with_no_header_is_a_note_if_the_settings_define_its_role(project):
    project.write(".opencode/agents/coder.md", "You are a coder.\n")
    project.write("opencode.json", '{"agent": {"coder": {"description": "Use when a task is ready."}}}')
    assert [found["severity"] for found in project.findings("unloadable-role")] == ["note"]


def test_a_workflow_named_like_a_spec_is_not_one(project):
    project.render()
    project.write(".github/workflows/rolegen.yml", "on: push\njobs: {}\n")
    project.ok("render", "--check")
    assert "workflows" not in project.run("lint").err


def test_a_title_is_fine_if_a_document_that_the_guidelines_require_calls_the_role(project):
    project.role("log-reader", description=TITLE)
    project.write("CLAUDE.md", "Follow docs/workflow.md.\n")
    project.write("docs/workflow.md", "After a failure, ask log-reader.\n")
    assert severities(project, "title-description") == {}


def test_a_role_that_does_not_load_is_not_also_told_that_it_lacks_tools(project):
    project.role(body="Run `make test`. Write `docs/log.md`.", header="tools: [Bash, Write]", client="gemini")
    assert {found["rule"] for found in project.findings()} == {"unloadable-role"}


def test_a_number_before_a_noun_may_not_be_a_version(project):
    project.write("package.json", '{"dependencies": {"next": "^16.0.0"}}')
    for name in ("a", "b", "c"):
        project.write(f"lib/core/{name}.py", "")
    project.role(body="See `lib/core/a.py`, `lib/core/b.py` and `lib/core/c.py`. We use Next 14. Next 2 months: plan.")
    project.commit()
    found = {each["message"].split("`")[1]: each["severity"] for each in project.findings("stale-reference")}
    assert found == {"Next 14": "warning", "Next 2": "note"}


@pytest.mark.parametrize(("document", "severity"), [("docs/plan.md", "note"), ("CHANGELOG.md", "warning")])
def test_a_title_is_a_note_if_a_document_other_than_a_catalogue_names_the_role(project, document, severity):
    project.role("log-reader", description=TITLE)
    project.write(document, "Phase 2 is for log-reader.\n")
    assert severities(project, "title-description") == {"log-reader": severity}


def test_a_template_that_does_not_load_is_not_a_role(project):
    project.role()
    project.write(".claude/agents/AGENT_TEMPLATE.md", "---\nname: [name]\ntools: [[tool]]\n---\nFill this in.\n")
    assert project.findings() == []


def test_work_handed_to_a_removed_role_with_an_ordinary_name_is_a_warning(project):
    project.role("builder")
    project.role("lead", "Hand each task to `builder`.")
    project.commit()
    project.git("rm", ".claude/agents/builder.md")
    project.commit()
    assert severities(project, "stale-reference") == {"lead": "warning"}


@pytest.mark.parametrize(
    ("client", "header", "body", "severity"),
    [
        ("claude", "", "Look.", "warning"),
        ("claude", "tools: Read\nmemory: project", "Look.", "note"),
        ("claude", "disallowedTools: Write, Edit", "Look.", "note"),
        ("claude", "", "Follow the `review-steps` skill.", "note"),
        ("cursor", "", "Look.", "warning"),
        ("cursor", "readonly: false", "Look.", "note"),
    ],
)
def test_a_reviewer_with_no_zone_is_a_note_if_its_editing_has_a_reason(project, client, header, body, severity):
    project.role("reviewer", body, header, client=client)
    assert severities(project, "missing-write-scope") == {"reviewer": severity}


@pytest.mark.parametrize(
    ("name", "body", "severity"),
    [
        ("healer", "Run the tests.", "note"),
        ("healer", "Run `npm test`.", "warning"),
        ("qa", "Run the tests.", "warning"),
    ],
)
def test_a_step_with_no_command_is_a_warning_only_for_a_reviewer(project, name, body, severity):
    project.role(name, body)
    assert severities(project, "unrunnable-command") == {name: severity}


def test_a_title_in_a_collection_of_copilot_roles_is_fine(project):
    project.write("agents/sql.agent.md", f"---\nname: sql\ndescription: {TITLE}\n---\nHelp.\n")
    assert severities(project, "title-description") == {}


def test_a_command_may_write_a_name_with_spaces(project):
    project.role("log-reader", description=TITLE)
    project.write(".claude/commands/triage.md", "Start the **Log Reader** subagent.\n")
    assert severities(project, "title-description") == {}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("_role.md", "---\nname: [name]\ndescription: [when]\n---\n"),
        ("role.template.md", "---\nname: [name]\ndescription: [when]\n---\n"),
        ("WRITING_ROLES.md", "# Guide\n\n```yaml\n---\nname: x\n---\n```\n"),
        ("index.md", "You are looking at the list of roles.\n"),
    ],
)
def test_a_template_a_guide_or_an_index_is_a_note(project, name, text):
    project.role()
    project.write(f".claude/agents/{name}", text)
    assert {found["severity"] for found in project.findings("unloadable-role")} == {"note"}


def test_a_role_with_a_broken_header_is_an_error_even_if_its_name_is_in_capitals(project):
    project.write(".claude/agents/CODE_REVIEWER.md", "---\nname: reviewer\n---\nLook.\n")
    assert [found["severity"] for found in project.findings("unloadable-role")] == ["error"]


def test_a_project_in_test_data_is_checked_only_if_it_is_named(project):
    project.role()
    project.write("tests/fixtures/bad/.claude/agents/broken.md", "You are broken.\n")
    result = project.ok("lint")
    assert "tests/fixtures/bad/ looks like test data" in result.out + result.err
    assert "unloadable-role" in project.run("lint", "tests/fixtures/bad").out


@pytest.mark.parametrize(
    ("keys", "expected"),
    [("owner: ops", {"warning"}), ("version: 2", {"note"}), ("owner: ops\npersona: calm", {"note"})],
)
def test_only_a_stray_key_in_a_copilot_role_is_a_warning(project, keys, expected):
    project.write(".github/agents/logs.agent.md", f"---\ndescription: Use when a job fails.\n{keys}\n---\nLook.\n")
    assert {found["severity"] for found in project.findings("unknown-key")} == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Compare the change with the plan.", ["warning"]),
        ("Do not modify code unless the caller asks for it.", ["note"]),
        ("Create your notes in `./notes` directory.", ["note"]),
        ("変更を読み、 review.md を作成してください。", []),
    ],
)
def test_a_reviewer_that_is_meant_to_write_gets_no_warning(project, body, expected):
    header = "name: reviewer\ndescription: Use when a change is ready."
    project.write(".claude/agents/reviewer.md", f"---\n{header}\n---\n{body}\n")
    assert [found["severity"] for found in project.findings("missing-write-scope")] == expected


@pytest.mark.parametrize(("file", "severity"), [("base.md", "note"), ("README.md", "warning")])
def test_shared_text_in_the_folder_of_a_reviewer_may_state_its_zone(project, file, severity):
    header = "name: reviewer\ndescription: Use when a change is ready."
    project.write(".claude/agents/reviewer.md", f"---\n{header}\n---\nSee `{file}` for the rest.\n")
    project.write(f".claude/agents/{file}", "# The rest\n")
    assert severities(project, "missing-write-scope") == {"reviewer": severity}


def test_a_role_named_qa_may_write_tests(project):
    for name in ("qa", "qa-reviewer"):
        project.write(f".claude/agents/{name}.md", f"---\nname: {name}\ndescription: Use after a change.\n---\nLook.\n")
    assert severities(project, "missing-write-scope") == {"qa": "note", "qa-reviewer": "warning"}


def test_a_file_in_a_folder_of_shared_text_gives_only_notes(project):
    project.role()
    project.write(".claude/agents/_shared/style.md", f"---\ndescription: {TITLE}\n---\nBe brief.\n")
    assert {found["severity"] for found in project.findings("title-description,unloadable-role")} == {"note"}


def test_a_title_is_a_note_if_the_readme_of_the_clients_folder_names_the_role(project):
    project.role("log-reader", description=TITLE)
    project.write(".claude/README.md", "After a failure, ask log-reader.\n")
    assert severities(project, "title-description") == {"log-reader": "note"}


def test_a_link_into_a_submodule_that_is_not_checked_out_is_a_note(project):
    project.role()
    commit = project.commit()
    (project.root / "library").mkdir()
    project.git("update-index", "--add", "--cacheinfo", f"160000,{project.git('rev-parse', commit).strip()},library")
    (project.root / ".claude/agents/audit.md").symlink_to("../../library/agents/audit.md")
    assert [found["severity"] for found in project.findings("unloadable-role")] == ["note"]


def test_a_verifier_that_fixes_what_it_finds_may_have_no_verdict(project):
    project.role("verifier", "Run the tests. Fix the failures.")
    assert severities(project, "missing-verdict-format") == {"verifier": "note"}


@pytest.mark.parametrize(("heading", "severity"), [("Never", "note"), ("Always", "warning")])
def test_the_heading_of_a_list_may_hold_the_negation_that_its_twin_has(project, heading, severity):
    project.role("builder", f"## {heading}\n\n- Modify unrelated code in other packages")
    header = "name: builder\ndescription: Use when a nightly job has failed."
    project.write(".cursor/agents/builder.md", f"---\n{header}\n---\n- Don't modify unrelated code in other packages\n")
    assert severities(project, "twin-drift") == {"builder": severity}


@pytest.mark.parametrize(
    ("name", "severity"),
    [("README.md", "note"), ("CATALOG.md", "note"), ("catalog.md", "error"), ("changelog.md", "error")],
)
def test_a_document_that_loads_as_a_role_gives_only_notes(project, name, severity):
    project.write(f".claude/agents/{name}", "---\nname: all\ndescription: Use when bug #14 is back\n---\nLook.\n")
    assert [found["severity"] for found in project.findings("misread-header")] == [severity]


@pytest.mark.parametrize("name", ["README.md", "_template.md"])
def test_a_document_that_keeps_its_client_from_starting_is_an_error(project, name):
    project.write(f".opencode/agents/{name}", "---\ndescription: Use when a job fails.\nmode: MODE\n---\nLook.\n")
    assert [found["severity"] for found in project.findings("unloadable-role")] == ["error"]


def test_a_title_is_a_note_if_the_readme_beside_the_role_names_it(project):
    project.role("log-reader", description=TITLE)
    project.write(".claude/agents/README.md", "After a failure, ask @log-reader.\n")
    assert severities(project, "title-description") == {"log-reader": "note"}


@pytest.mark.parametrize(("agent", "severity"), [('{"tools": {"edit": false}}', "note"), ("{}", "warning")])
def test_the_settings_may_limit_where_a_role_writes(project, agent, severity):
    project.write(".opencode/agents/reviewer.md", "---\ndescription: Use after a change.\n---\nLook.\n")
    project.write("opencode.json", f'{{"agent": {{"reviewer": {agent}}}}}')
    assert severities(project, "missing-write-scope") == {"reviewer": severity}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("## Focus\n\n- `src/auth/**`", {"auditor": "note"}),
        ("You are read-only.\n\nSave the list to `out/audit.md`.", {}),
        ("You are read-only.\n\nFix the typos.", {"auditor": "note"}),
        ("You are read-only.", {"auditor": "warning"}),
    ],
)
def test_a_glob_or_a_file_to_write_may_be_the_zone(project, body, expected):
    project.write(".claude/agents/auditor.md", f"---\nname: auditor\ndescription: Use after a change.\n---\n{body}\n")
    assert severities(project, "missing-write-scope") == expected


@pytest.mark.parametrize(("heading", "severity"), [("Example replies", "note"), ("Steps", "warning")])
def test_a_command_in_an_example_needs_no_shell(project, heading, severity):
    header = "name: checks\ndescription: Use after a change.\ntools: Read"
    project.write(".claude/agents/checks.md", f"---\n{header}\n---\n## {heading}\n\n### Build\n\nRun `make all`.\n")
    assert severities(project, "unrunnable-command") == {"checks": severity}


@pytest.mark.parametrize(("files", "count"), [(["style.md"], 1), (["style.md", "style.mdc"], 0)])
def test_a_rule_is_not_lost_if_its_mdc_file_is_beside_it(project, files, count):
    project.role()
    for name in files:
        project.write(f".cursor/rules/{name}", "---\nalwaysApply: true\n---\nBe brief.\n")
    assert len(project.findings("unloaded-rule")) == count
