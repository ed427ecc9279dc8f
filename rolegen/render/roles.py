"""Plan the role files: render each, read it back as its client would, and retire the leftovers."""

from collections.abc import Iterator

from rolegen.clients import header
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


def rendered(
    spec: Spec, role: Role, clients: list[Client], verdict_files: list[str], wording: str = ""
) -> Iterator[tuple[str, str]]:
    """The path and the text of each of the role's files, once it has been read back as its client would."""
    whole = full_prompt(spec, role, verdict_files, wording)
    for client in (client for client in clients if client.name in role.targets):
        path, prompt = role_path(client, role), whole
        if role.links_from:
            prompt = links.rebase(whole, spec.workspace, role.links_from, role_folder(client, role))
        if role.main:
            fields = {"name": role.name, "description": role.description}
            yield path, header.document(fields, prompt, header.without_rulers)
        else:
            text = client.format.render(role, prompt)
            _read_back(client, role, prompt, Source(path, text), Context(spec.lint.known))
            yield path, text


def plan_roles(plan: Plan, spec: Spec, clients: list[Client]) -> None:
    verdict_files = spec.verdict_files
    roles = [role for role in spec.roles if spec.only in (None, role.name)]
    record = imported.read_record(spec.workspace)
    pairs = {(role.name, client.name) for role in roles for client in clients}
    taken = {path: entry for path, entry in imported.held(spec).items() if entry[:2] in pairs}
    plan.adopted = {plan.locate(path): entry.digest for path, entry in taken.items()}
    for role in roles:
        try:
            for path, text in rendered(spec, role, clients, verdict_files):
                if not role.main or plan.locate(path) not in plan.owners:  # clients may share a folder of skills
                    plan.put(path, text, role.name)
        except Refusal as refused:
            plan.fail(refused)
    for path in taken:
        plan.retire(path)
    if taken:
        plan.changes.append(imported.record_change(spec.workspace, {p: e for p, e in record.items() if p not in taken}))
    if spec.only is None:
        for client in clients:
            for path in present_files(spec, client):
                plan.retire(path)


def present_files(spec: Spec, client: Client) -> Iterator[str]:
    """The files that an earlier render may have left. A folder linked to elsewhere is not ours to clean."""
    folders = dict.fromkeys(role_folders(spec, client), client.layout.suffixes[0])
    for skill in _names_in(spec, client.layout.skills_dirs[0]):
        folders[f"{client.layout.skills_dirs[0]}/{skill}"] = "SKILL.md"
    for folder, ending in folders.items():
        yield from (f"{folder}/{name}".removeprefix("./") for name in _names_in(spec, folder) if name.endswith(ending))


def _names_in(spec: Spec, folder: str) -> list[str]:
    return spec.workspace.names_in(folder) if spec.workspace.resolve(folder).is_relative_to(spec.root) else []


def _read_back(client: Client, role: Role, prompt: str, source: Source, context: Context) -> None:
    loaded = client.format.parse(source, context)
    faults = [
        defect.message
        for defect in loaded.defects
        if defect.rule in (rule_ids.UNLOADABLE_ROLE, rule_ids.MISREAD_HEADER)
    ]
    if loaded.name != role.name or loaded.description.split() != role.description.split():
        faults.append("its name or description does not come back the same")
    if loaded.prompt.text.strip() != prompt.strip():
        faults.append("its prompt does not come back the same")
    if faults:
        hint = f"reword it, or leave `{client.name}` out of the role's `targets`"
        raise refusal(f"{client.title} would misread `{role.name}`: {faults[0]}", hint, role.place(client.name))
