"""Choose who reviews: the further from the author's own model, the better."""

import os
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from rolegen.core.files import config_folder
from rolegen.core.findings import refusal
from rolegen.core.workspace import Workspace
from rolegen.live.process import locate
from rolegen.live.stage import REVIEWERS
from rolegen.runtime.kernel import journal
from rolegen.spec.load import read_verify_settings
from rolegen.spec.model import VerifySettings


class Provider(NamedTuple):
    """`why` says which step of the chain chose it."""

    name: str
    command: list[str]
    why: str


def user_settings() -> VerifySettings:
    """The keys of a spec's `verify:`, at the top of `~/.config/rolegen/config.yaml`."""
    folder = Workspace(config_folder())
    path = str(folder.root / "config.yaml")
    if not folder.exists(path):
        return VerifySettings()
    return read_verify_settings(folder.read(path))


def installed() -> list[str]:
    return [name for name in REVIEWERS if locate(name)]


def author_client(root: Path, *settings: VerifySettings) -> str | None:
    """As configured; else the client that we run inside, or that last ran a role here; else the first installed."""
    inside = next((name for name, driver in REVIEWERS.items() if os.environ.get(driver.inside_variable)), None)
    if known := next((own.author for own in settings if own.author), inside):
        return known
    journalled = (entry["client"] for entry in reversed(journal.read(str(root))))
    return next(filter(None, journalled), None) or next(iter(installed()), None)


def client(name: str, model: str | None, why: str) -> Provider:
    command = REVIEWERS[name].reading_command(locate(name) or name, model)
    return Provider(f"{name}:{model}" if model else name, command, why)


def _named(words: Sequence[str], why: str, consent: Callable[[str], bool] | None = None) -> Provider:
    """A client with an optional model, or else a command. `consent` is asked before a command is taken."""
    name, _, model = words[0].partition(":")
    if name in REVIEWERS and len(words) == 1:
        return client(name, model or None, why)
    try:
        command = shlex.split(words[0], posix=os.name == "posix") if len(words) == 1 else list(words)
    except ValueError as error:
        raise refusal(f"cannot read the command `{words[0]}`: {error}", "check its quotes") from None
    if consent and not consent(shlex.join(command)):
        hint = "pass --allow-project-command if you trust it, or choose a reviewer with --peer-provider"
        raise refusal(
            f"the project names a command for the review, which needs your consent: {shlex.join(command)}", hint
        )
    return Provider(shlex.join(command), command, why)


def choose_peer(
    flag: str | None, project: VerifySettings, user: VerifySettings, author: str | None, consent: Callable[[str], bool]
) -> Provider | None:
    if flag and flag.strip():
        return _named([flag], "named by --peer-provider")
    for settings, why, asked in ((project, "named by the project", consent), (user, "named by your config", None)):
        if settings.peer_command or settings.peer_provider:
            return _named(settings.peer_command or [str(settings.peer_provider)], why, asked)
    available = installed()
    if other := next((name for name in available if name != author), None):
        return client(other, None, f"an installed client of another vendor than {author}")
    if not available:
        return None
    model = {**(user.peer_model or {}), **(project.peer_model or {})}.get(available[0], "inherit")
    if model != "inherit":
        return client(available[0], model, "another model of the same vendor")
    return client(available[0], None, "the same model, in isolation")
