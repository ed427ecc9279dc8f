"""A verifier is not told the exact format of its verdict.

A verifier is a role that checks work before it is accepted, and its verdict is the result. The calling agent or a
script needs a fixed value such as `PASS` or `FAIL`. It cannot act on an answer such as "mostly fine".

It is only a note if the prompt says something about the reply, because the values may be in words that lint does not
know. It is also a note for a hand-written role that is told to fix what it finds, or is not called when work ends.

Prompts in English and Russian are checked. A role is not reported if it is told to read a file that gives the format,
or if its header lists `skills`. In a spec, `kind: verifier` adds the format to the prompt, unless the role has
`verdict: none`.

### Bad

`.claude/agents/verifier.md`

    ---
    name: verifier
    description: Use when work is claimed done.
    tools: Read
    ---
    Check the work and say what you think.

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

from rolegen.clients.base import RoleFile
from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Severity
from rolegen.lint.finding import finding
from rolegen.project.model import Project
from rolegen.project.roles import SpecRole, is_verifier
from rolegen.prose.analysis import analyse_prompt
from rolegen.prose.instructions import builds
from rolegen.prose.patterns import language
from rolegen.prose.role_kind import describes_reply, has_verdict_format, is_called_on_completion
from rolegen.prose.sentences import sentences

ID = rule_ids.MISSING_VERDICT_FORMAT
SEVERITY: Severity = "warning"


def _reads_format_from_file(project: Project, role: RoleFile) -> bool:
    """Return whether the role is told to read a guideline file that gives a verdict's format."""
    for order in analyse_prompt(role.prompt.text).reads:
        source = project.guidelines.sources.get(order.subject.partition("#")[0])
        if source and has_verdict_format(source.text):
            return True
    return False


def _gets_format_from_render(role: RoleFile) -> bool:
    """Return whether `render` adds the format, as it does for a spec's verifier without `verdict: none`."""
    if not isinstance(role, SpecRole) or role.kind != "verifier":
        return False
    definition = role.definition
    return definition.has_sections and bool(definition.verdict or not definition.node.get("verdict"))


def check(project: Project) -> Iterator[Finding]:
    yield from project.defects.get(ID, ())
    for role in filter(is_verifier, project.roles):
        if _gets_format_from_render(role):
            continue
        prompt = role.prompt.text
        if has_verdict_format(prompt) or language(prompt) not in ("en", "ru"):
            continue
        if role.values.get("skills") or _reads_format_from_file(project, role):  # a skill may give the format
            continue
        if isinstance(role, SpecRole) and role.definition.has_sections and not role.client:
            hint = "give it `kind: verifier`, without `verdict: none`"
        else:
            hint = 'add to the prompt: "The first line is `verdict: PASS` or `verdict: FAIL`."'
        found = finding(role, role.prompt.place(), f"`{role.name}` is not told the format of its verdict", hint)
        is_gate = (
            role.kind == "verifier"
            or not role.client
            or (is_called_on_completion(role.description) and not builds(sentences(prompt)))
        )
        yield found if is_gate and not describes_reply(prompt) else found._replace(severity="note")
