import re

import pytest
from support.drift import POINTS, bullets
from support.samples import GATE

RUSSIAN = [
    "Сборка занимает не более 5 минут.",
    "Пароли не пишутся в журнал.",
    "Каждый запрос должен иметь таймаут.",
]


def drift(project, body, guidelines=POINTS):
    """Write AGENTS.md, from text or a list of points, and a role with this prompt. Return the findings."""
    project.write("AGENTS.md", guidelines if isinstance(guidelines, str) else "## Done\n" + bullets(guidelines))
    project.role(body=body)
    return project.findings("checklist-drift")


@pytest.mark.parametrize(
    ("old", "new", "description"),
    [
        ("3 seconds", "8 seconds", "a number"),
        ("3 seconds", "3 minutes", "a number"),
        ("at most", "at least", "direction"),
        ("tox -e unit", "nox -s unit", "a command"),
        ("tests/data/", "tests/files/", "a path"),
        ("never ", "", "a negation"),
        ("must be", "may be", "how strictly it is required"),
        ("must be", "should be", "how strictly it is required"),
        ("не более 5", "не менее 5", "direction"),
        ("не пишутся", "пишутся", "a negation"),
        ("должен", "может", "how strictly it is required"),
    ],
)
def test_a_change_of_meaning_is_reported(project, old, new, description):
    guidelines = POINTS if old.isascii() else RUSSIAN
    (finding,) = drift(project, bullets(guidelines).replace(old, new), guidelines)
    index = next(number for number, point in enumerate(guidelines) if old in point)
    assert description in finding["message"]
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
def test_a_change_of_formatting_or_wording_is_not_drift(project, old, new):
    assert drift(project, bullets(POINTS).replace(old, new)) == []
    assert len(project.findings("checklist-copy")) == 1


def test_a_reordered_or_half_copied_list_is_fine_but_a_nearly_full_copy_is_reported(project):
    assert drift(project, bullets(reversed(POINTS))) == []
    assert drift(project, bullets(POINTS[:3])) == []
    (finding,) = drift(project, bullets(POINTS[:4]))
    assert [related["line"] for related in finding["related"]] == [6, 7]


def test_an_unrelated_list_and_a_list_of_names_are_not_copies(project):
    assert drift(project, bullets(["Warm start takes 1 second on a laptop.", "Name fixtures after the bug."])) == []
    assert drift(project, bullets(["Go", "Kafka", "Helm"]), ["Go", "Kafka", "Helm", "Vault"]) == []


@pytest.mark.parametrize(
    ("guideline", "copy", "severity"),
    [
        ("Keep each function under 40 lines.", "Keep each function under 60 lines.", "warning"),
        ("関数は 40 行以内に収める。", "関数は 60 行以内に収める。", "warning"),
        ("Keep each function under 40 lines.", "Keep each test helper function under 60 lines.", None),
        ("Reviewers have a weight of 70%.", "Reviewers have a weight of 0.7.", None),
        ("Retry a failed job 2x.", "Retry a failed job twice.", None),
        ("No deep nesting in handlers.", "Deep nesting in handlers.", "note"),
        ("Keep each function under 40 lines.", "Under 40 lines is the size to aim for in a function.", None),
        ("可能な限り 1 行は 120 文字以内に収める。", "指摘の確信度は 80% 以上か。", None),
    ],
)
def test_with_no_history_only_a_number_in_the_same_words_is_a_warning(project, guideline, copy, severity):
    found = drift(project, bullets([*POINTS, copy]), [*POINTS, guideline])
    assert [each["severity"] for each in found if "differs" in each["message"]] == ([severity] if severity else [])


def test_unrelated_chinese_lists_with_numbers_are_not_copies(project):
    guidelines = ["迭代上限是 3 次", "同类执行者最多 3 个", "评分权重是 70%"]
    assert drift(project, bullets(["索引表预留 15 行", "文件超过 2000 行才归档", "连续 2 轮无进展"]), guidelines) == []


@pytest.mark.parametrize(
    ("command", "count"),
    [
        ("deno test -v ./pkg/store/", 0),
        ("deno test ./pkg/queue/", 0),
        ("deno test", 0),
        ("deno test ./pkg/store/ -run TestOpen", 0),
        ("dart test ./pkg/store/", 1),
    ],
)
def test_other_arguments_of_a_copied_command_are_no_drift(project, command, count):
    block = "```sh\nmake unit-test\n{}\ngo vet ./...\nmake docs-check\n```\n"
    assert len(drift(project, block.format(command), block.format("deno test ./pkg/store/"))) == count


def test_a_table_may_be_copied_without_a_column(project):
    rows = [
        ("Unit tests for logic", "a/u.md"),
        ("Browser tests for pages", "a/b.md"),
        ("Load tests for queues", "a/l.md"),
    ]
    guidelines = "".join(f"| {name} | `{path}` | block the merge |\n" for name, path in rows)
    assert drift(project, "".join(f"| {name} | block the merge |\n" for name, _ in rows), guidelines) == []


