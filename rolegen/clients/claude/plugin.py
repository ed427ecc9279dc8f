"""Find the roles of Claude Code plugins, and check the manifests that list them."""

import json
import posixpath
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Any

from rolegen.clients import config
from rolegen.clients.base import Settings
from rolegen.core.findings import Finding, clip
from rolegen.core.source import Source
from rolegen.core.workspace import Workspace
from rolegen.spec.values import path_fault

MANIFEST = ".claude-plugin/plugin.json"
MARKETPLACE = ".claude-plugin/marketplace.json"
# The folder that a plugin's roles are loaded from, unless its manifest has an `agents` key.
_DEFAULT_FOLDER = "agents"


def read_plugins(workspace: Workspace, settings: Settings) -> None:
    """Add the plugins' role files to `settings.plugin_files`, and their manifests' errors to `settings.faults`.

    This covers the plugin at the workspace's root, and each plugin that has no manifest of its own but has `agents` in
    its marketplace entry.
    """
    read_errors = Settings()
    if found := config.read_config(workspace, MANIFEST, read_errors):
        source, manifest = found
        _read_plugin(workspace, ".", source, manifest, settings)
    if found := config.read_config(workspace, MARKETPLACE, read_errors):
        source, marketplace = found
        for entry in config.array(marketplace, "plugins"):
            folder = entry.get("source") if isinstance(entry, dict) and "agents" in entry else None
            if isinstance(folder, str) and not path_fault(folder) and not workspace.exists(f"{folder}/{MANIFEST}"):
                _read_plugin(workspace, posixpath.normpath(folder), source, entry, settings)
    for error in read_errors.unreadable:
        settings.faults.append(error._replace(message=f"Claude Code loads nothing from this file: {error.message}"))


def _read_plugin(
    workspace: Workspace, folder: str, source: Source, manifest: dict[str, Any], settings: Settings
) -> None:
    """Add the role files and errors of the plugin in `folder` to `settings`. `source` is the file with `manifest`."""

    def in_plugin(path: str) -> str:
        return posixpath.normpath(f"{folder}/{path}")

    default_files = [path for path in workspace.walk(in_plugin(_DEFAULT_FOLDER)) if path.endswith(".md")]
    if "agents" not in manifest:
        settings.plugin_files += default_files
        return
    entries = manifest["agents"] if isinstance(manifest["agents"], list) else [manifest["agents"]]
    faults = []
    for entry in entries:
        place = source.find(json.dumps(entry, ensure_ascii=False))
        if not _is_valid_role_path(entry):
            cause = f"`{clip(str(entry))}` is not a path like `./agents/NAME.md`"
            hint = "list each file with a path that starts with `./`, or remove `agents` to load that whole folder"
            faults.append(Finding(place, f"Claude Code loads none of this plugin's roles: {cause}", hint))
        elif not workspace.is_file(in_plugin(entry)):
            message = f"the plugin lists `{clip(entry)}`, which does not exist"
            hint = "correct the path, or remove it"
            faults.append(Finding(place, message, hint, mistake=f"missing in {source.path}"))
        else:
            settings.plugin_files.append(in_plugin(entry))
    unlisted = [path for path in default_files if path not in settings.plugin_files and "README" not in path.upper()]
    if unlisted and not faults and source.path == MANIFEST:
        message = f"Claude Code loads only the roles that `agents` lists, so it skips {clip(', '.join(unlisted))}"
        hint = "add them, or remove `agents` to load the whole folder"
        faults.append(Finding(source.find('"agents"'), message, hint))
    settings.faults += faults


def _is_valid_role_path(entry: Any) -> bool:
    return isinstance(entry, str) and entry.startswith("./") and entry.endswith(".md") and not path_fault(entry)


def role_prefixes(workspace: Workspace, folders: Iterable[str]) -> list[str]:
    """Return `PLUGIN:` for each plugin that contains one of `folders`. Hooks name a plugin's role `PLUGIN:NAME`."""
    candidates: set[PurePosixPath] = set()
    for folder in map(PurePosixPath, folders):
        candidates.update([folder, *folder.parents])
    prefixes = set()
    for candidate in candidates:
        if found := config.read_config(workspace, str(candidate / MANIFEST), Settings()):
            _, manifest = found
            if isinstance(manifest.get("name"), str):
                prefixes.add(f"{manifest['name']}:")
    return sorted(prefixes)
