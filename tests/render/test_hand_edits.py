"""Render never overlooks or overwrites what a person wrote."""

import json
import subprocess
from contextlib import suppress

import pytest
from support.real import NODE_BIN, needs_node
from support.samples import GATE, needs_posix

SAMPLE = "They look like this:\n\n```\n<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> feature\n```"
SCOUT = ".claude/agents/scout.md"
ENFORCED = GATE + "enforce: true\ngate: {covers: [src/**], on_stop: true}\n"


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (SCOUT, "\ndisallowedTools:", "\n# disallowedTools:"),
        (".cursor/agents/scout.md", "\nreadonly:", "\n# readonly:"),
        (".codex/agents/scout.toml", "\nsandbox_mode", "\n# sandbox_mode"),
        (".claude/agents/executor.md", "src/**", "src/*"),
    ],
)
def test_a_small_edit_is_found_kept_and_restored_by_force(project, path, old, new):
    project.render()
    original = project.read(path)
    project.edit(path, old, new)
    assert "was edited" in project.run("render", "--check").out
    assert project.run("render").code == 2 and new in project.read(path)
    project.ok("render", "--force")
    assert project.read(path) == original


def test_list_does_not_claim_a_restriction_that_was_commented_out(project):
    project.render()
    project.edit(SCOUT, "\ndisallowedTools:", "\n# disallowedTools:")
    rows = [row for row in project.ok("list", "--format", "json").json["roles"] if row["name"] == "scout"]
    assert [row["held"]["claude"] for row in rows if "claude" in row["held"]] == ["open"]
    assert rows[0]["held"]["cursor"] == "prevented"


def test_a_format_that_the_client_misreads_is_out_of_date_and_needs_no_force(project):
    project.render()
    project.edit(".cursor/agents/scout.md", "name: scout", 'name: "scout"')
    assert project.run("render", "--check").code == 1
    project.ok("render")
    assert "name: scout" in project.read(".cursor/agents/scout.md")


@needs_node
def test_prettier_does_not_wrap_a_description_that_cursor_would_lose(project):
    description = "Use when " + "something is hard to find, and " * 4 + "you must know."
    project.render(GATE.replace("Use when you need to know where something is.", description))
    subprocess.run([NODE_BIN / "prettier", "--write", "--prose-wrap", "always", "."], cwd=project.root, check=True)
    assert f"description: {description}\n" in project.read(".cursor/agents/scout.md")
    project.ok("render", "--check")


@pytest.mark.parametrize(("old", "new"), [("They look", "My precious line. They look"), ("ours", "precious")])
def test_a_sample_of_a_conflict_is_not_a_conflict(project, old, new):
    project.role(body=SAMPLE)
    project.ok("import")
    project.ok("render")
    project.ok("eject", "--dry-run")
    project.edit(SCOUT, old, new)
    assert project.run("render").code == 2
    project.ok("import", "--update")
    project.ok("render")
    assert "precious" in project.read(SCOUT)


def test_a_sample_of_a_conflict_in_a_guideline_does_not_stop_eject(project):
    project.write("AGENTS.md", SAMPLE + "\n")
    project.render(GATE + "delegation: AGENTS.md\n")
    project.ok("eject")
    assert project.read("AGENTS.md").startswith(SAMPLE)


@pytest.fixture
def in_conflict(project):
    """Merge two branches that changed the scout's description, and a distant line of its prompt each."""
    prompt = "|\n" + "".join(f"      Line {number}.\n" for number in range(20))
    spec = GATE.replace("Look.\n", prompt) + "delegation: AGENTS.md\n"
    project.write("AGENTS.md", SAMPLE + "\n")
    project.render(spec)
    base = project.commit()
    for branch, line in (("theirs", "Line 5."), ("ours", "Line 15.")):
        project.git("checkout", "-qb", branch, base)
        project.render(spec.replace("you need", f"{branch} need").replace(line, f"{line} More."))
        project.commit()
    with suppress(subprocess.CalledProcessError):
        project.git("merge", "theirs", "--no-edit")
    project.write("rolegen.yaml", spec)
    assert "<<<<<<<" in project.read(SCOUT)
    return project


@pytest.mark.parametrize("step", [[], ["add", "-A"], ["commit", "-qam", "merge"]])
def test_a_conflict_alone_needs_no_force(in_conflict, step):
    if step:
        in_conflict.git(*step)
    in_conflict.ok("render")
    assert "<<<<<<<" not in in_conflict.read(SCOUT) and in_conflict.read("AGENTS.md").count("<<<<<<<") == 1


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [(SCOUT, "Line 9.", "Precious."), (SCOUT, "Line 9.\n", ""), ("AGENTS.md", "claimed done", "precious")],
)
def test_a_conflict_does_not_excuse_an_edit_outside_it(in_conflict, path, old, new):
    in_conflict.edit(path, old, new)
    edited = in_conflict.read(path)
    assert "edited" in in_conflict.run("render").err and in_conflict.read(path) == edited


@pytest.mark.parametrize(
    "text", ["1. ```sh\n   make test\n   ```\n2. Commit.\n", "- ```\n  a\n\nEnd.\n", "> ```\n> a\n", "    ```\n"]
)
def test_valid_markdown_does_not_stop_the_delegation_block(project, text):
    project.write("AGENTS.md", text.encode())
    project.render(GATE + "delegation: AGENTS.md\n")
    project.ok("render", "--check")
    assert project.read("AGENTS.md").startswith(text)


