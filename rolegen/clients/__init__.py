"""The clients: one folder each, which exports a `CLIENT`."""

from importlib import import_module

from rolegen.clients.protocol import Client
from rolegen.spec.targets import TARGETS

CLIENTS: dict[str, Client] = {name: import_module(f"{__name__}.{name}").CLIENT for name in TARGETS}
