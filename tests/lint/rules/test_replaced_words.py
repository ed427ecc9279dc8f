"""checklist-drift finds a word that a commit replaced in the guidelines, and that a role still has."""

import pytest
from support.linting import SCOUT


def replace(project, guidelines, old, new, body, path="AGENTS.md"):
    """Commit the guidelines with a role, and then replace a word in them on a branch. Return what `--since` finds."""
    project.write(path, f"# Rules\n{guidelines}\n")
    project.role(body=body)
    project.commit()
    project.git("branch", "base")
    project.edit(path, old, new)
    project.commit()
    return project.findings("checklist-drift", "--since", "base")


SETUP = "- Install the packages with `pixi install` before anything else.\n- Start each job with `pixi run`."
COVERAGE = "- Line coverage stays above 80% in each package."
MIGRATE = "Before a release, always migrate the database with `npm run migrate`."
BUILD = "Before you hand over any work, check it with `cargo build --package cart`."
TESTS = "Before you hand over any work, run `pytest` and read all of its output."


@pytest.mark.parametrize(
    ("guidelines", "old", "new", "body"),
    [
        (SETUP, "pixi", "uv", "A missing module usually means that the pixi cache is out of date."),
        (SETUP, "pixi", "uv", "まずpixiのキャッシュを確認する。"),
        ("- The compiler is Mojo v0.25.7 or later.", "v0.25.7", "v0.26.1", "## Examples\n\nValid in v0.25.7+."),
        ("- Each error extends the class ShopError.", "ShopError", "ApiError", "Flag code that hides a `ShopError`."),
        ("# tilly\n\nBuild it with the scheme tilly first.", "tilly", "vendo", "You review tilly."),
        (COVERAGE, "80", "90", "Reject a change with less than 80% coverage."),
        (TESTS.replace("pytest", "tox -q"), "tox", "nox", "If it fails, clear the tox cache."),
        (TESTS, "`pytest`", "`uv run pytest`", "```sh\npytest -x tests/cart\n```"),
    ],
)
def test_it_is_a_warning_on_the_branch_and_a_note_later(project, guidelines, old, new, body):
    (found,) = replace(project, guidelines, old, new, body)
    assert (found["severity"], found["path"], found["related"][0]["path"]) == ("warning", SCOUT, "AGENTS.md")
    assert "on this branch" in found["message"]
    (later,) = project.findings("checklist-drift")
    assert later["severity"] == "note" and "in commit" in later["message"]
    assert project.findings("checklist-drift", "--since", "HEAD") == []


@pytest.mark.parametrize(
    ("guidelines", "old", "new", "body"),
    [
        (COVERAGE, "80", "90", "Wrap text at 80 columns."),
        (f"{COVERAGE}\n- In `legacy`, 80% coverage is enough.", "above 80", "above 90", "Ask for 80% coverage."),
        (MIGRATE, "run migrate", "run db:migrate", "Never migrate on a Friday."),
        (BUILD, "--package", "--bin", "Run `npx --package tsx tsx`."),
        (BUILD, "--package", "…", "Run `cargo build --package cart`."),
        (BUILD, "cart`", "cart --locked`", "Run `cargo build --package cart`."),
        (TESTS, "`pytest`", "`cd api && pytest`", "Run `pytest`."),
        (TESTS, "`pytest`", "`uv run pytest`", "We write tests for pytest. Run `uv run pytest`."),
        (SETUP, "pixi", "uv", "We moved from pixi to uv."),
        ("- Always check each page before you merge it.", "check", "verify", "Check each page, then check the logs."),
        ("- Name a new role as in `.claude/agents/scout.md`.", "scout", "guide", "Edit `.claude/agents/scout.md`."),
    ],
)
def test_another_use_of_the_word_is_not_reported(project, guidelines, old, new, body):
    assert replace(project, guidelines, old, new, body) == []


