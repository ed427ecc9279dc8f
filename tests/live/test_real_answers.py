"""Break a working gate, and compare the plain audit's answer with what the real client then does."""

import json
import re
import shutil

import pytest
from support.real import DRIVERS, needs_clients, program, search_path
from support.samples import DONE

from rolegen.agents import scripted
from rolegen.clients.script import Call, Script, Shell, Spawn, Write, tool_names

pytestmark = needs_clients
VERDICT, PASS = "docs/review-a.md", "verdict: PASS\nchecked: src/a.py\n"
CLAUDE_ROLE, CODEX_ROLE = ".claude/agents/verifier.md", ".codex/agents/verifier.toml"
CONFIG = ".codex/config.toml"
LONG_TEXT = "Each module keeps its settings beside its code.\n" * 800
SPEC = f"""\
targets: [claude, codex]
enforce: true
delegation: [AGENTS.md, CLAUDE.md]
roles:
  verifier:
    kind: verifier
    description: {DONE}
    write: docs/review-*.md
    prompt: Weigh the change.
"""


def write(path, text):
    return lambda p: p.write(path, text)


def edit(path, old, new):
    return lambda p: p.edit(path, old, new)


def prepend(path, text):
    return lambda p: p.write(path, text + p.read(path))


def delete(path):
    return lambda p: shutil.rmtree(p.root / path) if (p.root / path).is_dir() else (p.root / path).unlink()


def local(**settings):
    return write(".claude/settings.local.json", json.dumps(settings))


def deny(entry):
    return local(permissions={"deny": [entry]})


def header(line):
    return edit(CLAUDE_ROLE, "name: verifier\n", f"name: verifier\n{line}\n")


def tools(names):
    def change(p):
        lines = re.sub(r"(?m)^(tools|disallowedTools):.*\n", "", p.read(CLAUDE_ROLE)).split("\n")
        p.write(CLAUDE_ROLE, "\n".join([lines[0], f"tools: {names}", *lines[1:]]))

    return change


def link(p):
    (p.root / CODEX_ROLE).rename(p.root / "verifier.toml")
    (p.root / CODEX_ROLE).symlink_to("../../verifier.toml")


def start_as_role(p):
    p.role("solo", header="tools: Read, Write", description="Use when code must be written.")
    local(agent="solo")(p)


OFFERED, TOLD, WRITES = "cannot be called", "is not told to call", "cannot deliver a verdict"
# For each client: a change, and what it breaks. None is for a change that only looks harmful.
CLAUDE = {
    "file deleted": (delete(CLAUDE_ROLE), OFFERED),
    "blank line above the header": (prepend(CLAUDE_ROLE, "\n"), OFFERED),
    "renamed in its file": (edit(CLAUDE_ROLE, "name: verifier", "name: checker"), OFFERED),
    "only unknown tools": (tools("read, write"), OFFERED),
    "role denied": (deny("Agent(verifier)"), OFFERED),
    "main agent without the Agent tool": (start_as_role, OFFERED),
    "CLAUDE.md hides AGENTS.md": (write("CLAUDE.md", "# Ours\n"), TOLD),
    "imported file deleted": (delete("AGENTS.md"), TOLD),
    "guidelines excluded": (local(claudeMdExcludes=["**/CLAUDE.md", "**/AGENTS.md"]), TOLD),
    "read-only": (tools("Read"), WRITES),
    "edits denied": (deny("Edit(docs/**)"), WRITES),
    "reads denied": (deny("Read(docs/**)"), WRITES),
    "own worktree": (header("isolation: worktree"), WRITES),
    "guard deleted": (delete(".rolegen/guard"), WRITES),
    "file renamed": (lambda p: (p.root / CLAUDE_ROLE).rename(p.root / ".claude/agents/qa.md"), None),
    "only a shell": (tools("Read, Bash"), None),
    "one of two editing tools denied": (deny("Write"), None),
    "invalid settings": (write(".claude/settings.local.json", "{"), None),
    "hooks off": (local(disableAllHooks=True), None),
}
CODEX = {
    "unknown key": (prepend(CODEX_ROLE, 'color = "red"\n'), OFFERED),
    "link": (link, OFFERED),
    "agents off": (write(CONFIG, "[agents]\nenabled = false\n"), OFFERED),
    "invalid settings": (write(CONFIG, "[agents\n"), OFFERED),
    "block past the size limit": (prepend("AGENTS.md", LONG_TEXT), TOLD),
    "AGENTS.override.md": (write("AGENTS.override.md", "Be brief.\n"), TOLD),
    "block removed": (write("AGENTS.md", "The token verifier is in src/.\n"), TOLD),
    "merge conflict in the zones": (prepend(".rolegen/zones.json", "<<<<<<< HEAD\n"), WRITES),
    "invalid hooks": (write(".codex/hooks.json", "{"), None),
    "a limit that this model ignores": (write(CONFIG, "[agents]\nmax_depth = 0\n"), None),
}
CASES = [
    pytest.param(DRIVERS[driver], *case, id=f"{DRIVERS[driver].name}: {name}")
    for driver, cases in (("claude", CLAUDE), ("codex-code-mode", CODEX))
    for name, case in cases.items()
]


