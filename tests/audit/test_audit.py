"""The audit's checks on a project's files: each way of breaking a gate fails the right check."""

import json
import shutil

import pytest
from support.agents import act
from support.samples import DONE, GATE

SPEC = GATE + "enforce: true\ndelegation: [AGENTS.md, CLAUDE.md]\n"
ROLE_FILE = ".claude/agents/verifier.md"
VERDICT = "docs/review-a.md"
PASS = "verdict: PASS\nchecked: src/a.py\n"
CHECKLIST = "- The build is green on CI.\n- Every flag is in the manual.\n- Start-up takes under 2 seconds.\n"


@pytest.fixture
def healthy(project):
    """A project with an enforced gate and one passing verdict."""
    project.write("src/a.py", "A = 1\n")
    project.render(SPEC)
    project.commit()
    act(project, "verifier", {VERDICT: PASS})
    return project


def audit(project, *args):
    """Run the audit, check that its exit code matches its results, and return the checks."""
    result = project.run("audit", "--format", "json", *args)
    checks = result.json["checks"]
    assert result.code == any(check["status"] == "fail" for check in checks)
    return checks


def deny(entry, file="settings.local.json"):
    """Return a function that adds a deny entry to a project's Claude Code settings."""
    return lambda p: p.write(f".claude/{file}", json.dumps({"permissions": {"deny": [entry]}}))


def replace_role_with_link(project):
    (project.root / ".codex/agents/verifier.toml").rename(project.root / "verifier.toml")
    (project.root / ".codex/agents/verifier.toml").symlink_to("../../verifier.toml")


def copy_outdated_checklist(project):
    project.write("CONTRIBUTING.md", CHECKLIST.replace("2", "1"))
    project.render(SPEC.replace("Check it.", json.dumps(CHECKLIST)))


# For each problem: a function that causes it, the client and check that must fail, and part of the check's detail.
PROBLEMS = {
    "verifier deleted": (lambda p: (p.root / ROLE_FILE).unlink(), "claude", "exists", "is missing"),
    "header broken": (lambda p: p.write(ROLE_FILE, "\n" + p.read(ROLE_FILE)), "claude", "loads", "line 1"),
    "title": (lambda p: p.render(SPEC.replace(DONE, "Code reviewer")), "cursor", "description", "not when to call"),
    "denied": (deny("Agent(verifier)"), "claude", "callable", "deny calling"),
    "verdict denied": (deny("Edit(docs/**)"), "claude", "verdict-writable", "settings forbid"),
    "agents disabled": (
        lambda p: p.write(".codex/config.toml", "[agents]\nenabled = false"),
        "codex",
        "callable",
        "off",
    ),
    "linked": (replace_role_with_link, "codex", "loads", "symbolic link"),
    "read-only": (
        lambda p: p.edit(".cursor/agents/verifier.md", "model: inherit", "readonly: true"),
        "cursor",
        "verdict-writable",
        "read-only",
    ),
    "hooks removed": (lambda p: p.write(".codex/hooks.json", "{}"), "codex", "guard", "hooks are missing"),
    "hooks disabled": (
        lambda p: p.write(".claude/settings.local.json", '{"disableAllHooks": true}'),
        "claude",
        "guard",
        "disableAllHooks",
    ),
    "guard deleted": (lambda p: shutil.rmtree(p.root / ".rolegen/guard"), "claude", "guard", "is missing"),
    "zones stale": (lambda p: p.edit("rolegen.yaml", "src/**", "lib/**"), "codex", "guard", "out of date"),
    "block removed": (
        lambda p: p.write("AGENTS.md", "# Ours\n"),
        "codex",
        "delegation",
        "is missing, or does not name it",
    ),
    "forged": (lambda p: p.write("docs/review-b.md", PASS), "all", "authorship", "docs/review-b.md"),
    "altered": (lambda p: p.write(VERDICT, PASS + "Fine.\n"), "all", "authorship", VERDICT),
    "drifted": (copy_outdated_checklist, "claude", "checklists", "differs in a number"),
}


@pytest.mark.parametrize("name", PROBLEMS)
def test_each_problem_fails_only_its_own_check(healthy, name):
    damage, client, check, detail = PROBLEMS[name]
    assert [row for row in audit(healthy) if row["status"] == "fail"] == []
    damage(healthy)
    failed = [row for row in audit(healthy) if row["status"] == "fail"]
    (row,) = [row for row in failed if (row["client"], row["check"]) == (client, check)]
    assert detail in row["detail"] and row["help"]
    effect = "verdict-writable" if name == "guard deleted" else "current"
    assert {other["check"] for other in failed} <= {check, effect}


def test_the_record_check_counts_verdicts_that_did_not_pass(healthy):
    def record():
        return next((row["status"], row["detail"]) for row in audit(healthy) if row["check"] == "record")

    assert record() == ("ok", "1 of 1 verdict passed")
    act(healthy, "verifier", {VERDICT: "verdict: FAIL\n"})
    assert record() == ("ok", "1 of 2 verdicts did not pass")
    shutil.rmtree(healthy.root / ".rolegen/receipts")
    assert record() == ("ok", "1 of 1 verdict did not pass")


def test_a_verdict_from_before_the_guard_does_not_fail_authorship(project):
    project.write(VERDICT, PASS)
    project.commit()
    project.render(SPEC)
    project.commit()
    assert [row["status"] for row in audit(project) if row["check"] == "authorship"] == ["unknown"]


def test_without_a_spec_zone_and_guard_are_unknown(project):
    project.role("verifier", "Write only `docs/review-*.md`: `verdict: PASS` or `verdict: FAIL`.", "tools: Read, Write")
    statuses = {row["check"]: row["status"] for row in audit(project)}
    assert (statuses["verdict-writable"], statuses["zone"], statuses["guard"]) == ("ok", "unknown", "unknown")
    assert "`docs/review-*.md`" in project.ok("audit", "--format", "markdown").out
    assert "verdict-writable" in project.ok("audit", "--verbose").out


def test_live_and_sample_work_checks_are_unknown_if_the_client_is_not_installed(healthy, monkeypatch):
    monkeypatch.setenv("PATH", str(healthy.root))
    rows = [row for row in audit(healthy, "--live", "--ducks") if row["check"] in ("spawned", "duck-clean")]
    assert [row["status"] for row in rows] == ["unknown"] * 4


def test_roles_for_a_client_that_is_not_a_target_do_not_fail_a_healthy_gate(healthy):
    healthy.write(".github/agents/docs.agent.md", "---\ndescription: Use to write docs.\n---\nWrite.\n")
    assert "Not checked: a verifier on Copilot CLI (none of" in healthy.ok("audit").out
