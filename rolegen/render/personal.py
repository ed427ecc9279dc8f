"""`render --user`: the user's own roles, for all of their projects."""

from pathlib import Path

from rolegen.clients import CLIENTS
from rolegen.core.files import config_folder, working_in
from rolegen.core.findings import Finding, Refusal, refusal
from rolegen.core.workspace import Workspace
from rolegen.project.specs import valid_spec
from rolegen.render.plan import Plan
from rolegen.render.roles import rendered
from rolegen.spec.load import spec_in
from rolegen.spec.model import SPEC_NAMES, Spec

# The same in every marker, so that a home that is copied to another machine stays up to date.
_SOURCE = "personal/rolegen.yaml"


def personal_spec() -> Spec:
    folder = config_folder()
    if spec_in(Workspace(folder)) is None:
        raise refusal(f"found no {folder / SPEC_NAMES[0]}", "write your personal roles there, as in a project's spec")
    spec = valid_spec(Workspace(folder), folder)
    if not spec.lists_roles:
        raise refusal(f"{folder / spec.source.path} has no roles", "add one; to remove them all, write `roles: {}`")
    used = {"enforce": spec.enforce, "delegation": spec.delegation, "output": any(role.output for role in spec.roles)}
    used["main"] = any(role.main for role in spec.roles)
    faults = [
        Finding(spec.source.find(f"{key}:"), f"`{key}` needs a project", "remove it") for key in used if used[key]
    ]
    if faults:
        raise Refusal(faults, spec.root)
    return spec


def plan_personal(spec: Spec, targets: list[str]) -> list[Plan]:
    """One plan for each client's folder, which may be a link into the user's dotfiles."""
    plans: dict[Path, Plan] = {}
    for client in (client for client in CLIENTS.values() if not targets or client.name in targets):
        folder = spec.workspace.resolve(str(client.layout.user_dir() / "agents"))
        plan = plans.setdefault(folder, Plan(Workspace(folder), _SOURCE))
        with working_in(spec.root):
            files = [
                (role.name, *file) for role in spec.roles for file in rendered(spec, role, [client], spec.verdict_files)
            ]
        with working_in(folder):
            for name, path, text in files:
                plan.put(path.rpartition("/")[2], text, name)
    for folder, plan in plans.items():
        with working_in(folder):
            for name in plan.workspace.names_in(""):
                plan.retire(name)
        plan.blocked = [found._replace(help="rename it, or pass --force to overwrite it") for found in plan.blocked]
    return list(plans.values())
