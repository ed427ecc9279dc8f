"""The hooks with which Copilot CLI runs the guard, and the setting that disables them."""

import json
from typing import Any

from rolegen.clients import config, hooks
from rolegen.clients.base import Settings
from rolegen.core.findings import Finding
from rolegen.core.workspace import Workspace

_DENY_REPLY = json.dumps({"permissionDecision": "deny", "permissionDecisionReason": hooks.BLOCKED_MESSAGE})
_COMMANDS = hooks.commands("copilot", "${COPILOT_PROJECT_DIR:-.}", deny_reply=_DENY_REPLY)
# The settings files in which `disableAllHooks` affects Copilot CLI. They include Claude Code's.
_SETTINGS_FILES = (".claude/settings.json", ".github/copilot/settings.json")


def _entry(command: str, **matcher: str) -> dict[str, Any]:
    """Return one entry for an event. `matcher=` limits it to the tools whose names match that pattern."""
    return {"type": "command", **matcher, "bash": command, "timeoutSec": 60}


HOOKS = hooks.Hooks(
    file=".github/hooks/rolegen.json",
    entries={
        "preToolUse": [
            _entry(_COMMANDS.blocking, matcher="create|edit|apply_patch|str_replace_editor"),
            _entry(_COMMANDS.silent, matcher="bash|powershell"),
        ],
        "subagentStart": [_entry(_COMMANDS.silent)],
        "subagentStop": [_entry(_COMMANDS.silent)],
    },
    base={"version": 1},
    trust_step="Copilot CLI silently skips hooks until you trust the folder. Start it here once and trust the folder.",
    on_stop={"agentStop": [_entry(_COMMANDS.silent)]},
)


def read_settings(workspace: Workspace, local: bool) -> Settings:
    settings = Settings()
    for path in (*_SETTINGS_FILES, HOOKS.file):
        if not (found := config.read_config(workspace, path, Settings())):
            continue
        source, data = found
        if data.get("disableAllHooks") is True:
            message = "`disableAllHooks` turns every hook off"
            settings.hooks_off.append(Finding(source.find('"disableAllHooks"'), message, f"remove it from {path}"))
    return settings
