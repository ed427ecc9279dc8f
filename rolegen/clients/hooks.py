"""The commands that start the guard, and the hook format that most clients share.

A client may run a hook in sh, bash, zsh, fish, PowerShell or cmd, and may append a here-document to it. So each command
is one call of `git`, with a few lines of sh as an alias. Git runs an alias in its own sh on every system.

These commands are written to users' settings. If they change, some clients ask every user to trust them again.
"""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from rolegen.guard.kernel import zones
from rolegen.spec.model import Spec

ENTRY_POINT = ".rolegen/guard/run.py"
START_SCRIPT = ".rolegen/guard/start.sh"

Mode = Literal["block", "allow", "warn", "report"]
"""What a hook does if the guard cannot start: block the tool call, allow it, warn the user when the main agent stops,
or report that a role's run was not checked."""

MESSAGE = "MESSAGE"
WARNING_REPLY = {"systemMessage": MESSAGE}
DENIAL_REPLY = {
    "hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": "deny",
        "permissionDecisionReason": MESSAGE,
    },
    **WARNING_REPLY,
}
MISSING_SCRIPT = "rolegen: the guard cannot start. Restore .rolegen/guard with git or with rolegen render."

# The start script exits when it has replied. The shell code after it runs only if the script is missing or damaged.
_WITHOUT_SCRIPT: dict[Mode, str] = {
    "block": f"echo {MISSING_SCRIPT} >&2; exit 2",
    "allow": "echo {}",
    "warn": f"echo {MISSING_SCRIPT} >&2; exit 1",
    "report": f"echo {MISSING_SCRIPT} >&2; exit 1",
}
HAS_GUARD = f"[ -f {ENTRY_POINT} ] || [ -f {zones.FILE} ]"
GO_TO_ROOT = f"until {HAS_GUARD}; do [ . -ef .. ] && echo {{}} && exit; cd .. || break; done; "
"""Shell code that goes to the nearest folder, at or above the current one, that has a guard. If there is none, it
allows the call: a client keeps its hooks after a switch to a branch from before rolegen."""


class Hooks(NamedTuple):
    """What rolegen must write so that one client runs the guard."""

    file: str
    """The path of the file that configures the hooks."""
    entries: dict[str, list[dict[str, Any]]]
    """The entries to add under the file's `hooks` key, by event."""
    base: dict[str, Any]
    """Other top-level keys that the file must have."""
    trust_step: str = ""
    """What the user must do before the client runs the hooks. It is shown to the user."""
    trust_again: str = ""
    """What the user must do after the commands have changed. It is shown in place of `trust_step`."""
    on_stop: dict[str, list[dict[str, Any]]] | None = None
    """The entries that `gate.on_stop` adds. None if the client has no event for the main agent stopping."""
    script: str = ""
    """The whole text of `file`, for a client that loads a plugin instead of hook entries."""
    has_comments: bool = False
    """Whether the client allows comments in `file`."""
    failure_replies: dict[Mode, dict[str, Any]] | None = None
    """The replies that tell the client why the guard cannot start. `MESSAGE` is replaced with the explanation."""

    def for_spec(self, spec: Spec) -> "Hooks":
        """Return these hooks, with the `on_stop` entries added to `entries` if the spec sets `gate.on_stop`."""
        if not spec.gate.on_stop:
            return self
        return self._replace(entries=self.entries | (self.on_stop or {}))


def command(client: str, mode: Mode, setup: str = GO_TO_ROOT) -> str:
    """Return the command that starts the guard for a client. It never contains text from the user.

    `setup` is shell code that goes to the project's root. It must have no quotes or backslashes, because the shells
    treat those differently. If it has a `$`, the command needs single quotes, and so does not work in cmd.
    """
    script = f"{setup}client={client} mode={mode}; command . ./{START_SCRIPT}; {_WITHOUT_SCRIPT[mode]}"
    quote = "'" if "$" in script else '"'
    # With `--git-dir=none`, git stays in the current folder and does not need a repository.
    return f"git --git-dir=none -c {quote}alias.rolegen=!{script}{quote} rolegen"


def group(command: str, **matcher: str) -> dict[str, Any]:
    """Return one entry for an event. `matcher=` limits it to the tools whose names match that pattern."""
    return {**matcher, "hooks": [{"type": "command", "command": command}]}


def standard_entries(
    start: Callable[[Mode], str], editing_tools: str, other_tools: str
) -> dict[str, list[dict[str, Any]]]:
    """Return the guard's entries for the events that Claude Code and Codex share. `start` returns the commands.

    The tools are given as patterns. If the guard cannot run, `editing_tools` are blocked and `other_tools` are allowed.
    """
    return {
        "PreToolUse": [group(start("block"), matcher=editing_tools), group(start("allow"), matcher=other_tools)],
        "SubagentStart": [group(start("allow"))],
        "SubagentStop": [group(start("report"))],
    }
