"""Twins keep their own names, descriptions and lines, until the user merges them."""

import json
import random
import re
import tomllib

import pytest
import yaml
from support.agents import Agent
from support.samples import DONE, GATE

CLAUDE, CODEX, CURSOR = ".claude/agents/checker.md", ".codex/agents/checker.toml", ".cursor/agents/checker.md"


def codex_role(project, prompt, name="checker", description=DONE):
    values = {"name": name, "description": description, "developer_instructions": prompt}
    project.write(
        f".codex/agents/{name}.toml", "".join(f"{key} = {json.dumps(text)}\n" for key, text in values.items())
    )


def loaded(project, path):
    """Return a file's header and prompt, read with libraries that rolegen's own parsers do not share."""
    text = project.read(path)
    if path.endswith(".toml"):
        header = tomllib.loads(text)
        return header, header.pop("developer_instructions").strip("\n")
    _, header, prompt = re.split(r"^---\r?\n", text, maxsplit=2, flags=re.MULTILINE)
    return yaml.safe_load(header), prompt.replace("\r\n", "\n").strip("\n")


def prompt_in(project, path):
    return loaded(project, path)[1].partition("\n\n## Write zone")[0]


@pytest.fixture
def twins(project):
    project.role("checker", "Open each file.\nAnswer with /report.\nRun the tests.", "", "Use when Claude is done.")
    codex_role(project, "Open each file.\nNever push.\nRun the tests.", description="Use when Codex is done.")
    project.ok("import")
    project.ok("render")
    return project


def test_shared_lines_stand_once_and_each_client_keeps_its_own(twins):
    assert yaml.safe_load(twins.read("rolegen.yaml"))["roles"]["checker"]["prompt"] == (
        "Open each file.\n<!-- rolegen: except codex -->\nAnswer with /report.\n<!-- rolegen: only codex -->\n"
        "Never push.\n<!-- rolegen: all -->\nRun the tests.\n"
    )
    assert loaded(twins, CODEX) == (
        {"name": "checker", "description": "Use when Codex is done."},
        "Open each file.\nNever push.\nRun the tests.",
    )


def test_a_new_client_gets_the_first_twins_text(twins):
    twins.edit("rolegen.yaml", "targets: [claude, codex]", "targets: [claude, cursor, codex]")
    twins.ok("render")
    assert prompt_in(twins, CURSOR) == prompt_in(twins, CLAUDE)


def test_a_hand_edit_is_for_the_clients_that_have_that_line(twins):
    twins.edit(CODEX, "Never push.", "Never push or tag.")
    twins.edit(CODEX, "when Codex is", "when Codex says it is")
    twins.edit(CLAUDE, "Run the tests.", "Run all the tests.\nThen stop.")
    twins.ok("import", "--update")
    twins.ok("render")
    assert prompt_in(twins, CODEX) == "Open each file.\nNever push or tag.\nRun all the tests.\nThen stop."
    assert prompt_in(twins, CLAUDE) == "Open each file.\nAnswer with /report.\nRun all the tests.\nThen stop."
    assert "when Claude is" in twins.read(CLAUDE) and "when Codex says" in twins.read(CODEX)


def test_an_edit_across_shared_and_own_lines_is_refused(twins):
    twins.edit(CODEX, "Never push.\nRun the tests.", "Test, and push nothing.")
    before, result = twins.snapshot(), twins.run("import", "--update")
    assert result.code == 2 and "both shared lines" in result.err and twins.snapshot() == before


@pytest.mark.parametrize("steps", [[], ["import"], ["import", "render"]])
def test_prefer_merges_the_twins_at_any_time(project, steps):
    project.role("checker", "Review the diff.", "", "Use when A.")
    codex_role(project, "Review the diff.\nNever push.", description="Use when B.")
    for step in steps:
        project.ok(step)
    project.ok("import", "--prefer", "codex")
    project.ok("render")
    assert loaded(project, CLAUDE) == loaded(project, CODEX) and "Never push." in project.read(CLAUDE)
    assert "<!--" not in project.read("rolegen.yaml") and "Use when A." not in project.read("rolegen.yaml")


