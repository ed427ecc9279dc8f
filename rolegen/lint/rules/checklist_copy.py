"""A prompt contains a copy of a list from a guideline file such as `AGENTS.md`.

The copy matches today, but it will be out of date as soon as someone changes the guideline. Tell the role to read the
file instead. In a spec, list the file under the role's `rules:`.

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
from rolegen.lint.finding import finding, guideline_place, prompt_place
from rolegen.project.model import Project
from rolegen.project.roles import SpecRole

ID = rule_ids.CHECKLIST_COPY
SEVERITY: Severity = "note"


def check(project: Project) -> Iterator[Finding]:
    copies = copies_in(project)
    for role in project.roles_under_guidelines:
        for copy in copies.current(role.prompt.text):
            if not copies.is_faithful(role.prompt.text, copy):
                continue
            source, first = copy.checklist.source, copy.pairs[0]
            message = f"{len(copy.pairs)} items here are copied from a list in {source.path}"
            how = (
                "list that file under the role's `rules:`"
                if isinstance(role, SpecRole)
                else "tell the role to open that file"
            )
            found = finding(role, prompt_place(role.prompt, first.copy), message, f"delete the copy and {how}")
            yield found._replace(related=(Related(guideline_place(source, first.guideline), "the original"),))
