"""Find loose roles: role files outside the clients' own folders, such as a plugin's or a collection's."""

import re

from rolegen.clients import CLIENTS
from rolegen.core.cache import cached
from rolegen.core.source import Source
from rolegen.core.workspace import Workspace
from rolegen.project.layout import RolePath
from rolegen.project.load import Loader

_AGENTS_FOLDER = "agents"
# Matches the paths of files that have a header like a role's, but are skills, commands, guidelines or templates.
_NEVER_A_ROLE = re.compile(r"(?:^|/)(?:skills|commands|rules|ISSUE_TEMPLATE)/|SKILL\.md$")
# The end of a plugin manifest's path, after the plugin's own folder.
_PLUGIN_MANIFEST = re.compile(r"(?:\.[\w-]+/(?:plugin/)?)?plugin\.json$")
_MAX_HEADER_LINES = 80


def plugin_role_folders(workspace: Workspace) -> list[str]:
    """Return the folders in which a plugin has its roles. The list is empty if the project is not a plugin."""
    manifests = (client.layout.plugin_manifest for client in CLIENTS.values() if client.layout.plugin_manifest)
    return [_AGENTS_FOLDER] if any(workspace.is_file(manifest) for manifest in manifests) else []


def published_roles(loader: Loader) -> list[RolePath]:
    """Return the roles that a repository publishes: in `agents/` at its top, or beside a `plugin.json`."""
    manifests = (path for path in loader.listing if path.endswith("/plugin.json") and "fixtures/" not in path)
    plugins = {_PLUGIN_MANIFEST.sub("", path) for path in manifests}
    prompts = _prompt_files(loader)
    found = []
    for path in loader.listing:
        start, agents_folder, _ = path.partition(f"{_AGENTS_FOLDER}/")
        is_published = bool(agents_folder) and (not start or start in plugins) and not _NEVER_A_ROLE.search(path)
        # With no manifest, `agents/` may also hold documents about the product's own agents.
        if is_published and not start and not path.endswith(".agent.md"):
            is_published = _has_header_key(loader.workspace.try_read(path), "name") or not path.endswith(".md")
        if is_published and path not in prompts and (client := _client_of(loader.workspace, path, False)):
            found.append(RolePath(client, path))
    return found


def _prompt_files(loader: Loader) -> set[str]:
    return {source.path for spec in loader.specs for role in spec.roles for source in role.prompt.sources}


def loose_roles(loader: Loader, path: str) -> list[RolePath]:
    """Return the role files at `path`, which is a file or a folder.

    If `path` is a folder named `agents`, every Markdown file in it is a role. Elsewhere a file has to look like one.
    The prompt files of a spec are never roles.
    """
    prompts = _prompt_files(loader)
    is_agents_folder = loader.workspace.is_folder(path) and (loader.workspace.root / path).name == _AGENTS_FOLDER
    found = []
    for file in _files_at(loader, path):
        if file in prompts or _NEVER_A_ROLE.search(file):
            continue
        if client := _client_of(loader.workspace, file, is_agents_folder):
            found.append(RolePath(client, file))
    return found


def _files_at(loader: Loader, path: str) -> list[str]:
    """Return the file at `path`, or the files under it that git does not ignore.

    If git ignores the whole folder, return all its files, because the user asked for that folder.
    """
    if not loader.workspace.is_folder(path):
        return [path]
    prefix = "" if path == "." else f"{path}/"
    listed = [file for file in loader.listing if file.startswith(prefix)]
    return listed or loader.workspace.walk(prefix.rstrip("/"))


def _client_of(workspace: Workspace, path: str, in_agents_folder: bool) -> str | None:
    """Return the name of the client whose format the file has, or None if the file is not a role."""
    candidates = [client for client in CLIENTS.values() if path.endswith(client.layout.suffixes[0])]
    if not candidates:
        return None
    source = workspace.try_read(path) or Source(path, "")
    recognised_by = next((client.name for client in candidates if _recognises(client.name, source)), None)
    if not path.endswith(".md"):
        return recognised_by
    if in_agents_folder or _looks_like_role(workspace, source):
        return recognised_by or candidates[0].name
    return None


@cached
def _recognises(client: str, source: Source) -> bool:
    return CLIENTS[client].format.recognises(source)


def _looks_like_role(workspace: Workspace, source: Source) -> bool:
    """Return whether the file's header has both `name` and `description`.

    One of the two is enough if one of the three folders above the file is named `agents`.
    """
    has_keys = [_has_header_key(source, key) for key in ("name", "description")]
    return all(has_keys) or (any(has_keys) and _AGENTS_FOLDER in (workspace.root / source.path).parts[-4:-1])


@cached
def _has_header_key(source: Source | None, key: str) -> bool:
    pattern = rf"\A\s*---\s*\n(?:(?!---).*\n){{0,{_MAX_HEADER_LINES}}}?{key}:"
    return source is not None and re.search(pattern, source.text) is not None
