"""Find the real clients, which the `clients` extra and scripts/setup-node install into the virtual environment."""

import importlib.util
import os
import shutil
import socket
import sys
from pathlib import Path

import pytest

from rolegen.clients.claude.live import Claude
from rolegen.clients.codex.live import Codex
from rolegen.clients.copilot.live import Copilot
from rolegen.clients.driver import Job
from rolegen.clients.gemini.live import Gemini
from rolegen.clients.opencode.live import OpenCode
from rolegen.core.workspace import Workspace

# The clients that come in a Python package: the package, and the program's path inside it.
_BINARIES = {"claude": ("claude_agent_sdk", "_bundled/claude"), "codex": ("codex_cli_bin", "bin/codex")}
NODE_BIN = Path(sys.prefix, "node/node_modules/.bin")
_NODE_FOLDER = os.path.dirname(shutil.which("node") or "/usr/bin/node")
DRIVERS = {"claude": Claude(), "codex-code-mode": Codex("code-mode"), "codex-classic": Codex("classic")}
# The clients that come from npm. With the model name gpt-5.5, a client edits files with its patch tool.
NODE_DRIVERS = {
    "copilot": Copilot(),
    "copilot-patch": Copilot("gpt-5.5"),
    "gemini": Gemini(),
    "opencode": OpenCode(),
    "opencode-patch": OpenCode("gpt-5.5"),
}
ALL_DRIVERS = DRIVERS | NODE_DRIVERS


def program(name):
    """Return the path of a client's program, or None if it is not installed."""
    if name not in _BINARIES:
        return str(NODE_BIN / name) if (NODE_BIN / name).exists() else None
    package, path = _BINARIES[name]
    spec = importlib.util.find_spec(package)
    return str(Path(spec.origin).parent / path) if spec else None


def scripted_command(driver, root):
    return [program(driver.name), *driver.command(Job("scripted", root, Workspace(root))).arguments]


def search_path(*names):
    """Return a PATH with these clients, Python, Node.js and the system's programs."""
    folders = [os.path.dirname(program(name)) for name in names]
    return os.pathsep.join([*folders, os.path.dirname(sys.executable), _NODE_FOLDER, "/usr/bin", "/bin"])


def _is_offline():
    """Return whether this is Linux with no Ethernet or wireless interface, as under .ci/offline."""
    return sys.platform == "linux" and not any(name.startswith(("e", "w")) for _, name in socket.if_nameindex())


_READY = all(program(driver.name) for driver in ALL_DRIVERS.values()) and _is_offline()
if os.environ.get("ROLEGEN_REQUIRE_CLIENTS") and not _READY:
    raise RuntimeError("the real clients are required, but are not installed or not run under .ci/offline")
needs_clients = pytest.mark.skipif(not _READY, reason="needs `scripts/setup clients`, setup-node and .ci/offline")
needs_node = pytest.mark.skipif(not NODE_BIN.is_dir(), reason="needs scripts/setup-node")
