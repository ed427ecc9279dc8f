"""The hooks with which Claude Code runs the guard."""

from rolegen.clients import hooks
from rolegen.clients.claude import settings, tools

# A hook runs in the agent's current folder, which may be outside the project. `IFS=` keeps a path with spaces whole.
_GO_TO_START_FOLDER = "IFS=; set -f; cd ${CLAUDE_PROJECT_DIR:-.}; "


def start(mode: hooks.Mode) -> str:
    return hooks.command("claude", mode, _GO_TO_START_FOLDER + hooks.GO_TO_ROOT)


_ENTRIES = hooks.standard_entries(start, "|".join(tools.EDITING_TOOLS), "|".join(tools.SHELLS))
_ENTRIES["PreToolUse"].append(hooks.group(start("allow"), matcher="SubagentHandback"))
HOOKS = hooks.Hooks(
    file=settings.FILE,
    entries=_ENTRIES,
    base={},
    on_stop={"Stop": [hooks.group(start("warn"))]},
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
_ROLE_SETUP = (
    f"{_GO_TO_START_FOLDER}[ -f {hooks.ENTRY_POINT} ] && exit; "
    f"{hooks.GO_TO_ROOT}[ -f {hooks.ENTRY_POINT} ] || exit 0; flag=from-role; "
)
_GUARDED_TOOLS = "|".join([*tools.EDITING_TOOLS, *tools.SHELLS, "SubagentHandback"])
ROLE_HOOKS = {
    "PreToolUse": [hooks.group(hooks.command("claude", "block", _ROLE_SETUP), matcher=_GUARDED_TOOLS)],
    "Stop": [hooks.group(hooks.command("claude", "report", _ROLE_SETUP))],
}
