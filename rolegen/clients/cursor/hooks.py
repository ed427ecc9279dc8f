"""The hooks with which Cursor runs the guard, and the mistakes in their file that turn them off."""

from rolegen.clients import config, hooks
from rolegen.clients.base import Settings
from rolegen.clients.claude.hooks import start
from rolegen.core.findings import Finding, clip, nearest
from rolegen.core.workspace import Workspace

# Cursor also runs Claude Code's hooks, but runs a command only once if it is in both files. These hooks therefore use
# Claude Code's commands.
HOOKS = hooks.Hooks(
    file=".cursor/hooks.json",
    entries={
        "preToolUse": [
            {"command": start("allow"), "matcher": "Shell"},
            {"command": start("block"), "matcher": "Write|Delete"},
        ],
        "subagentStart": [{"command": start("allow")}],
        "subagentStop": [{"command": start("report")}],
        "beforeSubmitPrompt": [{"command": start("allow")}],
    },
    base={"version": 1},
    on_stop={"stop": [{"command": start("warn")}]},
)
_EVENTS = """sessionStart sessionEnd workspaceOpen beforeSubmitPrompt preCompact stop afterAgentResponse
    afterAgentThought preToolUse postToolUse postToolUseFailure subagentStart subagentStop beforeShellExecution
    afterShellExecution beforeMCPExecution afterMCPExecution beforeReadFile afterFileEdit
    beforeTabFileRead afterTabFileEdit""".split()  # noqa: SIM905


def read_settings(workspace: Workspace, local: bool) -> Settings:
    settings = Settings()
    if not (found := config.read_config(workspace, HOOKS.file, Settings(), has_comments=True)):
        return settings
    source, data = found
    for event, entries in config.table(data, "hooks").items():
        if event not in _EVENTS:
            suggestion = nearest(event, _EVENTS)
            problem = f"`{clip(event)}` is not one of its events"
            hint = f"did you mean `{suggestion}`?" if suggestion else "remove it"
        elif not isinstance(entries, list) or not all(map(_is_hook, entries)):
            problem = f"`{event}` is not a list of hooks that each have a `command` or a `prompt`"
            hint = 'write it as `[{"command": "..."}]`'
        else:
            continue
        message = f"Cursor ignores all of {HOOKS.file}, because {problem}"
        settings.hooks_off.append(Finding(source.find(f'"{event}"'), message, hint))
    return settings


def _is_hook(entry: object) -> bool:
    return isinstance(entry, dict) and isinstance(entry.get("command", entry.get("prompt")), str)