def test_prefer_merges_only_the_named_roles(twins):
    twins.role("other", "One.")
    codex_role(twins, "Two.", "other")
    twins.ok("import")
    twins.ok("import", "--prefer", "codex", ".codex/agents/other.toml")
    twins.ok("render")
    assert prompt_in(twins, ".claude/agents/other.md") == "Two." and "/report" in twins.read(CLAUDE)


@pytest.mark.parametrize("name", ["log_reader", "Log_Reader", "log reader"])
def test_twins_may_spell_their_name_differently(project, name):
    project.role("log-reader", "Find the first error.")
    codex_role(project, "Find the first error.", name)
    project.ok("import")
    project.write("rolegen.yaml", project.read("rolegen.yaml") + "delegation: AGENTS.md\n")
    project.ok("render")
    assert list(yaml.safe_load(project.read("rolegen.yaml"))["roles"]) == ["log-reader"]
    assert loaded(project, f".codex/agents/{name}.toml")[0]["name"] == name
    assert f"`{name}` on Codex" in project.read("AGENTS.md")


def test_a_role_that_codex_settings_describe_gains_no_keys(project):
    project.write(
        ".codex/config.toml", f'[agents.log_reader]\ndescription = "{DONE}"\nconfig_file = "agents/lr.toml"\n'
    )
    project.write(".codex/agents/lr.toml", 'developer_instructions = "Look."\n')
    project.ok("import")
    assert "description" not in project.ok("render").err and loaded(project, ".codex/agents/lr.toml") == ({}, "Look.")
    project.edit("rolegen.yaml", DONE, "Use when asked.")
    assert "not the one in the spec" in project.ok("render").err


def test_a_twin_can_be_added_to_a_role_of_the_spec(project):
    project.render(GATE.replace("roles:", "targets: [claude]\nroles:"))
    before = project.snapshot()
    codex_role(project, "Look.\nAnd listen.", "scout", "Use when lost.")
    project.ok("import")
    project.ok("render")
    assert loaded(project, ".codex/agents/scout.toml") == (
        {"name": "scout", "description": "Use when lost."},
        "Look.\nAnd listen.",
    )
    after = project.snapshot()
    assert all(after[path] == before[path] for path in before if path.startswith(".claude/"))
    assert [path for path in after if path.startswith(".codex/")] == [".codex/agents/scout.toml"]


def test_twin_drift_reports_a_contradiction_in_the_spec(project):
    project.role("checker", "Find the cause of the failure.\nRead the last 200 lines of the log.")
    codex_role(project, "Find the cause of the failure.\nRead the last 50 lines of the log.\nNever push to the remote.")
    project.ok("import")
    (found,) = project.findings("twin-drift")
    line = project.read("rolegen.yaml").split("\n")[found["line"] - 1]
    assert (found["severity"], line.strip()) == ("warning", "Read the last 50 lines of the log.")


@pytest.mark.parametrize(
    ("prompt", "message", "line"),
    [
        ("A.\n<!-- rolegen: only codx -->\nB.\n<!-- rolegen: all -->", "did you mean `codex`", 8),
        ("A.\n<!-- rolegen: onyl codex -->\nB.", "not a comment that rolegen knows", 8),
        ("A.\n<!-- rolegen: only codex -->\nB.", "never closed", 8),
        ("<!-- rolegen: only codex -->\nB.\n<!-- rolegen: all -->", "no part of this prompt is for `claude`", 7),
    ],
)
def test_a_mistake_in_the_parts_names_its_line(project, prompt, message, line):
    lines = "".join(f"      {text}\n" for text in prompt.split("\n"))
    project.write(
        "rolegen.yaml", f"version: 1\nroles:\n  a:\n    description: Use.\n    write: none\n    prompt: |\n{lines}"
    )
    result = project.run("render")
    assert result.code == 2 and message in result.err and f"rolegen.yaml:{line}:" in result.err


