"""Plan the role files: render each one, check that its client would read it correctly, and remove obsolete ones."""

from collections.abc import Iterator

from rolegen.clients import CLIENTS, header
from rolegen.clients.base import Context
from rolegen.clients.protocol import Client
from rolegen.core import rule_ids
from rolegen.core.findings import Refusal, refusal
from rolegen.core.source import Source
from rolegen.project import imported
from rolegen.project.layout import role_folder, role_folders, role_path
from rolegen.prose import links
from rolegen.render.plan import Plan
from rolegen.render.prompt import full_prompt
from rolegen.spec.model import Role, Spec


def render_role(
    spec: Spec, role: Role, clients: list[Client], verdict_files: list[str], wording: str = ""
) -> Iterator[tuple[str, str]]:
    """Yield the path and the text of the role's file for each of `clients` that the role targets.

    Raises `Refusal` if a client would misread its file. `verdict_files` and `wording` are as in `full_prompt`.
    """
    whole_prompt = full_prompt(spec, role, verdict_files, wording)
    for client in clients:
        if client.name not in role.targets:
            continue
        path, prompt = role_path(client, role), whole_prompt
        if role.links_from:
            prompt = links.rebase(whole_prompt, spec.workspace, role.links_from, role_folder(client, role))
        if role.main:  # The main agent's role is written as a skill, which has the same format on every client.
            fields = {"name": role.name, "description": role.description}
            yield path, header.document(fields, prompt, header.one_line_without_dashes)
        else:
            text = client.format.render(role, prompt)
            _check_round_trip(client, role, prompt, Source(path, text), Context(spec.lint.known))
            yield path, text


def render_role_file(spec: Spec, role: Role, client: str, wording: str = "") -> tuple[str, str]:
    """Return the path and the text of the role's file for one of its targets."""
    (file,) = render_role(spec, role, [CLIENTS[client]], spec.verdict_files, wording)
    return file


def plan_roles(plan: Plan, spec: Spec, clients: list[Client]) -> None:
    """Plan these clients' role files. They replace the files that `import` read, and obsolete files are removed."""
    verdict_files = spec.verdict_files
    roles = [role for role in spec.roles if spec.only in (None, role.name)]
    record = imported.read_record(spec.workspace)
    selected = {(role.name, client.name) for role in roles for client in clients}
    replaced = {
        path: entry for path, entry in imported.valid_entries(spec).items() if (entry.role, entry.client) in selected
    }
    plan.imported_digests = {plan.locate(path): entry.digest for path, entry in replaced.items()}
    for role in roles:
        try:
            for path, text in render_role(spec, role, clients, verdict_files):
                if not role.main or plan.locate(path) not in plan.owners:  # clients may share a folder of skills
                    plan.add_file(path, text, role.name)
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


def _check_round_trip(client: Client, role: Role, prompt: str, source: Source, context: Context) -> None:
    """Parse a rendered file as its client would, and raise `Refusal` if the result differs from the role."""
    loaded = client.format.parse(source, context)
    problems = [
        defect.message
        for defect in loaded.defects
        if defect.rule in (rule_ids.UNLOADABLE_ROLE, rule_ids.MISREAD_HEADER)
    ]
    if loaded.name != role.name or loaded.description.split() != role.description.split():
        problems.append("its name or description changes when the file is parsed")
    if loaded.prompt.text.strip() != prompt.strip():
        problems.append("its prompt changes when the file is parsed")
    if problems:
        hint = f"reword it, or leave `{client.name}` out of the role's `targets`"
        raise refusal(f"{client.title} would misread `{role.name}`: {problems[0]}", hint, role.place(client.name))
