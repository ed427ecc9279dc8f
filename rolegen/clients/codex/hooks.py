"""How Codex starts the guard."""

from rolegen.clients import hooks
from rolegen.clients.codex import settings

# No variable names the project root, so the command walks up to the nearest folder that has a guard.
_FIND_ROOT = f'd=$PWD; while [ -n "$d" ] && [ ! -f "$d/{hooks.ENTRY_POINT}" ]; do d=${{d%/*}}; done; '
HOOKS = hooks.Hooks(
    settings.HOOKS_FILE,
    hooks.grouped(hooks.commands("codex", "$d", _FIND_ROOT), "apply_patch", "Bash|.*spawn_agent"),
    {},
    "Codex skips hooks in silence until you trust them: start it here once, trust the project, and see /hooks.",
)
