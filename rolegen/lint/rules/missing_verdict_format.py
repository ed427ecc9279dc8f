"""A gate's verifier is not told the exact form of its verdict.

Neither a caller nor a program can branch on "mostly fine". A prompt that sends the role to another file for
its format is left alone. In a spec, `kind: verifier` adds the format.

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

from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Severity
from rolegen.lint.finding import finding
from rolegen.project.model import Project
from rolegen.project.roles import is_verifier
from rolegen.prose.duties import gives_verdict_form
from rolegen.prose.language import language
from rolegen.prose.reading import reading

ID = rule_ids.MISSING_VERDICT_FORMAT
SEVERITY: Severity = "warning"


def check(project: Project) -> Iterator[Finding]:
    yield from project.defects.get(ID, ())
    for role in filter(is_verifier, project.roles):
        declared, prompt = role.declared, role.prompt.text
        if declared and declared.kind == "verifier" and (declared.verdict or not declared.node.get("verdict")):
            continue
        if gives_verdict_form(prompt) or language(prompt) not in ("en", "ru") or role.values.get("skills"):
            continue
        named = (project.guidelines.sources.get(order.subject.partition("#")[0]) for order in reading(prompt).reads)
        if not any(source and gives_verdict_form(source.text) for source in named):
            hint = 'add "The first line is `verdict: PASS` or `verdict: FAIL`."'
            hint = "give it `kind: verifier`, without `verdict: none`" if declared else hint
            yield finding(role, role.prompt.place(), f"`{role.name}` is not told what form its verdict takes", hint)
