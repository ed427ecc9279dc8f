import json
import os
import random
import re
import subprocess
import sys
import tomllib

import frontmatter
import pytest
import yaml
from ruamel.yaml import YAML
from support.samples import GATE, needs_posix

VERIFIER = ".claude/agents/verifier.md"


def header(project, path):
    return frontmatter.loads(project.read(path)).metadata


def one_role(**keys):
    role = {"description": "Use when asked.", "write": "none", "prompt": "Go."} | keys
    return json.dumps({"version": 1, "roles": {"r": role}}, ensure_ascii=False)


@pytest.mark.parametrize(
    ("keys", "tools", "readonly", "sandbox"),
    [
        ({}, "Read, Grep, Glob", True, "read-only"),
        ({"shell": True}, "Read, Grep, Glob, Bash", None, "read-only"),
        ({"kind": "verifier"}, "Read, Grep, Glob", True, "read-only"),
        ({"kind": "verifier", "write": "v/*.md"}, "Read, Grep, Glob, Write, Bash", None, "workspace-write"),
        ({"write": "src/**", "shell": False}, "Read, Grep, Glob, Write, Edit", None, "workspace-write"),
        ({"write": "anywhere"}, "Read, Grep, Glob, Write, Edit, Bash", None, "workspace-write"),
        ({"write": "undecided"}, None, None, None),
        ({"claude": {"tools": ["Read", "WebFetch"]}}, "Read, WebFetch", True, "read-only"),
    ],
)
def test_write_becomes_each_clients_tightest_restriction(project, keys, tools, readonly, sandbox):
    project.render(one_role(**keys))
    assert header(project, ".claude/agents/r.md").get("tools") == tools
    assert header(project, ".cursor/agents/r.md").get("readonly") == readonly
    assert tomllib.loads(project.read(".codex/agents/r.toml")).get("sandbox_mode") == sandbox


def test_models_rules_and_own_keys(project):
    project.write("AGENTS.md", "# A\n## Done\n- tests pass\n## Other\n- no\n")
    project.write("p.md", "---\ntitle: x\n---\nFrom a file.\n")
    project.render("""\
        lang: ru
        models: {deep: {claude: big, codex: huge}}
        roles:
          r:
            description: Use when asked.
            write: [./src/, "!src/gen/**"]
            model: deep
            prompt_file: p.md
            rules: [AGENTS.md#Other, {embed: AGENTS.md#done}]
            claude: {hooks: {Stop: [{name: "no", x: "a: b"}]}}
            codex: {mcp_servers: {docs: {command: serve}}}
        """)
    claude = frontmatter.loads(project.read(".claude/agents/r.md"))
    assert claude["model"] == "big"
    assert claude["hooks"] == {"Stop": [{"name": "no", "x": "a: b"}]}
    assert claude.content.startswith("From a file.\n\n## Зона записи\n\nПиши только в `src/**`, кроме `src/gen/**`.")
    assert "- tests pass" in claude.content and "раздел «Other»" in claude.content and "- no" not in claude.content
    assert header(project, ".cursor/agents/r.md")["model"] == "inherit"
    codex = tomllib.loads(project.read(".codex/agents/r.toml"))
    assert (codex["model"], codex["mcp_servers"]) == ("huge", {"docs": {"command": "serve"}})


PIECES = [
    *"\"'`\\#:-{}[]&*!|>%@,?~= ",
    '"""',
    "'''",
    ": ",
    " #",
    "---",
    "\n---\n",
    "{{ x }}",
    "{% y %}",
    "\n",
    "\r\n",
]
PIECES += ["\t", "Привет", "😀", "word", "no", "null", "1.5", "2024-01-01", "\\n", "\u00a0", "«»", "\r"]


def cursor_line(text, key):
    """The value as Cursor cuts it from its line, quotes and all."""
    return next(line.partition(":")[2].strip() for line in text.split("\n") if line.startswith(f"{key}:"))


