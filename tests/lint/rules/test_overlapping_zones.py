import pytest
from support.rules import reported

RULE = "overlapping-zones"
# The `write` of the role `subject` is on line 10.
SPEC = """\
version: 1
roles:
  builder:
    description: Use when a task is ready to be built.
    write: [engine/**, docs/**]
    prompt: Build it.
  subject:
    kind: {kind}
    description: Use when work is claimed done.
    write: {write}
    prompt: Do it.
"""


def write_verifier(project, write, verdict="reviews/*.md"):
    project.write("rolegen.yaml", SPEC.format(kind="verifier", write=write) + f"    verdict: {{file: '{verdict}'}}\n")


def overlap(glob, covered="the work that it checks", name="subject", path="rolegen.yaml", line=10):
    return (path, line, "warning", f"`{name}` may write `{glob}`, which includes {covered}")


@pytest.mark.parametrize(
    ("write", "glob"),
    [
        ("[reviews/*.md, src/**]", "src/**"),
        ("[reviews/*.md, tests/test_*.py]", "tests/test_*.py"),
        ("[reviews/*.md, engine/**]", "engine/**"),
        ("[reviews/*.md, lib/**, src/**]", "lib/**"),
        ("anywhere", "**"),
    ],
)
def test_a_verifier_that_may_write_code_is_reported_for_its_first_such_glob(project, write, glob):
    write_verifier(project, write)
    assert reported(project, RULE) == [overlap(glob)]


@pytest.mark.parametrize(
    ("write", "verdict"),
    [
        ("reviews/*.md", "reviews/*.md"),
        ("docs/review-*.md", "docs/review-*.md"),  # inside the executor's zone
        ("[reviews/*.md, tests/results/*.json]", "reviews/*.md"),
        ("tests/verdicts/*.yaml", "tests/verdicts/*.yaml"),
        ("[reviews/*.md, scratch/**]", "reviews/*.md"),
    ],
)
def test_a_verifier_may_write_verdicts_reports_and_unrelated_folders(project, write, verdict):
    write_verifier(project, write, verdict)
    assert reported(project, RULE) == []


@pytest.mark.parametrize(
    ("kind", "write", "expected"),
    [
        ("coordinator", "[journal.md, engine/**]", [overlap("engine/**", "the project's code")]),
        ("coordinator", "anywhere", [overlap("**", "the project's code")]),
        ("coordinator", "journal.md", []),
        ("executor", "[engine/**, src/**]", []),
    ],
)
def test_a_coordinator_may_not_write_code_but_a_second_executor_may(project, kind, write, expected):
    project.write("rolegen.yaml", SPEC.format(kind=kind, write=write))
    assert reported(project, RULE) == expected


@pytest.mark.parametrize(
    ("name", "covered"), [("verifier", "the work that it checks"), ("orchestrator", "the project's code")]
)
def test_a_handwritten_role_is_reported_at_the_path_in_its_prompt(project, name, covered):
    project.role(name, "Look at the task.\nChange only files under `src/`.", "tools: Read, Edit")
    assert reported(project, RULE) == [overlap("src/", covered, name, f".claude/agents/{name}.md", line=7)]


@pytest.mark.parametrize(
    ("name", "prompt", "header"),
    [
        ("verifier", "Write only `reviews/latest.md`.", "tools: Read, Edit"),
        ("verifier", "Read `src/`. Write only `reviews/latest.md`.", "tools: Read, Edit"),
        ("verifier", "Change only files under `src/`.", "tools: Read"),
        ("builder", "Change only files under `src/`.", "tools: Read, Edit"),
    ],
)
def test_a_handwritten_role_is_not_reported_unless_it_is_a_verifier_that_can_edit_code(project, name, prompt, header):
    project.role(name, prompt, header)
    assert reported(project, RULE) == []


@pytest.mark.parametrize(
    ("second", "expected"), [("reviews/ui-*.md", [("rolegen.yaml", 15, "error")]), ("audits/*.md", [])]
)
def test_overlapping_verdict_files_are_an_error(project, second, expected):
    other = f"  other:\n    kind: verifier\n    description: Use when a page is done.\n    write: {second}\n"
    project.write("rolegen.yaml", SPEC.format(kind="verifier", write="reviews/*.md") + other + "    prompt: Look.\n")
    assert [(found["path"], found["line"], found["severity"]) for found in project.findings(RULE)] == expected
