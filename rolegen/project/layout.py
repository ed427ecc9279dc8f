"""Where roles lie on disk for each client."""

from typing import NamedTuple

from rolegen.clients import CLIENTS
from rolegen.clients.protocol import Client
from rolegen.core.workspace import Workspace
from rolegen.spec.model import Role, Spec


class RolePath(NamedTuple):
    client: str
    path: str


def role_folder(client: Client, role: Role) -> str:
    if role.main:
        return f"{client.layout.skills_dirs[0]}/{role.name}"
    return role.output.get(client.name, client.layout.agents_dir)


def role_path(client: Client, role: Role) -> str:
    name = "SKILL.md" if role.main else role.name + client.layout.suffixes[0]
    return f"{role_folder(client, role)}/{name}".removeprefix("./")


def role_folders(spec: Spec | None, client: Client) -> list[str]:
    """Every folder that holds, or once held, the client's subagents."""
    outputs = [spec.output, *(role.output for role in spec.roles)] if spec else []
    return list(
        dict.fromkeys([*client.layout.agents_dirs, *(out[client.name] for out in outputs if client.name in out)])
    )


def absent_files(spec: Spec) -> list[str]:
    paths = (role_path(CLIENTS[name], role) for role in spec.roles for name in role.targets)
    return [path for path in paths if not spec.workspace.exists(path)]


def _files_in(workspace: Workspace, folder: str) -> list[str]:
    """Subfolders count, unless the folder is the whole project."""
    if folder == ".":
        return [path for path in workspace.walk() if "/" not in path]
    return workspace.walk(folder)


def role_paths(workspace: Workspace, spec: Spec | None) -> list[RolePath]:
    """Every role file in the clients' folders, as the clients would find them."""
    found = []
    for client in CLIENTS.values():
        for folder in role_folders(spec, client):
            paths = _files_in(workspace, folder)
            found += [RolePath(client.name, path) for path in paths if path.endswith(client.layout.suffixes)]
    return found


_SETUP = tuple(sorted({f"{folder}/" for client in CLIENTS.values() for folder in client.layout.own_dirs}))


def is_setup(path: str) -> bool:
    """Whether it lies in one of the clients' own folders."""
    return path.startswith(_SETUP)