@pytest.mark.parametrize(
    ("guidelines", "old", "new", "body"),
    [
        (MIGRATE, "run migrate", "run db:migrate", "End with `npm run migrate`."),
        (BUILD, "--package", "--bin", "Run `cargo build --package cart`."),
        (BUILD, "cargo", "nix develop -c cargo", "```sh\ncargo build --package cart > log\n```"),
        (TESTS.replace("pytest", "make test"), "make", "just", "Make sure that `make test` passes."),
        ("- Перед сдачей запусти `make sync-ai` в корне.", "sync-ai", "gen-ai", "Сначала `make sync-ai`."),
    ],
)
def test_a_command_that_was_copied_whole_stays_a_warning(project, guidelines, old, new, body):
    found = replace(project, guidelines, old, new, body) + project.findings("checklist-drift")
    assert [each["severity"] for each in found] == ["warning", "warning"]


@pytest.mark.parametrize("body", ["Never use `pixi`.", "The `pixi` setup is deprecated."])
def test_a_role_that_knows_that_the_word_is_outdated_gets_a_note(project, body):
    assert [found["severity"] for found in replace(project, SETUP, "pixi", "uv", body)] == ["note"]


def test_all_lines_of_a_role_are_one_finding_and_its_description_counts(project):
    project.role("fixer", "Clear the pixi cache.\nThen ask pixi again.", description="Use when pixi fails.")
    (found,) = replace(project, SETUP, "pixi", "uv", "Look.")
    assert [found["line"], *(other["line"] for other in found["related"][:2])] == [3, 6, 7]


def test_a_branch_is_judged_by_its_result(project):
    replace(project, SETUP, "pixi", "poetry", "Clear the pixi cache.")
    project.edit("AGENTS.md", "poetry", "uv")
    (found,) = project.findings("checklist-drift", "--since", "base")
    assert "`pixi` with `uv`" in found["message"]
    project.edit("AGENTS.md", "uv", "pixi")
    assert project.findings("checklist-drift", "--since", "base") == []


def test_a_change_that_was_merged_in_from_the_base_is_not_the_branchs(project):
    project.write("AGENTS.md", f"# Rules\n{SETUP}\n\n\n\n\nBe brief.\n")
    project.role(body="Clear the pixi cache.")
    project.commit()
    project.git("branch", "work")
    project.git("checkout", "-qb", "base")
    project.edit("AGENTS.md", "pixi", "uv")
    project.commit()
    project.git("checkout", "-q", "work")
    project.edit("AGENTS.md", "brief", "very brief")
    project.commit()
    project.git("merge", "-qm", "merge", "base")
    assert project.findings("checklist-drift", "--since", "base") == []


def test_a_line_that_was_written_after_the_change_is_meant(project):
    replace(project, SETUP, "pixi", "uv", "Look.")
    project.role(body="The data team's jobs run in pixi.")
    assert project.findings("checklist-drift", "--since", "base") == []


def test_a_renamed_file_is_one_finding_with_the_fix(project):
    project.write("docs/plan.md", "The plan.\n")
    replace(project, "- The order of the work is in `docs/plan.md`.", "plan.md", "order.md", "Check `docs/plan.md`.")
    project.git("mv", "docs/plan.md", "docs/order.md")
    project.commit()
    (found,) = project.findings(None, "--since", "base")
    assert found["rule"] == "stale-reference" and found["fix"]


@pytest.mark.parametrize(("old", "new", "count"), [("Pending", "Complete", 0), ("cart_v1", "cart_v2", 1)])
def test_only_a_name_counts_in_a_document_that_a_role_links_to(project, old, new, count):
    rows = "| Search page | phase one | cart_v1 | Pending |\n| Order page | phase two | cart_v1 | Pending |"
    body = "Read `docs/state.md`.\nPending items come first.\nThey are in cart_v1."
    assert len(replace(project, rows, old, new, body, "docs/state.md")) == count


