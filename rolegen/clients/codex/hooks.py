"""The hooks with which Codex runs the guard."""

from functools import partial

from rolegen.clients import hooks
from rolegen.clients.codex import settings

_start = partial(hooks.command, "codex")
HOOKS = hooks.Hooks(
    file=settings.HOOKS_FILE,
    entries=hooks.standard_entries(_start, editing_tools="apply_patch", other_tools="Bash|.*spawn_agent"),
    base={},
    trust_step=(
        "Codex silently skips hooks until you trust them. "
        "Start Codex in this project once, trust the project, and review the hooks with /hooks."
    ),
    trust_again="The hooks have changed, so Codex skips them until each user trusts them again with /hooks.",
    on_stop={"UserPromptSubmit": [hooks.group(_start("allow"))], "Stop": [hooks.group(_start("warn"))]},
    failure_replies={"block": hooks.DENIAL_REPLY, "warn": hooks.WARNING_REPLY, "report": hooks.WARNING_REPLY},
)
