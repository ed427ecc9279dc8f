"""Cursor will not load a guideline file in `.cursor/rules` as intended.

Cursor calls these files rules. It applies one as intended only if:

- its name ends in `.mdc`;
- its header starts on the first line;
- `alwaysApply`, to be on, is `true` in lower case and without quotes;
- `globs` is a comma-separated list without square brackets.

`--fix` corrects the last two. A README is not reported, and neither is a plain Markdown file that another file in the
folder refers to, or that has a `.mdc` file of the same name.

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
from rolegen.project.guidelines import NAMES
from rolegen.project.model import Project

ID = rule_ids.UNLOADED_RULE
SEVERITY: Severity = "warning"


def checked_guidelines(project: Project) -> list[tuple[Client, str]]:
    """Return the guideline files whose format this rule checks, each with the client that requires the format."""
    return [
        (client, path)
        for client in CLIENTS.values()
        if client.main_agent.guideline_faults
        for folder in client.main_agent.guideline_dirs
        for path in project.listing
        if folder in path and path.endswith((".md", ".mdc", ".markdown"))
    ]


def _is_meant_to_load(source: Source, others: list[Source]) -> bool:
    """Return whether the client is meant to load the file. A README, a CLAUDE.md or a cited document is not."""
    name = source.path.rpartition("/")[2]
    if name.upper().startswith("README") or name in NAMES:
        return False
    if any(other.path == f"{source.path}c" for other in others):
        return False  # The `.mdc` file beside it is the one that loads.
    return name.endswith(".mdc") or not any(name in other.text for other in others if other is not source)


def check(project: Project) -> Iterator[Finding]:
    clients: dict[Source, Client] = {}
    for client, path in checked_guidelines(project):
        if source := project.workspace.try_read(path):
            clients[source] = client
    for source, client in clients.items():
        if client.main_agent.guideline_faults and _is_meant_to_load(source, list(clients)):
            yield from client.main_agent.guideline_faults(source)
