"""How Copilot CLI starts the guard."""

import json
from typing import Any

from rolegen.clients import config, hooks
from rolegen.clients.base import Settings
from rolegen.core.findings import Finding
from rolegen.core.workspace import Workspace

_REFUSAL = json.dumps({"permissionDecision": "deny", "permissionDecisionReason": hooks.REPAIR})
_RUN = hooks.commands("copilot", "${COPILOT_PROJECT_DIR:-.}", refusal=_REFUSAL)
# Copilot takes this switch from Claude Code's settings too.
_SETTINGS = (".claude/settings.json", ".github/copilot/settings.json")


def _entry(command: str, **matcher: str) -> dict[str, Any]:
    return {"type": "command", **matcher, "bash": command, "timeoutSec": 60}


HOOKS = hooks.Hooks(
    ".github/hooks/rolegen.json",
    {
        "preToolUse": [
            _entry(_RUN.closed, matcher="create|edit|apply_patch|str_replace_editor"),
            _entry(_RUN.quiet, matcher="bash|powershell"),
        ],
        "subagentStart": [_entry(_RUN.quiet)],
        "subagentStop": [_entry(_RUN.quiet)],
    },
    {"version": 1},
    trust_step="Copilot CLI skips hooks in silence until you trust the folder: start it here once.",
    on_stop={"agentStop": [_entry(_RUN.quiet)]},
)


def read_settings(workspace: Workspace, local: bool) -> Settings:
    settings = Settings()
    for path in (*_SETTINGS, HOOKS.file):
        found = config.read_config(workspace, path, Settings())
        if found and found[1].get("disableAllHooks") is True:
            place = found[0].find('"disableAllHooks"')
            settings.hooks_off.append(
                Finding(place, "`disableAllHooks` turns every hook off", f"remove it from {path}")
            )
    return settings
