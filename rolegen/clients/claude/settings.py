"""What `.claude/settings.json` does to roles."""

import json
import re

from rolegen.clients import config
from rolegen.clients.base import Settings
from rolegen.clients.claude import plugin
from rolegen.core.findings import Finding, Place
from rolegen.core.workspace import Workspace

FILE = ".claude/settings.json"
LOCAL_FILE = ".claude/settings.local.json"
_RULE = re.compile(r"(Agent|Task|Edit|Write)(?:\((.*)\))?")


def read_settings(workspace: Workspace, local: bool) -> Settings:
    settings = Settings()
    plugin.read_plugins(workspace, settings)
    paths = (FILE, LOCAL_FILE) if local else (FILE,)
    for path in paths:
        if not (found := config.read_config(workspace, path, settings)):
            continue
        source, data = found
        settings.edit_hooks += config.edit_hooks(data)
        if "disableAllHooks" in data:
            place = source.find('"disableAllHooks"')
            off = Finding(place, "`disableAllHooks` turns every hook off", f"remove it from {path}")
            settings.hooks_off = [off] if data["disableAllHooks"] is True else []
        for entry in config.array(config.table(data, "permissions"), "deny"):
            if rule := _RULE.fullmatch(str(entry).strip()):
                _deny(
                    settings,
                    rule[1],
                    (rule[2] or "").strip(),
                    source.find(json.dumps(entry, ensure_ascii=False)),
                )
    return settings


def _deny(settings: Settings, tool: str, subject: str, place: Place) -> None:
    hint = "remove this entry from `permissions.deny`"
    if tool in ("Agent", "Task"):
        if subject in ("", "*"):
            settings.off.append(Finding(place, f"denying `{tool}` switches every subagent off", hint))
        else:
            settings.hidden[subject] = Finding(place, f"the settings deny calling `{subject}`", hint)
    elif tool == "Write" and not subject:
        settings.denied.append(("**", place))
    elif tool == "Edit" and subject and not subject.startswith(("//", "~")):
        # As in .gitignore, a pattern with no slash inside it matches at any depth.
        glob = subject.removeprefix("./").strip("/")
        settings.denied.append((glob if "/" in subject.rstrip("/") else f"**/{glob}", place))
