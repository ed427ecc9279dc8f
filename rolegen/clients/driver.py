"""What it takes to drive one client."""

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from rolegen.clients.base import RoleFile
from rolegen.clients.config import without_comments
from rolegen.clients.script import Request, Script
from rolegen.core.source import text_of
from rolegen.core.workspace import Workspace


class Driver(Protocol):
    name: str
    hidden: str
    """Which of the user's own settings a scratch home keeps from view."""
    request_path: str
    """How the path ends to which the client posts its requests to the model."""

    def disarm(self, root: Path) -> None:
        """Take out of a scratch copy whatever would reach past it: MCP servers, providers, credentials."""

    def environment(self, home: Path, root: Path, address: str) -> dict[str, str]:
        """Set up a scratch home for the model at `address`. Returns the variables that the client needs."""

    def scripted_command(self, program: str) -> list[str]:
        """A main agent that may write. Every command takes its prompt on standard input, and prints the reply."""

    def role_command(self, program: str, role: RoleFile) -> list[str]:
        """One role, with its own prompt and model."""

    def respond(self, script: Script, root: Path, request: Request) -> Sequence[dict[str, Any] | str]:
        """The events that answer one request to the model."""

    def offers(self, text: str, role: str) -> bool:
        """Whether `text`, all that the main agent was sent, lists the role."""


@runtime_checkable
class Reviewer(Protocol):
    """A driver whose client can also be the adversarial reviewer."""

    inside_variable: str
    """The environment variable that it sets for the commands that it runs."""

    def reading_command(self, program: str, model: str | None) -> list[str]:
        """An agent with no history that can only read."""


def rewrite(file: Path, change: Callable[[str], str]) -> None:
    """Edit a file of the copy. One that does not parse is left for the client to refuse."""
    try:
        text = text_of(file.read_bytes())
        if (changed := change(text)) != text:
            file.write_bytes(changed.encode())
    except (OSError, ValueError, TypeError, AttributeError, RecursionError):
        return


def keep_keys(file: Path, *keys: str, has_comments: bool = False) -> None:
    """Cut a JSON file of the copy down to these keys."""

    def kept(text: str) -> str:
        data = json.loads(without_comments(text) if has_comments else text)
        return json.dumps({key: value for key, value in data.items() if key in keys})

    rewrite(file, kept)


def drop_from_headers(root: Path, folder: str, key: str) -> None:
    """Take a key, with all that is nested under it, out of the copy's role files."""
    lines = re.compile(rf"^{key}:.*\n(?:(?:[ \t]|- ).*\n|\r?\n)*", re.MULTILINE)
    for path in Workspace(root).walk(folder):
        rewrite(root / path, lambda text: lines.sub("", text))
