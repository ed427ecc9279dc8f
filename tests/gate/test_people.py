"""Sign-offs, exempt authors and approving reviews. Each is shown as what it is."""

import pytest
from support.gating import audit_row, blocked, merge, on_branch, passed_by, review, set_line

BOT = "dependabot[bot] <49699333+dependabot[bot]@users.noreply.github.com>"


def commit_as(project, author):
    project.git("add", "-A")
    project.git("commit", "-qm", "update", f"--author={author}")


def test_a_sign_off_is_not_shown_as_a_verifiers_pass(team):
    set_line(team, 10, "ten")
    team.ok("gate", "accept", "src/a.py", "--reason", "in a\n::hurry")
    assert passed_by(team) == {"src/a.py": "sign-off"}
    for form in ("text", "github"):
        out = team.ok("gate", "check", "--format", form).out
        assert "signed off by a person" in out and "1 passed (1 without a verifier)" in out and "\n::" not in out


@pytest.mark.parametrize("how", ["as it is", "updated", "test merge"])
def test_a_bots_commit_is_exempt(team, how):
    set_line(team, 10, "2.0")
    commit_as(team, BOT)
    with on_branch(team, "main"):
        set_line(team, 50, "theirs")
        review(team, "theirs")
    if how == "updated":
        team.git("merge", "-q", "main")
    elif how == "test merge":
        team.git("switch", "-q", "--detach", "main")
        team.git("merge", "-q", "--no-ff", "work")
    assert passed_by(team) == {"src/a.py": "exemption"}
    assert "dependabot[bot]" in team.ok("gate", "check", "--since", "main").out
    merge(team, "work", "merge")
    assert audit_row(team, "covered")["status"] == "ok"


@pytest.mark.parametrize("when", ["before", "after", "in a merge"])
def test_anyone_elses_change_on_that_branch_needs_a_verdict(team, when):
    if when == "before":
        set_line(team, 30, "mine")
        team.commit()
    set_line(team, 10, "2.0")
    commit_as(team, BOT)
    if when == "in a merge":
        with on_branch(team, "main"):
            set_line(team, 50, "theirs")
        team.git("merge", "-q", "--no-commit", "main")
    set_line(team, 30, "mine")
    team.commit()
    assert list(blocked(team)) == ["src/a.py"]


def test_a_branch_cannot_exempt_its_own_author(team):
    team.edit("rolegen.yaml", "exempt: [", "exempt: [Me@example.invalid, ")
    team.commit()
    set_line(team, 10, "mine")
    commit_as(team, "me <me@example.invalid>")
    assert list(blocked(team)) == ["src/a.py"]
    assert "`Me@example.invalid` is now exempt" in team.run("gate", "check", "--since", "main").out
    team.git("branch", "-f", "main", "HEAD^")
    assert blocked(team) == {}


def allow_approvals(project):
    project.edit("rolegen.yaml", "  on_stop:", "  approvals: true\n  on_stop:")


def with_reviews(project, *lines):
    return passed_by(project, "--author", "Ann", "--reviews", project.write("../reviews", "\n".join(lines)))["src/a.py"]


@pytest.fixture
def reviewed(team):
    with on_branch(team, "main"):
        allow_approvals(team)
    team.git("rebase", "-q", "main")
    set_line(team, 10, "ten")
    team.head = team.commit()
    return team


@pytest.mark.parametrize(
    ("states", "way"),
    [
        (["bob APPROVED"], "approval"),
        (["bob APPROVED", "bob COMMENTED"], "approval"),
        (["bob APPROVED", "bob CHANGES_REQUESTED"], None),
        (["bob DISMISSED"], None),
        (["ann APPROVED"], None),
        ([], None),
    ],
)
def test_only_another_persons_standing_approval_counts(reviewed, states, way):
    assert with_reviews(reviewed, *(f"{state} {reviewed.head}" for state in states)) == way


def test_an_approval_is_about_the_change_that_was_reviewed(reviewed):
    approval = f"bob APPROVED {reviewed.head}"
    with on_branch(reviewed, "main"):
        set_line(reviewed, 50, "theirs")
    reviewed.git("merge", "-q", "main")
    assert with_reviews(reviewed, approval) == "approval"
    assert with_reviews(reviewed, f"bob APPROVED {'0' * 40}") is None
    set_line(reviewed, 30, "later")
    assert with_reviews(reviewed, approval) is None
    set_line(reviewed, 30, "30")
    review(reviewed, "x", value="FAIL")
    assert with_reviews(reviewed, approval) is None


def test_the_audit_does_not_accuse_work_that_may_have_been_approved(reviewed):
    merge(reviewed, "work", "squash")
    assert audit_row(reviewed, "covered")["status"] == "unknown"


def test_a_branch_cannot_allow_approvals_for_itself(team):
    allow_approvals(team)
    set_line(team, 10, "ten")
    assert with_reviews(team, f"bob APPROVED {team.commit()}") is None


@pytest.mark.parametrize(("text", "said"), [("bob approves", "line 1"), ("bob APPROVED HEAD", "--author")])
def test_unusable_reviews_are_refused(team, text, said):
    result = team.run("gate", "check", "--since", "main", "--reviews", team.write("../reviews", text))
    assert result.code == 2 and said in result.err


def test_a_bots_commit_does_not_answer_a_fail(team):
    set_line(team, 10, "ten")
    review(team, "first")
    review(team, "second", value="FAIL")
    team.commit()
    set_line(team, 30, "formatted")
    commit_as(team, BOT)
    assert list(blocked(team)) == ["src/a.py"]


def test_code_that_a_person_amends_into_a_bots_commit_needs_a_verdict(team):
    team.write("src/package.json", "{}\n")
    team.git("add", "-A")
    team.git("commit", "-qm", "update", f"--author={BOT}", "--date=2020-01-01T00:00:00Z")
    set_line(team, 10, "mine")
    team.git("commit", "-qa", "--amend", "--no-edit")
    assert passed_by(team) == {"src/a.py": None, "src/package.json": "exemption"}
