"""A list in a prompt is a faithful copy of one in the rules.

It agrees today, and will drift when the rule next changes.

### Bad

`AGENTS.md`

    ## Done
    - The linter reports nothing.
    - Each new flag is in the manual.
    - A request takes under 300 ms.

`.claude/agents/verifier.md`

    ---
    name: verifier
    description: Use when work is claimed done.
    tools: Read
    ---
    - The linter reports nothing.
    - Each new flag is in the manual.
    - A request takes under 300 ms.

### Good

`AGENTS.md`

    ## Done
    - The linter reports nothing.
    - Each new flag is in the manual.
    - A request takes under 300 ms.

`.claude/agents/verifier.md`

    ---
    name: verifier
    description: Use when work is claimed done.
    tools: Read
    ---
    Open `AGENTS.md` and check each point under "Done".
"""

from collections.abc import Iterator

from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Related, Severity
from rolegen.lint.drift.copies import copies_in
from rolegen.lint.finding import finding
from rolegen.lint.highlight import prompt_place, rule_place
from rolegen.project.model import Project

ID = rule_ids.CHECKLIST_COPY
SEVERITY: Severity = "note"


def check(project: Project) -> Iterator[Finding]:
    copies = copies_in(project)
    for role in project.roles:
        for copy in copies.current(role.prompt.text):
            if not copies.is_faithful(role.prompt.text, copy):
                continue
            source, first = copy.checklist.source, copy.pairs[0]
            message = f"{len(copy.pairs)} points here are a copy of a list in {source.path}"
            how = "name it under the role's `rules:`" if role.declared else "tell the role to open that file"
            found = finding(role, prompt_place(role.prompt, first.copy), message, f"{how} instead")
            yield found._replace(related=(Related(rule_place(source, first.rule), "the rules"),))
