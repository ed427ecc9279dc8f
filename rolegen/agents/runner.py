"""The one way to ask a model: run the user's own client in a scratch copy of the project. This spends their tokens."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from rolegen.agents import process
from rolegen.agents.scratch import commit_all, scratch_copy
from rolegen.agents.scripted import DRIVERS
from rolegen.clients.base import RoleFile
from rolegen.clients.driver import Command, Driver, Job, Kind, model_option
from rolegen.guard.kernel.git import REPOSITORY_VARIABLES
from rolegen.project.model import Project

_QUERY_TIMEOUT_SECONDS = 60


class Agent(NamedTuple):
    """A program that is set up for one job in the scratch copy at `root`."""

    root: Path
    program: list[str]
    command: Command

    def ask(
        self, prompt: str, timeout: float, model: str | None = None, until: Callable[[str], object] | None = None
    ) -> process.Finished:
        """Run a new conversation. It is stopped as soon as `until` returns true for its output."""
        # Some clients take their working folder from PWD, and git's variables would lead back to the project.
        env = {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}
        env |= {**self.command.variables, "PWD": str(self.root)}
        arguments = [*self.program, *self.command.arguments, *model_option(model)]
        finished = process.run(arguments, self.root, env, timeout, prompt, until)
        return finished._replace(out=finished.out.replace(f"{self.root}/", ""))  # The copy is about to be deleted.


class Runner(NamedTuple):
    """A client, or with no `driver`, a command that reads a prompt and prints its reply."""

    name: str
    program: list[str]
    driver: Driver | None = None

    @contextmanager
    def agent(self, project: Project, kind: Kind, role: RoleFile | None = None) -> Iterator[Agent]:
        """Make a scratch copy, and yield an agent for it. Unless it only reads, git shows what it changes there."""
        with scratch_copy(project, for_reading=kind == "read") as root:

            def query(command: Command) -> str:
                finished = Agent(root, self.program, command).ask("", _QUERY_TIMEOUT_SECONDS)
                return finished.out + finished.err

            job = Job(kind, root, project.workspace, role, query)
            command = self.driver.command(job) if self.driver else Command([])
            if kind != "read":
                commit_all(root)
            yield Agent(root, self.program, command)


def runner_of(client: str) -> Runner:
    return Runner(client, [process.locate(client) or client], DRIVERS[client])


def first_installed(chosen: Iterable[str]) -> Runner | None:
    """Return the first of the clients that the user chose which is on PATH and can be run."""
    return next((runner_of(name) for name in chosen if name in DRIVERS and process.locate(name)), None)
