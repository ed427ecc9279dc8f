"""Lint agrees with each real loader on which role files load.

After a client's release, run it wider: ROLEGEN_SEED=2 ROLEGEN_MUTATIONS=16 .ci/offline scripts/test -s THIS_FILE
"""

import os
import re
import shutil

import pytest
from support.loaders import mutations, public
from support.real import ALL_DRIVERS, needs_clients, program, search_path
from support.samples import needs_shared

from rolegen.clients import CLIENTS
from rolegen.clients.base import Context
from rolegen.clients.script import Script
from rolegen.core.source import decode
from rolegen.live import stage

pytestmark = needs_clients
LOADERS = ["claude", "codex-code-mode", "copilot", "gemini", "opencode"]
BATCH = 150
# Codex takes a list for some of its tables, and makes nothing of it. Lint is right to object.
LIST_FOR_TABLE = re.compile(r"^loads: .*(goals|history|sandbox_workspace_write|skills|tool_suggest) = \[")


def offered(project, driver, files):
    """The ids of the roles that reach the model. Where one file stops the client, the batch is halved."""
    folder = project.root / CLIENTS[driver.name].layout.agents_dir
    shutil.rmtree(folder, ignore_errors=True)
    for role in files.values():
        project.write(role.source.path, role.source.encode(role.source.raw))
    script = Script({"main": []})
    stage.play(driver, program(driver.name), project.root, script, 120)
    if script.requests or len(files) == 1:
        lines = [line for line in script.seen_by("main").split("\n") if not line.endswith("z.md")]  # a list of files
        # OpenCode lists a role whose header it could not read, with these words for a description.
        whole = "\n".join(line for line in lines if "should only be called manually" not in line)
        bare = "\n".join(lines)
        return {id for id, role in files.items() if id in (bare if role.loads and not role.description else whole)}
    items = list(files.items())
    halves = items[: len(items) // 2], items[len(items) // 2 :]
    return {id for half in halves for id in offered(project, driver, dict(half))}


def compare(project, driver, texts):
    client, roles, fatal = CLIENTS[driver.name], {}, {}
    for number, text in enumerate(texts):
        id = f"r{number:04}z"
        role = client.format.parse(
            decode(f"{client.layout.agents_dir}/{id}{client.layout.suffixes[0]}", text.replace("ID", id).encode()),
            Context(),
        )
        stops = tuple(defect.message for defect in role.defects if "does not start at all" in defect.message)
        if stops:  # such a file needs a run of its own, so one stands for all with the same faults
            fatal.setdefault(stops, {id: role})
        else:
            roles[id] = role
    items = list(roles.items())
    batches = [dict(items[start : start + BATCH]) for start in range(0, len(items), BATCH)] + list(fatal.values())
    wrong, loaded = [], 0
    for batch in batches:
        seen = offered(project, driver, batch)
        loaded += len(seen)
        for id, role in batch.items():
            if (id in seen) != (role.loads and not role.is_manual):
                wrong.append(f"{'loads' if id in seen else 'dropped'}: {role.source.raw[:150]!r}")
    total = sum(map(len, batches))
    print(f"\n{driver.name}: {total - len(wrong)} of {total} agree; the client offers {loaded}", *wrong, sep="\n")
    assert 0 < loaded < total and [line for line in wrong if not LIST_FOR_TABLE.search(line)] == []


@pytest.fixture(params=LOADERS)
def driver(request, project, monkeypatch):
    project.commit()
    monkeypatch.setenv("PATH", search_path(ALL_DRIVERS[request.param].name))
    return ALL_DRIVERS[request.param]


def test_on_mutations_of_every_key(project, driver):
    seed, per_key = (
        int(os.environ.get(name, usual)) for name, usual in (("ROLEGEN_SEED", 1), ("ROLEGEN_MUTATIONS", 4))
    )
    compare(project, driver, mutations(driver.name, seed, per_key))


@needs_shared
def test_on_the_public_corpus(project, driver):
    compare(project, driver, public(driver.name))
