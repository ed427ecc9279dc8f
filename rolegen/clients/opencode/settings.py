"""Read the settings in `opencode.json` that affect roles."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Any

from rolegen.clients import config
from rolegen.clients.base import Settings
from rolegen.core.findings import Finding
from rolegen.core.workspace import Workspace

FILES = ("opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc")


def last_match(permissions: Mapping[str, Any], name: str) -> Any:
    """Return the value of the last pattern that matches `name`, or None. That is how OpenCode applies permissions."""
    return next((permissions[pattern] for pattern in reversed(list(permissions)) if fnmatchcase(name, pattern)), None)


def read_settings(workspace: Workspace, local: bool) -> Settings:
    settings = Settings()
    role_names = [PurePosixPath(path).stem for path in workspace.matching(".opencode/{agent,agents}/*.md")]
    for path in FILES:
        if not (found := config.read_config(workspace, path, settings, has_comments=True)):
            continue
        source, data = found
        hint = f"remove it from {path}"
        settings.instructions += tuple(map(str, config.array(data, "instructions")))
        for name, agent in config.table(data, "agent").items():
            if not isinstance(agent, dict):
                continue
            if agent.get("description"):
                settings.defined_roles.add(name)
            if agent.get("tools") or agent.get("permission"):
                settings.limited_roles.add(name)
            if agent.get("disable") is True:
                settings.hidden[name] = Finding(source.find(f'"{name}"'), f"the settings switch `{name}` off", hint)
        permission = config.table(data, "permission")
        settings.limits_edits |= any(permission.get(key, "allow") != "allow" for key in ("edit", "*"))
        if permission.get("task") == "deny":
            settings.off.append(Finding(source.find('"task"'), "denying `task` switches every subagent off", hint))
        for name in role_names:
            if last_match(config.table(permission, "task"), name) == "deny":
                settings.hidden[name] = Finding(source.find('"task"'), f"the settings deny calling `{name}`", hint)
    config.stop_if_invalid(settings, "OpenCode", *FILES)
    return settings
