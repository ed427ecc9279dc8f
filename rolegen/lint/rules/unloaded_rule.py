"""A file in `.cursor/rules` that Cursor will not load as meant.

It needs the ending `.mdc`, a header on line 1, a bare `true` for `alwaysApply`, and globs without brackets.

### Bad

`.cursor/rules/commits.mdc`

    Sign every commit.

### Good

`.cursor/rules/commits.mdc`

    ---
    alwaysApply: true
    ---
    Sign every commit.
"""

from collections.abc import Iterator

from rolegen.clients import CLIENTS
from rolegen.clients.protocol import Client
from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Severity
from rolegen.core.source import Source
from rolegen.project.model import Project

ID = rule_ids.UNLOADED_RULE
SEVERITY: Severity = "warning"


def checked_guidelines(project: Project) -> list[tuple[Client, str]]:
    """The files in the folders whose client is particular about how a rule is written."""
    return [
        (client, path)
        for client in CLIENTS.values()
        if client.main_agent.guideline_faults
        for folder in client.main_agent.guideline_dirs
        for path in project.listing
        if folder in path and path.endswith((".md", ".mdc", ".markdown"))
    ]


def _is_meant_as_rule(source: Source, neighbours: list[Source]) -> bool:
    """A README is no rule, and neither is a plain document that a rule points at."""
    name = source.path.rpartition("/")[2]
    if name.upper().startswith("README"):
        return False
    return name.endswith(".mdc") or not any(name in other.text for other in neighbours if other is not source)


def check(project: Project) -> Iterator[Finding]:
    clients: dict[Source, Client] = {}
    for client, path in checked_guidelines(project):
        if source := project.workspace.try_read(path):
            clients[source] = client
    for source, client in clients.items():
        if client.main_agent.guideline_faults and _is_meant_as_rule(source, list(clients)):
            yield from client.main_agent.guideline_faults(source)
