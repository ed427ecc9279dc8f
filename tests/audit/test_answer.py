"""The first line of the audit, and the few lines after it. tests/live compares the answers with the real clients."""

import pytest
from support.agents import act
from support.gating import COVERED
from support.records import record_conversation
from support.samples import DONE

SPEC = COVERED + "delegation: [AGENTS.md]\n"
SECOND = f"  security: {{kind: verifier, description: {DONE}, write: docs/security-*.md, prompt: Look for holes.}}\n"


def review(project, number, value="PASS"):
    project.write("src/a.py", f"A = {number}\n")
    act(project, "verifier", {f"docs/review-{number}.md": f"verdict: {value}\nchecked: src/a.py\n"})


@pytest.fixture
def gate(project):
    project.write("src/a.py", "")
    project.render(SPEC)
    project.commit()
    return project


@pytest.mark.parametrize("depth", [[], ["--depth=1"]])
def test_receipts_give_a_short_yes_in_a_fresh_clone(gate, depth):
    for number in range(3):
        review(gate, number)
        gate.commit()
    gate.git("clone", "-q", *depth, gate.root.as_uri(), "../clone")
    first, not_checked, *rest = gate.at(gate.root.parent / "clone").ok("audit").out.splitlines()
    assert first.startswith("Yes: `verifier` is being called: ") and len(rest) == 2
    assert ("shallow clone" in not_checked) if depth else ("it judged 3 of the last 3 merged changes" in first)
    assert not_checked.startswith("Not checked: recent conversations on Claude Code, Cursor and Codex (")


def test_advice_is_only_for_verbose(gate):
    short = gate.ok("audit").out
    assert short.startswith("Cannot tell: ") and "`rolegen audit --live`" in short
    assert "thread" not in short and "advice (thread-cap): " in gate.ok("audit", "--verbose").out


def test_a_verdict_without_a_receipt_is_no_evidence(gate):
    gate.write("src/a.py", "A = 1\n")
    gate.write("docs/review-a.md", "verdict: PASS\nchecked: src/a.py\n")
    gate.commit()
    assert gate.run("audit").out.startswith("Cannot tell: there are verdicts of `verifier`, but no receipt")


def test_each_verifier_has_its_own_answer_and_a_no_comes_first(gate):
    gate.render(SPEC.replace("  scout:", SECOND + "  scout:"))
    record_conversation(gate, 1, "verifier")
    answers = gate.ok("audit", "--format", "json").json["answers"]
    assert [(each["role"], each["answer"]) for each in answers] == [("verifier", "yes"), ("security", "unknown")]
    (gate.root / ".codex/agents/security.toml").unlink()
    first = gate.run("audit").out.partition("\n")[0]
    assert first.startswith("No: `security` cannot be called on Codex. ") and " Yes: `verifier` is being" in first


def test_a_fault_outweighs_earlier_receipts_and_another_problem_does_not(gate):
    review(gate, 1)
    gate.write(".claude/settings.local.json", '{"disableAllHooks": true}')
    result = gate.run("audit")
    assert result.code == 1 and result.out.startswith("Yes: ") and ". 1 problem to fix.\nfail guard" in result.out
    gate.write(".claude/settings.local.json", '{"permissions": {"deny": ["Agent"]}}')
    assert gate.run("audit").out.startswith("No: `verifier` cannot be called on Claude Code. ")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".claude/agents/old.md", f"---\nname: verifier\ndescription: {DONE}\ntools: Read\n---\nLook.\n"),
        (".claude/settings.local.json", "{"),
        (".rolegen/guard/run.py", "<<<<<<< HEAD\n"),
    ],
)
def test_a_fault_whose_effect_is_not_known_gives_no_yes(gate, path, text):
    review(gate, 1)
    gate.write(path, text)
    result = gate.run("audit")
    assert result.code == 1 and result.out.startswith("Cannot tell: `verifier` may not work on Claude Code")


