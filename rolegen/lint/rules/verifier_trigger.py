"""A verifier's description says to call it on request, not when work is finished.

A verifier is a role that checks work before it is accepted. If it is called only when someone asks for a review, every
task for which nobody asks is accepted unchecked. Its description should say to call it whenever work is claimed done.

Descriptions in English and Russian are checked.

### Bad

`.claude/agents/verifier.md`

    ---
    name: verifier
    description: Use when the user asks for a review.
    tools: Read
    ---
    Check the work. Reply `verdict: PASS` or `verdict: FAIL` first.

### Good

`.claude/agents/verifier.md`

    ---
    name: verifier
    description: Use when work is claimed done.
    tools: Read
    ---
    Check the work. Reply `verdict: PASS` or `verdict: FAIL` first.
"""

from collections.abc import Iterator

from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Severity
from rolegen.lint.finding import finding
from rolegen.project.model import Project
from rolegen.project.roles import is_verifier
from rolegen.prose.conditions import states_condition
from rolegen.prose.patterns import language
from rolegen.prose.role_kind import is_called_on_completion, is_called_on_request

ID = rule_ids.VERIFIER_TRIGGER
SEVERITY: Severity = "warning"


def check(project: Project) -> Iterator[Finding]:
    for role in filter(is_verifier, project.roles):
        text = role.description
        if language(text) not in ("en", "ru") or not states_condition(text):
            continue
        if is_called_on_request(text) and not is_called_on_completion(text):
            message = f"`{role.name}` is called only when someone asks for it"
            hint = 'have it called for all finished work: "Use when work is claimed done, before the task is closed."'
            yield finding(role, role.place("description"), message, hint)
