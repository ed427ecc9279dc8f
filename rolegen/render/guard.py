"""Plan `.rolegen/`: a copy of the guard, and the zones that it holds."""

import json
from pathlib import Path
from typing import Any

from rolegen import runtime
from rolegen.clients import CLIENTS
from rolegen.clients.protocol import Client
from rolegen.core import tree
from rolegen.core.files import Change
from rolegen.core.findings import Refusal
from rolegen.render.hooks import plan_hooks
from rolegen.render.plan import Plan
from rolegen.runtime.kernel import journal, zones
from rolegen.spec.model import Spec

FOLDER = ".rolegen/guard"
# Keeps the project's own formatter and linter away from the copies.
_HANDS_OFF = "# fmt: off\n# flake8: noqa\n"
_IGNORE = ".rolegen/.gitignore"


def zones_data(spec: Spec) -> dict[str, Any]:
    """A `main` coordinator is left out: the main agent has no name in a hook."""
    sources = {
        spec.source.path,
        *(file.path for role in spec.roles for file in (role.source, role.prompt.source)),
    }
    protected = [".rolegen/**", ".git/**", *sorted(sources)]
    for client in CLIENTS.values():
        protected += [*client.settings_files, f"{client.agents_dir}/**"]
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
    package = Path(runtime.__file__).parent
    modules = sorted(package.rglob("*.py"))
    files = {
        f"{FOLDER}/{module.relative_to(package).as_posix()}": _HANDS_OFF + module.read_text("utf-8")
        for module in modules
    }
    data = zones_data(spec)
    roles = ",\n".join(f"    {json.dumps(name)}: {json.dumps(role)}" for name, role in data.pop("roles").items())
    rest = "".join(f'  "{key}": {json.dumps(value)},\n' for key, value in data.items())
    files[zones.FILE] = f'{{\n{rest}  "roles": {{\n{roles}\n  }}\n}}\n'
    return files | {_IGNORE: "local/\n__pycache__/\n"}


def plan_guard(plan: Plan, spec: Spec, clients: list[Client]) -> None:
    try:
        for path, text in guard_files(spec).items() if spec.enforce else ():
            plan.put(path, text)
        if spec.enforce or len(clients) == len(CLIENTS):  # a client that is left out may still call the guard
            _retire(plan, spec)
    except Refusal as refused:
        plan.fail(refused)
    for client in clients:
        try:
            plan_hooks(plan, client.hooks, spec.enforce and client.name in spec.targets)
        except Refusal as refused:
            plan.fail(refused)


def _retire(plan: Plan, spec: Spec) -> None:
    """Receipts and the journal are the user's records, and stay."""
    if not (spec.root / ".rolegen").is_dir():
        return
    for path in (*tree.walk(spec.root, FOLDER), zones.FILE):
        plan.retire(path)
    if not (spec.root / journal.LOCAL).exists():
        plan.retire(_IGNORE)
    if any(change.path == f"{FOLDER}/run.py" and change.new is None for change in plan.changes):
        for cached in sorted((spec.root / FOLDER).glob("__pycache__/*.pyc")):
            plan.changes.append(Change(plan.locate(f"{FOLDER}/__pycache__/{cached.name}"), b"", None))
