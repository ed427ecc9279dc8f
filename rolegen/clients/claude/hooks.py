"""The hooks with which Claude Code runs the guard."""

from rolegen.clients import hooks
from rolegen.clients.claude import settings, tools
from rolegen.guard.dialects.claude import READING_TOOLS

# A hook runs in the agent's current folder, which may be outside the project. `IFS=` keeps a path with spaces whole.
_GO_TO_START_FOLDER = "IFS=; set -f; cd ${CLAUDE_PROJECT_DIR:-.}; "


def start(mode: hooks.Mode) -> str:
    return hooks.command("claude", mode, _GO_TO_START_FOLDER + hooks.GO_TO_ROOT)


_EDITING_TOOLS = "|".join(tools.EDITING_TOOLS)
_ENTRIES = hooks.standard_entries(start, _EDITING_TOOLS, "|".join(tools.SHELLS))
_ENTRIES["PreToolUse"].append(hooks.group(start("allow"), matcher="Agent|SubagentHandback"))
# These are needed without `on_stop` too: with `--agent`, they are the start and the stop of a verifier.
_TURN = {"UserPromptSubmit": [hooks.group(start("allow"))], "Stop": [hooks.group(start("warn"))]}
HOOKS = hooks.Hooks(
    file=settings.FILE,
    entries=_ENTRIES | _TURN,
    base={},
    on_stop=_TURN,
    # Cursor runs the same commands, so the replies have its keys too.
    failure_replies={
        "block": {**hooks.DENIAL_REPLY, "permission": "deny", "user_message": hooks.MESSAGE},
        "warn": hooks.WARNING_REPLY,
        "report": {**hooks.WARNING_REPLY, "followup_message": hooks.MESSAGE},
    },
)

# When Claude Code is started in a subfolder, it loads the project's roles but not its settings. Each role's header
# therefore gets hooks too, which search the folders above for the guard. They do nothing when Claude Code is started
# at the root, so that the guard does not handle a call twice.
# They get no start event, so they must see the role's first read.
_ROLE_SETUP = f"{_GO_TO_START_FOLDER}[ -f {hooks.ENTRY_POINT} ] && exit; {hooks.GO_TO_ROOT}flag=from-role; "
_OTHER_TOOLS = "|".join([*tools.SHELLS, *READING_TOOLS, "SubagentHandback", "mcp__.*"])
ROLE_HOOKS = {
    "PreToolUse": [
        hooks.group(hooks.command("claude", "block", _ROLE_SETUP), matcher=_EDITING_TOOLS),
        hooks.group(hooks.command("claude", "warn", _ROLE_SETUP), matcher=f"^({_OTHER_TOOLS})$"),
    ],
    "Stop": [hooks.group(hooks.command("claude", "report", _ROLE_SETUP))],
}
