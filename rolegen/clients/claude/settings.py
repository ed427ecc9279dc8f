"""Read the settings that affect roles and hooks, and the manifests that list a plugin's roles."""

import json
import posixpath
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Any

from rolegen.clients import config
from rolegen.clients.base import Settings
from rolegen.clients.guidelines import Reading
from rolegen.core.findings import Finding, Place, clip
from rolegen.core.regex import regex
from rolegen.core.source import Source
from rolegen.core.workspace import Workspace
from rolegen.spec.values import path_fault

FILE = ".claude/settings.json"
LOCAL_FILE = ".claude/settings.local.json"
MANIFEST = ".claude-plugin/plugin.json"
MARKETPLACE = ".claude-plugin/marketplace.json"
# The folder that a plugin's roles are loaded from, unless its manifest has an `agents` key.
_DEFAULT_FOLDER = "agents"
READING = Reading(
    choices=(("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"), ("AGENTS.md", ".claude/AGENTS.md")),
    skips_empty=True,
    personal=("CLAUDE.local.md",),
    more=(".claude/rules/**/*.md",),
    always_applies=lambda header: "\npaths:" not in header,
    import_pattern=r"(?<![^\s*_])@([\w./-]*\w)",
    import_depth=4,
    drops_comments=True,
)
# Matches an entry of `permissions.deny` such as `Agent`, `Agent(verifier)` or `Edit(docs/**)`.
_DENY_ENTRY = regex(r"([\w*-]+)(?:\((.*)\))?")


def read_settings(workspace: Workspace, local: bool) -> Settings:
    settings = Settings()
    _read_plugins(workspace, settings)
    paths = (FILE, LOCAL_FILE) if local else (FILE,)
    excluded: list[str] = []
    for path in paths:
        if not (found := config.read_config(workspace, path, settings)):
            continue
        source, data = found
        settings.hooks += config.user_hooks(source, data, config.BLOCKING_EVENTS, "Write")
        if isinstance(data.get("agent"), str):
            settings.main_role = data["agent"]
            settings.named_roles.append((data["agent"], source.find('"agent"')))
        excluded += map(str, config.array(data, "claudeMdExcludes"))
        if str(config.table(data, "env").get("CLAUDE_CODE_DISABLE_CLAUDE_MDS")).lower() in ("1", "true"):
            excluded.append("**")
        if "disableAllHooks" in data:
            place = source.find('"disableAllHooks"')
            off = Finding(place, "`disableAllHooks` turns every hook off", f"remove it from {path}")
            # The local file is read last, and overrides the shared one.
            settings.hooks_off = [off] if data["disableAllHooks"] is True else []
        for entry in config.array(config.table(data, "permissions"), "deny"):
            if parsed := _DENY_ENTRY.fullmatch(str(entry).strip()):
                tool, argument = parsed[1], (parsed[2] or "").strip()
                _add_denial(settings, tool, argument, source.find(json.dumps(entry, ensure_ascii=False)))
    if found := config.read_config(workspace, ".mcp.json", Settings()):
        settings.mcp_servers += config.table(found[1], "mcpServers") or found[1]
    settings.reading = READING._replace(excluded=tuple(excluded))
    return settings


def _add_denial(settings: Settings, tool: str, argument: str, place: Place) -> None:
    """Add the effect of the entry `tool(argument)` of `permissions.deny` to `settings`."""
    hint = f"remove `{tool}{f'({argument})' if argument else ''}` from `permissions.deny`"
    if tool in ("Agent", "Task", "*"):
        if argument in ("", "*"):
            settings.off.append(Finding(place, f"denying `{tool}` switches every subagent off", hint))
        else:
            settings.hidden[argument] = Finding(place, f"the settings deny calling `{argument}`", hint)
            settings.named_roles.append((argument, place))
    elif not argument:
        settings.denied_tools.add(tool)
        # Either of the two tools can create a file.
        if tool in ("Write", "Edit") and settings.denied_tools.issuperset(("Write", "Edit")):
            settings.denied.append(("**", place))
    elif tool in ("Edit", "Read") and not argument.startswith(("//", "~")):  # those are not relative to the project
        glob = argument.removeprefix("./").strip("/")
        if "/" not in argument.rstrip("/"):  # as in .gitignore, such a pattern matches at any depth
            glob = f"**/{glob}"
        settings.denied.append((glob, place))


def _read_plugins(workspace: Workspace, settings: Settings) -> None:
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
    settings.mcp_servers += config.table(manifest, "mcpServers")
    prefix = f"{manifest['name']}:" if isinstance(manifest.get("name"), str) else ""
    if "agents" not in manifest:
        settings.plugin_files += default_files
        for path in default_files if prefix else ():
            subfolders = posixpath.relpath(path, in_plugin(_DEFAULT_FOLDER)).split("/")[:-1]
            settings.name_prefixes[path] = prefix + "".join(f"{name}:" for name in subfolders)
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
            settings.name_prefixes[in_plugin(entry)] = prefix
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
