import json

import pytest
from support.linting import SCOUT

# Naming three of its files shows that a role was written for this repository.
NAMES_THREE_FILES = "The code is in `lib/core/a.py`, `lib/core/b.py` and `lib/core/c.py`.\n"
CODE = "def total(rows):\n    return sum(row.price for row in rows)\n" * 3


@pytest.fixture
def repo(project):
    for name in "abc":
        project.write(f"lib/core/{name}.py", f"{name} = 1\n")
    return project


def stale(repo, body, before, after):
    """Commit a role with the files in `before`, then commit those in `after`, and return the findings.

    In `after`, None deletes a file. The id of the second commit is stored in `repo.last_commit`.
    """
    for path, text in before.items():
        repo.write(path, text)
    repo.role(body=NAMES_THREE_FILES + body)
    repo.commit()
    for path, text in after.items():
        if text is None:
            repo.git("rm", "-q", path)
        else:
            repo.write(path, text)
    repo.last_commit = repo.commit()
    return repo.findings("stale-reference")


def package(**keys):
    return {"package.json": json.dumps(keys)}


@pytest.mark.parametrize(
    ("body", "before", "after", "expected"),
    [
        ("Check `lib/cart.py`.", {"lib/cart.py": CODE}, {"lib/cart.py": None}, "was deleted"),
        ("Check ./lib/old/*.py daily.", {"lib/old/x.py": CODE}, {"lib/old/x.py": None}, "`lib/old` was deleted"),
        ("Check `lib/cart.py`.", {"lib/cart.py": CODE}, {"lib/cart.py": None, "lib/till.py": CODE}, "`lib/till.py`"),
        ("    from lib.cart import total", {"lib/cart.py": CODE}, {"lib/cart.py": None}, "was deleted"),
        (
            "Hand over to the `load-tester` agent.",
            {".claude/agents/load-tester.md": "---\nname: load-tester\ndescription: d\n---\n"},
            {".claude/agents/load-tester.md": None},
            "a role that was removed",
        ),
        (
            "Use the `ship-it` skill.",
            {".claude/skills/ship-it/SKILL.md": "Ship."},
            {".claude/skills/ship-it/SKILL.md": None},
            "a skill that was removed",
        ),
        ("Run `npm run e2e`.", package(scripts={"e2e": "x"}), package(scripts={"e2e:ci": "x"}), "`e2e:ci`"),
        ("Run `make vet`.", {"Makefile": "vet:\n\tx\n"}, {"Makefile": "all:\n\tx\n"}, "removed from Makefile"),
        ("Run `yarn install`.", {"yarn.lock": "a"}, {"yarn.lock": None, "pnpm-lock.yaml": "b"}, "`pnpm`"),
        ("We use React 17.", package(dependencies={"react": "^17"}), package(dependencies={"react": "^19"}), "^19"),
        (
            "Dates use `moment`.",
            package(dependencies={"moment": "2"}),
            package(dependencies={"luxon": "3"}),
            "removed from package.json",
        ),
        (
            "Open /billing/plans first.",
            {"app/billing/plans/page.tsx": "x"},
            {"app/billing/plans/page.tsx": None},
            "route",
        ),
        (
            "Use `PriceEngine`.",
            {"lib/e.py": "class PriceEngine: ...\n"},
            {"lib/e.py": "x = 1\n"},
            "no longer in the code",
        ),
    ],
)
def test_each_kind_of_stale_reference_is_reported_with_what_happened(repo, body, before, after, expected):
    (finding,) = stale(repo, body, before, after)
    assert expected in finding["message"] and repo.last_commit in finding["message"]
    assert (finding["path"], finding["line"], finding["severity"]) == (SCOUT, 7, "warning")


CART = {"lib/cart.py": CODE}, {"lib/cart.py": None}
JEST = package(devDependencies={"jest": "29", "vitest": "1", "cors": "1"}), package(devDependencies={"jest": "29"})
SKILL = {".claude/skills/wcag-22/SKILL.md": "Rules."}, {".claude/skills/wcag-22/SKILL.md": None}
VENDORED = {"vendor/docx/scripts/validate.py": CODE}, {"vendor/docx/scripts/validate.py": None}
GO = {"go.mod": "go 1.25\n"}, {"go.mod": "go 1.26.6\n"}
E2E = '{"scripts": {"e2e": "x"}}'
WORKSPACES = {"web/package.json": E2E, "api/package.json": E2E}, {"web/package.json": "{}"}
TASKS = {"Makefile": "test:\n\tx\n", **package(scripts={"a": "x"})}, {}


