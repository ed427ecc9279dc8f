"""A Codex verifier that `AGENTS.md` never asks for.

Codex tells its model not to spawn a role unless the user, `AGENTS.md` or a skill asks for it. A good
description is not enough.

### Bad

`.codex/agents/verifier.toml`

    name = "verifier"
    description = "Use when work is claimed done."
    developer_instructions = "Reply `verdict: PASS` or `verdict: FAIL` first."

`AGENTS.md`

    Prefer small commits.

### Good

`.codex/agents/verifier.toml`

    name = "verifier"
    description = "Use when work is claimed done."
    developer_instructions = "Reply `verdict: PASS` or `verdict: FAIL` first."

`AGENTS.md`

    When work is claimed done, spawn `verifier` with fork_turns="none".
"""

import re
from collections.abc import Iterator

from rolegen.clients import CLIENTS
from rolegen.clients.protocol import Client
from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Severity
from rolegen.lint.finding import finding
from rolegen.project.model import Project
from rolegen.project.roles import clients_of, is_verifier

ID = rule_ids.NEVER_DELEGATED
SEVERITY: Severity = "warning"


def _words(text: str) -> list[str]:
    return re.findall(r"[\w-]+", text.lower().replace("_", "-"))


def _words_told(project: Project, client: Client) -> set[str]:
    """Every name-like word in the client's instructions and skills."""
    nested = [path for path in project.guidelines.sources if path.endswith(client.main_agent.instructions)]
    skills_dirs = tuple(f"{folder}/" for folder in client.layout.skills_dirs)
    skills = [path for path in project.listing if path.startswith(skills_dirs) and path.endswith("/SKILL.md")]
    sources = (project.workspace.try_read(path) for path in {*client.main_agent.instructions, *nested, *skills})
    return {word for source in sources if source for word in _words(source.text)}


def _never_asked_for(project: Project, client: Client) -> Iterator[Finding]:
    verifiers = [role for role in project.roles if client.name in clients_of(role) and is_verifier(role)]
    told = _words_told(project, client) if verifiers else set()
    file = client.main_agent.instructions[0]
    for role in verifiers:
        has_block = role.declared is not None and file in project.spec_of(role.declared).delegation
        if has_block or project.is_loose(role) or told.issuperset(_words(role.name)):
            continue
        if role.declared:
            hint = f"add `delegation: {file}` to the spec"
        else:
            options = client.main_agent.spawn_options
            hint = f'add to {file}: "When work is claimed done, spawn `{role.name}` with {options}."'
        yield finding(role, role.place(), f"{client.title} will not call `{role.name}`: {file} never asks for it", hint)


def check(project: Project) -> Iterator[Finding]:
    for client in CLIENTS.values():
        if client.main_agent.calls_only_when_asked:
            yield from _never_asked_for(project, client)
