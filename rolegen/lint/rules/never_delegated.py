"""A Codex verifier is not mentioned in `AGENTS.md`, so Codex will not call it.

Codex tells its model not to start a subagent unless the user, `AGENTS.md` or a skill asks for it. A good description
is not enough. So a verifier, the role that checks work before it is accepted, runs only if the user asks each time.

The role is not reported if its name appears in an `AGENTS.md`, an `AGENTS.override.md` or a Codex skill. In a spec,
`delegation: AGENTS.md` makes `rolegen render` write the instruction.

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
    """Return the words of a text in lower case, with `-` for `_`, so that `QA_gate` matches `qa-gate`."""
    return re.findall(r"[\w-]+", text.lower().replace("_", "-"))


def _words_in_instructions(project: Project, client: Client) -> set[str]:
    """Return every word in the client's instruction files, at any depth, and in its skills."""
    nested = [path for path in project.guidelines.sources if path.endswith(client.main_agent.instructions)]
    skills_dirs = tuple(f"{folder}/" for folder in client.layout.skills_dirs)
    skills = [path for path in project.listing if path.startswith(skills_dirs) and path.endswith("/SKILL.md")]
    sources = (project.workspace.try_read(path) for path in {*client.main_agent.instructions, *nested, *skills})
    return {word for source in sources if source for word in _words(source.text)}


def _unmentioned_verifiers(project: Project, client: Client) -> Iterator[Finding]:
    verifiers = [role for role in project.roles if client.name in clients_of(role) and is_verifier(role)]
    if not verifiers:
        return
    mentioned = _words_in_instructions(project, client)
    file = client.main_agent.instructions[0]
    for role in verifiers:
        spec = project.spec_of(role.declared) if role.declared else None
        name = role.declared.name_on(client.name) if role.declared else role.name
        has_block = spec is not None and file in spec.delegation
        is_in_block = has_block and spec and role.declared and spec.delegates_to(role.declared)
        if is_in_block or project.is_loose(role) or mentioned.issuperset(_words(name)):
            continue
        if role.declared:
            hint = "add it to `delegation.roles`" if has_block else f"add `delegation: {file}` to the spec"
        else:
            options = client.main_agent.spawn_options
            hint = f'add to {file}: "When work is claimed done, spawn `{role.name}` with {options}."'
        message = f"{client.title} will not call `{role.name}`, because {file} does not mention it"
        yield finding(role, role.place(), message, hint)


def check(project: Project) -> Iterator[Finding]:
    for client in CLIENTS.values():
        if client.main_agent.calls_only_when_asked:
            yield from _unmentioned_verifiers(project, client)
