"""One hook call, in a form that is the same for every client."""

from __future__ import annotations

from .kernel import journal

TYPE_CHECKING = False  # importing `typing` would slow down every edit
if TYPE_CHECKING:
    from typing import Literal, Unpack

    Kind = Literal["edit", "shell", "spawn", "start", "reply", "stop", "finish", "ignored", "unknown"]


class Event:
    """A hook call. The client's dialect fills it in from the payload."""

    kind: Kind = "unknown"
    """`edit`, `shell` and `spawn` are tool calls that are about to run. `start` and `stop` are the two ends of a role's
    run, and `reply` is a reply that it sends through a tool. `finish` is the end of the main agent's turn."""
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
    names_role_in_hooks = True
    """Whether this client says which role makes a tool call."""
    session = ""
    """The id of the conversation. A role shares it with its caller."""
    denial_reason: str | None = None
    """Set if the dialect itself denies the call."""

    def __init__(self, root: str, client: str, name: str, role: str | None, agent: str | None, cwd: str) -> None:
        self.root, self.client, self.cwd = root, client, cwd
        self.name = name
        """The client's own name for the event, such as `PreToolUse`."""
        self.role = role
        """None for the main agent, and if the client does not name the role."""
        self.agent = str(agent or role or "main")
        """An id that distinguishes two runs of one role."""

    def log(self, event: str, **details: Unpack[journal.Details]) -> None:
        """Append an entry for this agent to the journal."""
        if self.session:
            details["session"] = self.session
        journal.append(self.root, event, self.client, self.role, self.agent, details)

    @property
    def turn_file(self) -> str:
        """The path of the snapshot from the start of this conversation's current turn."""
        name = "".join(char for char in self.session[:80] if char.isalnum())
        return f"{self.root}/{journal.LOCAL}/turns/{self.client}-{name}.json"
