"""The content of rendered role files."""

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

from rolegen.clients.claude.tools import granted


def header(project, path):
    return frontmatter.loads(project.read(path)).metadata


def one_role(**keys):
    """Return a spec with one role, `r`, that has these keys in place of the defaults."""
    role = {"description": "Use when asked.", "write": "none", "prompt": "Go."} | keys
    return json.dumps({"version": 1, "roles": {"r": role}}, ensure_ascii=False)


# Fragments that are hard to quote in YAML or TOML. Random descriptions and prompts are built from them.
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
    """Return a header value as Cursor reads it: the rest of its line, including any quotes."""
    return next(line.partition(":")[2].strip() for line in text.split("\n") if line.startswith(f"{key}:"))


def needs_quotes(text):
    """Return whether either YAML parser would misread `text` as an unquoted value."""
    try:
        return any(load(f"k: {text}") != {"k": text} for load in (yaml.safe_load, YAML(typ="safe").load))
    except Exception:
        return True


@pytest.mark.parametrize(
    ("keys", "tools", "readonly", "sandbox"),
    [
        ({}, "Skill", True, "read-only"),
        ({"shell": True}, "Bash Skill", None, "read-only"),
        ({"kind": "verifier"}, "Skill", True, "read-only"),
        ({"kind": "verifier", "write": "v/*.md"}, "Bash Skill Write", None, "workspace-write"),
        ({"write": "src/**", "shell": False}, "Skill Write", None, "workspace-write"),
        ({"write": "anywhere"}, "Bash Skill Write", None, "workspace-write"),
        ({"write": "undecided"}, "Bash Skill Write", None, None),
        ({"claude": {"tools": ["Read", "WebFetch"]}}, "", True, "read-only"),
    ],
)
def test_write_becomes_each_clients_tightest_restriction(project, keys, tools, readonly, sandbox):
    project.render(one_role(**keys))
    assert granted(header(project, ".claude/agents/r.md")) & {"Bash", "Skill", "Write"} == set(tools.split())
    assert header(project, ".cursor/agents/r.md").get("readonly") == readonly
    assert tomllib.loads(project.read(".codex/agents/r.toml")).get("sandbox_mode") == sandbox


def test_models_rules_and_client_keys_are_rendered(project):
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


@pytest.mark.parametrize(
    ("description", "line"),
    [
        ('Use when: "x"', "'Use when: \"x\"'"),
        ("Use when: it's", '"Use when: it\'s"'),
        ('Say "it\'s"', 'Say "it\'s"'),
    ],
)
def test_a_description_is_quoted_with_the_fewest_escapes(project, description, line):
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