def test_a_copy_of_one_section_is_not_drift_from_a_similar_section(project):
    other = [point.replace("3", "9").replace("unit", "ui") for point in POINTS]
    assert drift(project, bullets(other), f"## A\n{bullets(POINTS)}## B\n{bullets(other)}") == []


@pytest.mark.parametrize(
    "guidelines",
    [
        "| Page | Budget |\n|---|---|\n| Home page | 100 kB |\n| Search page | 200 kB |\n| Cart page | 150 kB |\n",
        "```bash\nmake fmt\nmake vet\ngo test -count 200 ./...\n```\n",
    ],
)
def test_drift_in_a_table_or_a_command_block_is_reported_and_fixed(project, guidelines):
    assert drift(project, guidelines, guidelines) == []
    assert len(drift(project, guidelines.replace("200", "900"), guidelines)) == 1
    project.run("lint", "--fix", "--unsafe-fixes")
    assert guidelines in project.read(".claude/agents/scout.md")


@pytest.mark.parametrize("path", ["docs/bar.md", ".cursor/rules/a.mdc", "web/AGENTS.md", "CONTRIBUTING.md"])
def test_each_kind_of_guideline_file_is_compared(project, path):
    project.write("CLAUDE.md", "See @docs/bar.md.\n")
    project.write(path, bullets(POINTS))
    project.role(body=bullets(POINTS).replace("3", "4"))
    assert [finding["related"][0]["path"] for finding in project.findings("checklist-drift", path)] == [path]


def test_a_removed_guideline_is_reported_with_its_commit_unless_the_clone_is_shallow(project):
    drift(project, bullets(POINTS))
    project.commit()
    (finding,) = drift(project, bullets(POINTS), POINTS[:-1])
    assert "the working tree" in finding["message"]
    commit = project.commit()
    (finding,) = project.findings("checklist-drift")
    assert commit in finding["message"] and finding["line"] == 11
    project.git("clone", "-q", "--depth", "1", project.root.as_uri(), "../shallow")
    assert project.at(project.root.parent / "shallow").findings("checklist-drift") == []


def test_a_list_moved_into_the_prompt_is_not_drift(project):
    drift(project, "Look.")
    project.commit()
    drift(project, bullets(POINTS), "Be kind.\n")
    project.commit()
    assert project.findings("checklist-drift") == []


@pytest.mark.parametrize("points", [POINTS[1:], POINTS[:-1], [*POINTS, "One more."]])
def test_an_embedded_guideline_that_changed_is_reported_in_the_spec(project, points):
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
    (found,) = project.findings("checklist-drift")
    places = [(place["path"], place["line"]) for place in (found, found["related"][-1])]
    assert places == [(".codex/agents/a.toml", 5), ("rolegen.yaml", 17)]


def test_a_mention_of_the_block_marker_does_not_hide_the_guidelines_after_it(project):
    block = "<!-- rolegen:begin from rolegen.yaml -->\n<!-- rolegen:end -->\n"
    project.write("AGENTS.md", f"Leave the `<!-- rolegen:begin` block alone.\n\n{bullets(POINTS)}\n{block}".encode())
    project.role(body=bullets([re.sub(r"\d+", "7", point) for point in POINTS]))
    assert project.findings("checklist-drift")


def errors_after_commits(project, body, *versions):
    """Commit each version of AGENTS.md in turn, with the same role, and return the findings that are not notes.

    The id of the last commit is stored in `project.last_commit`.
    """
    for version in versions:
        drift(project, body, version)
        project.last_commit = project.commit()
    return [found for found in project.findings("checklist-drift") if found["severity"] != "note"]


def test_the_message_names_the_commit_that_changed_the_guideline(project):
    (finding,) = errors_after_commits(project, bullets(POINTS), POINTS, [point.replace("3", "2") for point in POINTS])
    assert f"the guideline changed in commit {project.last_commit}" in finding["message"]


def test_a_point_added_to_the_guidelines_later_is_an_error(project):
    (finding,) = errors_after_commits(project, bullets(POINTS[:-1]), POINTS[:-1], POINTS)
    assert "is missing 1 item" in finding["message"] and project.last_commit in finding["message"]


@pytest.mark.parametrize(
    ("own_point", "count"),
    [
        ("Avoid large refactors of production code. If one is necessary, say why and keep the change small.", 0),
        ("Say why a refactor is necessary before you change anything.", 0),
        ("Answer in English.", 1),
    ],
)
def test_a_gained_point_is_not_missing_from_a_list_that_has_it_in_other_words(project, own_point, count):
    gained = "Avoid sweeping refactors just for convenience; if necessary, justify the change."
    assert len(errors_after_commits(project, bullets([*POINTS, own_point]), POINTS, [*POINTS, gained])) == count


@pytest.mark.parametrize(("old", "new"), [("staging", "production"), ("Every queue", "Some queue")])
def test_another_word_in_a_copy_counts_only_if_git_shows_the_change(project, old, new):
    changed = [point.replace(old, new) for point in POINTS]
    assert drift(project, bullets(changed)) == []
    assert errors_after_commits(project, bullets(POINTS), POINTS, changed) == []
    assert [found["severity"] for found in project.findings("checklist-drift")] == ["note"]
    assert [found["severity"] for found in project.findings("checklist-drift", "--since", "HEAD^")] == ["warning"]


