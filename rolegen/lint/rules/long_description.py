"""A description is far longer than usual, or a prompt is over a client's limit.

A client puts every role's description into every conversation, whether or not the role is called. The limit is 2,000
characters. Of 325 public roles, half have a description of under 150 characters, and 99% one of under 2,000.
`rolegen list` shows what each role costs.

Copilot on GitHub.com accepts a prompt of at most 30,000 characters, although Copilot CLI loads a longer one. That is a
warning for a role with `target: github-copilot`, and is not reported for one with `target: vscode`.

### Bad

`.claude/agents/triage.md`

    ---
    name: triage
    description: Use when a nightly job has failed. (And 2,000 more characters.)
    ---
    Find the first error in the log.

### Good

`.claude/agents/triage.md`

    ---
    name: triage
    description: Use when a nightly job has failed.
    ---
    Find the first error in the log.
"""

from collections.abc import Iterator

from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Severity
from rolegen.core.words import estimate_tokens
from rolegen.lint.finding import finding
from rolegen.project.model import Project

ID = rule_ids.LONG_DESCRIPTION
SEVERITY: Severity = "note"

_MAX_CHARS = 2000


def check(project: Project) -> Iterator[Finding]:
    yield from project.defects.get(ID, ())
    for role in project.roles:
        if len(role.description) > _MAX_CHARS and not role.is_manual:
            cost = f"about {estimate_tokens(role.description):,} tokens to every conversation"
            message = f"the description of `{role.name}` has {len(role.description):,} characters, and adds {cost}"
            yield finding(
                role, role.place("description"), message, "keep when to call it, and move the rest to the prompt"
            )
