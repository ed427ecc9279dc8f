"""A role names something that the repository no longer has.

The rule checks references to:

- files and folders, and routes in frameworks where a route is a file;
- roles, skills and slash commands;
- npm scripts, make and just targets, and package managers;
- dependencies and their versions;
- names in backticks that the code once defined. A name that it only used, or read from the environment, is not one.

It is a warning if git shows that the thing was removed after the role's text was written. A full path, a script, a
target or a version is also reported if it was already wrong then, but only in a role that names at least three of the
project's files. Any other role may have been written for another repository.

It is only a note if the name is a bare word, or if the text around it suggests an example, an option, something
obsolete or a file that one of the roles creates. So is a folder that was only emptied, because git keeps no empty
folder. Files that git ignores are not reported.

Two findings about a manifest in a subfolder are notes unless the role names that subfolder: a script that the manifest
never had, and a dependency that was removed by deleting the manifest.

If git shows a rename, `--fix --unsafe-fixes` writes the new name.

### Bad

`package.json`

    {"scripts": {"test:unit": "vitest"}}

`src/cart/total.ts`

    export const total = 0

`src/cart/total.test.ts`

    import "./total"

`.claude/agents/verifier.md`

    ---
    name: verifier
    description: Use when work is claimed done.
    ---
    The work is in `src/cart/`: check `src/cart/total.ts` against `src/cart/total.test.ts`.
    Then run `npm run unit`.

### Good

`package.json`

    {"scripts": {"test:unit": "vitest"}}

`.claude/agents/verifier.md`

    ---
    name: verifier
    description: Use when work is claimed done.
    ---
    Run `npm run test:unit`.
"""

from collections.abc import Iterator

from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Severity
from rolegen.lint.references import missing_references
from rolegen.project.model import Project

ID = rule_ids.STALE_REFERENCE
SEVERITY: Severity = "warning"


def check(project: Project) -> Iterator[Finding]:
    # broken-reference reports the paths that never existed.
    yield from (each.as_finding() for each in missing_references(project) if each.removal or each.evidence)
