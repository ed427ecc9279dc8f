"""How Claude Code starts the guard."""

from rolegen.clients import hooks
from rolegen.clients.claude import settings, tools

HOOKS = hooks.Hooks(
    settings.FILE,
    hooks.grouped(hooks.CLAUDE_COMMANDS, "|".join(tools.EDITING), "|".join(tools.SHELLS)),
    {},
)
