"""The scripted model's HTTP server, which answers with server-sent events on a free loopback port."""

import json
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from rolegen.clients.script import Request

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