@pytest.mark.parametrize(
    ("body", "change", "expected"),
    [
        ("Check that `lib/cart.py` was updated.", CART, "warning"),
        ("Make sure there is no regression in `lib/cart.py`.", CART, "warning"),
        ("## Writing tests\n\nCompare each with `lib/cart.py`.", CART, "warning"),
        ("Look at `lib/cart.py` or `lib/core/a.py`.", CART, "warning"),
        ("Name it after its job, e.g. `lib/cart.py`.", CART, "note"),
        ("Create `lib/cart.py`.", CART, "note"),
        ("If `lib/cart.py` exists, read it.", CART, "note"),
        ("`lib/cart.py` was removed; never bring it back.", CART, "note"),
        ("Check `lib/<name>.py` and `HttpClient`.", CART, None),
        ("Tests run with `vitest`.", JEST, "warning"),
        ("Tests run with Vitest.", JEST, "note"),
        ("Test with `jest` or `vitest`.", JEST, "note"),
        ("| Jest | replaces `vitest` |", JEST, "note"),
        ("**CORS issues**: check the CORS headers.", JEST, "note"),
        ("Load the `wcag-22` skill.", SKILL, "warning"),
        ("Run /wcag-22 first.", SKILL, "warning"),
        ("Offer the frameworks (`wcag-22`, `coga`).", SKILL, "note"),
        ("In `vendor/docx/`, check `scripts/validate.py`.", VENDORED, "warning"),
        ("Accept a path in the form `scripts/validate.py`.", VENDORED, "note"),
        ("Accept `./scripts/validate.py`.", VENDORED, None),
        ("We use Go 1.25.", GO, "warning"),
        ("## Output contract\n\n```\n[FAIL] line 12: `Go 1.25` is too old\n```", GO, "note"),
        ("Since Go 1.25, loops are faster.", GO, "note"),
        ("Follow the example in `lib/cart.py`.", CART, "warning"),
        ("Flag any committed `lib/cart.py`.", CART, "note"),
        ("In the upstream repository, read `lib/cart.py`.", CART, "note"),
        ("Run `npx vitest run`.", JEST, "warning"),
        ("Call the `/wcag-22` endpoint.", SKILL, "note"),
        ("Run `make -j4 vet`.", TASKS, "warning"),
        ("Run `npm run e2e --if-present`.", TASKS, None),
        ("Run `cd web && npm run --silent e2e`.", WORKSPACES, "warning"),
        ("Run `pnpm -C api e2e`.", WORKSPACES, None),
        ("Run `npm run e2e`.", ({"examples/package.json": E2E, "package.json": E2E}, package()), "warning"),
        ("Run `make vet`.", ({"Makefile": "vet:\n"}, {"Makefile": "-include .env\n%.o: %.c\n"}), "warning"),
        ("Run `make vet`.", ({"Makefile": "vet:\n"}, {"Makefile": "include go.mk\n"}), "note"),
        ("Use `anyhow`.", ({"Cargo.toml": '[dependencies]\nanyhow = "1"\n'}, {"Cargo.toml": "[package]\n"}), "warning"),
        ("Use `a.dev/x/mux`.", ({"go.mod": "require a.dev/x/mux v1.0.0\n"}, {"go.mod": "go 1.25\n"}), "warning"),
        ("Use `httpx`.", ({"requirements.txt": "httpx\n"}, {"requirements.txt": "", "setup.cfg": "httpx\n"}), None),
        ("Run `make vet`.", TASKS, "warning"),
        ("```sh\nCI=1 npm run e2e\n```", TASKS, "warning"),
        ("Tell the author:\n\n```\nPlease make sure the tests pass.\nmake sure\n```", TASKS, None),
        ("Run `yarn run tsc` and `bun run index.ts`.", TASKS, None),
    ],
)
def test_wording_can_lower_a_finding_to_a_note(repo, body, change, expected):
    assert [found["severity"] for found in stale(repo, body, *change)] == ([expected] if expected else [])


