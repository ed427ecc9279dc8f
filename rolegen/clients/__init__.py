"""The clients, one package each."""

from pathlib import Path

from rolegen.clients import claude, codex, cursor
from rolegen.clients.base import Client
from rolegen.core.findings import Finding
from rolegen.spec.load import read_spec
from rolegen.spec.model import Spec

CLIENTS: dict[str, Client] = {client.name: client for client in (claude.CLIENT, cursor.CLIENT, codex.CLIENT)}


def load_spec(path: Path, home: Path | None = None) -> Spec:
    return check_extras(read_spec(path, home))


def check_extras(spec: Spec) -> Spec:
    """Have each client check the keys that are passed through to it."""
    for role in spec.roles:
        for name in role.extras:
            for key, message, hint, rule in CLIENTS[name].conflicts(role, spec.lint.known):
                spec.problems.append(Finding(role.place(name, key), message, hint, rule, role=role.name))
    spec.problems.sort(key=lambda problem: problem.place[:3])
    return spec
