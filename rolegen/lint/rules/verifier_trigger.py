"""A gate's verifier waits to be asked for a review, not for work that is claimed done.

Nobody says "review" at the moment when a task is about to be closed unchecked. English and Russian are judged.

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
from rolegen.prose.duties import fires_on_completion, waits_for_request
from rolegen.prose.language import language

ID = rule_ids.VERIFIER_TRIGGER
SEVERITY: Severity = "warning"


def check(project: Project) -> Iterator[Finding]:
    for role in filter(is_verifier, project.roles):
        text = role.description
        if language(text) not in ("en", "ru") or not states_condition(text):
            continue
        if waits_for_request(text) and not fires_on_completion(text):
            message = f"`{role.name}` is called only when someone asks for it"
            hint = 'tie it to the claim, as in "Use when work is claimed done, before the task is closed."'
            yield finding(role, role.place("description"), message, hint)
