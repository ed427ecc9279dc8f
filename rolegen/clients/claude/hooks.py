"""How Claude Code starts the guard."""

from rolegen.clients import hooks
from rolegen.clients.claude import settings, tools

COMMANDS = hooks.commands("claude", "${CLAUDE_PROJECT_DIR:-.}")
_ENTRIES = hooks.grouped(COMMANDS, "|".join(tools.EDITING), "|".join(tools.SHELLS))
_ENTRIES["PreToolUse"].append(hooks.group(COMMANDS.quiet, matcher="SubagentHandback"))
HOOKS = hooks.Hooks(settings.FILE, _ENTRIES, {}, on_stop={"Stop": [hooks.group(COMMANDS.warning)]})

# Started in a subfolder, Claude Code loads the roles and not the settings. A role's own hooks then find the guard.
# Started at the root they stand aside, so that no call is answered twice.
_FROM_ROLE = hooks.walk_up("$CLAUDE_PROJECT_DIR")
_FROM_ROLE += '[ -z "$d" ] || [ "$d" = "$CLAUDE_PROJECT_DIR" ] || '
_FROM_ROLE += f'{hooks.PYTHON} "$d/{hooks.ENTRY_POINT}" claude from-role'
_WATCHED = "|".join([*tools.EDITING, *tools.SHELLS, "SubagentHandback"])
IN_ROLE = {
    "PreToolUse": [hooks.group(f"{_FROM_ROLE} || exit 2", matcher=_WATCHED)],
    "Stop": [hooks.group(_FROM_ROLE)],
}