LINES = [
    *("", "", "# Title", "## Write zone", "---", "```", "```ts", "    indented", "\ttab", "trailing  ", "- item"),
    *("1. step", "{{ value }}", "{% if x %}", "${{ secrets.A }}", 'say "hi"', "it's", "back\\slash", '"""', "'''"),
    *(
        "<!-- note -->",
        "key: value",
        "# not a comment",
        "確認してください。",
        "Проверь всё.",
        "| a | b |",
        "Never push.",
    ),
]
TEXTS = [DONE, "Use when: it fails", 'Use for "quotes" and #tags', "Use when A.\n\n<example>\nB\n</example>", "yes"]
HEADERS = {
    "claude": {"tools": ["Read, Bash", ["Read", "Write"]], "model": ["inherit", "opus"], "meta": [{"a": [1, "b: c"]}]},
    "cursor": {"readonly": [True, False], "model": ["inherit", "fast"], "is_background": [True]},
    "codex": {"sandbox_mode": ["read-only", "workspace-write"], "model": ["big"], "nickname_candidates": [["A", "B"]]},
    "copilot": {"tools": [["read", "edit"], []], "user-invocable": [False]},
    "gemini": {"tools": [["read_file"]], "temperature": [0.2, 1]},
    "opencode": {"mode": ["subagent", "all"], "permission": [{"edit": "deny", "bash": {"*": "ask"}}]},
}
PATHS = {
    "claude": (".claude/agents/{}.md", ".claude/agents/team/{}-x.md"),
    "cursor": (".cursor/agents/{}.md", ".cursor/agents/{}.mdc"),
    "codex": (".codex/agents/{}.toml", ".codex/agents/the_{}.toml"),
    "copilot": (".github/agents/{}.agent.md", ".github/agents/{}.md"),
    "gemini": (".gemini/agents/{}.md",),
    "opencode": (".opencode/agents/{}.md", ".opencode/agent/{}.md"),
}


def random_twin(rng, client, name, shared):
    lines = [line for line in shared if rng.random() < 0.9]
    for _ in range(rng.choice([0, 0, 1, 4])):
        lines.insert(rng.randint(0, len(lines)), rng.choice(LINES))
    prompt = (
        "\n".join([*lines, f"End {rng.randint(1, 2)}."]).lstrip("\n").replace("${", "$" if client == "gemini" else "${")
    )
    header = {"name": rng.choice([name, name.replace("-", "_")])} if client != "opencode" else {}
    header["description"] = rng.choice(TEXTS[:3] if client == "cursor" else TEXTS)
    header |= {key: rng.choice(values) for key, values in HEADERS[client].items() if rng.random() < 0.5}
    if client == "codex":
        values = header | {"developer_instructions": prompt}
        return "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in values.items())
    text = f"---\n{yaml.safe_dump(header, sort_keys=False, width=999)}---\n{prompt}\n"
    return text.replace("\n", "\r\n") if rng.random() < 0.2 else text


@pytest.mark.parametrize("seed", range(25))
def test_import_and_render_keep_generated_twins_as_they_were(project, seed):
    rng = random.Random(seed)
    for number in range(4):
        shared = [rng.choice([*LINES, f"Rule {line}."]) for line in range(rng.choice([2, 12, 40]))]
        for client in rng.sample(list(PATHS), rng.randint(1, 6)):
            name = f"role-{number}"
            project.write(rng.choice(PATHS[client]).format(name), random_twin(rng, client, name, shared).encode())
    before = {path: loaded(project, path) for path in project.snapshot()}
    assert project.ok("import").err == ""
    project.ok("render")
    project.ok("render", "--check")
    assert {path for path, data in project.snapshot().items() if b"Generated by" in data[:30]} - {
        ".rolegen/.gitignore"
    } == set(before)
    for path, (header, prompt) in before.items():
        new_header, new_prompt = loaded(project, path)
        assert new_header.pop("description").split() == header.pop("description").split()
        assert (new_header, new_prompt) == (header, prompt), path


def test_the_guard_knows_a_role_by_its_name_on_each_client(project):
    project.render(GATE.replace("write: none", "write: none\n    claude: {name: the_scout}") + "enforce: true\n")
    assert "outside the zone of `the_scout`" in Agent(project, "the_scout").write("src/a.py", "A = 1\n")