@pytest.mark.parametrize("seed", range(6))
def test_any_text_is_read_back_the_same(project, seed):
    pick = random.Random(seed)
    texts = {}
    while len(texts) < 80:
        description = "".join(pick.choices(PIECES, k=pick.randint(1, 7)))
        prompt = "".join(pick.choices([*PIECES, "\x00", "\x1b", "\x7f", "\x0c", "\x85"], k=pick.randint(1, 12)))
        if description.strip() and prompt.strip():
            texts[f"r{len(texts)}"] = description, prompt
    roles = {name: {"description": d, "prompt": p, "write": "undecided"} for name, (d, p) in texts.items()}
    project.render(yaml.safe_dump({"roles": roles}, default_style='"').encode())
    for name, (description, prompt) in texts.items():
        description = re.sub(r" *[\r\n\t][ \r\n\t]*", " ", description).strip()
        prompt = re.sub(r"\A[ \t\n]*\n", "", re.sub(r"\r\n?", "\n", prompt)).rstrip(" \t\n") + "\n"
        codex = tomllib.loads(project.read(f".codex/agents/{name}.toml"))
        assert (codex["description"], codex["developer_instructions"]) == (description, prompt)
        for client in ("claude", "cursor"):
            text = project.read(f".{client}/agents/{name}.md")
            head, _, body = text[4:].partition("\n---\n\n")
            assert yaml.safe_load(head)["description"] == YAML(typ="safe").load(head)["description"] == description
            assert body == prompt
            assert client == "cursor" or "---" not in head
        raw = cursor_line(text, "description")
        assert raw == description or (raw[0] in "\"'" and needs_quotes(description))
        assert "\\u" not in raw or "\\u" in description
    assert project.ok("render").out.startswith("0 files changed")


def needs_quotes(text):
    try:
        return any(load(f"k: {text}") != {"k": text} for load in (yaml.safe_load, YAML(typ="safe").load))
    except Exception:
        return True


@pytest.mark.parametrize(
    ("description", "line"),
    [
        ('Use when: "x"', "'Use when: \"x\"'"),
        ("Use when: it's", '"Use when: it\'s"'),
        ('Say "it\'s"', 'Say "it\'s"'),
    ],
)
def test_quotes_escape_least(project, description, line):
    project.render(one_role(description=description))
    assert cursor_line(project.read(".cursor/agents/r.md"), "description") == line


def test_locale_and_crlf_change_nothing(project):
    project.ok("init", "--lang", "ru")
    project.ok("render")
    before = project.snapshot()
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run([sys.executable, "-m", "rolegen", "render"], cwd=project.root, env=env, check=True)
    assert project.snapshot() == before
    for path, data in before.items():
        project.write(path, data.replace(b"\n", b"\r\n"))
    project.ok("render", "--check")


def test_check_and_diff_write_nothing(project):
    project.render()
    project.edit("rolegen.yaml", "Check it.", "Check it twice.")
    before = project.snapshot()
    check, diff = project.run("render", "--check"), project.run("render", "--diff", "--target", "codex")
    assert (check.code, diff.code) == (1, 1)
    assert f"would update {VERIFIER}" in check.out
    assert "+Check it twice." in diff.out and ".claude" not in diff.out
    assert project.snapshot() == before


@pytest.mark.parametrize("is_edit", [True, False])
def test_hand_work_needs_force(project, is_edit):
    project.render()
    project.write(VERIFIER, (project.read(VERIFIER) if is_edit else "") + "Mine.\n")
    project.edit("rolegen.yaml", "Build it.", "Build it well.")
    before = project.snapshot()
    result = project.run("render")
    assert result.code == 2 and VERIFIER in result.err and "--force" in result.err
    assert project.snapshot() == before
    project.ok("render", "--force")
    assert "Mine." not in project.read(VERIFIER)


def test_only_untouched_leftovers_are_removed(project):
    project.render()
    neighbour = project.role("mine")
    project.edit(".cursor/agents/scout.md", "Look.", "Look harder.")
    project.write("rolegen.yaml", GATE.partition("  scout:")[0])
    project.ok("render", "--target", "claude")
    assert (project.root / ".codex/agents/scout.toml").exists()
    assert "it was edited" in project.ok("render", "--force").err
    assert [path for path in project.snapshot() if "scout" in path] == [".cursor/agents/scout.md"]
    assert neighbour.exists()


