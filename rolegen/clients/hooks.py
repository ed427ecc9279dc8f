"""The shell commands that start the guard, and the hook format that most clients share."""

from typing import Any, NamedTuple

from rolegen.spec.model import Spec

ENTRY_POINT = ".rolegen/guard/run.py"
PYTHON = '"$(command -v python3 || command -v python)" -IS'
REPAIR = (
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
    on_stop: dict[str, list[dict[str, Any]]] | None = None
    """The entries that the stop check adds; None where the client has no such event."""
    script: str = ""
    """For a client that loads code instead of entries: all of `file`."""

    def for_spec(self, spec: Spec) -> "Hooks":
        return self._replace(entries=self.entries | (self.on_stop or {})) if spec.gate.on_stop else self


class Commands(NamedTuple):
    """If the guard is broken, `closed` blocks the call; `quiet` and `warning` let it through."""

    closed: str
    quiet: str
    warning: str


def walk_up(start: str) -> str:
    """Sets `$d` to the nearest folder that has a guard, or to nothing."""
    return f'd={start}; while [ -n "$d" ] && [ ! -f "$d/{ENTRY_POINT}" ]; do d=${{d%/*}}; done; '


def commands(client: str, root: str, setup: str = "", refusal: str = "") -> Commands:
    """`root` is a shell expression. No text of the user's ever goes into a command.

    `refusal` is a reply that blocks a call, for a client that does not show what a failed hook said.
    """
    run = f'{setup}{PYTHON} "{root}/{ENTRY_POINT}" {client}'
    return Commands(
        f"{run} || echo '{refusal}'" if refusal else f"{run} || {{ echo '{REPAIR}' >&2; exit 2; }}",
        f"{run} || echo '{{}}'",
        f"{run} || echo '{_WARNING}'",
    )


def group(command: str, **matcher: str) -> dict[str, Any]:
    return {**matcher, "hooks": [{"type": "command", "command": command}]}


def grouped(run: Commands, editing: str, watched: str) -> dict[str, list[dict[str, Any]]]:
    return {
        "PreToolUse": [group(run.closed, matcher=editing), group(run.quiet, matcher=watched)],
        "SubagentStart": [group(run.quiet)],
        "SubagentStop": [group(run.warning)],
    }
