"""Choose who reviews an artifact. The more a reviewer differs from the author's model, the better."""

import os
import shlex
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rolegen.agents.runner import Runner, first_installed, runner_of
from rolegen.agents.scripted import DRIVERS
from rolegen.core.files import config_folder
from rolegen.core.findings import refusal
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel import journal
from rolegen.project.model import Project
from rolegen.project.roles import clients_of
from rolegen.spec.load import read_verify_settings
from rolegen.spec.model import VerifySettings


class Provider(NamedTuple):
    runner: Runner
    model: str | None
    reason: str
    """Why it was chosen, for the report."""


def _user_settings() -> VerifySettings:
    """Return the settings in `~/.config/rolegen/config.yaml`, whose top-level keys are those of a spec's `verify:`."""
    folder = Workspace(config_folder())
    path = str(folder.root / "config.yaml")
    return read_verify_settings(folder.read(path)) if folder.exists(path) else VerifySettings()


def _parse_provider(project: Project, words: Sequence[str], reason: str) -> Provider:
    """A single word is `CLIENT`, `CLIENT:MODEL` or a whole command line. Several are a command and its arguments."""
    name, _, model = words[0].partition(":")
    if name in DRIVERS and len(words) == 1:
        return Provider(runner_of(name), model, reason)
    try:
        program, *arguments = shlex.split(words[0], posix=os.name == "posix") if len(words) == 1 else words
    except ValueError as error:
        raise refusal(f"cannot read the command that is {reason}: {error}", "check its quotes") from None
    # The program may be one that git ignores, and its arguments may hold a key, which no report is to show.
    program = str(project.root / program) if os.path.dirname(program) else program
    return Provider(Runner("a command", [program, *arguments]), None, reason)


def choose(
    project: Project, flag: str, trusts_project: bool, confirm: Callable[[str], bool]
) -> tuple[Provider | None, Runner | None]:
    """Return the reviewer for layer 2 and the client for layer 3. `confirm` asks the user a question, if it can."""
    shared, user = project.spec.verify if project.spec else VerifySettings(), _user_settings()
    inside = [name for name, driver in DRIVERS.items() if os.environ.get(driver.inside_variable)]
    chosen = [*filter(None, [user.author]), *inside, *(name for role in project.roles for name in clients_of(role))]
    recent = (entry["client"] for entry in reversed(journal.read(str(project.root))))
    author = next(filter(None, (shared.author, user.author, *inside, *recent)), None)
    own = first_installed([*(name for name in chosen if author in (name, None)), *inside])
    others = (name for name in (*chosen, *DRIVERS) if name != (own.name if own else None))

    peer = None
    if flag:
        peer = _parse_provider(project, [flag], "named by --peer-provider")
    elif words := shared.peer_command or tuple(filter(None, [shared.peer_provider])):
        peer = _parse_provider(project, words, "named by the project")
        named = " ".join(words)
        if not (peer.runner.name in chosen or trusts_project or confirm(f"Run `{named}`, which the project names?")):
            hint = "pass --allow-project-command if you trust it, or choose a reviewer with --peer-provider"
            raise refusal(f"the project names a reviewer, which needs your consent: {named}", hint)
    elif words := user.peer_command or tuple(filter(None, [user.peer_provider])):
        peer = _parse_provider(project, words, "named by your config")
    elif (other := first_installed(others)) and confirm(f"Let {other.name} read this project and review the work?"):
        peer = Provider(other, None, "an installed client that you agreed to")
    elif own:
        model = {**(user.peer_model or {}), **(shared.peer_model or {})}.get(own.name, "inherit")
        is_same = model == "inherit"
        reason = "the same model, in a separate conversation" if is_same else "another model of the same vendor"
        peer = Provider(own, None if is_same else model, reason)
    return peer, own or (peer.runner if peer and peer.runner.driver else None)
