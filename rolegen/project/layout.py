"""Where a spec's roles lie on disk for each client."""

from rolegen.clients.base import Client
from rolegen.spec.model import Role, Spec


def role_folder(spec: Spec, client: Client, role: Role) -> str:
    if role.main:
        return f"{client.skills_dir}/{role.name}"
    return role.output.get(client.name) or spec.output.get(client.name, client.agents_dir)


def role_path(spec: Spec, client: Client, role: Role) -> str:
    name = "SKILL.md" if role.main else role.name + client.suffixes[0]
    return f"{role_folder(spec, client, role)}/{name}".removeprefix("./")


def role_folders(spec: Spec | None, client: Client) -> list[str]:
    """Every folder that holds, or once held, the client's subagents."""
    outputs = [spec.output, *(role.output for role in spec.roles)] if spec else []
    return list(dict.fromkeys([client.agents_dir, *(out[client.name] for out in outputs if client.name in out)]))