def test_a_dependency_is_found_if_its_successor_contains_its_name(repo):
    (found,) = stale(repo, "Use `redis`.", package(dependencies={"redis": "4"}), package(dependencies={"ioredis": "5"}))
    assert found["severity"] == "warning"


def test_a_removal_is_found_behind_many_later_changes(repo):
    stale(repo, "Use `left-pad`.", package(dependencies={"left-pad": "1"}), package(version="0"))
    removal = repo.last_commit
    for number in range(45):
        repo.write("package.json", json.dumps({"version": str(number)}))
        repo.commit()
    assert removal in repo.findings("stale-reference")[0]["message"]


def test_reformatting_or_renaming_a_role_does_not_hide_a_finding(repo):
    stale(repo, "Use `PriceEngine`.", {"lib/e.py": "class PriceEngine: ...\n"}, {"lib/e.py": ""})
    repo.write(".claude/agents/guide.md", repo.read(SCOUT).replace("Use `", "- Always use `").replace("scout", "guide"))
    repo.git("rm", SCOUT)
    repo.commit()
    assert [found["severity"] for found in repo.findings("stale-reference")] == ["warning"]


def test_a_file_or_a_script_of_a_nested_project_resolves(repo):
    nested = {"web/.claude/agents/a.md": "x", "web/package.json": '{"scripts": {"e2e": "x"}}', "web/old.js": "x"}
    assert stale(repo, "In `web/`, run `npm run e2e`.", nested | package(scripts={}), {"web/old.js": None}) == []


def test_an_unreadable_manifest_is_said_and_hides_only_what_it_may_declare(repo):
    after = {**package(scripts={}), "templates/package.json": '{"name": {{name}}, "scripts": {"seed": "x"}}'}
    (found,) = stale(repo, "Run `npm run e2e` and `npm run seed`.", package(scripts={"e2e": "x", "seed": "x"}), after)
    assert "e2e" in found["message"] and "templates/package.json cannot be read" in repo.run("lint").err


def test_a_sparse_checkout_has_no_stale_references(repo):
    stale(repo, "Use `PriceEngine`.", {"lib/e.py": "class PriceEngine: ...\n"}, {"lib/e.py": "class PriceEngine: 1\n"})
    repo.git("sparse-checkout", "set", ".claude")
    assert repo.findings("stale-reference") == [] and "sparse checkout" in repo.run("lint").err


def test_the_files_of_one_renamed_folder_are_one_finding(repo):
    stale(repo, "", {}, {})
    repo.git("mv", "lib/core", "lib/base")
    repo.commit()
    (found,) = repo.findings("stale-reference")
    assert len(found["related"]) == 2


def test_the_limit_on_versions_of_a_guideline_is_said(repo, monkeypatch):
    monkeypatch.setattr("rolegen.lint.drift.changes.MAX_VERSIONS", 1)
    stale(repo, "", {"AGENTS.md": "One."}, {"AGENTS.md": "Two."})
    repo.write("AGENTS.md", "Three.")
    repo.commit()
    assert "only the last 1 versions of AGENTS.md" in repo.run("lint").err


def start_branches(repo, body, files):
    """Commit a role and files on `main`, and one more commit on each of `main` and `side`."""
    stale(repo, body, files, {})
    repo.git("branch", "-M", "main")
    for branch in ("side", "main"):
        repo.git("checkout", "-qB", branch, repo.last_commit)
        repo.write(f"{branch}.txt", "1")
        repo.commit()


@pytest.mark.parametrize("body", ["Run `npm run e2e`.", "Check `lib/cart.py`.", "Use `PriceEngine`."])
def test_a_change_that_was_made_in_a_merge_names_that_merge(repo, body):
    start_branches(repo, body, {"lib/cart.py": "class PriceEngine: ...\n", **package(scripts={"e2e": "x"})})
    repo.git("merge", "-q", "--no-commit", "side")
    repo.write("package.json", "{}")
    repo.git("rm", "lib/cart.py")
    merge = repo.commit()
    (found,) = repo.findings("stale-reference")
    assert merge in found["message"]


