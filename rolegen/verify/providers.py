"""Choose the client or command that reviews an artifact. The more it differs from the author's model, the better."""

import os
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from rolegen.core.files import config_folder
from rolegen.core.findings import refusal
from rolegen.core.workspace import Workspace
from rolegen.live.process import locate
from rolegen.live.scripted import REVIEWERS
from rolegen.runtime.kernel import journal
from rolegen.spec.load import read_verify_settings
from rolegen.spec.model import VerifySettings


class Provider(NamedTuple):
    """A program that reviews artifacts."""

    name: str
    """Its name in the report: `CLIENT`, `CLIENT:MODEL` or the command line."""
    command: list[str]
    """A command that reads the prompt on standard input and prints its answer."""
    reason: str
    """Why it was chosen, for the report."""


def user_settings() -> VerifySettings:
    """Return the settings in `~/.config/rolegen/config.yaml`, whose top-level keys are those of a spec's `verify:`."""
    folder = Workspace(config_folder())
    path = str(folder.root / "config.yaml")
    if not folder.exists(path):
        return VerifySettings()
    return read_verify_settings(folder.read(path))


def installed() -> list[str]:
    """Return the names of the clients on PATH that can review."""
    return [name for name in REVIEWERS if locate(name)]


def author_client(root: Path, *settings: VerifySettings) -> str | None:
    """Return the client that probably wrote the artifacts.

    It is the first that exists of: the `author` setting, the client that started this command, the client that last
    ran a role in the project, and the first installed client.
    """
    for setting in settings:
        if setting.author:
            return setting.author
    for name, driver in REVIEWERS.items():
        if os.environ.get(driver.inside_variable):
            return name
    for entry in reversed(journal.read(str(root))):
        if entry["client"]:
            last_used: str = entry["client"]
            return last_used
    return next(iter(installed()), None)


def client_provider(name: str, model: str | None, reason: str) -> Provider:
    """Return a provider that runs a client read-only. With `model` None, the client uses its default model."""
    command = REVIEWERS[name].reading_command(locate(name) or name, model)
    return Provider(f"{name}:{model}" if model else name, command, reason)


def _parse_provider(words: Sequence[str], reason: str, consent: Callable[[str], bool] | None = None) -> Provider:
    """Return the provider that a setting names.

    A single word is `CLIENT`, `CLIENT:MODEL` or a whole command line. Several words are a command and its arguments.
    If `consent` is given, a command is used only if `consent` returns True for it.
    """
    name, _, model = words[0].partition(":")
    if name in REVIEWERS and len(words) == 1:
        return client_provider(name, model or None, reason)
    try:
        command = shlex.split(words[0], posix=os.name == "posix") if len(words) == 1 else list(words)
    except ValueError as error:
        raise refusal(f"cannot read the command `{words[0]}`: {error}", "check its quotes") from None
    command_line = shlex.join(command)
    if consent and not consent(command_line):
        hint = "pass --allow-project-command if you trust it, or choose a reviewer with --peer-provider"
        raise refusal(f"the project names a command for the review, which needs your consent: {command_line}", hint)
    return Provider(command_line, command, reason)


def choose_peer(
    flag: str | None, project: VerifySettings, user: VerifySettings, author: str | None, consent: Callable[[str], bool]
) -> Provider | None:
    """Return the reviewer for layer 2, or None if none is configured or installed.

    `flag` is the value of `--peer-provider`. Only a command from the project's settings needs `consent`.
    """
    if flag and flag.strip():
        return _parse_provider([flag], "named by --peer-provider")
    if project.peer_command or project.peer_provider:
        return _parse_provider(project.peer_command or [str(project.peer_provider)], "named by the project", consent)
    if user.peer_command or user.peer_provider:
        return _parse_provider(user.peer_command or [str(user.peer_provider)], "named by your config")
    available = installed()
    if not available:
        return None
    for name in available:
        if name != author:
            return client_provider(name, None, f"an installed client from another vendor than {author}")
    # Only the author's own client is installed.
    models = {**(user.peer_model or {}), **(project.peer_model or {})}
    model = models.get(available[0], "inherit")
    if model != "inherit":
        return client_provider(available[0], model, "another model of the same vendor")
    return client_provider(available[0], None, "the same model, in a separate conversation")
