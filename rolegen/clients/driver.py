"""The interface for running a real client, and helpers that edit the scratch copy of the project in which it runs."""

import contextlib
import json
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol, runtime_checkable

from rolegen.clients.base import RoleFile
from rolegen.clients.script import Request, Script
from rolegen.core.jsonedit import without_comments
from rolegen.core.source import text_of
from rolegen.core.workspace import Workspace


class Command(NamedTuple):
    """A command line, and the environment variables to add for it."""

    arguments: list[str]
    variables: Mapping[str, str] = MappingProxyType({})


def model_option(model: str | None) -> list[str]:
    return [f"--model={model}"] if model else []


class Driver(Protocol):
    """Runs one real client, and answers its requests to the model from a `Script`.

    `program` is the client's executable, and `root` is a scratch copy of the project. Every command reads its prompt
    from standard input and prints the reply.
    """

    name: str
    """The client's name."""
    hidden: str
    """The user's own settings that a run with a scratch home folder cannot see. It follows "… hides" in a message."""
    request_path: str
    """The end of the URL path to which the client posts its requests to the model."""

    def remove_external_settings(self, root: Path) -> None:
        """Remove the settings that would connect to anything outside the copy: MCP servers, providers, credentials."""

    def environment(self, home: Path, root: Path, address: str) -> dict[str, str]:
        """Set up a scratch home folder for the model at `address`, and return the client's environment variables."""

    def scripted_command(self, program: str) -> list[str]:
        """Return the command that starts a main agent with permission to write."""

    def role_command(self, program: str, role: RoleFile) -> list[str]:
        """Return the command that runs one role directly, with its own prompt and model."""

    def reader_command(self, program: str, root: Path, model: str | None) -> Command:
        """Return the command for an agent that can only read and search. This may change the copy's settings."""

    def respond(self, script: Script, root: Path, request: Request) -> Sequence[dict[str, Any] | str]:
        """Return the server-sent events that answer one request to the model."""

    def offers(self, text: str, role: str) -> bool:
        """Return whether the client listed the role as callable. `text` is everything it sent for the main agent."""


@runtime_checkable
class Reviewer(Protocol):
    """A driver whose client can also act as the adversarial reviewer of `rolegen verify`."""

    inside_variable: str
    """An environment variable that the client sets for its commands. It shows that rolegen runs inside that client."""

    def reading_command(self, program: str, model: str | None) -> list[str]:
        """Return the command that starts a read-only agent with no history."""


@runtime_checkable
class Router(Protocol):
    """A driver whose client shows which roles its main agent calls, for `audit --routing`."""

    def main_command(self, program: str, root: Path) -> Command:
        """Return the command for a main agent that may edit the copy, and may run commands only in a sandbox."""

    def called_roles(self, root: Path, output: str) -> list[str] | None:
        """Return the roles that were called so far, in order. Return None if the run left no readable record."""


def json_lines(text: str) -> list[dict[str, Any]]:
    """Return the JSON objects on the lines of a client's output. The last line may be incomplete."""
    found = []
    for line in text.split("\n"):
        with contextlib.suppress(ValueError):
            found += [json.loads(line)] if line.startswith("{") else []
    return found


def edit_file(file: Path, change: Callable[[str], str]) -> None:
    """Replace a file's text with `change(text)`.

    A file that is missing or cannot be parsed is not changed. The client will reject an invalid file itself.
    """
    try:
        text = text_of(file.read_bytes())
        if (changed := change(text)) != text:
            file.write_bytes(changed.encode())
    except (OSError, ValueError, TypeError, AttributeError, RecursionError):
        return


def keep_json_keys(file: Path, *keys: str, has_comments: bool = False) -> None:
    """Remove all top-level keys but these from a JSON file."""

    def remove_other_keys(text: str) -> str:
        data = json.loads(without_comments(text) if has_comments else text)
        return json.dumps({key: value for key, value in data.items() if key in keys})

    edit_file(file, remove_other_keys)


def remove_header_key(root: Path, folder: str, key_pattern: str) -> None:
    """Remove the keys that match a regular expression, and their values, from each role file under `folder`."""
    # The key's line, then each following line that is indented, a list item or blank.
    key_and_value = re.compile(rf"^{key_pattern}:.*\n(?:(?:[ \t]|- ).*\n|\r?\n)*", re.MULTILINE)
    for path in Workspace(root).walk(folder):
        edit_file(root / path, lambda text: key_and_value.sub("", text))
