"""Run the user's own client, with their login, settings and model. This spends their tokens."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from rolegen.clients.driver import Command, Driver
from rolegen.live import process
from rolegen.live.scripted import DRIVERS
from rolegen.runtime.kernel.git import REPOSITORY_VARIABLES


class OwnClient(NamedTuple):
    """A client that is installed, and that rolegen can run."""

    driver: Driver
    program: str

    @property
    def name(self) -> str:
        return self.driver.name

    def run(
        self, command: Command, root: Path, prompt: str, timeout: float, until: Callable[[str], object] | None = None
    ) -> process.Finished:
        """Run it in the scratch copy at `root`. It is stopped as soon as `until` returns true for its output."""
        # Some clients take their working folder from PWD, and git's variables would lead back to the project.
        env = {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}
        return process.run(
            command.arguments, root, {**env, **command.variables, "PWD": str(root)}, timeout, prompt, until
        )


def first_installed(names: Iterable[str]) -> OwnClient | None:
    """Return the first of these clients that is on PATH and can be run."""
    for name in names:
        if name in DRIVERS and (program := process.locate(name)):
            return OwnClient(DRIVERS[name], program)
    return None