def test_a_role_from_a_branch_that_did_not_have_the_removal_yet_is_stale(repo):
    start_branches(repo, "", package(dependencies={"left-pad": "1"}))
    repo.write("package.json", "{}")
    repo.commit()
    repo.git("checkout", "-q", "side")
    repo.role("padder", "Use `left-pad`.")
    repo.git("add", "-A")
    repo.git("commit", "-qm", "later", "--date=2040-01-01T00:00:00")
    repo.git("merge", "-qm", "merge", "main")
    assert [found["role"] for found in repo.findings("stale-reference")] == ["padder"]


def test_a_partial_clone_does_not_call_a_rename_a_deletion(repo):
    stale(repo, "Check `lib/old.py`.", {"lib/old.py": CODE * 9}, {"lib/old.py": None, "lib/new.py": CODE * 9 + "#"})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--filter=blob:none", repo.root.as_uri(), "../partial")
    result = repo.at(repo.root.parent / "partial").run("lint")
    assert "deleted or moved" in result.out and "lacks the contents" in result.err


def test_a_deleted_file_that_git_ignores_is_not_reported(repo):
    assert stale(repo, "Check `dist/app.js`.", {"dist/app.js": "x"}, {"dist/app.js": None, ".gitignore": "dist/"}) == []


def test_a_minimum_version_that_is_still_met_is_not_reported(repo):
    assert (
        stale(repo, "React 17+.", package(dependencies={"react": "^17"}), package(dependencies={"react": "19"})) == []
    )


def test_a_role_from_another_repository_is_not_reported(repo):
    stale(repo, "", {"src/index.js": "x", **package(scripts={})}, {"src/index.js": None})
    repo.role(body="Start at `src/index.js`, then run `npm run lint`.")
    assert repo.findings("stale-reference") == []


def test_repeated_mentions_are_one_finding_and_the_fix_changes_all_of_them(repo):
    body = "Read `docs/bar.md`.\nCheck each point of `docs/bar.md`."
    (finding,) = stale(repo, body, {"docs/bar.md": CODE}, {"docs/bar.md": None, "docs/rules.md": CODE})
    assert [related["line"] for related in finding["related"]] == [8]
    assert [found["rule"] for found in repo.findings() if "bar.md" in found["message"]] == ["stale-reference"]
    repo.run("lint", "--fix", "--unsafe-fixes")
    assert repo.read(SCOUT).count("docs/rules.md") == 2


def test_a_baseline_or_an_ignore_comment_for_broken_reference_also_hides_this_finding(repo):
    stale(repo, "Read `docs/bar.md`.", {"docs/bar.md": CODE}, {"docs/bar.md": None})
    repo.ok("lint", "--ignore", "stale-reference", "--write-baseline")
    assert repo.findings() == []
    (repo.root / ".rolegen-baseline.json").unlink()
    assert repo.findings() != []
    repo.edit(SCOUT, "tools:", "# rolegen: ignore[broken-reference]\ntools:")
    assert repo.findings() == []


def test_a_shallow_clone_gets_one_note_and_scripts_are_still_checked(repo):
    stale(repo, "Run `npm run e2e` on `lib/x.py`.", {"lib/x.py": CODE}, {"lib/x.py": None, **package(scripts={})})
    repo.git("clone", "-q", "--depth", "1", repo.root.as_uri(), "../shallow")
    result = repo.at(repo.root.parent / "shallow").run("lint", "--format", "json", "--select", "stale-reference")
    assert result.err.count("fetch-depth: 0") == 1
    (finding,) = result.json["findings"]
    assert "npm run e2e" in finding["message"]
    assert repo.run("lint").err == ""


