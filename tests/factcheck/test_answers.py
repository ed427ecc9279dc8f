"""Checking a reply, storing its findings, and reporting them with lint."""

import json
import re

import pytest
from support.linting import SCOUT
from support.rules import WHEN

RULE = "contradicted-claim"
STORED = ".rolegen/factcheck/role-scout.jsonl"


def is_due(repo):
    return "scout" in repo.ok("factcheck", "--dry-run").out


def test_a_finding_that_holds_is_stored_and_lint_reports_both_places(repo):
    assert repo.answer("Here you are:", "```json", repo.finding(line=1), "```").code == 1
    (found,) = repo.findings(RULE)
    assert (found["path"], found["line"], found["severity"]) == (SCOUT, 7, "warning")
    assert found["message"] == "a model judged this to be wrong: It is gone."
    assert [(other["path"], other["line"]) for other in found["related"]] == [("AGENTS.md", 3)]
    assert not is_due(repo)


@pytest.mark.parametrize(
    "changes",
    [
        {"quote": "Every command  needs a `MediatR` handler"},
        {"path": f"./{SCOUT}", "line": "7"},
        {"evidence": {"absent_path": "lib/handlers/"}},
        {"evidence": {"absent_path": "./app.py"}},
        {"evidence": {"absent_text": "IRequestHandler"}},
        {"evidence": {"absent_text": "MediatR"}, "guideline_is_stale": True},
    ],
)
def test_each_form_of_finding_is_kept(repo, changes):
    assert "1 finding kept, 0 dropped" in repo.answer(repo.finding(**changes)).err
    assert len(repo.findings(RULE)) == 1


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"quote": "needs a Wolverine handler"}, "quote is not in the role"),
        ({"quote": "ediat"}, "quote is not in the role"),
        ({"quote": " "}, "quote is not in the role"),
        ({"path": "AGENTS.md", "quote": "MediatR was removed"}, "not a role"),
        ({"why": ""}, "it needs"),
        ({"evidence": "AGENTS.md"}, "it needs"),
        ({"evidence": {"path": "AGENTS.md"}}, "its evidence needs"),
        ({"evidence": {"path": "AGENTS.md", "quote": "MediatR is banned"}}, "quote is not in AGENTS.md"),
        ({"evidence": {"path": "lib/app.py", "quote": "PORT = 80"}}, "quote is not in lib/app.py"),
        ({"evidence": {"path": "RULES.md", "quote": "MediatR"}}, "has no file"),
        ({"evidence": {"path": "../secret.txt", "quote": "secret"}}, "outside the repository"),
        ({"evidence": {"path": "/etc/passwd", "quote": "root"}}, "outside the repository"),
        ({"evidence": {"path": SCOUT, "quote": "a MediatR handler"}}, "the statement itself"),
        ({"evidence": {"absent_path": "lib"}}, "lib exists"),
        ({"evidence": {"absent_path": "app.py"}}, "lib/app.py exists"),
        ({"evidence": {"absent_path": "lib/*.py"}}, "lib/app.py exists"),
        ({"evidence": {"absent_text": "8080"}}, "is in lib/app.py"),
        ({"evidence": {"absent_text": "MediatR"}}, "is in AGENTS.md"),
    ],
)
def test_a_finding_that_does_not_hold_is_dropped_and_the_result_is_not_clean(repo, changes, reason):
    (repo.root.parent / "secret.txt").write_text("secret")
    result = repo.answer(repo.finding(**changes))
    assert result.code == 2 and reason in result.err and "1 dropped" in result.err and "no findings" not in result.out
    assert repo.findings(RULE) == [] and is_due(repo)


@pytest.mark.parametrize(
    "form", ['1. A\n2. B\n{"read": ["scout"]}', '{"results": [A, B], "read": ["scout"]}', '[A, B] {"read": ["scout"]}']
)
@pytest.mark.parametrize("indent", [None, 2])
def test_no_layout_of_a_reply_hides_a_finding(repo, form, indent):
    one, two = (
        json.dumps(json.loads(repo.finding(quote=quote)), indent=indent) for quote in ("MediatR", "The code is")
    )
    before, between, after = re.split("[AB]", form)
    result = repo.answer(before + one + between + two + after, read=None)
    assert "2 findings kept, 0 dropped" in result.err and not is_due(repo)


