"""How Cursor starts the guard."""

from rolegen.clients import hooks

HOOKS = hooks.Hooks(
    ".cursor/hooks.json",
    {
        "preToolUse": [{"command": hooks.CLAUDE_COMMANDS.quiet, "matcher": "Shell"}],
        "subagentStart": [{"command": hooks.CLAUDE_COMMANDS.quiet}],
        "subagentStop": [{"command": hooks.CLAUDE_COMMANDS.warning}],
    },
    {"version": 1},
)
