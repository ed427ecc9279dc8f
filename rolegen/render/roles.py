"""Plan the role files: render each, read it back as its client would, and retire the leftovers."""

import os
from collections.abc import Iterator

from rolegen.clients import header
from rolegen.clients.base import Client, Context
from rolegen.core import tree
from rolegen.core.findings import Refusal, refusal
from rolegen.core.source import Source
from rolegen.render.plan import Plan
from rolegen.render.prompt import full_prompt
from rolegen.spec.model import Role, Spec


def agents_dir(spec: Spec, client: Client) -> str:
    return spec.output.get(client.name, client.agents_dir)


def role_path(spec: Spec, client: Client, role: Role) -> str:
    if role.main:
        return f"{client.skills_dir}/{role.name}/SKILL.md"
    return f"{agents_dir(spec, client)}/{role.name}{client.suffixes[0]}".removeprefix("./")


def plan_roles(plan: Plan, spec: Spec, clients: list[Client]) -> None:
    verdict_files = spec.verdict_files
    context = Context(spec.lint.known)
    for role in spec.roles:
        if spec.only not in (None, role.name):
            continue
        prompt = full_prompt(spec, role, verdict_files)
        for client in (client for client in clients if client.name in role.targets):
            path = role_path(spec, client, role)
            try:
                if not role.main:
                    text = client.render(role, prompt)
                    _read_back(client, role, prompt, Source(path, text), context)
                    plan.put(path, text, role.name)
                elif plan.locate(path) not in plan.owners:  # clients may share one folder of skills
                    fields = {"name": role.name, "description": role.description}
                    plan.put(path, header.document(fields, prompt, header.without_rulers), role.name)
            except Refusal as refused:
                plan.fail(refused)
    for client in clients if spec.only is None else ():
        for path in _present(spec, client):
            plan.retire(path)


def _present(spec: Spec, client: Client) -> Iterator[str]:
    """The files that an earlier render may have left. A folder linked to elsewhere is not ours to clean."""
    folders = dict.fromkeys((client.agents_dir, agents_dir(spec, client)), client.suffixes[0])
    for folder, ending in {**folders, client.skills_dir: "/SKILL.md"}.items():
        for path in tree.walk(spec.root, folder):
            depth = path.count("/") - folder.count("/") - ending.count("/")
            if depth == 1 and path.endswith(ending) and _is_inside(spec, os.path.dirname(path)):
                yield path


def _is_inside(spec: Spec, folder: str) -> bool:
    return os.path.realpath(os.path.join(spec.root, folder)).startswith(os.path.join(spec.root, ""))


def _read_back(client: Client, role: Role, prompt: str, source: Source, context: Context) -> None:
    loaded = client.parse(source, context)
    faults = [defect.message for defect in loaded.defects if defect.rule in ("unloadable-role", "misread-header")]
    if loaded.name != role.name or loaded.description.split() != role.description.split():
        faults.append("its name or description does not come back the same")
    if loaded.prompt.text.strip() != prompt.strip():
        faults.append("its prompt does not come back the same")
    if faults:
        hint = f"reword it, or leave `{client.name}` out of the role's `targets`"
        raise refusal(f"{client.title} would misread `{role.name}`: {faults[0]}", hint, role.place(client.name))
