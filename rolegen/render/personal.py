"""Plan `render --user`, which writes the user's personal roles for use in all of their projects."""

from pathlib import Path

from rolegen.clients import CLIENTS
from rolegen.core.files import config_folder, working_in
from rolegen.core.findings import Finding, Refusal, refusal
from rolegen.core.workspace import Workspace
from rolegen.project.specs import valid_spec
from rolegen.render.plan import Plan
from rolegen.render.roles import outputs_of
from rolegen.spec.load import spec_in
from rolegen.spec.model import SPEC_NAMES, Spec

# Markers name this instead of the real path, so that a home folder copied to another machine is still up to date.
_SOURCE = "personal/rolegen.yaml"


def personal_spec() -> Spec:
    """Return the spec in the user's config folder. Raises `Refusal` if it is missing or uses project-only keys."""
    folder = config_folder()
    if spec_in(Workspace(folder)) is None:
        raise refusal(f"found no {folder / SPEC_NAMES[0]}", "write your personal roles there, as in a project's spec")
    spec = valid_spec(Workspace(folder), folder)
    if not spec.lists_roles:
        raise refusal(f"{folder / spec.source.path} has no roles", "add one; to remove them all, write `roles: {}`")
    project_keys = {
        "enforce": spec.enforce,
        "delegation": spec.delegation,
        "output": any(role.output for role in spec.roles),
        "main": any(role.main for role in spec.roles),
    }
    problems = [
        Finding(spec.source.find(f"{key}:"), f"`{key}` works only in a project's spec", "remove it")
        for key, is_used in project_keys.items()
        if is_used
    ]
    if problems:
        raise Refusal(problems, spec.root)
    return spec


def plan_personal(spec: Spec, targets: list[str]) -> list[Plan]:
    """Return one plan for each client's user folder. The folder may be a link, such as one to the user's dotfiles."""
    plans: dict[Path, Plan] = {}
    for client in CLIENTS.values():
        if targets and client.name not in targets:
            continue
        folder = spec.workspace.resolve(str(client.layout.user_dir() / "agents"))
        plan = plans.setdefault(folder, Plan(Workspace(folder), _SOURCE))
        with working_in(spec.root):
            files = {output: output.render() for role in spec.roles for output in outputs_of(spec, role, [client])}
        with working_in(folder):
            for output, text in files.items():
                plan.add_file(output.path.rpartition("/")[2], text, output.inputs, output)
    for folder, plan in plans.items():
        with working_in(folder):
            for name in plan.workspace.names_in(""):
                plan.remove_if_obsolete(name)
            plan.check()
        plan.blocked = [found._replace(help="rename it, or pass --force to overwrite it") for found in plan.blocked]
    return list(plans.values())
