"""A glob in `gate.covers`, `gate.tasks` or a role's `write` cannot match the files that it is meant for.

A mistyped `covers` protects nothing, and a mistyped zone denies the role its own files. A glob is reported if it
matches no file but would after one letter is corrected, or if it goes through a link to a folder. `covers` is also
reported if it matches none of the project's files, although the project has code. A folder that is simply not there
yet is not reported.

### Bad

`rolegen.yaml`

    version: 1
    gate: {covers: [scr/**]}
    roles:
      verifier:
        kind: verifier
        description: Use when work is claimed done.
        write: reviews/*.md
        prompt: Check the work.

`src/main.py`

    print("Hello")

### Good

`rolegen.yaml`

    version: 1
    gate: {covers: [src/**]}
    roles:
      verifier:
        kind: verifier
        description: Use when work is claimed done.
        write: reviews/*.md
        prompt: Check the work.

`src/main.py`

    print("Hello")
"""

from collections.abc import Iterator

from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Severity
from rolegen.lint.spec_globs import covers_problems, mistake_in
from rolegen.project.model import Project
from rolegen.spec.model import GateSettings

ID = rule_ids.UNMATCHED_GLOB
SEVERITY: Severity = "warning"


def check(project: Project) -> Iterator[Finding]:
    for spec in project.specs:
        if spec.gate.covers:
            yield from covers_problems(spec, project.workspace.visible_files())
        for glob in spec.gate.tasks if spec.gate.tasks != GateSettings().tasks else ():
            if not project.workspace.matching(glob) and (
                mistake := mistake_in(project.workspace, glob, project.listing)
            ):
                yield Finding(spec.source.find(glob), f"`{glob}` in `gate.tasks` {mistake[0]}", mistake[1])
        for role in spec.roles:
            for glob in role.zone:
                if mistake := mistake_in(project.workspace, glob, project.listing):
                    message = f"`{glob}` in the zone of `{role.name}` {mistake[0]}"
                    yield Finding(role.place("write"), message, mistake[1], role=role.name)
