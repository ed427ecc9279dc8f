"""The interface for running a real client, and helpers that edit the scratch copy of the project in which it runs."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, Protocol, runtime_checkable

from rolegen.clients.base import RoleFile
from rolegen.clients.script import Request, Script
from rolegen.core.jsontext import without_comments
from rolegen.core.regex import regex
from rolegen.core.source import text_of
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel.git import git_text

_OBJECT_START = regex(r'\{\s*"')
_MAX_BROKEN_OBJECTS = 100

Kind = Literal["read", "role", "route", "scripted"]
"""An agent that can only read the copy; one role, with its own prompt and tools; a main agent that may edit the copy
and shows which roles it calls; or a main agent that may do anything, for the scripted model."""


class Command(NamedTuple):
    """A client's arguments, and the environment variables to add for it."""

    arguments: Sequence[str]
    variables: Mapping[str, str] = MappingProxyType({})


class Job(NamedTuple):
    """What a client is started for. `root` is a scratch copy of `project`, and `role` is set for the kind `role`."""

    kind: Kind
    root: Path
    project: Workspace
    role: RoleFile | None = None
    query: Callable[[Command], str] = lambda command: ""
    """Runs a command of the client that calls no model, and returns all that it prints."""

    def login_files(self, *paths: str, even_tracked: bool = False) -> list[Path]:
        """Return those of these settings files that may hold the user's login: the ones that git does not track."""
        folders = filter(None, (self.project.root, self.project.repository_root)) if self.kind != "scripted" else ()
        found = (folder / path for folder in folders for path in paths if (folder / path).is_file())
        return [file for file in found if even_tracked or not git_text(file.parent, "ls-files", "--", file.name)]


def model_option(model: str | None) -> list[str]:
    return [f"--model={model}"] if model and model != "inherit" else []


class Driver(Protocol):
    """Runs one real client, and answers its requests to the model from a `Script`. `root` is a scratch copy."""

    name: str
    inside_variable: str
    """An environment variable that the client sets for its commands. It shows that rolegen runs inside that client."""
    hidden: str
    """The user's own settings that a run with a scratch home folder cannot see. It follows "… hides" in a message."""
    request_path: str
    """The end of the URL path to which the client posts its requests to the model."""

    def command(self, job: Job) -> Command:
        """Return the command that reads a prompt on standard input, and prints the reply.

        It keeps the user's login, and starts no MCP server. This may change the settings in the copy.
        """

    def remove_external_settings(self, root: Path) -> None:
        """Remove the settings that would connect to anything outside the copy: MCP servers, providers, credentials."""

    def environment(self, home: Path, root: Path, address: str) -> dict[str, str]:
        """Set up a scratch home folder for the model at `address`, and return the client's environment variables."""

    def respond(self, script: Script, root: Path, request: Request) -> Sequence[dict[str, Any] | str]:
        """Return the server-sent events that answer one request to the model."""

    def offers(self, text: str, role: str) -> bool:
        """Return whether the client listed the role as callable. `text` is everything it sent for the main agent."""


@runtime_checkable
class Router(Protocol):
    """A driver that can do a job of the kind `route`."""

    def called_roles(self, root: Path, events: list[dict[str, Any]]) -> list[str] | None:
        """Return the roles that were called so far, in order. Return None if the run left no readable record."""


def json_objects(text: str) -> Iterator[dict[str, Any]]:
    """Yield the outermost JSON objects in a client's output, whatever text surrounds them. A broken one is `{}`."""
    decoder, offset, broken = json.JSONDecoder(), 0, 0
    while broken < _MAX_BROKEN_OBJECTS and (start := _OBJECT_START.search(text, offset)):
        try:
            found, offset = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            found, offset, broken = {}, text.find("\n", start.end()) + 1 or len(text), broken + 1
        yield found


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