def move(project, old, new, body, before=(), after=()):
    """Replace a path in the guidelines on a branch, and the files `before` with those `after`. Return the warnings."""
    for path in before:
        project.write(path, "kept = 1\n")
    replace(project, f"- All of the shop's logic is in `{old}` and nowhere else.", old, new, body)
    for path in set(before) - set(after):
        project.git("rm", "-q", path)
    for path in after:
        project.write(path, "kept = 1\n")
    project.git("add", "-A")
    project.git("commit", "-q", "--amend", "--no-edit")
    found = project.findings("checklist-drift,stale-reference,broken-reference", "--since", "base")
    return [each["message"] for each in found if each["severity"] != "note"]


NESTED = {"before": ["api/a.py"], "after": ["apps/api/a.py"]}
FLAT = dict.fromkeys(("before", "after"), ("lib/cart/a.py", "lib/tax/b.py", "NOTES.md", "src/main/c.py"))


@pytest.mark.parametrize(
    ("old", "new", "body", "files", "said"),
    [
        ("api/", "apps/api/", "Edit only `api/**`.", NESTED, "`api/` with `apps/api/`"),
        ("api/a.py", "apps/api/a.py", "Stay in ./api/ at all times.", NESTED, "`api/` with `apps/api/`"),
        ("api/", "apps/api/", "Edit `api/a.py`.", NESTED, "renamed to `apps/api/a.py`"),
        ("next/lib/cart/", "lib/cart/", "Edit `next/lib/tax/*.py`.", FLAT, "`next/lib/` with `lib/`"),
        ("next/NOTES.md", "NOTES.md", "Update `next/NOTES.md`.", FLAT, "`next/NOTES.md` with `NOTES.md`"),
        ("core/cart/a.py", "lib/cart/a.py", "Edit `core/tax/b.py`.", FLAT, "`core/` with `lib/`"),
        (
            "src/old/a.py",
            "src/new/a.py",
            "Edit `src/old/b.py`.",
            {"before": ["src/old/a.py", "src/old/b.py"], "after": ["src/new/a.py", "src/new/b.py"]},
            "renamed to `src/new/",
        ),
    ],
)
def test_a_path_with_a_start_that_was_replaced_is_one_warning(project, old, new, body, files, said):
    (message,) = move(project, old, new, body, **files)
    assert said in message


@pytest.mark.parametrize(
    ("old", "new", "body", "files"),
    [
        ("api/", "apps/api/", "Review the api, the api/client split and `https://example.com/api/`.", NESTED),
        ("api/", "apps/api/", "Edit `apps/api/` and `**/api/`.", NESTED),
        ("api/", "apps/api/", "You work in `apps/`.\nEdit `api/`.", NESTED),
        ("api/", "apps/api/", "Run `cd apps`.\nEdit `api/`.", NESTED),
        ("api/", "apps/api/", "Edit `api/`.", {"before": ["apps/api/a.py"], "after": ["apps/api/a.py"]}),
        ("api/", "apps/api/", "Edit `api/`.", {"before": ["api/a.py"], "after": ["apps/api/a.py", "docs/api/b.py"]}),
        ("lib/cart/a.py", "cart/a.py", "Edit `lib/cart/a.py`.", FLAT),
        ("core/cart/a.py", "lib/cart/a.py", "Edit `core/other.py` and `vendor/core/tax/b.py`.", FLAT),
        ("next/lib/cart/", "lib/cart/", "What was in `next/lib/tax/` is in `lib/tax/`.", FLAT),
        ("origin/main", "main", "Compare with `origin/main`.", FLAT),
    ],
)
def test_a_path_that_may_still_be_right_is_no_warning(project, old, new, body, files):
    assert move(project, old, new, body, **files) == []


@pytest.mark.parametrize(("names", "count"), [(["@mall/tax"], 1), (["@shop/tax", "@mall/tax"], 0), (["@mall/pay"], 0)])
def test_a_new_scope_counts_for_the_packages_that_have_it(project, names, count):
    for number, name in enumerate(names):
        project.write(f"libs/{number}/package.json", f'{{"name": "{name}"}}')
    assert len(move(project, "@shop/cart", "@mall/cart", "Import rates from `@shop/tax/rates`.")) == count
