"""The rule for what may be sent or committed, and its use by `factcheck`, `verify` and `audit`."""

import json

import pytest
from support.linting import SCOUT
from support.rules import WHEN
from support.samples import GATE, needs_posix
from support.secrets import PRIVATE, SECRET, TEXT, plant, staged_leaks, stand_in

pytestmark = needs_posix


@pytest.fixture
def repo(project):
    plant(project)
    project.role(body="Read the logs on Heroku.\nSee `.env`, `docs/to-ignored.md` and `.env2`.", description=WHEN)
    project.write("docs/plan.md", "# Plan\n\n- AC-1: Dates parse. Verify: `true`\n")
    project.commit()
    return project


@pytest.mark.parametrize("has_git", [True, False])
def test_which_files_are_public(project, has_git):
    plant(project)
    project.write("lib/a.py", "1")
    (project.root / "docs/lib").symlink_to("../lib")
    (project.root / "docs/loop").symlink_to("loop")
    if has_git:
        project.git("init", "-q")
    assert project.workspace.public_files() == [".gitignore", "AGENTS.md", "docs/lib/a.py", "lib/a.py"]
    assert not any(map(project.workspace.is_public, (*PRIVATE, "../outside/notes.md", "/etc/hostname", "lib", "")))
    assert project.workspace.at("lib").is_public("../AGENTS.md") == has_git


def test_a_tracked_file_is_public_and_a_nested_repository_has_its_own_rules(repo):
    repo.git("add", "-f", "secrets/notes.md")
    repo.write(".git/info/exclude", "mine.md\n")
    repo.write("mine.md", TEXT)
    nested = repo.at(repo.root / "vendor")
    for path, text in ((".gitignore", "key\n"), ("key", TEXT), ("a.py", "1")):
        nested.write(path, text)
    nested.commit()
    public = set(repo.workspace.public_files())
    assert {"secrets/notes.md", "docs/to-ignored.md", "vendor/a.py"} <= public
    assert public.isdisjoint(("mine.md", "vendor/key", ".git/config"))


@pytest.mark.parametrize("path", ["CLAUDE.md", "package.json", ".claude/agents/mine.md", ".claude/rules/a.md"])
@pytest.mark.parametrize("target", ["secrets/x", "../outside/x"])
def test_the_brief_has_no_private_file(repo, path, target):
    role = f"---\nname: mine\ndescription: {WHEN}\n---\n{TEXT}"
    private = repo.write(target, json.dumps({"scripts": {SECRET: "x"}}) if path == "package.json" else role)
    (repo.root / path).parent.mkdir(exist_ok=True)
    (repo.root / path).symlink_to(private)
    repo.write(".git/info/exclude", ".env23\n")
    repo.write(".env23", "")
    result = repo.ok("factcheck", "--brief")
    assert "We deploy to Fly." in result.out and SECRET not in result.out and ".env23" not in result.out
    assert "secrets/notes.md is left out" in result.err


def test_the_brief_has_no_role_of_an_ignored_spec_and_no_private_prompt_file(repo):
    repo.write(".git/info/exclude", "rolegen.yaml\n")
    repo.write("rolegen.yaml", GATE.replace("Check it.", SECRET))
    repo.write(".codex/agents/a.toml", "name = 'a'\ndescription = 'd'\nmodel_instructions_file = '../../.env'\n")
    assert SECRET not in repo.ok("factcheck", "--brief").out


@pytest.mark.parametrize("path", [*PRIVATE, "draft.txt"])
def test_evidence_from_a_private_or_untracked_file_is_not_stored(repo, path):
    repo.write("draft.txt", TEXT)
    finding = {"path": SCOUT, "quote": "on Heroku", "why": "No.", "evidence": {"path": path, "quote": SECRET}}
    reply = repo.write("../reply", json.dumps(finding) + '{"read": ["scout"]}')
    assert "0 findings kept, 1 dropped" in repo.run("factcheck", "--answers", reply).err
    (repo.root / "draft.txt").unlink()
    assert staged_leaks(repo) == []


def test_a_stored_reading_has_no_digest_of_a_private_file(repo):
    repo.ok("factcheck", "--answers", repo.write("../reply", '{"read": ["scout"]}'))
    repo.write("secrets/notes.md", "Another password.\n")
    assert "No role is due" in repo.ok("factcheck", "--dry-run").out
    assert "no role has changed since its fact check" in repo.run("audit", "--verbose").out


@pytest.mark.parametrize("path", [*PRIVATE, "../outside/notes.md"])
def test_verify_sends_no_private_artifact_and_keeps_no_quote_of_one(repo, monkeypatch, path):
    answer = json.dumps({"findings": [{"file": path, "evidence": SECRET}]})
    search_path, log = stand_in(repo, "claude", f"cat {repo.write('../answer', answer)}")
    monkeypatch.setenv("PATH", search_path)
    result = repo.run("verify", path)
    assert result.code == 2 and "is not sent to a model" in result.err and not log.exists()
    assert repo.run("verify", path, "--floor-only").code == 1
    assert repo.run("verify", "docs/plan.md", "--format", "json").json["findings"] == []


def test_a_peer_command_runs_in_the_copy_and_no_record_of_it_is_committed(repo, monkeypatch):
    search_path, log = stand_in(repo, "ask")
    monkeypatch.setenv("PATH", search_path)
    repo.write("../config/rolegen/config.yaml", "peer_command: [env, KEY=sk-personal, ask]\n")
    draft = repo.write("offer-from-acme.md", "A plan.\n")
    report = repo.run("verify", draft, "--format", "json")
    draft.unlink()
    assert "We deploy to Fly." in log.read_text() and SECRET not in log.read_text()
    assert "sk-personal" not in report.out + report.err and staged_leaks(repo, "sk-personal", "acme") == []


def test_sample_work_has_no_private_file(repo, monkeypatch):
    search_path, log = stand_in(repo, "claude")
    monkeypatch.setenv("PATH", search_path)
    for sample in ("broken", "clean"):
        repo.write(f"ducks/{sample}/task.md", "Count the pages.\n")
        repo.write(f"ducks/{sample}/.env", TEXT)
        (repo.root / f"ducks/{sample}/link.md").symlink_to("../../../outside/notes.md")
    repo.render(GATE.replace("scout", "finder") + "gate: {ducks: ducks}\n")
    repo.run("audit", "--ducks")
    repo.run("audit", "--duck-dir", "ducks")
    assert log.read_text().count("project/task.md:Count the pages.") == 4 and SECRET not in log.read_text()


@pytest.mark.parametrize("is_rendered", [True, False])
def test_an_ignored_role_is_copied_only_if_it_was_rendered_from_a_public_spec(project, monkeypatch, is_rendered):
    search_path, log = stand_in(project, "claude")
    monkeypatch.setenv("PATH", search_path)
    project.write(".gitignore", ".claude/\n")
    project.render(GATE + "targets: claude\n")
    project.commit()
    if not is_rendered:
        project.edit(".claude/agents/verifier.md", "Check it.", SECRET)
    checks = project.run("audit", "--live", "--ducks", "--routing", "--runs", "1", "--format", "json").json["checks"]
    left_out = {check["check"] for check in checks if "is not copied" in check["detail"]}
    assert {"spawned", "duck-clean", "routing"} <= left_out if not is_rendered else not left_out
    assert ("agents/verifier.md" in log.read_text()) == is_rendered and SECRET not in log.read_text()
