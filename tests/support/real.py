"""The real clients, as the `clients` extra installs them into this environment."""

import importlib.util
import os
import socket
import sys
from pathlib import Path

import pytest

from rolegen.clients.claude.live import Claude
from rolegen.clients.codex.live import Codex

_BINARIES = {"claude": ("claude_agent_sdk", "_bundled/claude"), "codex": ("codex_cli_bin", "bin/codex")}
DRIVERS = {"claude": Claude(), "codex-code-mode": Codex("code-mode"), "codex-classic": Codex("classic")}


def program(name):
    package, path = _BINARIES[name]
    spec = importlib.util.find_spec(package)
    return str(Path(spec.origin).parent / path) if spec else None


def search_path(*names):
    folders = [os.path.dirname(program(name)) for name in names]
    return os.pathsep.join([*folders, os.path.dirname(sys.executable), "/usr/bin", "/bin"])


def _is_offline():
    return sys.platform == "linux" and [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))] == []


_READY = all(map(program, _BINARIES)) and _is_offline()
if os.environ.get("ROLEGEN_REQUIRE_CLIENTS") and not _READY:
    raise RuntimeError("the real clients are required, but are not installed or not run under .ci/offline")
needs_clients = pytest.mark.skipif(not _READY, reason="needs the `clients` extra, and to be run under .ci/offline")


NODE_BIN = Path(sys.prefix, "node/node_modules/.bin")
needs_node = pytest.mark.skipif(not NODE_BIN.is_dir(), reason="needs scripts/setup-node")
