"""Plan `.rolegen/`: the guard, and the zones that it holds."""

from typing import Any

from rolegen.clients import CLIENTS
from rolegen.clients.hooks import ENTRY_POINT
from rolegen.clients.protocol import Client
from rolegen.core.files import Change
from rolegen.core.findings import Refusal, refusal
from rolegen.core.jsontext import formatted
from rolegen.core.workspace import Workspace
from rolegen.project import marker
from rolegen.render.bundle import bundle
from rolegen.render.hooks import plan_hooks
from rolegen.render.plan import Plan
from rolegen.runtime.kernel import journal, zones
from rolegen.spec.model import Role, Spec
from rolegen.spec.targets import DEFAULT_TARGETS

FOLDER = ".rolegen/guard"
_IGNORE = ".rolegen/.gitignore"


def served(spec: Spec) -> list[str]:
    """The default clients always count, since they read each other's files. Others count where they are targets."""
    return [name for name in CLIENTS if name in DEFAULT_TARGETS or name in spec.targets]


def zones_data(spec: Spec) -> dict[str, Any]:
    """A `main` coordinator is left out: the main agent has no name in a hook."""
    sources = {
        spec.source.path,
        *(file.path for role in spec.roles for file in (role.source, *role.prompt.sources)),
    }
    protected = [".rolegen/**", ".git/**", *sorted(sources)]
    for name in served(spec):
        protected += [*CLIENTS[name].layout.settings_files, *(f"{own}/**" for own in CLIENTS[name].layout.agents_dirs)]
    verdicts = {role.verdict_file: role.name for role in spec.roles if role.verdict_file}
    gate = {"tasks": spec.gate.tasks, "journals": spec.journals, "covers": spec.gate.covers}
    if spec.gate.on_stop:
        gate["on_stop"] = tuple(role.name for role in spec.required_verifiers)
    data: dict[str, Any] = {"version": 1, "protected": protected, "verdicts": verdicts, "gate": gate}
    guests = {name: sign for name in spec.targets if (sign := CLIENTS[name].guard.guest_of)}
    if guests:
        data["guests"] = {name: {"host": host, "variable": variable} for name, (host, variable) in guests.items()}
    if prefixes := _prefixes(spec):
        data["prefixes"] = prefixes
    return data | {"roles": {role.name: _role_data(role) for role in spec.roles if not role.main}}


def _prefixes(spec: Spec) -> list[str]:
    found = []
    for name in spec.targets:
        folders = {role.output[name] for role in spec.roles if name in role.output}
        found += CLIENTS[name].guard.role_prefixes(spec.workspace, sorted(folders))
    return found


def _role_data(role: Role) -> dict[str, Any]:
    data = {
        "kind": role.kind,
        "write": role.write,
        "zone": role.zone,
        "shell": [name for name in role.targets if CLIENTS[name].guard.grants_shell(role)],
        "verdict": role.verdict.form if role.verdict else None,
        "returns": role.returns,
    }
    own = [glob for name in role.targets for glob in CLIENTS[name].guard.own_files(role)]
    return data | {"own": own} if own else data


def zones_of(spec: Spec) -> zones.Zones:
    """The zones as the guard would apply them, whether or not it is installed."""
    return zones.Zones(str(spec.root), zones_data(spec))


def guard_files(spec: Spec) -> dict[str, str]:
    return {
        ENTRY_POINT: bundle(frozenset(CLIENTS).difference(served(spec))),
        zones.FILE: formatted(zones_data(spec)),
        _IGNORE: "local/\n__pycache__/\n",
    }


def refuse_home(workspace: Workspace) -> None:
    """The settings there hold for every project, and a hook in them would find no guard in the others."""
    for client in CLIENTS.values():
        personal = workspace.resolve(str(client.layout.user_dir()))
        if workspace.resolve(client.guard.hooks.file).is_relative_to(personal) and not workspace.root.is_relative_to(
            personal
        ):
            message = f"{personal} holds your own settings: a guard there would block edits in every project"
            raise refusal(message, "run it in a project's folder; for personal roles use `rolegen render --user`")


def plan_guard(plan: Plan, spec: Spec, clients: list[Client]) -> None:
    try:
        if spec.enforce:
            refuse_home(spec.workspace)
            for path, text in guard_files(spec).items():
                plan.put(path, text, may_be_formatted=path != ENTRY_POINT)
        if spec.enforce or len(clients) == len(CLIENTS):  # a client that is left out may still call the guard
            _retire(plan, spec)
    except Refusal as refused:
        plan.fail(refused)
    for client in clients:
        try:
            plan_hooks(plan, client.guard.hooks.for_spec(spec), spec.enforce and client.name in spec.targets)
        except Refusal as refused:
            plan.fail(refused)


def is_other_release(installed: str, wanted: str) -> bool:
    """Whether the guard on disk is as another release of rolegen wrote it. The spec has no say in its code."""
    stamp = marker.read_stamp(installed)
    return stamp is not None and stamp.intact and (stamp.is_early or stamp.rendered_digest != marker.digest(wanted))


def _retire(plan: Plan, spec: Spec) -> None:
    """Receipts and the journal are the user's records, and stay."""
    if not spec.workspace.is_folder(".rolegen"):
        return
    for path in (*spec.workspace.walk(FOLDER), zones.FILE):
        plan.retire(path)
    if not spec.workspace.exists(journal.LOCAL):
        plan.retire(_IGNORE)
    if any(change.path.startswith(f"{FOLDER}/") and change.new is None for change in plan.changes):
        for path in spec.workspace.matching(f"{FOLDER}/__pycache__/*.pyc"):
            plan.changes.append(Change(plan.locate(path), b"", None))
