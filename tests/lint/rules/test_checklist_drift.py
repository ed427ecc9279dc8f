import re

import pytest
from support.drift import POINTS, bullets
from support.samples import GATE

RUSSIAN = [
    "Сборка занимает не более 5 минут.",
    "Пароли не пишутся в журнал.",
    "Каждый запрос должен иметь таймаут.",
]


def drift(project, body, rules=POINTS):
    project.write("AGENTS.md", rules if isinstance(rules, str) else "## Done\n" + bullets(rules))
    project.role(body=body)
    return project.findings("checklist-drift")


@pytest.mark.parametrize(
    ("old", "new", "what"),
    [
        ("3 seconds", "8 seconds", "a number"),
        ("3 seconds", "3 minutes", "a number"),
        ("at most", "at least", "direction"),
        ("tox -e unit", "nox -s unit", "a command"),
        ("tox -e unit", "tox -e unit --fast", "a command"),
        ("tests/data/", "tests/files/", "a path"),
        ("never ", "", "a negation"),
        ("must be", "may be", "binding"),
        ("must be", "should be", "binding"),
        ("staging", "production", "a word"),
        ("idempotent", "nonidempotent", "a word"),
        ("Every queue", "Some queue", "a condition"),
        ("не более 5", "не менее 5", "direction"),
        ("не пишутся", "пишутся", "a negation"),
        ("должен", "может", "binding"),
        ("в журнал", "в переменные", "a word"),
    ],
)
def test_a_change_of_meaning(project, old, new, what):
    rules = POINTS if old.isascii() else RUSSIAN
    (finding,) = drift(project, bullets(rules).replace(old, new), rules)
    index = next(number for number, point in enumerate(rules) if old in point)
    assert what in finding["message"]
    assert (finding["line"], finding["related"][0]["line"]) == (6 + index, 2 + index)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("- ", "1. [ ] "),
        (".\n", ";\r\n"),
        ("`", ""),
        ("- ", "- Check that "),
        ("3 seconds", "three seconds"),
        ("3 seconds", "3000 ms"),
        ("3 seconds", "3s"),
        ("at most", "no more than"),
        ("Cold start", "**Speed:** cold start"),
        ("never written", "_not_ written\n  "),
        ("Every queue consumer must", "Each queue consumer has to"),
        ("passes on a", "succeeds on the"),
        ("Fixtures live", "Fixtures are located"),
        ("idempotent.", "idempotent (see `docs/queues.md`)."),
        ("cluster.\n", "cluster.\n- Answer in English.\n"),
    ],
)
def test_a_change_of_form(project, old, new):
    assert drift(project, bullets(POINTS).replace(old, new)) == []
    assert len(project.findings("checklist-copy")) == 1


def test_order_selection_and_a_missing_point(project):
    assert drift(project, bullets(reversed(POINTS))) == []
    assert drift(project, bullets(POINTS[:3])) == []
    (finding,) = drift(project, bullets(POINTS[:4]))
    assert [related["line"] for related in finding["related"]] == [6, 7]


def test_independent_lists_and_labels(project):
    assert drift(project, bullets(["Warm start takes 1 second on a laptop.", "Name fixtures after the bug."])) == []
    assert drift(project, bullets(["Go", "Kafka", "Helm"]), ["Go", "Kafka", "Helm", "Vault"]) == []


def test_a_summary_is_held_only_to_the_figures(project):
    summary = [
        "On a clean checkout, `tox -e unit` passes.",
        "At most 3 seconds is what it takes, a cold start.",
        "The audit trail never gets passwords written, whatever happens.",
        "The staging cluster is the target of load tests.",
    ]
    assert drift(project, bullets(summary)) == []
    assert ["a number" in found["message"] for found in drift(project, bullets(summary).replace("3", "5"))] == [True]


def test_a_block_of_commands_whose_program_was_replaced(project):
    rules = "```sh\nbun install\nbun lint\nbun test\n```\n"
    assert len(drift(project, rules.replace("bun", "yarn"), rules)) == 3


def test_a_table_may_be_copied_without_a_column(project):
    rows = [
        ("Unit tests for logic", "a/u.md"),
        ("Browser tests for pages", "a/b.md"),
        ("Load tests for queues", "a/l.md"),
    ]
    rules = "".join(f"| {name} | `{path}` | block the merge |\n" for name, path in rows)
    assert drift(project, "".join(f"| {name} | block the merge |\n" for name, _ in rows), rules) == []


def test_a_look_alike_section_is_another_rule(project):
    other = [point.replace("3", "9").replace("unit", "ui") for point in POINTS]
    assert drift(project, bullets(other), f"## A\n{bullets(POINTS)}## B\n{bullets(other)}") == []


@pytest.mark.parametrize(
    "rules",
    [
        "| Page | Budget |\n|---|---|\n| Home page | 100 kB |\n| Search page | 200 kB |\n| Cart page | 150 kB |\n",
        "```bash\nmake fmt\nmake vet\ngo test -count 200 ./...\n```\n",
    ],
)
def test_tables_and_command_blocks(project, rules):
    assert drift(project, rules, rules) == []
    assert len(drift(project, rules.replace("200", "900"), rules)) == 1
    project.run("lint", "--fix", "--unsafe-fixes")
    assert rules in project.read(".claude/agents/scout.md")


