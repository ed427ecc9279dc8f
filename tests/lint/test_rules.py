"""Every rule against its own documentation, then the kinds of case that each must get right."""

import re
import textwrap

import pytest
from support.samples import DONE, GATE, REPOSITORY, needs_posix

from rolegen.lint.catalogue import manual
from rolegen.lint.rules import RULES

WHEN = "Use when a build fails."


def sample(rule, title):
    text = manual(RULES[rule]).split(f"### {title}\n")[1].split("\n### ")[0]
    return {path: textwrap.dedent(body).strip() + "\n" for path, body in re.findall(r"\n`(.+)`\n((?:\n    .*)+)", text)}


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("title", ["Bad", "Good"])
def test_the_documented_samples(project, rule, title):
    files = sample(rule, title)
    assert files
    for path, text in files.items():
        project.write(path, text)
    if title == "Good" and "rolegen.yaml" in files:
        project.ok("render")
    assert [finding["rule"] for finding in project.findings(rule)] == [rule] * (title == "Bad")
    assert project.ok("explain", rule).out == manual(RULES[rule])


def test_the_reference_page_is_current(project):
    assert project.ok("rules", "--format", "markdown").out == (REPOSITORY / "docs/rules.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("description", "is_title"),
    [
        ("Database migration expert", True),
        ("Tunes slow queries and indexes. Use proactively.", True),
        ("Checks links and reports FAIL when one is dead.", True),
        ("Formats code while keeping comments. Do not use for Go.", True),
        ("Sets up pre-commit hooks and before/after benchmarks.", True),
        ("Эксперт по миграциям базы данных", True),
        ("后端架构专家，负责实时系统设计", True),
        ("コード品質を検証する専門エージェント", True),
        ("As soon as a schema changes, works out which queries break.", False),
        ("The release script calls for this at the end of a sprint.", False),
        ("Query tuner. Use for slow reports.", False),
        ("Spawned by the planner to size a task.", False),
        ("Helper for requests that involve billing.", False),
        ('Handles asks such as "why is checkout slow".', False),
        ("Подключай при падении сборки.", False),
        ("Как только миграция написана, ищет сломанные запросы.", False),
        ("当测试失败时使用此代理。", False),
        ("実装が完了した後に使用します。", False),
        ("Experto en migraciones de la base de datos", False),
        ("코드 리뷰 전문가", False),
        ("Фахівець із міграцій бази даних", False),
    ],
)
def test_titles(project, description, is_title):
    project.role(description=description)
    assert len(project.findings("title-description")) == is_title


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
    ("client", "header", "body", "rule", "said"),
    [
        ("claude", "<example>\nuser: hi\n</example>", "Look.", "unloadable-role", "not valid YAML"),
        ("claude", "color: a --- b\ntools: Read", "Look.", "misread-header", "ends the header"),
        ("claude", "tools: Read\ntools: Grep", "Look.", "fragile-header", "twice"),
        ("claude", "tools:", "Look.", "unknown-tool", "no tool"),
        ("claude", "tools: read", "Look.", "unknown-tool", "refuses to call"),
        ("claude", "tools: Read, Edit(a/**)", "Look.", "ineffective-restriction", "discards the path"),
        ("claude", "tools: Bash(git log:*)", "Look.", "ineffective-restriction", "runs anything"),
        ("claude", "permissionMode: plan", "Look.", "ineffective-restriction", "accepts edits"),
        ("claude", "tools: Read", "First run:\n```sh\nmake lint\n```", "unrunnable-command", "`make lint`"),
        ("claude", "tools: Read", "Запиши вердикт в `out/v.md`.", "unwritable-verdict", "out/v.md"),
        ("claude", "tools: Read", "Open `AGENTS.md#Release`.", "broken-reference", "`Release`"),
        ("cursor", "readonly: yes", "Look.", "misread-header", "not read-only"),
        ("cursor", "readonly: true # why", "Look.", "misread-header", "not read-only"),
        ("cursor", "meta:\n  model: x", "Look.", "misread-header", "ignores indents"),
        ("cursor", "readonly: true", "", "unloadable-role", "no prompt"),
        ("cursor", "tools: Read", "Look.", "ineffective-restriction", "does not enforce"),
    ],
)
def test_client_faults(project, client, header, body, rule, said):
    project.write("AGENTS.md", "# Rules\n")
    project.role("helper", body, header, WHEN, client)
    (finding,) = project.findings(rule)
    assert said in finding["message"]


@pytest.mark.parametrize(
    "body",
    [
        "Read `docs/extra.md` if it exists.",
        "Never run `make deploy`. Tell the user to run `make test`.",
        "Cite places such as `lib/x.py:3`. Read `docs/<task>.md`.",
        "Do not write to `out/log.md`.",
        "Does it follow the conventions in STYLE.md? Look for any guidelines in TEAM.md.",
    ],
)
def test_what_is_no_order_raises_nothing(project, body):
    project.role("helper", body, "tools: Read, Skill, mcp__db__query", WHEN)
    project.write(".claude/agents/README.md", "Our roles.\n")
    assert project.findings() == []


