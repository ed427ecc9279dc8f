"""How Claude Code starts the guard."""

from rolegen.clients import hooks
from rolegen.clients.claude import settings, tools

COMMANDS = hooks.commands("claude", "${CLAUDE_PROJECT_DIR:-.}")
HOOKS = hooks.Hooks(
    settings.FILE,
    hooks.grouped(COMMANDS, "|".join(tools.EDITING), "|".join(tools.SHELLS)),
    {},
)
