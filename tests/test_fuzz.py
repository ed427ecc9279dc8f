"""Seeded fuzzing of the parsers that are this project's own. FUZZ_SEEDS asks for more."""

import json
import os
import random

import pytest
from support.samples import DONE, GATE

from rolegen.clients import CLIENTS
from rolegen.clients.base import Context
from rolegen.core import jsontext
from rolegen.core.source import Source
from rolegen.gate import handoff
from rolegen.guard.kernel import replies, verdicts
from rolegen.guard.kernel.contents import Contents
from rolegen.guard.kernel.entries import Resolver
from rolegen.guard.kernel.trees import WorkingTree

pytestmark = pytest.mark.parametrize("seed", range(int(os.environ.get("FUZZ_SEEDS", "4"))))

SHARDS = [
    *"\n\n\n:#-[]{}\"'`*&!|>\\\t =.§¤(",
    "---\n",
    "```\n",
    "- ",
    "| a ",
    '"""',
    "name",
    "tools: ",
    "3",
    "ё",
    "\r",
]
SHARDS += [
    "Write only ",
    "Read `a/b.md`",
    "run ",
    "<<: ",
    "\x00",
    "\u2028",
    "readonly: ",
    "claude: ",
    "verdict: ",
]


def mutated(pick, text):
    for _ in range(pick.randint(1, 5)):
        at = pick.randrange(len(text))
        text = text[:at] + pick.choice(SHARDS) + text[at + pick.choice([0, 0, 1, 6]) :]
    return text


def test_role_files_rules_and_specs(project, seed):
    pick = random.Random(seed)
    points = "- Run `make x` in under 3 s.\n- Never push to main.\n- Write only `out/a.md`.\n"
    markdown = f"---\nname: verifier\ndescription: {DONE}\ntools: Read\nreadonly: true\n---\n{points}"
    toml = f'name = "verifier"\ndescription = "{DONE}"\ndeveloper_instructions = """\n{points}"""\n'
    project.write("AGENTS.md", (points + mutated(pick, points)).encode())
    for number in range(100):
        for client in CLIENTS.values():
            text = mutated(pick, toml if client.name == "codex" else markdown)
            assert client.format.parse(Source("a.md", text), Context()).client == client.name
            project.write(f"{client.layout.agents_dir}/r{number}{client.layout.suffixes[0]}", text.encode())
    assert project.run("lint", "--fix", "--unsafe-fixes").code == 1
    for number in range(60):
        other = project.at(project.root.parent / f"spec{number}")
        other.write("rolegen.yaml", mutated(pick, GATE).encode())
        assert_refused_or_rendered(other)


def assert_refused_or_rendered(project):
    """A bad spec is refused at a line of it, with nothing written, and lint objects too. A good one reads back."""
    before = project.snapshot()
    rendered = project.run("render")
    if rendered.code == 0:
        project.ok("render", "--check")
        assert project.findings("stale-render") == project.findings("unloadable-role") == []
    else:
        assert rendered.code == 2 and "rolegen.yaml" in rendered.err and "help:" in rendered.err
        assert project.snapshot() == before
        assert project.run("lint").code != 0


def test_verdicts_replies_hand_offs_and_plans(project, seed):
    pick, resolver = random.Random(seed), Resolver(Contents(WorkingTree(str(project.root)), [], []))
    text = "verdict: PASS\nchecked: a.md, `src/*.py:3`, docs/\nRead:\n- a.md: why\nWrite: src/**\nlevel: L3\n"
    text += "FINDINGS:\n- HIGH a.md:1 — b — c\n## Expectations\n- AC-1: x. Verify: `y`\n"
    for number in range(300):
        sample = mutated(pick, text)
        verdict = verdicts.parse(sample, {"key": "verdict", "pass": ["PASS"], "fail": ["FAIL"]})
        assert not verdict.passed or "PASS" in sample.splitlines()[0]
        assert not any(path.startswith(("..", "/")) for path in resolver.resolve(verdict.checked).paths)
        assert replies.faults(sample) and handoff.faults(sample, project.workspace)
        if number % 10 == 0:
            done = project.run("verify", project.write("a.md", sample.encode()), "--floor-only", "--format", "json")
            is_blocked = any(finding["severity"] == "high" for finding in done.json["findings"])
            assert (done.json["verdict"] == "BLOCKED") == is_blocked
            assert done.code == (done.json["verdict"] != "PASS")


def value(pick, depth=0):
    if depth < 3 and pick.random() < 0.6:
        children = [value(pick, depth + 1) for _ in range(pick.randint(0, 3))]
        return children if pick.random() < 0.5 else {f'k"{n}]': child for n, child in enumerate(children)}
    return pick.choice([1.5, None, "a, }", "é\n"])


def test_a_json_edit_is_undone_byte_for_byte(seed):
    pick = random.Random(seed)
    for _ in range(300):
        data, added = {"a": value(pick), "list": [value(pick) for _ in range(pick.randint(0, 2))]}, value(pick)
        text = json.dumps(data, indent=pick.choice([None, 0, 2, "\t"])).replace("\n", pick.choice(["\n", "\r\n"]))
        edited = jsontext.insert(jsontext.insert(text, ("list",), added), (), added, "new")
        assert json.loads(edited) == data | {"list": [*data["list"], added], "new": added}
        assert jsontext.remove(jsontext.remove(edited, ("new",)), ("list", len(data["list"]))) == text