@pytest.mark.parametrize(("guideline", "answer"), [("", "no"), ("Call the verifier when you are done.", "unknown")])
def test_a_title_for_a_description_is_a_no_unless_a_guideline_says_to_call_it(project, guideline, answer):
    project.role("verifier", "Reply with `verdict: PASS` or `verdict: FAIL`.", description="Code reviewer")
    project.write("CLAUDE.md", guideline)
    assert project.run("audit", "--format", "json").json["answers"][0]["answer"] == answer


def test_an_imported_verifier_may_write_its_verdict_through_its_shell(project):
    project.role("verifier", "Write only `docs/review-*.md`: `verdict: PASS` or `verdict: FAIL`.", "tools: Read, Bash")
    project.ok("import")
    project.ok("render")
    checks = project.ok("audit", "--format", "json").json["checks"]
    assert [check["status"] for check in checks if check["check"] == "verdict-writable"] == ["ok"]


def test_a_description_that_the_client_cannot_read_tells_it_nothing(project):
    prompt = "Reply with `verdict: PASS` or `verdict: FAIL`."
    project.role("verifier", prompt, "readonly: true", f">-\n  {DONE}", client="cursor")
    assert project.run("audit").out.startswith("No: the main agent is not told to call `verifier` on Cursor.")


@pytest.mark.parametrize(
    ("path", "text"),
    [("AGENTS.md", "Each module has one job.\n" * 1400), ("AGENTS.md", ""), ("CLAUDE.md", "# Ours\n")],
    ids=["too long", "no block", "hidden"],
)
def test_the_fix_for_a_block_that_is_not_read_works(gate, path, text):
    gate.render(SPEC.replace("[AGENTS.md]", "[AGENTS.md, CLAUDE.md]"))
    gate.write(path, text + gate.read(path) if len(text) > 100 else text)
    first, _, fix, *_ = gate.run("audit").out.splitlines()
    assert first.startswith("No: the main agent is not told") and fix.startswith("  fix: run `rolegen render`")
    gate.ok("render")
    gate.ok("audit")


@pytest.mark.parametrize("merge", ["--squash", "--no-ff"])
def test_a_verifier_that_replies_gives_a_yes_however_its_work_is_merged(project, merge):
    project.write("src/a.py", "")
    project.render(SPEC.replace("write: docs/review-*.md", "write: none"))
    base = project.commit()
    project.write("src/a.py", "A = 1\n")
    act(project, "verifier", reply="verdict: PASS\nchecked: src/a.py\n")
    work = project.commit()
    project.git("checkout", "-q", "--detach", base)
    project.git("merge", "-q", "--no-commit", merge, work)
    project.commit()
    assert project.ok("audit").out.startswith("Yes: `verifier` is being called: ")


def test_a_fault_in_the_spec_counts_only_on_the_client_that_has_it(gate):
    gate.edit("rolegen.yaml", "prompt: Check it.", "prompt: Check it.\n    codex: {model: sonnet}")
    checks = gate.run("audit", "--format", "json").json["checks"]
    assert [check["client"] for check in checks if (check["check"], check["status"]) == ("header", "fail")] == ["codex"]


@pytest.mark.parametrize("name", ["reviewer", "scout"])
def test_a_partial_clone_is_noted_only_if_the_verifier_needs_what_it_lacks(project, name):
    bodies = {"reviewer": "Review the change. End with `VERDICT: PASS` or `VERDICT: FAIL`.", "scout": "Look."}
    bodies[name] += " Check `price_of`."
    project.role("reviewer", bodies["reviewer"])
    project.role("scout", bodies["scout"], description="Use when a file must be found.")
    project.write("lib/price.py", "def price_of(): ...\n")
    project.commit()
    project.write("lib/price.py", "total = 0\n")
    project.commit()
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "-q", "--filter=blob:none", project.root.as_uri(), "../partial")
    shown = project.at(project.root.parent / "partial").run("audit").out
    assert "reviewer" in shown and ("lacks the contents" in shown) == (name == "reviewer")
