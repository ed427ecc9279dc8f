import pytest
from support.linting import SCOUT
from support.rules import WHEN


@pytest.fixture
def branch(project):
    """A project whose role `old` has a title, on a branch that started at `main`."""
    project.role("old", "Find the first error.\n" * 9, description="Log reader")
    project.role(body="Check `lib/cart.py` and `PriceEngine`. Run `npm run e2e`.", description=WHEN)
    project.write("lib/cart.py", "total = 0\n")
    project.write("lib/price.py", "class PriceEngine: ...\n")
    project.write("package.json", '{"scripts": {"e2e": "x"}}')
    project.commit()
    project.git("branch", "-M", "main")
    project.git("checkout", "-qb", "work")
    return project


def new_findings(project, *args):
    return [(found["rule"], found["role"]) for found in project.findings(None, "--since", "main", *args)]


def test_findings_from_before_the_branch_are_counted_and_left_out(branch):
    assert branch.run("lint").code == 1
    assert "no findings (2 more before this branch)" in branch.ok("lint", "--since", "main").out


def test_an_old_finding_stays_old_when_its_file_or_its_line_moves(branch):
    branch.edit(".claude/agents/old.md", "name:", "color: red\nname:")
    branch.edit(".claude/agents/old.md", "name: old", "name: older")
    branch.edit(".claude/agents/old.md", "Log reader", "Log-reader")
    branch.git("mv", ".claude/agents/old.md", ".claude/agents/older.md")
    branch.commit()
    assert new_findings(branch) == []


@pytest.mark.parametrize("is_committed", [True, False])
@pytest.mark.parametrize(("path", "text"), [("lib/cart.py", None), ("lib/price.py", "x = 1\n"), ("package.json", "{}")])
def test_a_change_that_makes_an_untouched_role_stale_is_new(branch, path, text, is_committed):
    if text is None:
        (branch.root / path).unlink()
    else:
        branch.write(path, text)
    if is_committed:
        branch.commit()
    assert new_findings(branch) == [("stale-reference", "scout")]


def test_a_reference_that_was_stale_before_the_branch_is_old(branch):
    branch.git("checkout", "-q", "main")
    branch.write("lib/price.py", "x = 1\n")
    branch.commit()
    branch.git("checkout", "-qb", "later")
    branch.edit(SCOUT, "Check", "First check")
    assert branch.findings("stale-reference") and new_findings(branch) == []


def test_the_same_mistake_in_a_new_role_is_new(branch):
    branch.role("new", description="Release planner")
    assert new_findings(branch) == new_findings(branch, ".claude/agents/new.md") == [("title-description", "new")]


def test_a_fix_on_main_does_not_make_the_finding_new(branch):
    branch.git("checkout", "-q", "main")
    branch.role("old", description=WHEN)
    branch.commit()
    branch.git("checkout", "-q", "work")
    assert new_findings(branch) == []


def test_everything_is_new_if_the_base_had_no_roles(project):
    project.write("README.md", "")
    base = project.commit()
    project.role(description="Log reader")
    assert project.run("lint", "--since", base).code == 1


def test_an_unknown_commit_and_a_partial_baseline_are_refused(branch):
    assert "does not know the commit `nope`" in branch.run("lint", "--since", "nope").err
    assert branch.run("lint", "--since", "main", "--write-baseline").code == 2


def test_the_base_is_linted_only_for_a_finding_that_the_branch_may_have_caused(branch, monkeypatch):
    monkeypatch.setattr("rolegen.lint.since.StoredWorkspace", None)
    branch.write("lib/cart.py", "total = 1\n")
    branch.write("lib/price.py", "x = 1\n")
    assert new_findings(branch) == [("stale-reference", "scout")]


def test_a_title_is_new_if_the_branch_removed_what_called_the_role(branch):
    branch.write(".claude/commands/triage.md", "Ask the `old` agent.\n")
    branch.commit()
    branch.git("branch", "-f", "main")
    branch.write(".claude/commands/triage.md", "Look.\n")
    assert new_findings(branch) == [("title-description", "old")]


def test_a_name_is_new_if_the_branch_removed_its_last_use(branch):
    branch.write("lib/price.py", "x = 1\n")
    branch.write("lib/cart.py", "total = PriceEngine()\n")
    branch.commit()
    branch.git("branch", "-f", "main")
    branch.write("lib/cart.py", "total = 0\n")
    assert new_findings(branch) == [("stale-reference", "scout")]
