"""The paths of the role files for each client."""

import re
from typing import NamedTuple

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile
from rolegen.clients.protocol import Client
from rolegen.core.cache import cached
from rolegen.core.regex import regex
from rolegen.core.workspace import Workspace
from rolegen.spec.model import Role, Spec


class RolePath(NamedTuple):
    """The path of a role file, with the name of the client whose format it has."""

    client: str
    path: str


def role_path(client: Client, role: Role) -> str:
    """Return the path that the role is rendered to for this client. The main agent goes in a skill folder."""
    if role.main:
        return f"{client.layout.skills_dirs[0]}/{role.name}/SKILL.md"
    output = role.output.get(client.name, client.layout.agents_dir)
    if output.endswith(client.layout.suffixes):
        return output
    return f"{output}/{role.name}{client.layout.suffixes[0]}".removeprefix("./")


def role_folder(client: Client, role: Role) -> str:
    return role_path(client, role).rpartition("/")[0] or "."


def is_in_client_folder(client: Client, path: str) -> bool:
    """Return whether a role file is where its client finds it without a plugin."""
    return path.startswith(tuple(f"{folder}/" for folder in client.layout.agents_dirs))


def shared_file_behind(workspace: Workspace, link: str) -> str | None:
    """Return the file that a linked role points to, if that is in the project and is no client's own."""
    real = workspace.resolve(link)
    path = real.relative_to(workspace.root).as_posix() if real.is_relative_to(workspace.root) else None
    is_own = path is None or any(is_in_client_folder(client, path) for client in CLIENTS.values())
    return path if not is_own and workspace.is_file(link) else None


def role_folders(spec: Spec | None, client: Client) -> list[str]:
    """Return the client's standard folders for role files, and those that the spec sets with `output`."""
    roles = [role for role in spec.roles if client.name in role.output and not role.main] if spec else []
    custom = [spec.output[client.name]] if spec and client.name in spec.output else []
    custom += [role_folder(client, role) for role in roles]
    custom = [folder for folder in custom if not is_in_client_folder(client, f"{folder}/")]
    return list(dict.fromkeys([*client.layout.agents_dirs, *custom]))


def absent_files(spec: Spec) -> list[str]:
    """Return the role files that the spec would render and that do not exist."""
    paths = (role_path(CLIENTS[name], role) for role in spec.roles for name in role.targets)
    return [path for path in paths if not spec.workspace.exists(path)]


def _files_in(workspace: Workspace, folder: str) -> list[str]:
    """Return the files in a folder and its subfolders. For the project root, subfolders are left out."""
    if folder == ".":
        return [path for path in workspace.walk() if "/" not in path]
    return workspace.walk(folder)


def role_paths(workspace: Workspace, spec: Spec | None) -> list[RolePath]:
    """Return every role file in the clients' folders, as the clients would find them."""
    found = []
    for client in CLIENTS.values():
        for folder in role_folders(spec, client):
            paths = _files_in(workspace, folder)
            found += [RolePath(client.name, path) for path in paths if path.endswith(client.layout.suffixes)]
    return found


_CLIENT_FOLDERS = tuple(sorted({f"{folder}/" for client in CLIENTS.values() for folder in client.layout.own_dirs}))


DOCUMENT_NAMES = ("README", "CHANGELOG", "LICENSE", "CONTRIBUTING", "CODE_OF_CONDUCT")


def has_document_name(file: RoleFile) -> bool:
    """Return whether a file is named like `README.md` or `AGENT_TEMPLATE.md`, but not `readme-writer.md`."""
    return file.file_stem.upper() in DOCUMENT_NAMES or file.file_stem.endswith("TEMPLATE")


def is_client_config(path: str) -> bool:
    """Return whether the path is in one of the clients' configuration folders, such as `.claude/`."""
    return path.startswith(_CLIENT_FOLDERS)


# A folder such as `_archive/` or `.claude.bak/`, or a file such as `triage.old.md` or `triage copy.md`.
_ARCHIVED = regex(
    r"(?:^|/)[._]*(?:archived?|archives|backups?|bak|old|deprecated|retired|disabled)(?:[-_.]?\d[\d_.-]*)?/"
    r"|(?:[^/]\.|(?:agents|/\.\w+|^\.\w+)[-_])(?:backup|bak|old|orig)(?:[-_.]?\d[\d_.-]*)?/"
    r"|(?:\.(?:backup|bak|old|orig)|[-_]old| copy(?: \d+)?| \(\d+\))\.[a-z.]+$",
    re.IGNORECASE,
)


@cached
def is_archived(path: str) -> bool:
    """Return whether a path is that of a backup or is in an archive, going by its name."""
    return _ARCHIVED.search(path) is not None


_NOT_PRODUCT_FOLDERS = ("docs", "doc", "build", "dist", "target", "vendor", "third_party", "node_modules")
# The extension of a source file, such as `.py` or `.tsx`.
_CODE_FILE = regex(r"\.(?:py|[mc]?[jt]sx?|vue|svelte|go|rs|java|kt|rb|php|cs|[ch]|cc|cpp|swift|exs?|dart|sql|sh|tf)$")


def is_product_code(path: str) -> bool:
    """Return whether a file is source code, outside the hidden folders and those for documents and built files."""
    is_outside = path.startswith(".") or path.partition("/")[0] in _NOT_PRODUCT_FOLDERS
    return not is_outside and _CODE_FILE.search(path) is not None
