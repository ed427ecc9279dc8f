"""The hooks with which Copilot CLI runs the guard, and the setting that disables them."""

import json
from typing import Any

from rolegen.clients import config, hooks
from rolegen.clients.base import Settings
from rolegen.core.findings import Finding
from rolegen.core.workspace import Workspace

# VS Code also runs these hooks, for every tool. It ignores the denial, and shows the `systemMessage`.
_DENIAL_REPLY = {"permissionDecision": "deny", "permissionDecisionReason": hooks.MESSAGE, **hooks.WARNING_REPLY}
# The settings files in which `disableAllHooks` affects Copilot CLI. They include Claude Code's.
_SETTINGS_FILES = (".claude/settings.json", ".github/copilot/settings.json")


def _entry(mode: hooks.Mode, **matcher: str) -> dict[str, Any]:
    """Return one entry for an event. `matcher=` limits it to the tools whose names match that pattern.

    Copilot CLI denies a call without a reason if its hook fails, so each command prints a reply in that case too.
    """
    start = hooks.command("copilot", mode)
    reply = json.dumps(_DENIAL_REPLY if mode == "block" else {}).replace(hooks.MESSAGE, hooks.MISSING_SCRIPT)
    bash = f"{start} || echo '{reply}'"
    powershell = f"{start}; if ($LASTEXITCODE -ne 0) {{ Write-Output '{reply}' }}"
    return {"type": "command", **matcher, "bash": bash, "powershell": powershell, "timeoutSec": 60}


HOOKS = hooks.Hooks(
    file=".github/hooks/rolegen.json",
    entries={
        "preToolUse": [
            _entry("block", matcher="create|edit|apply_patch|str_replace_editor"),
            _entry("allow", matcher="bash|powershell"),
        ],
        "subagentStart": [_entry("allow")],
        "subagentStop": [_entry("allow")],
    },
    base={"version": 1},
    trust_step="Copilot CLI silently skips hooks until you trust the folder. Start it here once and trust the folder.",
    on_stop={"userPromptSubmitted": [_entry("allow")], "agentStop": [_entry("allow")]},
    failure_replies={"block": _DENIAL_REPLY},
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
