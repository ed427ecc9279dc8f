"""Lint agrees with each real client on which role files load.

After a client's release, try more cases: ROLEGEN_SEED=2 ROLEGEN_MUTATIONS=16 .ci/offline scripts/test -s THIS_FILE
"""

import os
import re
import shutil

import pytest
from support.loaders import mutations, public_roles
from support.real import ALL_DRIVERS, needs_clients, program, search_path
from support.samples import needs_shared

from rolegen.agents import scripted
from rolegen.clients import CLIENTS
from rolegen.clients.base import Context
from rolegen.clients.script import Script, Spawn
from rolegen.core.source import decode

pytestmark = needs_clients
LOADERS = ["claude", "codex-code-mode", "copilot", "gemini", "opencode"]
BATCH_SIZE = 150
# An allowed disagreement: Codex accepts a list in place of some tables but ignores it, and lint reports that.
LIST_FOR_TABLE = re.compile(r"^loads: .*(code_mode|goals|history|sandbox_workspace_write|skills|tool_suggest) = \[")


def offered(project, driver, files):
    """Return the ids of the roles that the client offers to the model. `files` maps each id to its role file.

    If some file stops the client from starting, each half of `files` is tried separately.
    """
    folder = project.root / CLIENTS[driver.name].layout.agents_dir
    shutil.rmtree(folder, ignore_errors=True)
    for role in files.values():
        project.write(role.source.path, role.source.encode(role.source.raw))
    script = Script({"main": []})
    scripted.run_script(driver, program(driver.name), project.root, script, 120)
    if script.requests or len(files) == 1:
        # A line that ends with a role file's name is from a listing of the project's files, not of its roles.
        lines = [line for line in script.seen_by("main").split("\n") if not line.endswith("z.md")]
        # OpenCode uses these words as the description of a role that has none, or whose header it could not read.
        # Such a line counts only for a role that is expected to load without a description.
        with_description = "\n".join(line for line in lines if "should only be called manually" not in line)
        everything = "\n".join(lines)
        found = set()
        for id, role in files.items():
            listing = everything if role.loads and not role.description else with_description
            if id in listing:
                found.add(id)
        return found
    items = list(files.items())
    halves = items[: len(items) // 2], items[len(items) // 2 :]
    return {id for half in halves for id in offered(project, driver, dict(half))}


def compare(project, driver, texts):
    """Assert that the client offers exactly those of the role files that lint says it will."""
    client = CLIENTS[driver.name]
    roles, fatal = {}, {}
    for number, text in enumerate(texts):
        id = f"r{number:04}z"
        path = f"{client.layout.agents_dir}/{id}{client.layout.suffixes[0]}"
        role = client.format.parse(decode(path, text.replace("ID", id).encode()), Context())
        fatal_errors = tuple(defect.message for defect in role.defects if "does not start at all" in defect.message)
        if fatal_errors:
            # Such a file needs a separate run, so only the first file with these errors is tried.
            fatal.setdefault(fatal_errors, {id: role})
        else:
            roles[id] = role
    items = list(roles.items())
    batches = [dict(items[start : start + BATCH_SIZE]) for start in range(0, len(items), BATCH_SIZE)] + list(
        fatal.values()
    )
    disagreements, loaded = [], 0
    for batch in batches:
        seen = offered(project, driver, batch)
        loaded += len(seen)
        for id, role in batch.items():
            if (id in seen) != (role.loads and not role.is_manual):
                disagreements.append(f"{'loads' if id in seen else 'dropped'}: {role.source.raw[:150]!r}")
    total = sum(map(len, batches))
    print(
        f"\n{driver.name}: {total - len(disagreements)} of {total} agree; the client offers {loaded}",
        *disagreements,
        sep="\n",
    )
    assert 0 < loaded < total and [line for line in disagreements if not LIST_FOR_TABLE.search(line)] == []


@pytest.fixture(params=LOADERS)
def driver(request, project, monkeypatch):
    project.commit()
    monkeypatch.setenv("PATH", search_path(ALL_DRIVERS[request.param].name))
    return ALL_DRIVERS[request.param]


def test_lint_agrees_on_mutations_of_every_key(project, driver):
    seed = int(os.environ.get("ROLEGEN_SEED", 1))
    per_key = int(os.environ.get("ROLEGEN_MUTATIONS", 4))
    compare(project, driver, mutations(driver.name, seed, per_key))


@needs_shared
def test_lint_agrees_on_the_public_corpus(project, driver):
    compare(project, driver, public_roles(driver.name))


def test_lint_agrees_on_which_roles_a_call_reaches(project, driver):
    """A call reaches a role's prompt unless lint says that a built-in agent or a placeholder is in the way."""
    cases = {
        "copilot": {"code-review": "", "explore": "", "research": "", "task": "", "Explore": ""},
        "gemini": {"generalist": "", "cli_help": "", "unknown": "${LOG_DIR}", "known": "${today} ${A:-b}"},
        "claude": {"Explore": "${LOG_DIR}", "general-purpose": ""},
    }
    if driver.name not in cases:
        pytest.skip("this client has no such case")
    client, expected = CLIENTS[driver.name], {}
    for name, text in cases[driver.name].items():
        path = f"{client.layout.agents_dir}/{name}{client.layout.suffixes[0]}"
        file = project.write(path, f"---\nname: {name}\ndescription: Use it.\n---\nOur own prompt. {text}\n")
        expected[name] = not client.format.parse(decode(path, file.read_bytes()), Context()).defects
    script = Script({"main": [Spawn(name, f"role{number}") for number, name in enumerate(expected)]})
    scripted.run_script(driver, program(driver.name), project.root, script, 120)
    reached = {name: "Our own prompt" in script.seen_by(f"role{number}") for number, name in enumerate(expected)}
    assert reached == expected
