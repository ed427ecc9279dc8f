"""Plan the role files of a project or of a user: render each one, and remove obsolete ones."""

from collections.abc import Iterator
from pathlib import Path

from rolegen.clients import CLIENTS
from rolegen.clients.protocol import Client
from rolegen.core.files import config_folder, working_in
from rolegen.core.findings import Finding, Place, Refusal, refusal
from rolegen.core.workspace import Workspace
from rolegen.project import imported
from rolegen.project.layout import role_folders
from rolegen.project.roles import settings_of
from rolegen.project.specs import valid_spec
from rolegen.render.output import RoleOutput
from rolegen.render.plan import Plan
from rolegen.spec.find import spec_in
from rolegen.spec.model import SPEC_NAMES, Role, Spec


def outputs_of(spec: Spec, role: Role, clients: list[Client]) -> list[RoleOutput]:
    """Return the role's file for each of `clients` that the role targets."""
    return [RoleOutput(spec, role, client) for client in clients if client.name in role.targets]


def plan_roles(plan: Plan, spec: Spec, clients: list[Client]) -> None:
    """Plan these clients' role files. They replace the files that `import` read, and obsolete files are removed."""
    roles = [role for role in spec.roles if spec.only in (None, role.name)]
    record = imported.read_record(spec.workspace)
    selected = {(role.name, client.name) for role in roles for client in clients}
    replaced = {
        path: entry for path, entry in imported.valid_entries(spec).items() if (entry.role, entry.client) in selected
    }
    plan.imported = {plan.locate(path): entry for path, entry in replaced.items()}
    sources = {plan.locate(source.path) for role in spec.roles for source in (role.source, *role.prompt.sources)}
    for role in roles:
        for output in outputs_of(spec, role, clients):
            try:
                if plan.locate(output.path) in sources:
                    hint = "move it out of the client's folder, for example to `roles/`"
                    raise refusal(
                        "this file is a role's source, and render would overwrite it", hint, Place(output.path)
                    )
                if not role.main or plan.locate(output.path) not in plan.owners:  # clients may share a folder of skills
                    plan.add_file(output.path, output.render(), output.inputs, output)
            except Refusal as refused:
                plan.fail(refused)
    for path in replaced:
        plan.remove_if_obsolete(path)
    if replaced:
        remaining = {path: entry for path, entry in record.items() if path not in replaced}
        plan.changes.append(imported.record_change(spec.workspace, remaining))
    if spec.only is None:
        for client in clients:
            for path in existing_role_files(spec, client):
                plan.remove_if_obsolete(path)
    for client in clients:
        plan.warnings += _outdated_registrations(plan, spec, client)


def _outdated_registrations(plan: Plan, spec: Spec, client: Client) -> Iterator[Finding]:
    """Yield a finding for each entry in the client's settings that disagrees with the generated file that it names."""
    roles = {role.name: role for role in spec.roles}
    removed = {change.path for change in plan.changes if change.new is None}
    for path, entry in settings_of(spec, client.name).declared.items():
        role = roles.get(plan.owners.get(path) or "")
        if path in removed:
            message = f"this entry names {path}, which the spec no longer produces"
            yield Finding(entry.place, message, "remove the entry", severity="warning")
        elif role and entry.description.split() not in ([], role.description_on(client.name).split()):
            if "description" in role.omitted.get(client.name, ()):
                message = f"{client.title} uses this description of `{role.name}`, not the one in the spec"
                hint = "make the two agree, or remove `omit` from the role"
                yield Finding(entry.place, message, hint, severity="warning")
            elif client.name not in role.as_written:
                message = f"this entry's description has no effect, because {client.title} uses the one in {path}"
                yield Finding(entry.place, message, "remove the entry: the generated file needs none", severity="note")


def existing_role_files(spec: Spec, client: Client) -> Iterator[str]:
    """Yield the role and skill files in a client's folders, any of which an earlier render may have written."""
    skills_dir = client.layout.skills_dirs[0]
    for folder in (*role_folders(spec, client), skills_dir):
        # A folder may link to outside the project, where rolegen must not delete.
        if not spec.workspace.resolve(folder).is_relative_to(spec.root):
            continue
        if folder == skills_dir:
            paths = [f"{folder}/{name}/SKILL.md" for name in spec.workspace.names_in(folder)]
        elif folder in client.layout.agents_dirs:
            paths = spec.workspace.walk(folder)
        else:
            paths = [f"{folder}/{name}".removeprefix("./") for name in spec.workspace.names_in(folder)]
        subfolders = {path.rpartition("/")[0] for path in paths}
        inside = {each for each in subfolders if spec.workspace.resolve(each).is_relative_to(spec.root)}
        endings = ("SKILL.md",) if folder == skills_dir else client.layout.suffixes
        yield from (path for path in paths if path.endswith(endings) and path.rpartition("/")[0] in inside)


# Plan `render --user`, which writes the user's personal roles for use in all of their projects.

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
