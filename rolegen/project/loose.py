"""Role files outside the clients' own folders, such as a plugin's or a collection's."""

import re
from pathlib import Path

from rolegen.clients import CLIENTS
from rolegen.core import tree
from rolegen.core.source import Source, try_source
from rolegen.project.layout import RolePath
from rolegen.project.model import Project

_FOLDER = "agents"
_NEVER_A_ROLE = re.compile(r"(?:^|/)(?:skills|commands|rules|ISSUE_TEMPLATE)/|SKILL\.md$")
_MAX_HEADER_LINES = 80


def plugin_paths(root: Path) -> list[str]:
    """Where the roles lie, if the project is a plugin."""
    manifests = (client.plugin_manifest for client in CLIENTS.values() if client.plugin_manifest)
    return [_FOLDER] if any((root / manifest).is_file() for manifest in manifests) else []


def loose_roles(project: Project, path: str) -> list[RolePath]:
    """In a folder named `agents` every Markdown file is a role; elsewhere, those that look like one."""
    prompts = {source.path for spec in project.specs for role in spec.roles for source in role.prompt.sources}
    is_agents_folder = (project.root / path).is_dir() and (project.root / path).name == _FOLDER
    found = []
    for file in _files_at(project, path):
        if file in prompts or _NEVER_A_ROLE.search(file):
            continue
        if client := _client_of(project.root, file, is_agents_folder):
            found.append(RolePath(client, file))
    return found


def _files_at(project: Project, path: str) -> list[str]:
    """A folder that git ignores is read too, since it was asked for."""
    if not (project.root / path).is_dir():
        return [path]
    prefix = "" if path == "." else f"{path}/"
    listed = [file for file in project.listing if file.startswith(prefix)]
    return listed or tree.walk(project.root, prefix.rstrip("/"))


def _client_of(root: Path, path: str, is_surely_role: bool) -> str | None:
    """The client whose role this file is; None if it is no role."""
    readers = [client for client in CLIENTS.values() if path.endswith(client.suffixes[0])]
    if not readers:
        return None
    source = try_source(root, path) or Source(path, "")
    recognising = next((client.name for client in readers if client.recognises(source)), None)
    if not path.endswith(".md"):
        return recognising
    if is_surely_role or _looks_like_role(root, source):
        return recognising or readers[0].name
    return None


def _looks_like_role(root: Path, source: Source) -> bool:
    """A name and a description in the header; near a folder named `agents`, one of them is enough."""
    above_key = rf"\A\s*---\s*\n(?:(?!---).*\n){{0,{_MAX_HEADER_LINES}}}?"
    has_keys = [re.search(f"{above_key}{key}:", source.text) for key in ("name", "description")]
    is_near_agents = _FOLDER in (root / source.path).parts[-4:-1]
    return any(has_keys) if is_near_agents else all(has_keys)
