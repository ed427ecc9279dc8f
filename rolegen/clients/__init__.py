"""The supported clients. Each has a subpackage that exports a `CLIENT`, and `CLIENTS` maps their names to those."""

from importlib import import_module

from rolegen.clients.protocol import Client
from rolegen.spec.targets import TARGETS

CLIENTS: dict[str, Client] = {name: import_module(f"{__name__}.{name}").CLIENT for name in TARGETS}
