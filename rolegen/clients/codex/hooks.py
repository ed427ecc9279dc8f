"""The hooks with which Codex runs the guard."""

from rolegen.clients import hooks
from rolegen.clients.codex import settings

# Codex sets no variable for the project's root, so the command searches upwards for a folder that has a guard.
_COMMANDS = hooks.commands("codex", root="$d", setup=hooks.find_guard_folder("$PWD"))
HOOKS = hooks.Hooks(
    file=settings.HOOKS_FILE,
    entries=hooks.standard_entries(_COMMANDS, editing_tools="apply_patch", other_tools="Bash|.*spawn_agent"),
    base={},
    trust_step=(
        "Codex silently skips hooks until you trust them. "
        "Start Codex in this project once, trust the project, and review the hooks with /hooks."
    ),
    on_stop={"Stop": [hooks.group(_COMMANDS.warning)]},
)
