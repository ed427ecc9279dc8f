"""How Cursor starts the guard."""

from rolegen.clients import hooks
from rolegen.clients.claude.hooks import COMMANDS

# Cursor also runs Claude Code's hooks, and runs a command that stands in both files only once.
HOOKS = hooks.Hooks(
    ".cursor/hooks.json",
    {
        "preToolUse": [{"command": COMMANDS.quiet, "matcher": "Shell"}],
        "subagentStart": [{"command": COMMANDS.quiet}],
        "subagentStop": [{"command": COMMANDS.warning}],
    },
    {"version": 1},
    on_stop={"stop": [{"command": COMMANDS.warning}]},
)
