"""Run a real client against a scripted model, isolated from the user's environment and home folder."""

import json
import os
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from rolegen.agents import process
from rolegen.clients import CLIENTS
from rolegen.clients.driver import Driver, Job
from rolegen.clients.script import Request, Script, tag
from rolegen.core.workspace import Workspace

# The scripted model's HTTP server, which answers with server-sent events on a free loopback port.

Responder = Callable[[Request], Sequence[dict[str, Any] | str]]
"""Takes a request to the model, and returns the events that answer it."""


def _format_event(event: dict[str, Any] | str) -> str:
    """Return one server-sent event. A string is sent as it is, and a dict as JSON."""
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


class _Server(ThreadingHTTPServer):
    def handle_error(self, request: Any, client_address: Any) -> None:
        """Print no traceback when a client disconnects. The checks report any step that did not happen."""


@contextmanager
def serve(path: str, respond: Responder) -> Iterator[str]:
    """Start the server and yield its base URL.

    Only a POST to a local path that ends with `path` is answered. Every other request is refused, including those
    that use the server as a proxy.
    """

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, format: str, *args: Any) -> None:
            pass

        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            if not self.path.startswith("/") or not self.path.partition("?")[0].endswith(path):
                self.send_error(404)
                return
            events = respond(json.loads(body))
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            self.wfile.write("".join(map(_format_event, events)).encode())

    server = _Server(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()


# Run a real client against a scripted model, isolated from the user's environment and home folder.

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
