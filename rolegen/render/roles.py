"""Plan the role files: render each one, and remove obsolete ones."""

from collections.abc import Iterator

from rolegen.clients.protocol import Client
from rolegen.core.findings import Finding, Refusal
from rolegen.project import imported
from rolegen.project.layout import role_folders
from rolegen.render.output import RoleOutput
from rolegen.render.plan import Plan
from rolegen.render.prompt import full_prompt
from rolegen.spec.model import Role, Spec


def render_role(spec: Spec, role: Role, clients: list[Client], verdict_files: list[str]) -> dict[RoleOutput, str]:
    """Return the text of the role's file for each of `clients` that the role targets."""
    prompt = full_prompt(spec, role, verdict_files)
    outputs = [RoleOutput(spec, role, client) for client in clients if client.name in role.targets]
    return {output: output.render(prompt) for output in outputs}


def plan_roles(plan: Plan, spec: Spec, clients: list[Client]) -> None:
    """Plan these clients' role files. They replace the files that `import` read, and obsolete files are removed."""
    verdict_files = spec.verdict_files
    roles = [role for role in spec.roles if spec.only in (None, role.name)]
    record = imported.read_record(spec.workspace)
    selected = {(role.name, client.name) for role in roles for client in clients}
    replaced = {
        path: entry for path, entry in imported.valid_entries(spec).items() if (entry.role, entry.client) in selected
    }
    plan.imported = {plan.locate(path): entry for path, entry in replaced.items()}
    for role in roles:
        try:
            for output, text in render_role(spec, role, clients, verdict_files).items():
                if not role.main or plan.locate(output.path) not in plan.owners:  # clients may share a folder of skills
                    plan.add_file(output.path, text, output)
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
    for path, entry in client.format.read_settings(spec.workspace, False).declared.items():
        role = roles.get(plan.owners.get(path) or "")
        if path in removed:
            message = f"this entry names {path}, which the spec no longer produces"
            yield Finding(entry.place, message, "remove the entry", severity="warning")
        elif role and entry.description.split() not in ([], role.description.split()):
            message = f"this entry's description has no effect, because {client.title} uses the one in {path}"
            yield Finding(entry.place, message, "remove the entry: the generated file needs none", severity="note")


def existing_role_files(spec: Spec, client: Client) -> Iterator[str]:
    """Yield the role and skill files in a client's folders, any of which an earlier render may have written."""
    endings = dict.fromkeys(role_folders(spec, client), client.layout.suffixes[0])
    skills_dir = client.layout.skills_dirs[0]
    for skill in _names_in(spec, skills_dir):
        endings[f"{skills_dir}/{skill}"] = "SKILL.md"
    for folder, ending in endings.items():
        for name in _names_in(spec, folder):
            if name.endswith(ending):
                yield f"{folder}/{name}".removeprefix("./")


def _names_in(spec: Spec, folder: str) -> list[str]:
    """Return the names in a folder, or nothing if it links to outside the project, where rolegen must not delete."""
    return spec.workspace.names_in(folder) if spec.workspace.resolve(folder).is_relative_to(spec.root) else []
