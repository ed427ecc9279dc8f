"""How Codex starts the guard."""

from rolegen.clients import hooks
from rolegen.clients.codex import settings

# No variable names the project root, so the command walks up to the nearest folder that has a guard.
_COMMANDS = hooks.commands("codex", "$d", hooks.walk_up("$PWD"))
HOOKS = hooks.Hooks(
    settings.HOOKS_FILE,
    hooks.grouped(_COMMANDS, "apply_patch", "Bash|.*spawn_agent"),
    {},
    "Codex skips hooks in silence until you trust them: start it here once, trust the project, and see /hooks.",
    on_stop={"Stop": [hooks.group(_COMMANDS.warning)]},
)