@pytest.mark.parametrize("text", ["", "No problems.", '{"path": ".claude/ag', '{"read": []}', "[1]\n" + "{" * 5000])
def test_an_empty_or_cut_reply_is_not_clean(repo, text):
    assert repo.answer(text, read=None).code == 2 and is_due(repo)


def test_a_reply_with_no_findings_is_clean_if_it_read_every_role(repo):
    repo.role("other", description=WHEN)
    assert repo.answer().code == 2
    assert repo.answer(read=["other"]).code == 0


def test_a_cut_reply_keeps_its_findings_and_the_role_stays_due(repo):
    assert repo.answer(repo.finding(), repo.finding()[:40], read=None).code == 1
    assert len(repo.findings(RULE)) == 1 and is_due(repo)


def test_a_reply_to_an_outdated_brief_does_not_count_as_a_reading(repo):
    end = next(line for line in repo.ok("factcheck", "--brief").out.splitlines() if '{"read"' in line)
    repo.edit(SCOUT, "Every", "Each")
    assert repo.answer(end, read=None).code == 2
    repo.edit(SCOUT, "Each", "Every")
    assert repo.answer(end, read=None).code == 0


@pytest.mark.parametrize(
    ("path", "old", "new", "lasts"),
    [
        (SCOUT, "The code", "First of all.\n\nThe code", True),
        (SCOUT, "needs a MediatR", "needs a\n  MediatR", True),
        (SCOUT, "\n", "\r\n", True),
        ("AGENTS.md", "# Rules", "# Our\n\n## Rules", True),
        (SCOUT, "a MediatR handler", "a service", False),
        ("AGENTS.md", "was removed", "is back", False),
    ],
)
def test_a_finding_lasts_while_its_quote_and_its_evidence_hold(repo, path, old, new, lasts):
    repo.answer(repo.finding())
    repo.edit(path, old, new)
    assert len(repo.findings(RULE)) == lasts


def test_a_short_quote_ends_when_its_line_is_corrected(repo):
    repo.answer(repo.finding(quote="MediatR"))
    repo.edit(SCOUT, "Every command needs a MediatR handler", "Never use MediatR")
    assert repo.findings(RULE) == []


def test_a_finding_survives_the_import_of_its_role(repo):
    repo.answer(repo.finding(replacement="calls a service"))
    repo.ok("import")
    repo.ok("render")
    assert [found["path"] for found in repo.findings(RULE)] == ["rolegen.yaml"]
    repo.run("lint", "--fix", "--unsafe-fixes")
    assert "Every command calls a service." in repo.read("rolegen.yaml")


def test_a_replacement_is_an_unsafe_fix_and_stays_text(repo):
    repo.answer(repo.finding(quote="MediatR", replacement="service"))
    repo.run("lint", "--fix")
    assert "MediatR" in repo.read(SCOUT)
    repo.ok("lint", "--fix", "--unsafe-fixes")
    assert "Every command needs a service handler." in repo.read(SCOUT)
    repo.answer(repo.finding(quote=WHEN, replacement="x\ntools: Bash", why="\x1b[2J"))
    assert "\x1b" not in repo.run("lint", "--fix", "--unsafe-fixes").out and "Bash" not in repo.read(SCOUT)


def test_twins_and_roles_with_the_same_line_share_a_finding(repo):
    line = "Every command in this project needs a MediatR handler."
    repo.role(body=line, description=WHEN)
    repo.role(body=line, header="readonly: true", client="cursor")
    repo.role("other", line, description=WHEN)
    repo.answer(repo.finding(), read=["scout", "other"])
    (found,) = repo.findings(RULE)
    assert len([other for other in found["related"] if "agents/" in other["path"]]) == 2


