import pytest
from support.rules import WHEN, reported
from support.samples import DONE

RULE = "missing-verdict-format"
VAGUE = "Check the work and say what you think."
EXACT = "Reply `verdict: PASS` or `verdict: FAIL` first."


def missing_format(path=".claude/agents/verifier.md", line=6, name="verifier"):
    return (path, line, "warning", f"`{name}` is not told the format of its verdict")


def write_spec(project, *keys):
    """Write a spec with one verifier. Its prompt is on line 5, and `keys` follow it."""
    lines = ["version: 1", "roles:", "  verifier:", f"    description: {DONE}", f"    prompt: {VAGUE}"]
    project.write("rolegen.yaml", "\n".join([*lines, *(f"    {key}" for key in keys), ""]))


@pytest.mark.parametrize("prompt", [VAGUE, "Проверь работу и скажи мнение."])
def test_a_verifier_with_no_format_is_reported_at_its_prompt(project, prompt):
    project.role("verifier", prompt)
    assert reported(project, RULE) == [missing_format()]


def test_a_role_that_checks_finished_work_is_a_verifier_whatever_its_name(project):
    project.role("closer", VAGUE, description=DONE)
    assert reported(project, RULE) == [missing_format(".claude/agents/closer.md", name="closer")]


@pytest.mark.parametrize(
    "prompt",
    [
        EXACT,
        "Check the work. End with APPROVED or REJECTED.",
        'Check the work. Return JSON: {"verdict": "ok"}.',
        "Проверь работу. Ответь ПРИНЯТО или ОТКЛОНЕНО.",
    ],
)
def test_a_prompt_that_gives_the_format_is_not_reported(project, prompt):
    project.role("verifier", prompt)
    assert reported(project, RULE) == []


def test_a_reviewer_that_is_not_a_verifier_needs_no_format(project):
    project.role("reviewer", VAGUE, description=WHEN)
    assert reported(project, RULE) == []


def test_a_prompt_in_an_unsupported_language_is_not_reported(project):
    project.role("verifier", "작업을 확인하고 의견을 말하세요.")
    assert reported(project, RULE) == []


def test_a_role_with_skills_is_not_reported(project):
    project.role("verifier", VAGUE, header="tools: Read\nskills: [verdicts]")
    assert reported(project, RULE) == []


@pytest.mark.parametrize(("document", "expected"), [(EXACT, []), ("Be thorough.", [missing_format()])])
def test_a_file_that_the_role_reads_counts_only_if_it_gives_the_format(project, document, expected):
    project.write("docs/checks.md", document + "\n")
    project.role("verifier", "Read `docs/checks.md`. Then check the work.")
    assert reported(project, RULE) == expected


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (["kind: verifier", "write: none"], []),
        (["kind: verifier", "write: docs/review-*.md"], []),
        (["kind: reader", "write: none"], []),
        (["kind: verifier", "write: none", "verdict: none"], [missing_format("rolegen.yaml", 5)]),
        (["write: none"], [missing_format("rolegen.yaml", 5)]),
    ],
)
def test_a_verifier_in_a_spec_is_reported_unless_render_adds_the_format(project, keys, expected):
    write_spec(project, *keys)
    assert reported(project, RULE) == expected


def test_a_verifier_with_two_globs_and_no_verdict_file_is_an_error(project):
    write_spec(project, "kind: verifier", "write: [docs/a-*.md, docs/b-*.md]")
    findings = [(found["path"], found["line"], found["severity"]) for found in project.findings(RULE)]
    assert findings == [("rolegen.yaml", 7, "error")]
