"""Role files outside the clients' own folders, such as a plugin's or a collection's."""

import re

from rolegen.clients import CLIENTS
from rolegen.core.source import Source
from rolegen.core.workspace import Workspace
from rolegen.project.layout import RolePath
from rolegen.project.load import Loader

_FOLDER = "agents"
_NEVER_A_ROLE = re.compile(r"(?:^|/)(?:skills|commands|rules|ISSUE_TEMPLATE)/|SKILL\.md$")
_MAX_HEADER_LINES = 80


def plugin_paths(workspace: Workspace) -> list[str]:
    """Where the roles lie, if the project is a plugin."""
    manifests = (client.layout.plugin_manifest for client in CLIENTS.values() if client.layout.plugin_manifest)
    return [_FOLDER] if any(workspace.is_file(manifest) for manifest in manifests) else []


def loose_roles(loader: Loader, path: str) -> list[RolePath]:
    """In a folder named `agents` every Markdown file is a role; elsewhere, those that look like one."""
    prompts = {source.path for spec in loader.specs for role in spec.roles for source in role.prompt.sources}
    is_agents_folder = loader.workspace.is_folder(path) and (loader.workspace.root / path).name == _FOLDER
    found = []
    for file in _files_at(loader, path):
        if file in prompts or _NEVER_A_ROLE.search(file):
            continue
        if client := _client_of(loader.workspace, file, is_agents_folder):
            found.append(RolePath(client, file))
    return found


def _files_at(loader: Loader, path: str) -> list[str]:
    """A folder that git ignores is read too, since it was asked for."""
    if not loader.workspace.is_folder(path):
        return [path]
    prefix = "" if path == "." else f"{path}/"
    listed = [file for file in loader.listing if file.startswith(prefix)]
    return listed or loader.workspace.walk(prefix.rstrip("/"))


def _client_of(workspace: Workspace, path: str, is_surely_role: bool) -> str | None:
    """The client whose role this file is; None if it is no role."""
    readers = [client for client in CLIENTS.values() if path.endswith(client.layout.suffixes[0])]
    if not readers:
        return None
    source = workspace.try_read(path) or Source(path, "")
    recognising = next((client.name for client in readers if client.format.recognises(source)), None)
    if not path.endswith(".md"):
        return recognising
    if is_surely_role or _looks_like_role(workspace, source):
        return recognising or readers[0].name
    return None


def _looks_like_role(workspace: Workspace, source: Source) -> bool:
    """A name and a description in the header; near a folder named `agents`, one of them is enough."""
    above_key = rf"\A\s*---\s*\n(?:(?!---).*\n){{0,{_MAX_HEADER_LINES}}}?"
    has_keys = [re.search(f"{above_key}{key}:", source.text) for key in ("name", "description")]
    is_near_agents = _FOLDER in (workspace.root / source.path).parts[-4:-1]
    return any(has_keys) if is_near_agents else all(has_keys)
