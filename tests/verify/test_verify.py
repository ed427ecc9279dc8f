"""`rolegen verify`: the checks of layer 1, a reviewer's answer, the choice of reviewer, and merging."""

import json
import os
import shutil
import sys

import pytest
from support.samples import needs_posix

from rolegen.agents import process
from rolegen.agents.verify import review
from rolegen.agents.verify.findings import VerifyFinding, merge
from rolegen.core.findings import Refusal
from rolegen.project.load import whole_project

PLAN = "# Plan\n\nChange `src/a.py`, and add `src/b.py` (new).\n\n- AC-1: Dates parse.\n  Verify: `make test`\n"


def verify(project, text, *args):
    """Verify a plan with this text, check that the exit code matches the verdict, and return the report."""
    project.write("src/a.py", "A = 1\n")
    result = project.run("verify", project.write("plan.md", text), "--format", "json", *args)
    assert result.code == (result.json["verdict"] != "PASS")
    return result.json


@pytest.mark.parametrize(
    ("extra_text", "verdict", "sources"),
    [
        ("", "PASS", []),
        ("- AC-2: Даты.\n  Проверка:\n  ```sh\n  make ru\n  ```\n\nAC-1 comes first.\n", "PASS", []),
        ("- AC-2: Times parse.\n- AC-3: Zones. Verify: `make z`\n", "BLOCKED", ["criteria"]),
        ("- AC-2: Times parse. Verify: by eye\n", "BLOCKED", ["criteria"]),
        ("\nSee `src/gone.py`.\n", "CONDITIONAL", ["paths"]),
        ("\nAdd a new function to `src/gone.py`.\n", "CONDITIONAL", ["paths"]),
        ("\nChange `src/gone.py`, and create `src/c.py` and `src/d.py`.\n", "CONDITIONAL", ["paths"]),
        ("\n## Новые файлы\n- `src/c.py`\n## Other\n- [NEW] `src/d.py`\n- `src/e.py` — new file\n", "PASS", []),
        ("\nlevel: L3\n", "BLOCKED", ["expectations"]),
        ("\nlevel: L3\n## Expectations\n- [x] It is fast.\n", "PASS", []),
        ("\nуровень: L4\n## Ожидания\n- [ ] Быстро: BLOCKED\n", "BLOCKED", ["expectations"]),
    ],
)
def test_layer_1_checks_criteria_paths_and_expectations(project, extra_text, verdict, sources):
    report = verify(project, PLAN + extra_text, "--floor-only")
    assert (report["verdict"], [finding["source"] for finding in report["findings"]]) == (verdict, sources)


@pytest.mark.parametrize("text", ["", "# Plan\n\nKeep the cache for a day.\n", "Create `src/new.py`.\n"])
def test_a_run_that_checked_nothing_does_not_pass(project, text):
    project.write("go.sh", "#!/bin/sh\ntrue\n")
    report = verify(project, text, "--floor-only")
    assert report["verdict"] == "CONDITIONAL"
    assert [layer["detail"] for layer in report["layers"][:3]] == ["nothing to check"] * 3


def test_shellcheck_runs_or_is_reported_as_skipped(project, monkeypatch):
    project.write("bin/go", "#!/bin/sh\nif [ 1 ]\n")
    if shutil.which("shellcheck"):
        assert verify(project, PLAN, "--floor-only")["findings"][0]["file"] == "bin/go"
    monkeypatch.setenv("PATH", str(project.root))
    assert [layer["status"] for layer in verify(project, PLAN, "--floor-only")["layers"]][3] == "skipped"


def test_each_run_adds_a_read_only_record(project):
    records = {project.root / verify(project, PLAN, "--floor-only")["record"] for _ in range(2)}
    assert len(records) == 2
    for path in records:
        assert path.stat().st_mode & 0o222 == 0
        assert json.loads(path.read_text())["verdict"] == "PASS"


def peer(project, answer):
    """Return the command of a reviewer that prints `answer`, and creates the file `ran` to show that it ran."""
    project.write("peer.py", f"open({str(project.root / 'ran')!r}, 'w').close(); print({answer!r})")
    return f'"{sys.executable}" peer.py'


def finding(evidence, **more):
    return {"file": "plan.md", "line": 1, "severity": "high", "category": "correctness", "evidence": evidence} | more


