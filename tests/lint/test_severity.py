"""A finding is a warning where it does harm, and an error only with proof."""

import pytest
from support.rules import WHEN


def severities(project, rule):
    return [found["severity"] for found in project.findings(rule)]


@pytest.mark.parametrize(
    ("name", "path", "text", "expected"),
    [
        ("log-reader", ".claude/commands/triage.md", "Have log-reader look first.", None),
        ("log-reader", ".claude/skills/triage/SKILL.md", "Spawn `plugin:log-reader`.", None),
        ("log-reader", ".github/workflows/nightly.yml", "run: claude --agent log-reader", None),
        ("log-reader", "AGENTS.md", "After a failure, call log-reader.", None),
        (
            "log-reader",
            ".claude/agents/lead.md",
            f"---\nname: lead\ndescription: {WHEN}\n---\nDelegate to log-reader.",
            None,
        ),
        ("builder", "AGENTS.md", "Use the `builder` for features.", None),
        ("builder", "AGENTS.md", "Hand features to the builder agent.", None),
        ("builder", "AGENTS.md", "We use the builder pattern.", "warning"),
        ("log-reader", "AGENTS.md", "Call log-reader-v2.", "warning"),
        ("log-reader", "AGENTS.md", "| Logs | @agent-log-reader |", None),
        ("log-reader", "AGENTS.md", "See `services/log-reader/main.go`.", "warning"),
        ("log-reader", "README.md", "Our roles: `log-reader`.", "note"),
        ("log-reader", ".claude/agents/README.md", "Our roles: `log-reader`.", "warning"),
        ("builder", "README.md", "Use builder to add a feature.", "note"),
        ("verifier", "README.md", "", "warning"),
    ],
)
def test_a_title_is_fine_if_something_calls_the_role_by_name(project, name, path, text, expected):
    project.role(name, description="Log expert")
    project.write(path, text)
    assert severities(project, "title-description") == ([expected] if expected else [])


def test_the_delegation_block_does_not_excuse_a_title(project):
    role = "{kind: verifier, description: Code reviewer, write: none, prompt: Check it.}"
    project.write("rolegen.yaml", f"version: 1\ndelegation: AGENTS.md\nroles:\n  verifier: {role}\n")
    project.ok("render")
    assert severities(project, "title-description") == ["error"]


@pytest.mark.parametrize(
    ("name", "body", "expected"),
    [
        ("developer", "Tidy the imports.", "note"),
        ("reviewer", "Look at the diff.", "warning"),
        ("release-planner", "List the steps.", "warning"),
        ("researcher", "Find out why.", "warning"),
        ("reviewer", "Look at the diff. On request, apply small corrections.", "note"),
        ("reviewer", "Never write to `vendor/`.", "warning"),
        ("reviewer", "Look at the diff, then fix the problems.", "note"),
        ("reviewer", "4. **Write findings.** Write `<folder>/findings.json` using the schema.", "note"),
        ("reviewer", "When you are done, your findings get written to `out/review.md`.", "note"),
        ("reviewer", "## Your Scope\n\nYou maintain:\n- **`docs/`** — guides", "note"),
    ],
)
def test_a_missing_zone_is_a_warning_for_a_role_that_should_write_little(project, name, body, expected):
    project.role(name, body, "tools: Read, Write", WHEN)
    assert severities(project, "missing-write-scope") == [expected]


@pytest.mark.parametrize(
    ("client", "line", "expected"),
    [
        ("claude", "modle: opus", "warning"),
        ("claude", "temperature: 0.2", "warning"),
        ("claude", "when_to_use: always", "warning"),
        ("claude", "category: data", "note"),
        ("claude", "version: 1.2.0", "note"),
        ("claude", "mode: subagent", "note"),
        ("cursor", "lastReviewed: 2024-03-22", "note"),
    ],
)
def test_an_unknown_key_is_a_warning_if_it_looks_like_a_mistake(project, client, line, expected):
    project.role(header=line, client=client)
    assert severities(project, "unknown-key") == [expected]


def test_advice_to_keep_a_setting_is_a_note(project):
    text = f"name = 'a'\ndescription = '{WHEN}'\nsandbox_mode = 'read-only'\ndeveloper_instructions = 'Look.'\n"
    project.write(".codex/agents/a.toml", text)
    assert severities(project, "ineffective-restriction") == ["note"]


@pytest.mark.parametrize(
    "body", ["- **Verdict** — ready / not ready", "## Output\nEXPLOITABLE, or safe.", "Give a verdict."]
)
def test_a_verdict_in_other_words_is_a_note(project, body):
    project.role("verifier", body)
    assert severities(project, "missing-verdict-format") == ["note"]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (
            "Reject a database model with more than 20 fields.",
            "Reject a database model with more than 50 fields.",
            "warning",
        ),
        ("Each tool must answer within 2 seconds.", "Each tool must answer within 9 seconds.", "warning"),
        (
            "Findings go back to the calling agent at once.",
            "Findings go back to the calling conversation at once.",
            "note",
        ),
    ],
)
def test_twins_that_differ_in_a_fact_are_a_warning(project, first, second, expected):
    project.role(body=first)
    project.role(body=second, header="", client="cursor")
    assert severities(project, "twin-drift") == [expected]


@pytest.mark.parametrize(("name", "expected"), [("triage", "error"), ("_shared", "note"), ("DEV_COMMON", "note")])
def test_shared_text_with_no_header_is_a_note(project, name, expected):
    project.write(f".claude/agents/{name}.md", "Find the first error.\n")
    assert severities(project, "unloadable-role") == [expected]


@pytest.mark.parametrize(("rule", "code"), [("broken-reference", 1), ("stale-reference", 1), ("unknown-key", 0)])
def test_the_severity_of_either_rule_applies_to_a_fault_that_both_report(project, rule, code):
    project.role(body="Read `lib/guide.md` before you start.", description=WHEN)
    project.write("lib/guide.md", "Guide")
    project.write("rolegen.yaml", f"lint: {{severity: {{{rule}: error}}, fail_on: error}}")
    project.commit()
    project.git("rm", "lib/guide.md")
    project.commit()
    assert project.run("lint").code == code
