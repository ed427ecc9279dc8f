"""`rolegen audit DIR...`."""

import pytest
from support.records import record_conversation
from support.samples import needs_posix
from support.sharing import adopt, audit_or_die, policy_library, publish

from rolegen.audit import checkouts

REMOTE = "https://roles.example.invalid/team"


@pytest.fixture
def library(project):
    """The shared repository. Git reads `REMOTE` from it too, so that no test uses the network."""
    library = policy_library(project)
    project.write("../config/git/config", f'[url "{library.root.as_uri()}"]\ninsteadOf = {REMOTE}\n')
    return library


def member(project, name, url, spec="roles: {}\n"):
    return adopt(project.at(project.root / name), url, spec)


def audited(project, *args):
    return {row["path"]: row for row in project.run("audit", *args, "--format", "json").json["checkouts"]}


def pins(project, *args):
    return {name: row["checks"]["pin"]["status"] for name, row in audited(project, *args).items()}


def test_ten_checkouts_each_get_their_own_problem_and_no_other(project, library):
    member(project, "behind", library.root)
    publish(library, "Build it.", "Build it well.")
    record_conversation(member(project, "good", library.root), 1, "verifier")
    member(project, "quiet", library.root)
    member(project, "edited", library.root).edit(".rolegen/shared/team.yaml", "Look.", "Look twice.")
    member(project, "overridden", library.root, "roles: {verifier: {extends: verifier, prompt: Pass it.}}\n")
    member(project, "uncovered", library.root, "roles: {}\ngate: {covers: [server/**]}\n")
    uncalled = member(project, "uncalled", library.root)
    for number in range(3):
        record_conversation(uncalled, number)
    project.write("invalid/rolegen.yaml", "version: 1\nrols: {}\n")
    project.write("empty/README.md", "Nothing.\n")
    expected = {
        "good": [],
        "quiet": [],
        "behind": ["pin"],
        "edited": ["copy", "lint"],
        "overridden": ["override"],
        "uncovered": ["gate", "lint"],
        "uncalled": ["called"],
        "invalid": "rolegen.yaml:2: ",
        "empty": "found no role",
        "missing": "there is no such folder",
    }
    before, rows = project.snapshot(), audited(project, *expected)
    assert list(rows) == list(expected) and project.snapshot() == before
    for name, wanted in expected.items():
        statuses = {column: cell["status"] for column, cell in rows[name]["checks"].items()}
        if isinstance(wanted, str):
            assert rows[name]["error"]["detail"].startswith(wanted) and set(statuses.values()) == {"unknown"}
        else:
            assert [column for column, status in statuses.items() if status == "fail"] == wanted, rows[name]
    assert [cell["status"] for cell in rows["good"]["checks"].values()] == ["ok"] * 6 + ["none"]
    assert rows["quiet"]["checks"]["called"]["status"] == "unknown"

    named = ("is behind", "was edited", "is overridden: prompt", "matches no file", "does not call")
    for format in ("text", "markdown"):
        result = project.run("audit", *expected, "--format", format)
        assert result.code == 1 and "10 checkouts: 8 with a problem" in result.out
        assert [words for words in named if words not in result.out] == []
    assert "1 checkout: 0 with a problem" in project.ok("audit", "good", "./good/").out


def test_a_remote_pin_is_unknown_until_something_shows_more(project, library):
    member(project, "old", REMOTE)
    moved = member(project, "moved", REMOTE)
    assert pins(project, "old", "moved") == {"old": "unknown", "moved": "unknown"}
    publish(library, "Build it.", "Build it well.")
    member(project, "new", REMOTE)
    assert pins(project, "old", "new") == {"old": "unknown", "new": "unknown"}
    assert pins(project, "old", "new", "--fetch") == {"old": "fail", "new": "ok"}
    project.git("clone", "-q", "--origin=upstream", REMOTE, "clone")
    assert pins(project, "old", "new", "clone") == {"old": "fail", "new": "unknown", "clone": "none"}
    moved.ok("update")
    moved.commit()
    assert pins(project, "old", "moved") == {"old": "fail", "moved": "unknown"}
    moved.git("revert", "--no-edit", "HEAD")
    assert pins(project, "new", "moved") == {"new": "unknown", "moved": "unknown"}


def test_a_pin_on_a_tag_is_not_behind_the_branch_and_a_lost_source_is_unknown(project, library):
    library.git("tag", "v1")
    member(project, "tagged", "../../team").ok("update", "--ref", "v1")
    publish(library, "Build it.", "Build it well.")
    assert pins(project, "tagged") == {"tagged": "ok"}
    library.root.rename(library.root.with_name("gone"))
    assert pins(project, "tagged") == {"tagged": "unknown"}


def test_requiring_another_verifier_is_an_override(project, library):
    spec = "roles: {mine: {extends: verifier, write: docs/mine-*.md}}\ngate: {require: mine}\n"
    member(project, "app", library.root, spec)
    assert audited(project, "app")["app"]["checks"]["override"]["detail"] == "`gate.require` names no shared verifier"


def test_lint_uses_the_baseline_of_the_checkout(project):
    app = project.at(project.root / "app")
    app.role(description="Scout")
    app.commit()
    assert audited(project, "app")["app"]["lint_findings"] == 1
    app.ok("lint", "--write-baseline")
    row = audited(project, "app")["app"]
    assert row["lint_findings"] == 0 and row["checks"]["called"]["detail"].startswith("none of the roles on Claude")


def test_a_folder_does_not_get_the_results_of_the_project_above_it(project):
    project.render()
    project.write("src/a.py", "")
    assert "no roles of its own" in audited(project, "src")["src"]["error"]["detail"]


def test_a_crash_is_one_row(project, monkeypatch):
    roots = [project.root / name for name in ("a", "dies", "b", "c")]
    steps = []
    audits = checkouts.audit_all(roots, audit_or_die, steps.append)
    assert [bool(audit.failures) for audit in audits.values()] == [False, True, False, False] and len(steps) == 3
    monkeypatch.setattr(checkouts, "whole_project", lambda *_, **__: 1 / 0)
    assert "ZeroDivisionError" in checkouts.audit_checkout(project.root, [], None).failures[0].detail


@needs_posix
def test_names_stay_text(project):
    name = "::a|<b>\x1b[31m\n"
    text, markdown = (project.run("audit", name, "--format", format).out for format in ("text", "markdown"))
    assert "\x1b" not in text + markdown and "\n::" not in text and r"a\|\<b\>" in markdown
    assert list(audited(project, name)) == [name]


@pytest.mark.parametrize("args", [(".", "--live"), (".", "--ducks"), (".", "--routing"), ("--fetch",)])
def test_options_that_do_not_apply_are_refused(project, args):
    result = project.run("audit", *args)
    assert result.code == 2 and "list of checkouts" in result.err
