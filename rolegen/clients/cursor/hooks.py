"""The hooks with which Cursor runs the guard."""

from rolegen.clients import hooks
from rolegen.clients.claude.hooks import COMMANDS

# Cursor also runs Claude Code's hooks, but runs a command only once if it is in both files. These hooks therefore use
# Claude Code's commands.
HOOKS = hooks.Hooks(
    file=".cursor/hooks.json",
    entries={
        "preToolUse": [{"command": COMMANDS.silent, "matcher": "Shell"}],
        "subagentStart": [{"command": COMMANDS.silent}],
        "subagentStop": [{"command": COMMANDS.warning}],
    },
    base={"version": 1},
    on_stop={"stop": [{"command": COMMANDS.warning}]},
)
