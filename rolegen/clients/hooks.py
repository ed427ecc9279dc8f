"""The shell commands that start the guard, and the hook format that most clients share.

These commands, with the messages in them, are written to users' settings and compared with what is there. Any change
to them makes the hooks of every existing project out of date.
"""

from typing import Any, NamedTuple

from rolegen.spec.model import Spec

ENTRY_POINT = ".rolegen/guard/run.py"
# `-IS` makes Python ignore its environment variables and site packages.
PYTHON = '"$(command -v python3 || command -v python)" -IS'
BLOCKED_MESSAGE = (
    "rolegen: the write guard could not run, so edits are blocked. It needs python3 (3.9 or later) on PATH. "
    "To restore its files, run: git checkout -- .rolegen/guard .rolegen/zones.json . "
    "Or take the hooks that name .rolegen out of the client settings."
)
_WARNING_REPLY = '{"systemMessage": "rolegen: the guard could not run, so this run was not checked."}'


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
    on_stop: dict[str, list[dict[str, Any]]] | None = None
    """The entries that `gate.on_stop` adds. None if the client has no event for the main agent stopping."""
    script: str = ""
    """The whole text of `file`, for a client that loads a plugin instead of hook entries."""
    has_comments: bool = False
    """Whether the client allows comments in `file`."""

    def for_spec(self, spec: Spec) -> "Hooks":
        """Return these hooks, with the `on_stop` entries added to `entries` if the spec sets `gate.on_stop`."""
        if not spec.gate.on_stop:
            return self
        return self._replace(entries=self.entries | (self.on_stop or {}))


class Commands(NamedTuple):
    """Three shell commands that run the guard. They differ only in what happens if the guard cannot run."""

    blocking: str
    """Blocks the tool call, and says how to repair the guard."""
    silent: str
    """Lets the client continue, with no message."""
    warning: str
    """Lets the client continue, with a warning for the user."""


def find_guard_folder(start: str) -> str:
    """Return shell code that sets `$d` to the nearest folder at or above `start` that has a guard, or to ""."""
    return f'd={start}; while [ -n "$d" ] && [ ! -f "$d/{ENTRY_POINT}" ]; do d=${{d%/*}}; done; '


def commands(client: str, root: str, setup: str = "", deny_reply: str = "") -> Commands:
    """Return the commands that run the guard for a client. They never contain text from the user.

    `root` is a shell expression for the project's root, and `setup` is shell code that runs first. `deny_reply` is a
    JSON reply that blocks a call. It is for a client that does not show the error output of a failed hook.
    """
    run = f'{setup}{PYTHON} "{root}/{ENTRY_POINT}" {client}'
    block = f"echo '{deny_reply}'" if deny_reply else f"{{ echo '{BLOCKED_MESSAGE}' >&2; exit 2; }}"
    return Commands(
        blocking=f"{run} || {block}",
        silent=f"{run} || echo '{{}}'",
        warning=f"{run} || echo '{_WARNING_REPLY}'",
    )


def group(command: str, **matcher: str) -> dict[str, Any]:
    """Return one entry for an event. `matcher=` limits it to the tools whose names match that pattern."""
    return {**matcher, "hooks": [{"type": "command", "command": command}]}


def standard_entries(run: Commands, editing_tools: str, other_tools: str) -> dict[str, list[dict[str, Any]]]:
    """Return the guard's entries for the events that Claude Code and Codex share.

    The tools are given as patterns. If the guard cannot run, `editing_tools` are blocked and `other_tools` are allowed.
    """
    return {
        "PreToolUse": [group(run.blocking, matcher=editing_tools), group(run.silent, matcher=other_tools)],
        "SubagentStart": [group(run.silent)],
        "SubagentStop": [group(run.warning)],
    }
