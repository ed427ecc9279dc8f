"""One hook call, in a form that is the same for every client."""

from __future__ import annotations

import os

from .kernel import journal, paths

TYPE_CHECKING = False  # importing `typing` would slow down every edit
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Literal, Unpack

    Kind = Literal["read", "edit", "shell", "spawn", "start", "reply", "stop", "prompt", "finish", "ignored", "unknown"]

_MAX_PATHS_SHOWN = 20


class Event:
    """A hook call. The client's dialect fills it in from the payload."""

    kind: Kind = "unknown"
    """`read`, `edit`, `shell` and `spawn` are tool calls that are about to run. `start` and `stop` are the ends of a
    role's run, and `reply` is a reply that it sends through a tool. `prompt` and `finish` are those of a turn."""
    tool = ""
    command = ""
    targets: tuple[str, ...] = ()
    """The files that the call would write, as the agent spelled them."""
    spawned_role: str | None = None
    how_to_hide_history: str | None = None
    """Set if the spawned role would see its caller's conversation. It says how to spawn the role without that."""
    reply = ""
    was_sent_back = False
    """Whether the client says that a hook has already made this agent continue."""
    has_background_agent = False
    """Whether the client says that an agent of this conversation is still running."""
    names_role_in_hooks = True
    """Whether this client says which role makes a tool call."""
    session = ""
    """The id of the conversation. A role shares it with its caller."""
    denial_reason: str | None = None
    """Set if the dialect itself denies the call."""

    def __init__(self, root: str, client: str, name: str, role: str | None, agent: str | None, cwd: str | None) -> None:
        self.root, self.client, self.cwd, self.has_cwd = root, client, cwd or root, bool(cwd)
        self.name = name
        """The client's own name for the event, such as `PreToolUse`."""
        self.role = role
        """None for the main agent, and if the client does not name the role."""
        self.called = role
        """The role's name on this client. `role` is later changed to its name in the spec."""
        self.agent_id = str(agent or "")

    @property
    def agent(self) -> str:
        """An id that distinguishes two runs of one role."""
        return self.agent_id or (f"{self.role} {self.session}" if self.role else "main")

    @property
    def worktree(self) -> str:
        """The project's root in the worktree where the agent is."""
        return paths.worktree_root(self.root, os.path.realpath(self.cwd))

    def log(self, event: str, **details: Unpack[journal.Details]) -> None:
        """Append an entry for this agent to the journal."""
        if self.session:
            details["session"] = self.session
        journal.append(self.root, event, self.client, self.role, self.agent, details)

    @property
    def run_file(self) -> str:
        """The path of what is kept from the start of this agent's run."""
        return os.path.join(paths.local_folder(self.root), "runs", f"{self.role}.{_as_name(self.agent)}.json")

    @property
    def turn_folder(self) -> str:
        """The folder with a snapshot of each worktree that this conversation has used in its current turn."""
        return os.path.join(paths.local_folder(self.root), "turns", f"{self.client}-{_as_name(self.session)}")

    def turn_file(self, root: str) -> str:
        return os.path.join(self.turn_folder, f"{_as_name(root)}.json")


def _as_name(text: str) -> str:
    """Return a short file name for any text. It does not use `hashlib`, which is slow to import."""
    return format(int.from_bytes(text.encode("utf-8", "replace"), "big") % (10**24 + 7), "x")


def format_paths(paths: Iterable[str], limit: int = _MAX_PATHS_SHOWN) -> str:
    """Return the paths for a message: in backticks, separated by commas. A long list ends with "and 5 more"."""
    all_paths = list(paths)
    shown = ", ".join(f"`{path}`" for path in all_paths[:limit])
    return f"{shown} and {len(all_paths) - limit} more" if len(all_paths) > limit else shown