def test_a_single_role_file_leaves_the_others(project):
    project.write("roles/a.yaml", role_file("a"))
    project.render(GATE + "include: roles/*.yaml\n")
    project.write("extra.yaml", role_file("extra"))
    before = set(project.snapshot())
    project.ok("render", "roles/a.yaml")
    project.ok("render", "extra.yaml")
    project.ok("render")
    assert {path.rpartition("/")[2] for path in set(project.snapshot()) - before} == {
        "extra.md",
        "extra.toml",
    }
    assert before <= set(project.snapshot())


def role_file(name):
    return f"name: {name}\ndescription: Use when asked.\nwrite: none\nprompt: Go.\n"


@pytest.mark.parametrize("spec", [GATE.replace("docs/**]", "docs/**"), GATE.replace("scout:", "../x:"), ""])
def test_a_broken_spec_touches_nothing(project, spec):
    project.render()
    project.write("rolegen.yaml", spec)
    before = project.at(project.root.parent).snapshot()
    assert project.run("render").code == 2
    assert project.at(project.root.parent).snapshot() == before


@needs_posix
@pytest.mark.parametrize("target", ["../../outside", "../.cursor/agents"])
def test_a_linked_agents_folder_is_unharmed(project, target):
    project.write("rolegen.yaml", GATE)
    (project.root / ".claude").mkdir()
    project.write(f".claude/{target}/mine.md", "Mine.\n")
    (project.root / ".claude/agents").symlink_to(target)
    before = project.at(project.root.parent).snapshot()
    result = project.run("render", "--force")
    assert result.code == 2 and "link" in result.err
    assert project.at(project.root.parent).snapshot() == before


@pytest.mark.parametrize("step", range(6))
def test_a_failure_half_way_leaves_everything_as_it_was(project, monkeypatch, step):
    project.render()
    project.write("rolegen.yaml", GATE.replace(" it.", " that.").replace("scout", "seeker"))
    before, calls, replace = project.snapshot(), iter(range(99)), os.replace

    def failing(source, target):
        if next(calls) == step:
            raise OSError(28, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", failing)
    result = project.run("render")
    assert result.code == 2 and "No space left" in result.err
    assert project.snapshot() == before


@pytest.mark.parametrize("text", [b"# Ours\n", b"\xef\xbb\xbf# Ours\r\n\r\nText.\r\n"])
def test_the_delegation_block_comes_and_goes(project, text):
    project.write("AGENTS.md", text)
    project.render(GATE + "delegation: [AGENTS.md, CLAUDE.md]\n")
    written = project.snapshot()["AGENTS.md"]
    assert written.startswith(text) and b'fork_turns="none"' in written and b"`verifier`: Use when" in written
    assert (written.count(b"\r\n") == written.count(b"\n")) == (b"\r" in text)
    project.render()
    assert project.snapshot()["AGENTS.md"] == text and "CLAUDE.md" not in project.snapshot()


@needs_posix
def test_a_linked_claude_md_gets_one_block_and_an_edit_in_it_is_kept(project):
    project.write("AGENTS.md", "# Ours\n")
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    project.render(GATE + "delegation: [AGENTS.md, CLAUDE.md]\n")
    assert (project.root / "CLAUDE.md").is_symlink() and project.read("AGENTS.md").count("rolegen:begin") == 1
    project.edit("AGENTS.md", "## Delegation", "## Delegation\nMine.")
    assert project.run("render").code == 2 and "Mine." in project.read("AGENTS.md")


def test_render_says_where_a_zone_is_advice(project):
    out = project.render().out
    assert "On Claude Code, Cursor, Codex the zone is only advice for: executor, verifier." in out
    assert "On Codex the zone is only advice for: scout." in out


def test_init_fits_the_folders_and_never_overwrites(project):
    for path in ("shop/cart.py", "spec/cart_spec.rb", "assets/logo.svg"):
        project.write(path, "x")
    project.ok("init")
    spec = project.read("rolegen.yaml")
    assert yaml.safe_load(spec)["roles"]["executor"]["write"] == ["shop/**", "spec/**"]
    assert project.run("init").code == 2 and project.read("rolegen.yaml") == spec
    project.ok("-C", "shop", "render")
    project.ok("lint", "-C", "shop")
