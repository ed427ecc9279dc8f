"""The shell commands that start the guard, and the hook format that most clients share."""

from typing import Any, NamedTuple

ENTRY_POINT = ".rolegen/guard/run.py"
_PYTHON = '"$(command -v python3 || command -v python)" -IS'
_REPAIR = (
    "rolegen: the write guard could not run, so edits are blocked. It needs python3 (3.9 or later) on PATH. "
    "To restore its files, run: git checkout -- .rolegen/guard .rolegen/zones.json . "
    "Or take the hooks that name .rolegen out of the client settings."
)
_WARNING = '{"systemMessage": "rolegen: the guard could not run, so this run was not checked."}'


class Hooks(NamedTuple):
    """`entries` go under `hooks`, by event. `base` are the top-level keys that the file must have."""

    file: str
    entries: dict[str, list[dict[str, Any]]]
    base: dict[str, Any]
    trust_step: str = ""


class Commands(NamedTuple):
    """If the guard is broken, `closed` blocks the call; `quiet` and `warning` let it through."""

    closed: str
    quiet: str
    warning: str


def commands(client: str, root: str, setup: str = "") -> Commands:
    """`root` is a shell expression. No text of the user's ever goes into a command."""
    run = f'{setup}{_PYTHON} "{root}/{ENTRY_POINT}" {client}'
    return Commands(
        f"{run} || {{ echo '{_REPAIR}' >&2; exit 2; }}",
        f"{run} || echo '{{}}'",
        f"{run} || echo '{_WARNING}'",
    )


def grouped(run: Commands, editing: str, watched: str) -> dict[str, list[dict[str, Any]]]:
    def group(command: str, **matcher: str) -> dict[str, Any]:
        return {**matcher, "hooks": [{"type": "command", "command": command}]}

    return {
        "PreToolUse": [group(run.closed, matcher=editing), group(run.quiet, matcher=watched)],
        "SubagentStart": [group(run.quiet)],
        "SubagentStop": [group(run.warning)],
    }
