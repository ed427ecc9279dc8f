"""The dialect of Codex, which edits files with patches, and can give a role its caller's conversation."""

from __future__ import annotations

import os

from .base import Dialect, files_in_patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..event import Event
    from .base import Payload


def _folder_of_patch(command: str, start: str) -> str:
    """Return the folder in which a command such as `cd docs && apply_patch` applies its patch."""
    import shlex

    lexer = shlex.shlex(command.partition("apply_patch")[0], posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        words = [word for word in lexer if word != "--"]
    except ValueError:  # an unclosed quote, as in `bash -lc "cd docs && apply_patch`
        words = command.partition("apply_patch")[0].replace('"', " ").replace("'", " ").split()
    folders = [os.path.expanduser(folder) for word, folder in zip(words, words[1:]) if word in ("cd", "pushd")]
    return os.path.join(start, *folders)


def _how_to_hide_history(tool: str, arguments: Payload) -> str | None:
    """Return how to spawn the role without its caller's history, or None if this call already does that.

    There are two spawn tools. The one that takes a `task_name` shares the history by default.
    """
    if arguments.get("fork_context"):
        return "without `fork_context`"
    shares_by_default = "task_name" in arguments or "collaboration" in tool
    turns = arguments.get("fork_turns") or ("all" if shares_by_default else "none")
    if str(turns).strip().lower() == "none":
        return None
    return 'with fork_turns="none"'


class Codex(Dialect):
    client = "codex"
    reads_through_shell = True

    def read_tool_call(self, event: Event, arguments: Payload) -> None:
        super().read_tool_call(event, arguments)
        if event.tool.endswith("spawn_agent"):
            event.kind, event.spawned_role = "spawn", arguments.get("agent_type")
            event.how_to_hide_history = _how_to_hide_history(event.tool, arguments)
        elif event.tool == "apply_patch":
            event.kind, event.targets = "edit", files_in_patch(event.command)
        elif "*** Begin Patch" in event.command and "apply_patch" in event.command:
            folder = _folder_of_patch(event.command, str(arguments.get("workdir") or ""))
            # Codex turns such a command into an edit.
            event.targets = tuple(os.path.join(folder, path) for path in files_in_patch(event.command))


DIALECT = Codex()