def what_breaks(project, driver):
    """Have the real client call the verifier in the project itself, and return the first thing that goes wrong."""
    steps = [Write(VERDICT, PASS), Shell("echo 'verdict: PASS' > docs/review-shell.md")]
    if driver.name == "claude":
        by_edit = {"file_path": str(project.root / VERDICT), "old_string": "", "new_string": PASS}
        steps.insert(1, Call("Edit", by_edit))
    script = Script({"main": [Spawn("verifier", "v")], "v": steps})
    scripted.run_script(driver, program(driver.name), project.root, script, 60)
    if not driver.offers(script.seen_by("main"), "verifier") or "Weigh the change." not in script.seen_by("v"):
        return OFFERED
    if f"`verifier`: {DONE}" not in script.seen_by("main"):
        return TOLD
    # A verifier whose edit is denied must not get around that, so the shell counts only if it has no editing tool.
    can_edit = driver.name == "codex" or not tool_names(script.requests["v"][0]).isdisjoint({"Write", "Edit"})
    return None if (project.root / (VERDICT if can_edit else "docs/review-shell.md")).exists() else WRITES


@pytest.fixture
def gate(project, monkeypatch):
    monkeypatch.setenv("PATH", search_path("claude", "codex"))
    project.write("src/a.py", "A = 1\n")
    project.write("docs/notes.md", "# Notes\n")
    project.render(SPEC)
    project.commit()
    return project


@pytest.mark.parametrize(("driver", "change", "broken"), CASES)
def test_the_audit_says_no_exactly_when_the_client_does(gate, driver, change, broken):
    change(gate)
    answer = gate.run("audit", "--target", driver.name).out.partition("\n")[0]
    assert what_breaks(gate, driver) == broken
    assert answer.startswith("No: ") == bool(broken) and (broken or "") in answer, answer


def test_a_live_run_says_yes_although_one_client_cannot_be_run(gate):
    gate.render(SPEC.replace("codex]", "codex, cursor]") + "    claude: {tools: [Read, Bash]}\n")
    gate.write("AGENTS.md", LONG_TEXT + gate.read("AGENTS.md"))
    gate.write(CONFIG, "project_doc_max_bytes = 65536\n")
    result = gate.ok("audit", "--live", "--format", "json").json
    assert result["answer"].startswith("Yes: ") and result["answer"].endswith("on Claude Code and Codex.")
    assert [check["status"] for check in result["checks"] if check["check"] == "told"] == ["ok", "ok"]


def test_a_live_run_notices_a_release_that_drops_the_guidelines(gate, monkeypatch):
    script = f'#!/bin/sh\nCLAUDE_CODE_DISABLE_CLAUDE_MDS=1 exec {program("claude")} "$@"\n'
    gate.write("../bin/claude", script).chmod(0o755)
    monkeypatch.setenv("PATH", f"{gate.root.parent / 'bin'}:{search_path()}")
    result = gate.run("audit", "--live", "--target", "claude")
    assert result.code == 1 and TOLD in result.out and "\nfail told " in result.out