@pytest.mark.parametrize("how", ["baseline", "comment", "dismiss"])
def test_a_finding_can_be_set_aside_and_a_new_reading_does_not_bring_it_back(repo, how):
    repo.answer(repo.finding())
    if how == "baseline":
        repo.ok("lint", "--write-baseline")
    elif how == "comment":
        repo.edit(SCOUT, "tools:", f"# rolegen: ignore[{RULE}]\ntools:")
    else:
        claim_id = repo.findings(RULE)[0]["help"].split("--dismiss ")[1].split()[0]
        assert repo.run("factcheck", "--dismiss", claim_id).code == 2
        repo.ok("factcheck", "--dismiss", claim_id, "--reason", "It is coming back")
        assert "It is coming back" in repo.read(STORED)
    assert repo.answer(repo.finding(quote="Every command needs a MediatR handler.", why="Other words.")).code == 0


def test_two_branches_that_read_the_same_role_merge(repo):
    repo.answer()
    (repo.root / "reply.jsonl").unlink()
    start = repo.commit()
    for branch, quote in (("a", "needs a MediatR handler"), ("b", "The code is in `lib/app.py`.")):
        repo.git("checkout", "-qb", branch, start)
        repo.answer(repo.finding(quote=quote, why=branch))
        (repo.root / "reply.jsonl").unlink()
        repo.commit()
    repo.git("merge", "-qm", "merge", "a")
    assert len(repo.findings(RULE)) == 2 and not is_due(repo)


def test_a_damaged_line_is_reported_and_never_overwritten(repo):
    repo.answer(repo.finding())
    repo.write(STORED, repo.read(STORED) + "{oops\n")
    assert [found["line"] for found in repo.findings(RULE)] == [7, 3]
    assert repo.answer().code == 2 and "{oops" in repo.read(STORED)
    repo.write(STORED, json.dumps({"version": 3, "role": "scout"}))
    assert "upgrade rolegen" in repo.run("lint").err


def test_version_1_of_the_stored_format_is_read(repo):
    repo.write(
        STORED,
        '{"version": 1, "role": "scout", "quote": "MediatR", "why": "Gone.", "evidence": {"absent_text": "IR"}}\n'
        '{"version": 1, "role": "scout", "read": {"text": "0", "guidelines": "0", "files": "0"}}\n',
    )
    assert len(repo.findings(RULE)) == 1 and "it has changed" in repo.ok("factcheck", "--dry-run").out


@pytest.mark.parametrize(
    "form", ['{"result": {"findings": [A]}, "read": ["scout"]}', '{"scout": [[A]]} {"read": ["scout"]}']
)
def test_a_finding_is_found_at_any_depth(repo, form):
    assert "1 finding kept" in repo.answer(form.replace("A", repo.finding()), read=None).err and not is_due(repo)


@pytest.mark.parametrize(
    "text",
    [
        '{"path": "' + SCOUT + '", "line": 6, "quote": "in "lib"", "why": "x"}',
        "{'path': 'x', 'quote': 'The code', 'why': 'x'}",
        '{path: "x", "quote": "The code", "evidence": {"absent_text": "x"}}',
        '{"file": "' + SCOUT + '", "problem": "The code has moved."}',
        '{"findings": ["The code has moved."]}',
        "- path: x\n  quote: The code",
        "Also, `scout.md:6` names the wrong file.",
        f"| {SCOUT} | 6 | wrong file |",
        "In scout.md, line 6 is wrong too.",
    ],
)
def test_text_that_looks_like_a_finding_leaves_the_reading_incomplete(repo, text):
    result = repo.answer(repo.finding(), text)
    assert "1 finding kept" in result.err and "dropped: " in result.err and "incomplete" in result.err and is_due(repo)


def test_talk_around_the_findings_is_no_finding(repo):
    result = repo.answer(f"I read {SCOUT} and AGENTS.md:3. The quote at scout.md:7 is wrong:", repo.finding())
    assert "0 dropped" in result.err and not is_due(repo)