@needs_posix
@pytest.mark.parametrize(
    ("answer", "status", "lines"),
    [
        (
            "Here:\n```json\n" + json.dumps({"findings": [finding("Dates  parse."), finding("never said")]}) + "\n```",
            "ran",
            [5],
        ),
        (json.dumps({"findings": [finding(""), finding("root:", file="/etc/passwd")]}), "failed", []),
        (json.dumps(finding("Verify: make test")) + "\n" + json.dumps(finding("Plan", line=5)), "ran", [1, 6]),
        (json.dumps({"findings": [finding("Plan"), finding("Dates")]}, indent=1)[:-30], "failed", []),
        ('{"findings": ["Dates parse."]}', "failed", []),
        ('{"findings": []}', "failed", []),
        ("Looks good to me.", "failed", []),
        ("", "failed", []),
    ],
)
def test_only_findings_with_a_real_quote_are_kept_and_an_empty_answer_fails(
    project, monkeypatch, answer, status, lines
):
    monkeypatch.setenv("PATH", str(project.root))
    report = verify(project, PLAN, "--peer-provider", peer(project, answer))
    assert report["layers"][4]["status"] == status and report["verdict"] != "PASS"
    assert [found["line"] for found in report["findings"]] == lines


@needs_posix
def test_a_projects_command_needs_consent_and_is_not_run_after_a_high_finding_in_layer_1(project, monkeypatch):
    monkeypatch.setenv("PATH", str(project.root))
    project.write("rolegen.yaml", json.dumps({"verify": {"peer_provider": peer(project, "")}}))
    result = project.run("verify", project.write("plan.md", "A plan."))
    assert result.code == 2 and "needs your consent" in result.err
    verify(project, PLAN + "- AC-2: More.\n", "--allow-project-command")
    assert not (project.root / "ran").exists()
    verify(project, PLAN, "--allow-project-command")
    assert (project.root / "ran").exists()


def chosen(project, monkeypatch, flag="", spec="", config="", inside="", installed="claude codex", agrees=False):
    """Return the peer and the panel's client, in a project whose only role is for Claude Code."""
    project.role()
    if spec:
        project.write("rolegen.yaml", f"version: 1\n{spec}")
    project.write(os.path.join(os.environ["XDG_CONFIG_HOME"], "rolegen/config.yaml"), config or "{}")
    for driver in review.DRIVERS.values():
        monkeypatch.delenv(driver.inside_variable, raising=False)
    if inside:
        monkeypatch.setenv(inside, "1")
    monkeypatch.setattr(process, "locate", lambda name: name if name in installed.split() else None)
    peer, panel = review.choose_reviewers(whole_project(project.workspace), flag, False, lambda question: agrees)
    return peer and ":".join(filter(None, (peer.runner.name, peer.model))), panel and panel.name


FOR_BOTH = "roles: {a: {description: Use when a fails., write: none, prompt: p}}\n"


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ({}, ("claude", "claude")),
        ({"agrees": True}, ("codex", "claude")),
        ({"flag": "codex:a", "spec": "verify: {peer_provider: claude}"}, ("codex:a", "claude")),
        ({"spec": FOR_BOTH + "verify: {peer_provider: codex}", "config": "peer_provider: claude"}, ("codex", "claude")),
        ({"spec": "verify: {peer_provider: codex}", "agrees": True}, ("codex", "claude")),
        ({"config": "peer_command: [ask, -q]"}, ("a command", "claude")),
        ({"config": "peer_provider: gemini", "installed": "gemini"}, ("gemini", "gemini")),
        ({"config": "peer_model: {claude: b}"}, ("claude:b", "claude")),
        ({"config": "author: codex"}, ("codex", "codex")),
        ({"inside": "CODEX_THREAD_ID"}, ("codex", "codex")),
        ({"installed": "codex"}, (None, None)),
        ({"spec": "verify: {author: codex}"}, (None, None)),
        ({"spec": FOR_BOTH, "inside": "CLAUDECODE"}, ("claude", "claude")),
        ({"spec": FOR_BOTH, "inside": "CLAUDECODE", "installed": "codex"}, (None, None)),
    ],
)
def test_only_a_client_that_the_user_chose_reviews(project, monkeypatch, case, expected):
    assert chosen(project, monkeypatch, **case) == expected


def test_a_client_that_only_the_spec_names_needs_consent(project, monkeypatch):
    with pytest.raises(Refusal):
        chosen(project, monkeypatch, spec="verify: {peer_provider: codex}")


def test_of_two_duplicate_findings_that_of_the_earlier_layer_is_kept():
    def make_finding(layer, criterion, category="safety"):
        return VerifyFinding(layer, "x", "plan.md", layer, (criterion,), "low", category, "", "")

    findings = [
        make_finding(3, "AC-1"),
        make_finding(2, "AC-1"),
        make_finding(3, "AC-2"),
        make_finding(3, "AC-1", "completeness"),
    ]
    assert merge(findings) == findings[1:]
