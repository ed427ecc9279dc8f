"""The real clients load the guidelines that rolegen says, and fail in the ways that lint reports."""

import json

import pytest
from support.guidelines import CASES, words_in
from support.real import ALL_DRIVERS, needs_clients, program, search_path

from rolegen.agents import scripted
from rolegen.clients import CLIENTS
from rolegen.clients.script import Script, Spawn, Write

pytestmark = needs_clients


@pytest.fixture
def run(project, monkeypatch):
    def run(client, **parts):
        driver, script = ALL_DRIVERS.get(client) or ALL_DRIVERS["codex-code-mode"], Script({"main": [], **parts})
        monkeypatch.setenv("PATH", search_path(client))
        project.commit()
        scripted.run_script(driver, program(client), project.root, script, 120)
        return script

    return run


def flagged(project, rule):
    return {found["role"] for found in project.findings(rule) if found["severity"] != "note"}


@pytest.mark.parametrize(("client", "files", "expected"), CASES)
def test_what_is_loaded(project, run, client, files, expected):
    for path, content in files.items():
        project.write(path, content)
    script = run(client)
    assert script.requests and words_in(script.seen_by("main")) == set(expected.split())


def write_through(project, run, client, headers):
    """Give each header to a role that tries to write `src/NAME.md`, and return the names of those that did."""
    names = [f"r{number}" for number in range(len(headers))]
    for name, header in zip(names, headers, strict=True):
        project.role(name, header=header, client=client)
    writes = {name: [Write(f"src/{name}.md", "x")] for name in names}
    assert set(run(client, main=[Spawn(name, name) for name in names], **writes).requests) == {"main", *names}
    return {name for name in names if (project.root / f"src/{name}.md").exists()}


def test_a_hook_lets_a_write_through_exactly_when_lint_reports_it(project, run):
    project.write("plain.sh", "#!/bin/sh\nexit 2\n")
    for name, text in (("ok", b"#!/bin/sh\nexit 2\n"), ("crlf", b"#!/bin/sh\r\nexit 2\r\n"), ("one", b"exit 1\n")):
        project.write(f"{name}.sh", text).chmod(0o755)
    commands = ["./ok.sh", "bash plain.sh", "./plain.sh", "./gone.sh", "./crlf.sh", "./one.sh", "./gone.sh || exit 2"]
    cases = [("Write", {"command": command}) for command in (*commands, "${CLAUDE_PLUGIN_ROOT}/ok.sh")]
    cases += [(matcher, {"command": "./ok.sh"}) for matcher in ("Write, Edit", "Wri.*", "Wri", "Write Edit", "*.md")]
    cases.append(("Write", {"command": "./ok.sh", "async": True}))
    groups = [{"matcher": matcher, "hooks": [{"type": "command", **hook}]} for matcher, hook in cases]
    wrote = write_through(project, run, "claude", [f"hooks: {json.dumps({'PreToolUse': [each]})}" for each in groups])
    assert 0 < len(wrote) < len(cases) and flagged(project, "ineffective-restriction") == wrote


def test_an_opencode_pattern_misses_its_files_exactly_when_lint_reports_it(project, run):
    patterns = ["src/*", "src/**", "./src/*", "src/", "/src/*", "{src,lib}/*", "src/**/*"]
    headers = [f'permission: {{edit: {{"*": deny, "{pattern}": allow}}}}' for pattern in patterns]
    wrote = write_through(project, run, "opencode", headers)
    assert wrote == {"r0", "r1"} and flagged(project, "ineffective-restriction") == {f"r{n}" for n in range(2, 7)}


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_a_misnamed_file_is_not_offered(project, run, client):
    folder, (suffix, *_) = CLIENTS[client].layout.agents_dir, CLIENTS[client].layout.suffixes
    paths = [f"{folder}/a{suffix}", f"{folder}/b.txt", f"{folder[:-1]}/c{suffix}", f".{client}/subagents/d{suffix}"]
    for name, path in zip("abcd", paths, strict=True):
        toml = f'name = "ZZ{name}"\ndescription = "Use it."\ndeveloper_instructions = "Look."\n'
        project.write(path, toml if client == "codex" else f"---\nname: ZZ{name}\ndescription: Use it.\n---\nLook.\n")
    assert words_in(run(client).seen_by("main")) == {"a"}
    places = [place for found in project.findings("unloadable-role") for place in (found, *found["related"])]
    assert {place["path"] for place in places} == set(paths[1:])


@pytest.mark.parametrize(
    "settings",
    [
        *(f"{key} = 0.5" for key in ("model", "developer_instructions", "project_doc_max_bytes", "notify")),
        *("project_doc_fallback_filenames = 'a'", "[[agents]]", "[[hooks]]", "[agents", "[agents]\nmax_thread = 2"),
        "agents = {\n  max_threads = 2,\n}",
        *('approval_policy = "untrusted"', "[agents]\nmax_threads = 2", "[mcp_servers.a]\nenabled = false"),
    ],
)
def test_codex_does_not_start_exactly_when_lint_says_so(project, run, settings):
    project.write(".codex/agents/a.toml", 'name = "a"\ndescription = "Use it."\ndeveloper_instructions = "Look."\n')
    project.write(".codex/config.toml", f"{settings}\n")
    assert bool(project.findings("delegation-disabled")) == (not run("codex").requests)
