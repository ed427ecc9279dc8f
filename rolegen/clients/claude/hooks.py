"""The hooks with which Claude Code runs the guard."""

from rolegen.clients import hooks
from rolegen.clients.claude import settings, tools

COMMANDS = hooks.commands("claude", "${CLAUDE_PROJECT_DIR:-.}")
_ENTRIES = hooks.standard_entries(COMMANDS, "|".join(tools.EDITING_TOOLS), "|".join(tools.SHELLS))
_ENTRIES["PreToolUse"].append(hooks.group(COMMANDS.silent, matcher="SubagentHandback"))
HOOKS = hooks.Hooks(file=settings.FILE, entries=_ENTRIES, base={}, on_stop={"Stop": [hooks.group(COMMANDS.warning)]})

# When Claude Code is started in a subfolder, it loads the project's roles but not its settings. Each role's header
# therefore gets hooks too, which search the folders above for the guard. They do nothing when Claude Code is started
# at the root, so that the guard does not handle a call twice.
_ROLE_COMMAND = hooks.find_guard_folder("$CLAUDE_PROJECT_DIR")
_ROLE_COMMAND += '[ -z "$d" ] || [ "$d" = "$CLAUDE_PROJECT_DIR" ] || '
_ROLE_COMMAND += f'{hooks.PYTHON} "$d/{hooks.ENTRY_POINT}" claude from-role'
_GUARDED_TOOLS = "|".join([*tools.EDITING_TOOLS, *tools.SHELLS, "SubagentHandback"])
ROLE_HOOKS = {
    "PreToolUse": [hooks.group(f"{_ROLE_COMMAND} || exit 2", matcher=_GUARDED_TOOLS)],
    "Stop": [hooks.group(_ROLE_COMMAND)],
}
