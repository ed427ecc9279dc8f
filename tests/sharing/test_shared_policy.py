"""`add --policy`, `update --check`, and what `list` says about shared roles."""

import json
import shutil

import pytest
from support.sharing import adopt, policy_library, publish

COPY = ".rolegen/shared/team.yaml"


@pytest.fixture
def library(project):
    return policy_library(project)


def rendered_gate(project):
    return json.loads(project.read(".rolegen/zones.json"))["gate"]


def loosenings(project):
    return [line.partition("LOOSER: ")[2] for line in project.ok("update").out.splitlines() if "LOOSER" in line]


def test_the_policy_is_taken_only_on_request(project, library):
    project.ok("add", library.root, "--role", "verifier")
    project.ok("render")
    assert "covers" not in project.read(COPY) and "policy:" not in project.read(COPY) + project.read("rolegen.yaml")
    assert not (project.root / ".rolegen/guard").exists()
    output = project.ok("add", library.root, "--policy").out
    assert "LOOSER" not in output and "delegation block to `AGENTS.md`" in output
    project.ok("render")
    assert rendered_gate(project)["covers"] == ["src/**", "lib/**"] and "verifier" in project.read("AGENTS.md")
    assert "scout" not in project.read(COPY) and "Already up to date" in project.ok("update").out


def test_local_values_win_key_by_key(project, library):
    adopt(project, library.root, "roles: {}\ndelegation: []\ngate: {covers: src/**}\n")
    assert rendered_gate(project)["covers"] == ["src/**"] and rendered_gate(project)["on_stop"] == ["verifier"]
    assert not (project.root / "AGENTS.md").exists()
    publish(library, "[src/**, lib/**]", "[lib/**]")
    output = project.ok("update").out
    assert "LOOSER" not in output and "your spec overrides delegation, gate.covers" in output


def test_a_policy_that_is_switched_on_by_hand_needs_an_update(project, library):
    project.ok("add", library.root)
    project.edit("rolegen.yaml", "    commit:", "    policy: true\n    commit:")
    error = project.run("render").err
    assert "rolegen.yaml:" in error and "without the policy" in error and "rolegen update team" in error
    project.ok("update")
    project.ok("render")


def test_only_one_repository_supplies_the_policy(project, library):
    project.ok("add", library.root, "--policy")
    other = project.at(project.root.with_name("other"))
    other.write("rolegen.yaml", "lint: {fail_on: note}\n")
    other.commit()
    assert "already comes from `team`" in project.run("add", other.root, "--policy").err


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("[src/**, lib/**]", "[src/**]", ["`gate.covers` no longer has `lib/**`"]),
        ("[src/**, lib/**]", '["**"]', []),
        ("on_stop: true", "on_stop: false", ["`gate.on_stop` is turned off"]),
        ("[AGENTS.md, CLAUDE.md]", "[AGENTS.md]", ["`delegation` no longer has `CLAUDE.md`"]),
        (
            "[AGENTS.md, CLAUDE.md]",
            "{files: [AGENTS.md, CLAUDE.md], roles: [scout, executor]}",
            ["`delegation` no longer lists `verifier`"],
        ),
        ("fail_on: warning", "fail_on: error", ["`lint.fail_on` goes from warning to error"]),
        ("fail_on: warning", "fail_on: note", []),
        ("fail_on: warning", "ignore: stale-render", ["the lint rule `stale-render` goes from error to off"]),
        (
            "fail_on: warning",
            "per_path: {src/**: {severity: {stale-render: note}}}",
            ["the lint rule `stale-render` goes from error to note for `src/**`"],
        ),
        ("fail_on: warning", "exclude: web/**", ["`lint.exclude` now leaves out `web/**`"]),
        ("Check it.", "Check it well.", []),
    ],
)
def test_update_shows_each_loosening_and_nothing_else(project, library, old, new, expected):
    project.ok("add", library.root, "--policy")
    publish(library, old, new)
    assert loosenings(project) == expected