@pytest.mark.parametrize(
    ("body", "path", "expected"),
    [
        ("Check each table in `paper/tables/`.", "paper/tables/a.tex", "warning"),
        ("Check each table in `paper/tables/`.", "paper/tables/.gitkeep", "note"),
        ("Check `notes/audit.md`.\n\nAppend the result to `notes/audit.md`.", "notes/audit.md", "note"),
        ("Check `lib/cart.py`.\n\nNote that `lib/cart.py` is obsolete.", "lib/cart.py", "note"),
        ("Check `web/`.", "web/a.py", "warning"),
        ("```yaml\nbuild: ./web\n```", "web/a.py", "note"),
    ],
)
def test_a_deleted_path_is_a_note_if_it_may_come_back_or_mean_another(repo, body, path, expected):
    assert [found["severity"] for found in stale(repo, body, {path: CODE}, {path: None})] == [expected]


def test_a_file_that_another_role_creates_is_only_a_note(repo):
    repo.role("planner", "Save the plan to `notes/plan.md`.")
    found = stale(repo, "Check `notes/plan.md`.", {"notes/plan.md": CODE}, {"notes/plan.md": None})
    assert {each["severity"] for each in found} == {"note"}


@pytest.mark.parametrize(("heading", "expected"), [("Skills", "warning"), ("Standards", "note")])
def test_a_removed_skill_is_a_warning_in_a_list_of_skills(repo, heading, expected):
    skill = ".claude/skills/data-privacy/SKILL.md"
    (found,) = stale(repo, f"## {heading}\n\n- `data-privacy`: for logins", {skill: "Look."}, {skill: None})
    assert found["severity"] == expected


def test_a_name_that_moved_to_another_file_is_not_reported(repo):
    code = "def parse_order_date():\n    pass\n"
    assert stale(repo, "Call `parse_order_date`.", {"lib/a.py": code}, {"lib/a.py": "", "lib/b.py": code}) == []


@pytest.mark.parametrize("folder", ["agent", "agents"])
def test_both_of_opencodes_folders_hold_the_projects_own_roles(repo, folder):
    repo.write(f".opencode/{folder}/a.md", "---\ndescription: d\nmode: subagent\n---\nRun `npm run e2e`.\n")
    (found,) = stale(repo, "", package(scripts={"e2e": "x"}), package(scripts={}))
    assert found["path"] == f".opencode/{folder}/a.md"


def severities(findings):
    return [found["severity"] for found in findings]


def test_a_role_whose_file_was_renamed_keeps_the_name_in_its_header(repo):
    text = "---\nname: '@api-agent'\ndescription: Use when the API changes.\ntools: [read]\n---\n# @api-agent\n"
    before = {".github/agents/api-agent.md": text}
    assert stale(repo, "", before, {".github/agents/api-agent.md": None, ".github/agents/api.agent.md": text}) == []


def test_roles_that_one_commit_removed_are_one_finding(repo):
    files = {
        f".claude/agents/{name}.md": f"---\nname: {name}\ndescription: d\n---\n" for name in ("db-admin", "ui-dev")
    }
    (finding,) = stale(repo, "Ask @db-admin.\nAsk @ui-dev.", files, dict.fromkeys(files))
    assert "`db-admin`" in finding["message"]
    assert "`ui-dev`" in finding["related"][0]["message"]


def test_a_skill_that_became_a_document_of_another_skill_is_a_note(repo):
    after = {".claude/skills/web-forms/SKILL.md": None, ".claude/skills/web/references/web-forms.md": "Label fields."}
    found = stale(repo, "## Skills\n\n- `web-forms`", {".claude/skills/web-forms/SKILL.md": "Old."}, after)
    assert severities(found) == ["note"]


@pytest.mark.parametrize(
    ("body", "severity"), [("Use `left-pad`.", "note"), ("In desktop, use `left-pad`.", "warning")]
)
def test_a_deleted_part_of_the_project_counts_if_the_role_names_it(repo, body, severity):
    before = {"desktop/package.json": json.dumps({"dependencies": {"left-pad": "1"}})}
    assert severities(stale(repo, body, before, dict.fromkeys(before))) == [severity]


@pytest.mark.parametrize(("start", "severity"), [("Then", "note"), ("For the dashboard,", "warning")])
def test_a_subfolder_that_lacks_a_script_counts_if_the_role_names_it(repo, start, severity):
    before = {"dashboard/package.json": json.dumps({"scripts": {"dev": "vite"}})}
    assert severities(stale(repo, f"{start} run `npm run types`.", before, {"notes.txt": "x"})) == [severity]


