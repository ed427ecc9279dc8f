"""Run a real client against a scripted model, isolated from the user's environment and home folder."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from rolegen.agents import process
from rolegen.agents.server import serve
from rolegen.clients import CLIENTS
from rolegen.clients.driver import Driver, Job
from rolegen.clients.script import Script, tag
from rolegen.core.workspace import Workspace

DRIVERS: dict[str, Driver] = {name: client.live.load_driver() for name, client in CLIENTS.items() if client.live}
"""The driver of each client that can be run without an account, by the client's name."""
TESTED_VERSIONS = {name: client.live.tested_version for name, client in CLIENTS.items() if client.live}
"""The version of each of those clients that rolegen was tested with."""

_VERSION_TIMEOUT_SECONDS = 20
_MAX_VERSION_LENGTH = 80


@contextmanager
def scripted_environment(driver: Driver, root: Path, script: Script) -> Iterator[dict[str, str]]:
    """Start the scripted model, create a scratch home, and yield every environment variable that the client gets.

    The model's server is also set as the client's HTTP proxy, where it refuses requests to any other host.
    """
    with (
        tempfile.TemporaryDirectory(prefix="rolegen-home-", ignore_cleanup_errors=True) as folder,
        serve(driver.request_path, partial(driver.respond, script, root)) as address,
    ):
        home = Path(folder).resolve()
        (home / "tmp").mkdir()
        basics = {"PATH": os.environ.get("PATH", os.defpath), "HOME": str(home), "TMPDIR": str(home / "tmp")}
        proxies = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), address)
        no_proxy = dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1")
        yield basics | proxies | no_proxy | driver.environment(home, root, address)


def run_script(driver: Driver, program: str, root: Path, script: Script, timeout: float) -> process.Finished:
    """Run the client in `root` until it exits. Its main agent takes the steps of the script's actor `main`."""
    with scripted_environment(driver, root, script) as env:
        command = driver.command(Job("scripted", root, Workspace(root)))
        return process.run([program, *command.arguments], root, env, timeout, tag("main"))


def client_version(driver: Driver, program: str, root: Path) -> str:
    """Return the first line that `--version` prints, or "unknown (REASON)" if that command fails."""
    with scripted_environment(driver, root, Script({})) as env:
        finished = process.run([program, "--version"], root, env, _VERSION_TIMEOUT_SECONDS)
    if finished.code != 0:
        return f"unknown ({finished.failure_reason})"
    first_line = finished.out.strip().partition("\n")[0]
    return first_line[:_MAX_VERSION_LENGTH]
