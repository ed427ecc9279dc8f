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
from rolegen.core.findings import Finding, Severity
from rolegen.core.source import try_source
from rolegen.project.model import Project, clients_of, finding, is_verifier

ID = "never-delegated"
SEVERITY: Severity = "warning"


def _instructions(project: Project) -> set[str]:
    """Every name-like word in what Codex is told."""
    names = CLIENTS["codex"].instructions
    skills = [path for path in project.listing if path.startswith((".agents/skills/", ".codex/skills/"))]
    paths = {*names, *(path for path in project.guidelines.sources if path.endswith(names))}
    sources = (try_source(project.root, path) for path in (*paths, *(p for p in skills if p.endswith("/SKILL.md"))))
    return {word for source in sources if source for word in _words(source.text)}


def _words(text: str) -> list[str]:
    return re.findall(r"[\w-]+", text.lower().replace("_", "-"))


def check(project: Project) -> Iterator[Finding]:
    verifiers = [role for role in project.roles if "codex" in clients_of(role) and is_verifier(role)]
    asked = _instructions(project) if verifiers else set()
    for role in verifiers:
        delegation = project.spec_of(role.declared).delegation if role.declared else ()
        if "AGENTS.md" in delegation or project.is_loose(role) or asked.issuperset(_words(role.name)):
            continue
        line = f'"When work is claimed done, spawn `{role.name}` with fork_turns="none"."'
        hint = "add `delegation: AGENTS.md` to the spec" if role.declared else f"add to AGENTS.md: {line}"
        yield finding(role, role.place(), f"Codex will not call `{role.name}`: AGENTS.md never asks for it", hint)
