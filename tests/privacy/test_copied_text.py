"""Neither `render` nor `lint` copies a private file's text into a file that git would commit."""

import pytest
from support.rules import WHEN
from support.samples import needs_posix
from support.secrets import PRIVATE, SECRET, plant, staged_leaks

pytestmark = needs_posix
SPEC = f"version: 1\nroles:\n  a:\n    description: {WHEN}\n    write: none\n    KEYS\n"
STEPS = (
    "- Run the whole test suite first.\n- Check every changed file twice.\n- Log in to the staging server with PIN.\n"
)


@pytest.fixture
def repo(project):
    plant(project)
    project.commit()
    return project


@pytest.mark.parametrize("path", PRIVATE)
@pytest.mark.parametrize(
    "keys", ["prompt_file: PATH", "prompt: [Look., {file: PATH}]", "prompt: Look.\n    rules: [{embed: PATH}]"]
)
def test_a_private_file_is_not_rendered(repo, keys, path):
    repo.write("rolegen.yaml", SPEC.replace("KEYS", keys.replace("PATH", path)))
    result = repo.run("render")
    assert result.code == 2 and ("git ignores" in result.err or "outside the repository" in result.err)
    assert staged_leaks(repo) == []


def test_a_role_may_be_told_to_read_an_ignored_file(repo):
    result = repo.render(SPEC.replace("KEYS", "prompt: Look.\n    rules: secrets/notes.md#Notes"))
    assert "git ignores" not in result.err and staged_leaks(repo) == []


def test_an_ignored_spec_may_use_an_ignored_prompt(repo):
    repo.write(".git/info/exclude", "rolegen.yaml\n")
    repo.render(SPEC.replace("KEYS", "prompt_file: secrets/notes.md"))
    assert SECRET in repo.read(".claude/agents/a.md")


@pytest.mark.parametrize("is_ignored", [True, False])
def test_a_fix_and_a_baseline_take_nothing_from_an_ignored_guideline(repo, is_ignored):
    repo.write(".git/info/exclude", "CLAUDE.md\n" * is_ignored)
    repo.role(body=STEPS.replace("PIN", "1111"), description=WHEN)
    baselines = set()
    for pin in ("2222", "3333"):
        repo.write("CLAUDE.md", STEPS.replace("PIN", pin))
        repo.ok("lint", "--select", "checklist-drift", "--write-baseline")
        baselines.add(repo.read(".rolegen-baseline.json"))
    assert len(baselines) == (1 if is_ignored else 2) and "checklist-drift" in baselines.pop()
    (repo.root / ".rolegen-baseline.json").unlink()
    repo.run("lint", "--fix", "--unsafe-fixes")
    assert ("3333" in repo.read(".claude/agents/scout.md")) != is_ignored


@pytest.mark.parametrize("command", [["init"], ["import"], ["import", ".claude"]])
def test_an_ignored_role_is_imported_only_when_it_is_named(project, command):
    project.write(".gitignore", "mine.md\n")
    project.role("mine", "My private notes.")
    project.role("ours")
    project.commit()
    project.ok(*command)
    assert "ours" in project.read("rolegen.yaml") and "private" not in project.read("rolegen.yaml")
    project.ok("import", ".claude/agents/mine.md")
    assert "private" in project.read("rolegen.yaml")