@pytest.mark.parametrize("body", ['```json\n{"file": "lib/old/x.py"}\n```', "Logic goes in `lib/core/` or `lib/old/`."])
def test_sample_data_and_one_of_two_folders_are_notes(repo, body):
    assert severities(stale(repo, body, {"lib/old/x.py": CODE}, {"lib/old/x.py": None})) == ["note"]


def test_text_from_the_commit_that_deleted_the_file_is_a_note(repo):
    repo.write("lib/cart.py", CODE)
    repo.commit()
    repo.git("rm", "-q", "lib/cart.py")
    repo.role(body=NAMES_THREE_FILES + "`lib/cart.py` gave wrong totals, so add them up yourself.")
    repo.commit()
    assert severities(repo.findings("stale-reference")) == ["note"]


@pytest.mark.parametrize(("text", "count"), [("Node.js 20+", 0), ("Node.js 20", 1)])
def test_a_lowest_version_is_true_of_a_later_one_that_the_project_only_uses(repo, text, count):
    assert len(stale(repo, f"We use {text}.", {".nvmrc": "20\n"}, {".nvmrc": "22\n"})) == count


def test_a_link_in_a_sample_is_not_required_reading(repo):
    repo.write("docs/guide.md", "Guide.\n")
    repo.role(body=NAMES_THREE_FILES + "```\nMore is in [the API](docs/api.md).\n```")
    assert severities(repo.findings("broken-reference")) == []


@pytest.mark.parametrize(
    "body", ['"Parsing in `lib/cart.py` can panic" is a useful finding.', "Use `lib/cart.py` (if set up)."]
)
def test_a_quotation_and_a_condition_in_brackets_are_notes(repo, body):
    assert severities(stale(repo, body, {"lib/cart.py": CODE}, {"lib/cart.py": None})) == ["note"]


def test_an_old_short_name_is_a_note_if_the_role_also_gives_the_new_path(repo):
    body = "Follow `deep-web-search.md`, which is at `docs/search/GUIDE.md`."
    after = {"docs/deep-web-search.md": None, "docs/search/GUIDE.md": CODE}
    assert severities(stale(repo, body, {"docs/deep-web-search.md": CODE}, after)) == ["note"]


def test_a_letter_between_underscores_stands_for_a_number(repo):
    repo.role(body=NAMES_THREE_FILES + "Read `STEP_X_LOG.md`.\nRead `STEP_LOG.md`.")
    assert ["`STEP_LOG.md`" in found["message"] for found in repo.findings("broken-reference")] == [True]


@pytest.mark.parametrize(
    ("path", "code", "count"),
    [
        ("lib/old.py", 'GPU_ARCH_LIST = os.environ["GPU_ARCH_LIST"]', 0),
        ("lib/old.py", "GPU_ARCH_LIST = torch.GPU_ARCH_LIST", 0),
        ("lib/old.js", "const GPU_ARCH_LIST = require('archs')", 0),
        ("lib/old.js", "build(process.env.GPU_ARCH_LIST)", 0),
        ("lib/old.py", 'GPU_ARCH_LIST = ["a", "b"]', 1),
        (".env.example", "GPU_ARCH_LIST=a", 1),
    ],
)
def test_a_name_that_the_code_only_took_over_is_not_the_projects_own(repo, path, code, count):
    assert len(stale(repo, "Document `GPU_ARCH_LIST`.", {path: code}, {path: None})) == count


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("- 流れ: `LabelPrinter`(ラベル生成) → 出荷。", "warning"),
        ("Create a `LabelPrinter` for each parcel.", "warning"),
        ("- 流れ: `lib/label.py`(ラベルの生成) → 出荷。", "warning"),
        ("結果を `lib/label.py` に保存する。", "note"),
    ],
)
def test_a_word_for_creating_puts_only_a_file_in_doubt_and_not_from_a_remark(repo, body, expected):
    change = {"lib/label.py": "class LabelPrinter: ...\n"}, {"lib/label.py": None}
    assert severities(stale(repo, body, *change)) == [expected]
