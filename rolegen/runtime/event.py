"""One hook call, in the same shape whichever client made it."""

from __future__ import annotations

from .kernel import journal

TYPE_CHECKING = False  # importing `typing` would slow down every edit
if TYPE_CHECKING:
    from typing import Literal, Unpack

    Kind = Literal["edit", "shell", "spawn", "start", "stop", "unknown"]


class Event:
    """A dialect fills this in. `role` is None for the main agent, and where the client names no role."""

    kind: Kind = "unknown"
    tool = ""
    command = ""
    targets: tuple[str, ...] = ()
    """The files that the call would write, as the agent spelled them."""
    spawned: str | None = None
    shared_history: str | None = None
    """If the spawned role would see its caller's conversation: how to spawn it so that it does not."""
    reply = ""
    was_sent_back = False

    def __init__(self, root: str, client: str, name: str, role: str | None, agent: str | None, cwd: str) -> None:
        self.root, self.client, self.name, self.role, self.cwd = root, client, name, role, cwd
        self.agent = str(agent or role or "main")

    def note(self, event: str, **facts: Unpack[journal.Facts]) -> None:
        journal.note(self.root, event, self.client, self.role, self.agent, facts)