def test_a_copy_may_be_spread_over_several_headings(project):
    body = f"## Speed\n{bullets(POINTS[:2])}\n## Data\n{bullets(POINTS[2:-1])}"
    (finding,) = errors_after_commits(project, body, POINTS[:-1], POINTS)
    assert "is missing 1 item" in finding["message"]


def test_a_guideline_that_is_a_link_has_the_history_of_its_target(project):
    project.write("CLAUDE.md", bullets(POINTS))
    (project.root / "AGENTS.md").symlink_to("CLAUDE.md")
    project.role(body=POINTS[1])
    project.commit()
    project.edit("CLAUDE.md", "3 seconds", "2 seconds")
    assert [found["severity"] for found in project.findings("checklist-drift")] == ["error"]


@pytest.mark.parametrize(
    "later",
    [
        [*POINTS[:-1], "The staging cluster is description load tests target."],
        f"## Done\n{bullets(POINTS[:-1])}\n## Load\n{bullets(POINTS[-1:])}",
    ],
)
def test_a_guideline_that_was_reworded_or_moved_is_not_drift(project, later):
    assert errors_after_commits(project, bullets(POINTS), POINTS, later) == []


def test_a_changed_number_is_reported_before_and_after_it_is_committed(project):
    drift(project, "Look.")
    project.commit()
    assert [found["severity"] for found in drift(project, bullets(POINTS).replace("3", "9"))] == ["warning"]
    project.commit()
    assert [found["severity"] for found in project.findings("checklist-drift")] == ["warning"]


@pytest.mark.parametrize(
    ("old", "new", "severity"),
    [("3 seconds", "2 seconds", "error"), ("never ", "", "error"), ("-e unit", "-e all", "warning")],
)
def test_a_change_to_the_guideline_is_found_in_a_reformatted_copy(project, old, new, severity):
    later = [point.replace(old, new) for point in POINTS]
    (found,) = errors_after_commits(project, bullets(POINTS, "1. [ ] ").replace(".\n", "\n"), POINTS, later)
    assert found["severity"] == severity and project.last_commit in found["message"]


def test_a_similar_command_elsewhere_in_a_rewritten_guideline_is_not_its_successor(project):
    before = "## Merge\nLook first.\n```sh\ndefer server.Close() now\n```\nThen merge.\n"
    after = "## Requests\nClose it.\n```sh\ndefer body.Close() now\n```\nThen return.\n"
    assert errors_after_commits(project, before, before, after) == []


def test_a_row_that_a_table_gained_is_not_missing(project):
    rows = [f"| `{name}_URL` | the address of the {name.lower()} service |\n" for name in ("MAIL", "SHOP", "BANK")]
    later = "".join(rows) + "| `MAX_JOBS` | how many jobs run at once |\n"
    assert errors_after_commits(project, "".join(rows), "".join(rows), later) == []
    assert project.findings("checklist-drift") == []


def test_a_document_that_a_guideline_links_to_is_compared_too(project):
    project.write("docs/quality.md", bullets(POINTS))
    (finding,) = drift(project, bullets(POINTS).replace("3", "9"), "See [the bar](docs/quality.md).\n")
    assert finding["related"][0]["path"] == "docs/quality.md"


def loud_drift(project):
    return [found for found in project.findings("checklist-drift") if found["severity"] != "note"]


def test_a_name_that_the_guideline_still_has_was_not_renamed(project):
    lead = "To keep to special workflows (like branch management), delegate these tasks:\n\n"
    project.write("AGENTS.md", lead + "- **Build:** Always delegate features to the `code-writer` sub-agent.\n")
    project.role(body="You act as a mentor for the `code-writer`.")
    project.commit()
    lines = ["features to the `code-writer`", "reviews to the `code-reviewer`"]
    project.write("AGENTS.md", lead + "".join(f"- **Build**: Always delegate {line} sub-agent.\n" for line in lines))
    project.commit()
    assert loud_drift(project) == []


@pytest.mark.parametrize("value", ['"None"', "“never”", '"no"'])
def test_a_quoted_value_is_no_negation(project, value):
    lines = ["New or changed model fields: [list]", "DTO and API changes: [list]", "State and actions added: [list]"]
    project.write("AGENTS.md", bullets(lines))
    project.role(body=bullets(lines))
    project.commit()
    project.write("AGENTS.md", bullets(lines).replace("list]", f"list or {value}]"))
    project.commit()
    assert loud_drift(project) == []


def test_drift_is_still_found_after_the_role_is_imported(project):
    command = "```sh\nphp artisan test --filter=ClassName\n```\n"
    project.write("AGENTS.md", command)
    project.role(body=f"Run one class with:\n\n{command}", header="tools: Read, Bash")
    project.commit()
    project.write("AGENTS.md", command.replace("php", "docker compose run cli php"))
    project.commit()
    project.ok("import")
    project.ok("render")
    assert len(loud_drift(project)) == 1
    project.commit()
    assert len(loud_drift(project)) == 1
