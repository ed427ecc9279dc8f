"""One hook call, in the same shape whichever client made it."""

from __future__ import annotations

from .kernel import journal

TYPE_CHECKING = False  # importing `typing` would slow down every edit
if TYPE_CHECKING:
    from typing import Literal, Unpack

    Kind = Literal["edit", "shell", "spawn", "start", "reply", "stop", "finish", "ignored", "unknown"]


class Event:
    """A dialect fills this in. `role` is None for the main agent, and where the client names no role.

    A role `start`s and `stop`s, and may hand in its `reply` between the two. The main agent `finish`es.
    """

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
    names_writer = True
    session = ""
    """The conversation. A role shares it with its caller."""
    objection: str | None = None
    """Why the dialect itself cannot let the call through."""

    def __init__(self, root: str, client: str, name: str, role: str | None, agent: str | None, cwd: str) -> None:
        self.root, self.client, self.name, self.role, self.cwd = root, client, name, role, cwd
        self.agent = str(agent or role or "main")

    def note(self, event: str, **facts: Unpack[journal.Facts]) -> None:
        if self.session:
            facts["session"] = self.session
        journal.note(self.root, event, self.client, self.role, self.agent, facts)

    @property
    def turn_file(self) -> str:
        """Holds the tree as it stood before this conversation's latest turn touched it."""
        name = "".join(char for char in self.session[:80] if char.isalnum())
        return f"{self.root}/{journal.LOCAL}/turns/{self.client}-{name}.json"