@pytest.mark.parametrize(
    "text",
    [
        '{\n  // our theme\n  "ui": {"theme": "Dracula"}\n}\n',
        '{\n  "ui": 1 // our theme\n}\n',
        '// our theme\n{\n  "hooks": {\n    /* none yet */\n    "AfterTool": [\n      // nor here\n    ]\n  }\n}\n',
        '{\r\n\t"url": "http://a/*b*/" /* our theme */\r\n}',
    ],
)
def test_comments_in_gemini_settings_are_kept(project, text):
    project.write(".gemini/settings.json", text.encode())
    project.render(ENFORCED + "targets: [gemini]\n")
    assert "our theme" in project.read(".gemini/settings.json") and "run.py" in project.read(".gemini/settings.json")
    project.ok("render", "--check")
    checks = project.run("audit", "--format", "json").json["checks"]
    assert [check["status"] for check in checks if check["check"] == "guard"] == ["ok"]
    project.ok("eject")
    assert project.read(".gemini/settings.json").split() == text.split()


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".claude/settings.json", ""),
        (".claude/settings.json", "{}"),
        (".claude/settings.json", "{\n}\n"),
        (".claude/settings.json", '{"hooks":{"Stop":[]},"env":{"A":"1"}}'),
        (".claude/settings.json", '{\n  "hooks": { },\n  "env": {}\n}\n'),
        (".cursor/hooks.json", '{"version": 1}'),
        (".cursor/hooks.json", '{"hooks": {"afterFileEdit": [{"command": "fmt"}]}}'),
    ],
)
@pytest.mark.parametrize("how", ["eject", "enforce: false"])
def test_removing_the_guard_restores_the_settings_exactly(project, path, text, how):
    project.write(path, text.encode())
    project.render(ENFORCED)
    project.render(ENFORCED.replace(", on_stop: true", ""))
    project.ok("eject") if how == "eject" else project.render(GATE)
    assert project.read(path) == text
    assert not [path for path in project.snapshot() if path.startswith(".rolegen/")]


def test_settings_that_were_added_after_the_guard_are_kept(project):
    project.write(".claude/settings.json", "{}")
    project.render(ENFORCED)
    project.edit(".claude/settings.json", '"hooks": {', '"env": {},\n  "hooks": {')
    project.ok("eject")
    assert json.loads(project.read(".claude/settings.json")) == {"env": {}}


def test_lint_does_not_ask_for_a_render_after_eject(project):
    project.render(ENFORCED + "delegation: AGENTS.md\n")
    project.ok("eject")
    project.edit(SCOUT, "Look.", "Look twice.")
    assert [finding["severity"] for finding in project.findings("stale-render")] == ["note"]
    assert project.run("render", "--check").code == 1


@needs_posix
def test_a_linked_role_stays_a_link(project):
    project.role().rename(project.write("shared/scout.md", ""))
    for path in (SCOUT, ".cursor/agents/scout.md"):
        project.write(path, "").unlink()
        (project.root / path).symlink_to("../../shared/scout.md")
    project.write("rolegen.yaml", GATE)
    assert "is a link" in project.run("render").err
    (project.root / "rolegen.yaml").unlink()
    assert f"the same file as {SCOUT}" in project.ok("import").err
    project.ok("render")
    project.edit("rolegen.yaml", "Look.", "Listen.")
    assert project.ok("render").err == "" and "Listen." in project.read("shared/scout.md")
    assert project.findings("stale-render") == []
    project.edit(SCOUT, "Listen.", "Hear.")
    project.ok("import", "--update")
    project.ok("render")
    project.ok("eject")
    assert (
        (project.root / SCOUT).is_symlink() and "Hear." in project.read(SCOUT) and "rolegen" not in project.read(SCOUT)
    )


def test_codex_entries_that_disagree_with_the_spec_are_reported(project):
    project.render()
    project.write(".codex/config.toml", '[agents.scout]\ndescription = "Old."\nconfig_file = "agents/scout.toml"\n')
    result = project.ok("render")
    assert "has no effect" in result.out + result.err
    result = project.render(GATE.replace("scout:", "finder:"))
    assert "no longer produces" in result.out + result.err
    assert [finding["path"] for finding in project.findings("unloadable-role")] == [".codex/config.toml"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("```ts\nconst total = price + fee * count;\n```", "```ts\nconst total = (price + fee) * count;\n```"),
        ("```js\nlog(name)\n```", "```js\nlog('name')\n```"),
        ("````md\n```css\na, b { top: 0 }\n```\n````", "````md\n```css\na b { top: 0 }\n```\n````"),
        ("Delete build_old files.", "Delete build*old files."),
        ("1. One.\n2. Two.", "1. One.\n5. Two."),
    ],
)
@pytest.mark.parametrize("next_spec", [("is ready", "is quite ready"), ("executor:", "builder:")])
def test_an_edit_that_looks_like_formatting_is_never_lost(project, old, new, next_spec):
    project.write("prompt.md", old.encode())
    project.render(GATE.replace("prompt: Build it.", "prompt_file: prompt.md"))
    path = ".claude/agents/executor.md"
    project.edit(path, old, new)
    project.edit("rolegen.yaml", *next_spec)
    project.run("render")
    assert new in project.read(path)
    project.edit("rolegen.yaml", *reversed(next_spec))
    project.ok("import", "--update")
    assert project.read("prompt.md") == f"{new}\n"