@pytest.mark.parametrize(
    ("extra", "said"),
    [("tools = ['Read']", "no list of tools"), ("sandbox_mode = 'readonly'", "`read-only`")],
)
def test_codex_drops_a_role_over_one_key(project, extra, said):
    project.write(
        ".codex/agents/a.toml", f"name = 'a'\ndescription = '{WHEN}'\n{extra}\ndeveloper_instructions = 'x'\n"
    )
    (finding,) = project.findings("unloadable-role")
    assert finding["line"] == 3 and said in finding["help"]


@needs_posix
def test_codex_links_and_registered_files(project):
    project.write("a.toml", f"name = 'a'\ndescription = '{WHEN}'\ndeveloper_instructions = 'x'\n")
    project.write(".codex/agents/old.toml", "developer_instructions = 'x'\n")
    project.write(".codex/config.toml", "[agents]\nmax_depth = 0\n[agents.old]\nconfig_file = 'agents/old.toml'\n")
    (project.root / ".codex/agents/a.toml").symlink_to("../../a.toml")
    assert [finding["path"] for finding in project.findings("unloadable-role")] == [".codex/agents/a.toml"]
    assert [finding["line"] for finding in project.findings("delegation-disabled")] == [2]


def test_a_file_that_git_ignores_need_not_be_there(project):
    project.role(body="Read `tmp/state.json`. Then read `ops/gone.md`.")
    project.write(".gitignore", "tmp/\n")
    project.commit()
    assert ["`ops/gone.md`" in finding["message"] for finding in project.findings("broken-reference")] == [True]


def test_cursor_reads_an_unshadowed_claude_file(project):
    project.role(description=f">\n  {DONE}")
    assert project.findings("misread-header") == []
    project.role("other", header="readonly: true", client="cursor")
    assert len(project.findings("misread-header")) == 1
    project.role(header="readonly: true", client="cursor")
    assert project.findings("misread-header") == []


def test_a_fault_in_a_spec_is_reported_once_at_the_spec(project):
    project.render(GATE.replace(DONE, "Code reviewer") + "delegation: AGENTS.md\n")
    faults = [(f["rule"], f["path"], f["line"], f["severity"]) for f in project.findings() if f["severity"] != "note"]
    assert faults == [("title-description", "rolegen.yaml", 9, "error")]
    project.edit("rolegen.yaml", "    write: none\n", "")
    assert [finding["role"] for finding in project.findings("missing-write-scope")] == ["scout"]


def test_a_hand_edit_is_stale_at_the_file(project):
    project.render()
    project.edit(".cursor/agents/scout.md", "Look.", "Peek.")
    assert [finding["path"] for finding in project.findings("stale-render")] == [".cursor/agents/scout.md"]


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


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("a.md", f"\n---\nname: a\ndescription: {WHEN}\n---\nGo.\n", "does not start on line 1"),
        ("a.md", f"---\ndescription: {WHEN}\n---\nGo.\n", "no `name`"),
        ("a.md", f"---\nname: a\ndescription: {WHEN}\nGo.\n", "never closed"),
        ("a.markdown", f"---\nname: a\ndescription: {WHEN}\n---\nGo.\n", "only `.md`"),
    ],
)
def test_files_that_claude_drops(project, name, text, said):
    project.write(f".claude/agents/{name}", text.encode())
    (finding,) = project.findings("unloadable-role")
    assert said in finding["message"]


def test_a_bom_and_crlf_are_a_note_at_most(project):
    file = project.role(description=WHEN)
    file.write_bytes(file.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert [(finding["rule"], finding["severity"]) for finding in project.findings()] == [("fragile-header", "note")]


@pytest.mark.parametrize(
    ("name", "header", "mended"),
    [
        ("a.md", "alwaysApply: true", None),
        ("a.mdc", "alwaysApply: True", "alwaysApply: true"),
        ("a.mdc", 'globs: ["*.go", "*.mod"]', "globs: *.go,*.mod"),
    ],
)
def test_cursor_rules(project, name, header, mended):
    file = project.write(f".cursor/rules/{name}", f"---\n{header}\n---\nBe brief.\n")
    assert len(project.findings("unloaded-rule")) == 1
    project.run("lint", "--fix")
    assert file.read_text() == f"---\n{mended or header}\n---\nBe brief.\n"


@pytest.mark.parametrize(
    ("description", "count"),
    [
        ("Use when the user asks for a review of their changes.", 1),
        ("Вызывать, когда пользователь просит ревью.", 1),
        ("Use for a review once the work is finished.", 0),
    ],
)
def test_a_verifiers_trigger(project, description, count):
    project.role("verifier", description=description)
    assert len(project.findings("verifier-trigger")) == count
