"""Roles that ship in a plugin."""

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
_FOLDER = "agents"


def read_plugins(workspace: Workspace, settings: Settings) -> None:
    """Note the roles of the plugin at the workspace's root, and of those that its marketplace describes itself."""
    damage = Settings()
    if found := config.read_config(workspace, MANIFEST, damage):
        _read_plugin(workspace, ".", *found, settings)
    if found := config.read_config(workspace, MARKETPLACE, damage):
        for entry in config.array(found[1], "plugins"):
            home = entry.get("source") if isinstance(entry, dict) and "agents" in entry else None
            if isinstance(home, str) and not path_fault(home) and not workspace.exists(f"{home}/{MANIFEST}"):
                _read_plugin(workspace, posixpath.normpath(home), found[0], entry, settings)
    for fault in damage.unreadable:
        settings.faults.append(fault._replace(message=f"Claude Code loads nothing from this file: {fault.message}"))


def _read_plugin(workspace: Workspace, home: str, source: Source, manifest: dict[str, Any], settings: Settings) -> None:
    def inside(path: str) -> str:
        return posixpath.normpath(f"{home}/{path}")

    usual = [path for path in workspace.walk(inside(_FOLDER)) if path.endswith(".md")]
    if "agents" not in manifest:
        settings.plugin_files += usual
        return
    entries = manifest["agents"] if isinstance(manifest["agents"], list) else [manifest["agents"]]
    faults = []
    for entry in entries:
        place = source.find(json.dumps(entry, ensure_ascii=False))
        if not (isinstance(entry, str) and entry.startswith("./") and entry.endswith(".md") and not path_fault(entry)):
            message = (
                f"Claude Code loads no role of this plugin: `{clip(str(entry))}` is not a path like `./agents/NAME.md`"
            )
            faults.append(
                Finding(place, message, "list each file from `./`, or remove `agents` to load that whole folder")
            )
        elif not workspace.is_file(inside(entry)):
            faults.append(
                Finding(
                    place, f"the plugin lists `{clip(entry)}`, which does not exist", "correct the path, or remove it"
                )
            )
        else:
            settings.plugin_files.append(inside(entry))
    unlisted = [path for path in usual if path not in settings.plugin_files and "README" not in path.upper()]
    if unlisted and not faults and source.path == MANIFEST:
        message = f"Claude Code loads only the roles that `agents` lists, and so not {clip(', '.join(unlisted))}"
        faults.append(
            Finding(source.find('"agents"'), message, "add them, or remove `agents` to load the whole folder")
        )
    settings.faults += faults


def prefixes(workspace: Workspace, folders: Iterable[str]) -> list[str]:
    """Hooks know a plugin's role as `PLUGIN:NAME`. These are the plugins that hold one of `folders`."""
    homes = {home for folder in folders for home in (PurePosixPath(folder), *PurePosixPath(folder).parents)}
    manifests = (config.read_config(workspace, str(home / MANIFEST), Settings()) for home in homes)
    return sorted({f"{data['name']}:" for _, data in filter(None, manifests) if isinstance(data.get("name"), str)})