def test_a_finding_in_a_role_that_does_not_load_holds_up_no_other(repo):
    repo.write(".claude/agents/old.md", "Every command needs a MediatR handler.\n")
    result = repo.answer(repo.finding(path=".claude/agents/old.md"))
    assert result.code == 0 and "not a role in use" in result.err


def test_an_unreadable_finding_does_not_hold_up_another_role(repo):
    repo.role("other", description=WHEN)
    repo.answer(repo.finding(why=""), read=["scout", "other"])
    assert is_due(repo) and "other" not in repo.ok("factcheck", "--dry-run").out


def test_a_role_that_was_edited_after_the_brief_is_not_read_even_by_its_name(repo):
    repo.ok("factcheck", "--brief")
    repo.edit(SCOUT, "Every", "Each")
    assert "scout is not counted as read" in repo.answer().err and is_due(repo)
    repo.ok("factcheck", "--brief")
    assert repo.answer().code == 0


@pytest.mark.parametrize(
    ("line", "quote", "old", "new"),
    [
        ("Read the logs on Heroku, and tell the team.", "on Heroku", "the team", "the whole team"),
        ("First read the logs on Heroku and tell the team.", "Heroku", "First read", "Read"),
        ("Read the logs on Heroku. Tell the team.", "Heroku", ". Tell", ", then warn"),
        ("| host | Heroku | free |", "Heroku", "free", "paid"),
        ("最初にHerokuのログを読み、チームに伝える。", "Heroku", "チーム", "全員"),
    ],
)
def test_a_finding_lasts_when_another_part_of_its_line_is_edited(repo, line, quote, old, new):
    repo.role(body=line, description=WHEN)
    repo.answer(repo.finding(quote=quote))
    repo.edit(SCOUT, old, new)
    assert len(repo.findings(RULE)) == 1
    repo.edit(SCOUT, "Heroku", "Fly")
    assert repo.findings(RULE) == []


def test_a_quote_that_another_line_has_too_stays_with_its_line(repo):
    repo.role(body="Once, every command needs a MediatR handler.\nNow, every command needs a MediatR handler.")
    repo.answer(repo.finding())
    assert [found["line"] for found in repo.findings(RULE)] == [7]


@pytest.mark.parametrize(("old", "new"), [("AGENTS.md", "CLAUDE.md"), ("lib/app.py", "lib/main.py")])
def test_a_finding_lasts_when_the_file_of_its_evidence_is_renamed(repo, old, new):
    repo.answer(repo.finding(evidence={"path": old, "quote": repo.read(old).split("\n")[-2]}))
    repo.git("mv", old, new)
    repo.commit()
    assert [found["related"][0]["path"] for found in repo.findings(RULE)] == [new]


def rename_scout(repo):
    repo.edit(SCOUT, "name: scout", "name: finder")
    repo.git("mv", SCOUT, ".claude/agents/finder.md")


def test_a_finding_follows_its_role_to_a_new_name(repo):
    repo.answer(repo.finding())
    rename_scout(repo)
    assert [found["role"] for found in repo.findings(RULE)] == ["finder"]
    assert repo.answer(read=["finder"]).code == 1 and not (repo.root / STORED).exists()


@pytest.mark.parametrize("is_stored", [True, False])
def test_a_dismissal_outlasts_a_new_name_new_evidence_and_another_quote(repo, is_stored):
    repo.answer(*[repo.finding()] * is_stored)
    repo.ok("factcheck", "--dismiss", "agents/scout.md:7", "--reason", "It is coming back", cwd=".claude")
    rename_scout(repo)
    repo.edit("AGENTS.md", "was removed", "is gone")
    repo.answer(read=["finder"])
    again = {"path": ".claude/agents/finder.md", "quote": "Every command needs a MediatR"}
    evidence = {"path": "AGENTS.md", "quote": "MediatR is gone."}
    assert repo.answer(repo.finding(**again, evidence=evidence), read=["finder"]).code == 0
    assert "It is coming back" in repo.read(".rolegen/factcheck/role-finder.jsonl")
