"""Play a script on a real client, with an empty environment, a scratch home and loopback alone."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from rolegen.clients import CLIENTS
from rolegen.clients.driver import Driver, Reviewer
from rolegen.clients.script import Script, tag
from rolegen.live import process
from rolegen.live.server import serve

DRIVERS: dict[str, Driver] = {name: client.live.load_driver() for name, client in CLIENTS.items() if client.live}
TESTED_VERSIONS = {name: client.live.tested_version for name, client in CLIENTS.items() if client.live}
REVIEWERS: dict[str, Reviewer] = {name: driver for name, driver in DRIVERS.items() if isinstance(driver, Reviewer)}


@contextmanager
def scripted_environment(driver: Driver, root: Path, script: Script) -> Iterator[dict[str, str]]:
    """The whole environment for a client. Our port is also its proxy, so a call to elsewhere ends there."""
    with (
        tempfile.TemporaryDirectory(prefix="rolegen-home-", ignore_cleanup_errors=True) as folder,
        serve(driver.request_path, partial(driver.respond, script, root)) as address,
    ):
        home = Path(folder).resolve()
        (home / "tmp").mkdir()
        proxies = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), address)
        basics = {"PATH": os.environ.get("PATH", os.defpath), "HOME": str(home), "TMPDIR": str(home / "tmp")}
        exempt = dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1")
        yield basics | proxies | exempt | driver.environment(home, root, address)


def play(driver: Driver, program: str, root: Path, script: Script, timeout: float) -> process.Finished:
    """The main agent plays the part named `main`."""
    with scripted_environment(driver, root, script) as env:
        return process.run(driver.scripted_command(program), root, env, timeout, tag("main"))


def version(driver: Driver, program: str, root: Path) -> str:
    with scripted_environment(driver, root, Script({})) as env:
        done = process.run([program, "--version"], root, env, 20)
    return done.out.strip().partition("\n")[0][:80] if done.code == 0 else f"unknown ({done.trouble})"