def test_a_removed_policy_is_a_loosening(project, library):
    project.ok("add", library.root, "--policy")
    library.write("rolegen.yaml", library.read("rolegen.yaml").partition("enforce:")[0])
    library.commit()
    assert "`enforce` is turned off" in loosenings(project)
    project.ok("render")


@pytest.mark.parametrize("path", ["../outside.md", ".git/hooks/pre-commit", "Makefile", ".claude/commands/x.md"])
def test_a_shared_delegation_writes_only_to_guidelines(project, library, path):
    publish(library, "CLAUDE.md", path)
    result = project.run("add", library.root, "--policy")
    assert result.code == 2 and "rolegen.yaml:17" in result.err and project.snapshot() == {}


def test_a_shared_delegation_does_not_follow_a_link_out_of_the_project(project, library):
    outside = project.write("../outside/notes.md", "Mine.\n")
    (project.root / "docs").symlink_to(outside.parent)
    publish(library, "CLAUDE.md", "docs/notes.md")
    project.ok("add", library.root, "--policy")
    assert "outside the project" in project.run("render").err and outside.read_text() == "Mine.\n"


def test_a_policy_that_does_not_fit_the_project_changes_nothing(project, library):
    project.write("rolegen.yaml", "enforce: false\n")
    result = project.run("add", library.root, "--policy")
    assert result.code == 2 and "set that key in your own spec" in result.err
    assert list(project.snapshot()) == ["rolegen.yaml"]


@pytest.mark.parametrize("how", ["update", "opt out"])
def test_the_shared_gate_of_the_base_still_applies(project, library, how):
    base = adopt(project, library.root).git("rev-parse", "HEAD")
    if how == "update":
        publish(library, "[src/**, lib/**]", "[src/**]")
        project.ok("update")
    else:
        project.edit("rolegen.yaml", "policy: true", "policy: false")
    project.write("lib/b.py", "b = 2\n")
    project.commit()
    result = project.run("gate", "check", "--since", base)
    assert result.code == 1 and "lib/b.py" in result.out and "no longer has `lib/**`" in result.out


def test_the_audit_counts_changes_since_the_shared_covers_arrived(project, library):
    adopt(project, library.root).write("src/a.py", "a = 2\n")
    project.commit()
    (covered,) = [row for row in project.run("audit", "--format", "json").json["checks"] if row["check"] == "covered"]
    assert covered["status"] == "fail" and covered["detail"].endswith("pass: src/a.py")


def test_check_says_whether_a_pin_is_behind_and_writes_nothing(project, library):
    project.ok("add", library.root)
    before = project.snapshot()
    assert "team: current" in project.ok("update", "--check").out
    publish(library, "prompt: Look.", "prompt: See !`id`")
    result = project.run("update", "--check", "--format", "json")
    (pin,) = result.json["shared"]
    assert (result.code, pin["status"], pin["latest"]) == (1, "behind", library.git("rev-parse", "HEAD"))
    shutil.rmtree(library.root)
    result = project.run("update", "--check", "--format", "json")
    assert (result.code, result.json["shared"][0]["status"]) == (2, "unknown")
    assert "add --check" in project.run("update", "--format", "json").err and project.snapshot() == before


def test_list_gives_the_origin_pin_and_overrides(project, library):
    spec = """\
        defaults: {claude: {color: red}}
        roles:
          verifier: {extends: verifier, shell: false, write: [docs/review-*.md], prompt: [inherit: prompt, Twice.]}
          scout: {extends: scout, prompt: [inherit: prompt]}
          own: {description: Use when asked., write: none, prompt: Answer.}
        """
    adopt(project, "../team", spec)
    rows = project.ok("list", "--format", "json").json["roles"]
    shared = {"name": "team", "url": "../team", "ref": None}, library.git("rev-parse", "HEAD")
    assert {row["name"]: (row["origin"], row["pin"], row["overrides"]) for row in rows} == {
        "verifier": (*shared, ["prompt", "shell"]),
        "scout": (*shared, []),
        "executor": (*shared, []),
        "own": (None, None, []),
    }
