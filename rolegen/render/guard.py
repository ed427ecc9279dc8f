"""Plan `.rolegen/`: the guard, and the zones that it holds."""

import json
from typing import Any

from rolegen.clients import CLIENTS
from rolegen.clients.hooks import ENTRY_POINT
from rolegen.clients.protocol import Client
from rolegen.core import tree
from rolegen.core.files import Change
from rolegen.core.findings import Refusal
from rolegen.project import marker
from rolegen.render.bundle import bundle
from rolegen.render.hooks import plan_hooks
from rolegen.render.plan import Plan
from rolegen.runtime.kernel import journal, zones
from rolegen.spec.model import Spec
from rolegen.spec.targets import DEFAULT_TARGETS

FOLDER = ".rolegen/guard"
_IGNORE = ".rolegen/.gitignore"


def _served(spec: Spec) -> list[str]:
    """The default clients always count, since they read each other's files. Others count where they are targets."""
    return [name for name in CLIENTS if name in DEFAULT_TARGETS or name in spec.targets]


def zones_data(spec: Spec) -> dict[str, Any]:
    """A `main` coordinator is left out: the main agent has no name in a hook."""
    sources = {
        spec.source.path,
        *(file.path for role in spec.roles for file in (role.source, role.prompt.source)),
    }
    protected = [".rolegen/**", ".git/**", *sorted(sources)]
    for name in _served(spec):
        protected += [*CLIENTS[name].settings_files, f"{CLIENTS[name].agents_dir}/**"]
    roles = {
        role.name: {
            "kind": role.kind,
            "write": role.write,
            "zone": role.zone,
            "shell": [name for name in role.targets if CLIENTS[name].grants_shell(role)],
            "verdict": role.verdict.form if role.verdict else None,
            "returns": role.returns,
        }
        for role in spec.roles
        if not role.main
    }
    verdicts = {role.verdict_file: role.name for role in spec.roles if role.verdict_file}
    return {"version": 1, "protected": protected, "verdicts": verdicts, "roles": roles}


def zones_of(spec: Spec) -> zones.Zones:
    """The zones as the guard would apply them, whether or not it is installed."""
    return zones.Zones(str(spec.root), zones_data(spec))


def guard_files(spec: Spec) -> dict[str, str]:
    files = {ENTRY_POINT: bundle(frozenset(CLIENTS).difference(_served(spec)))}
    data = zones_data(spec)
    roles = ",\n".join(f"    {json.dumps(name)}: {json.dumps(role)}" for name, role in data.pop("roles").items())
    rest = "".join(f'  "{key}": {json.dumps(value)},\n' for key, value in data.items())
    files[zones.FILE] = f'{{\n{rest}  "roles": {{\n{roles}\n  }}\n}}\n'
    return files | {_IGNORE: "local/\n__pycache__/\n"}


def plan_guard(plan: Plan, spec: Spec, clients: list[Client]) -> None:
    try:
        if spec.enforce:
            for path, text in guard_files(spec).items():
                plan.put(path, text)
        if spec.enforce or len(clients) == len(CLIENTS):  # a client that is left out may still call the guard
            _retire(plan, spec)
        if spec.enforce:
            _mark_upgrade(plan)
    except Refusal as refused:
        plan.fail(refused)
    for client in clients:
        try:
            plan_hooks(plan, client.hooks, spec.enforce and client.name in spec.targets)
        except Refusal as refused:
            plan.fail(refused)


def is_other_release(installed: str, wanted: str) -> bool:
    """Whether the guard on disk is as another release of rolegen wrote it. The spec has no say in its code."""
    stamp = marker.read_stamp(installed)
    return stamp is not None and stamp.intact and installed != marker.stamp(wanted, stamp.source)


def _mark_upgrade(plan: Plan) -> None:
    """A guard from another release goes on working, so replacing it is no sign of a stale render."""
    folder = plan.locate(ENTRY_POINT).rpartition("/")[0]
    for change in plan.changes:
        if change.path.startswith(f"{folder}/") and change.old is not None:
            plan.upgrades.add(change.path)


def _retire(plan: Plan, spec: Spec) -> None:
    """Receipts and the journal are the user's records, and stay."""
    if not (spec.root / ".rolegen").is_dir():
        return
    for path in (*tree.walk(spec.root, FOLDER), zones.FILE):
        plan.retire(path)
    if not (spec.root / journal.LOCAL).exists():
        plan.retire(_IGNORE)
    if any(change.path.startswith(f"{FOLDER}/") and change.new is None for change in plan.changes):
        for cached in sorted((spec.root / FOLDER).glob("__pycache__/*.pyc")):
            path = plan.locate(f"{FOLDER}/__pycache__/{cached.name}")
            plan.changes.append(Change(path, b"", None))