@pytest.mark.parametrize("path", ["docs/bar.md", ".cursor/rules/a.mdc", "web/AGENTS.md", "CONTRIBUTING.md"])
def test_where_rules_live(project, path):
    project.write("CLAUDE.md", "See @docs/bar.md.\n")
    project.write(path, bullets(POINTS))
    project.role(body=bullets(POINTS).replace("3", "4"))
    assert [finding["related"][0]["path"] for finding in project.findings("checklist-drift", path)] == [path]


def test_git_names_the_commit_that_dropped_a_point(project):
    drift(project, bullets(POINTS))
    project.commit()
    (finding,) = drift(project, bullets(POINTS), POINTS[:-1])
    assert "the working tree" in finding["message"]
    commit = project.commit()
    (finding,) = project.findings("checklist-drift")
    assert commit in finding["message"] and finding["line"] == 11
    project.git("clone", "-q", "--depth", "1", project.root.as_uri(), "../shallow")
    assert project.at(project.root.parent / "shallow").findings("checklist-drift") == []


def test_a_list_moved_into_the_prompt_is_no_drift(project):
    drift(project, "Look.")
    project.commit()
    drift(project, bullets(POINTS), "Be kind.\n")
    project.commit()
    assert project.findings("checklist-drift") == []


@pytest.mark.parametrize("points", [POINTS[1:], POINTS[:-1], [*POINTS, "One more."]])
def test_a_stale_embed(project, points):
    project.write("AGENTS.md", "## Done\n" + bullets(POINTS))
    project.render(GATE + "    rules: {embed: AGENTS.md#Done}\n")
    assert project.findings("checklist-drift") == []
    project.write("AGENTS.md", "## Done\n" + bullets(points))
    assert [(f["path"], f["line"]) for f in project.findings("checklist-drift")] == [("rolegen.yaml", 16)]


def test_a_copy_in_a_spec_or_in_toml_is_reported_on_its_own_line(project):
    project.write("AGENTS.md", bullets(POINTS))
    copy = bullets(POINTS).replace("3", "7")
    project.render(GATE.replace("Look.\n", "|\n" + copy.replace("- ", "      - ")))
    project.write(".codex/agents/a.toml", f'name = "a"\ndescription = "d"\ndeveloper_instructions = """\n{copy}"""\n')
    places = [(finding["path"], finding["line"]) for finding in project.findings("checklist-drift")]
    assert places == [(".codex/agents/a.toml", 5), ("rolegen.yaml", 17)]


def test_a_sentence_that_mentions_the_marker_hides_no_rule(project):
    block = "<!-- rolegen:begin from rolegen.yaml -->\n<!-- rolegen:end -->\n"
    project.write("AGENTS.md", f"Leave the `<!-- rolegen:begin` block alone.\n\n{bullets(POINTS)}\n{block}".encode())
    project.role(body=bullets([re.sub(r"\d+", "7", point) for point in POINTS]))
    assert project.findings("checklist-drift")


def over_time(project, body, *rules):
    """The errors on a role that was written beside the first of these versions of the rules."""
    for version in rules:
        drift(project, body, version)
        project.last = project.commit()
    return [found for found in project.findings("checklist-drift") if found["severity"] != "note"]


def test_history_shows_the_commit_in_which_the_rule_left_its_copy_behind(project):
    (finding,) = over_time(project, bullets(POINTS), POINTS, [point.replace("3", "2") for point in POINTS])
    assert f"{project.last} changed the rule" in finding["message"]


def test_a_point_that_the_rules_gained(project):
    (finding,) = over_time(project, bullets(POINTS[:-1]), POINTS[:-1], POINTS)
    assert "lacks 1 point" in finding["message"] and project.last in finding["message"]


def test_a_command_that_the_rules_renamed(project):
    rules = "Before a release, always migrate the database with `npm run {}`.\n"
    (finding,) = over_time(project, "End with `npm run migrate`.", rules.format("migrate"), rules.format("db:migrate"))
    assert "db:migrate" in finding["message"]


@pytest.mark.parametrize(
    "later",
    [
        [*POINTS[:-1], "The staging cluster is what load tests target."],
        f"## Done\n{bullets(POINTS[:-1])}\n## Load\n{bullets(POINTS[-1:])}",
    ],
)
def test_a_rule_that_was_reworded_or_moved_is_no_drift(project, later):
    assert over_time(project, bullets(POINTS), POINTS, later) == []


def test_a_copy_that_never_agreed_is_an_adaptation(project):
    drift(project, "Look.")
    project.commit()
    assert over_time(project, bullets(POINTS).replace("3", "9"), POINTS) == []
    assert ["never agreed" in found["message"] for found in project.findings("checklist-drift")] == [True]


def test_a_document_that_the_rules_point_to_is_a_rule(project):
    project.write("docs/quality.md", bullets(POINTS))
    (finding,) = drift(project, bullets(POINTS).replace("3", "9"), "See [the bar](docs/quality.md).\n")
    assert finding["related"][0]["path"] == "docs/quality.md"
