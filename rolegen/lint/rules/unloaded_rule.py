"""A file in `.cursor/rules` that Cursor will not load as meant.

It needs the ending `.mdc`, a header on line 1, a bare `true` for `alwaysApply`, and globs without brackets.

### Bad

`.cursor/rules/commits.mdc`

    Sign every commit.

### Good

`.cursor/rules/commits.mdc`

    ---
    alwaysApply: true
    ---
    Sign every commit.
"""

from collections.abc import Iterator

from rolegen.clients.cursor.rules import FOLDER, rule_faults
from rolegen.core.findings import Finding, Severity
from rolegen.core.source import try_source
from rolegen.project.model import Project

ID = "unloaded-rule"
SEVERITY: Severity = "warning"


def check(project: Project) -> Iterator[Finding]:
    paths = [path for path in project.listing if FOLDER in path and path.endswith((".md", ".mdc", ".markdown"))]
    sources = list(filter(None, (try_source(project.root, path) for path in paths)))
    for source in sources:
        name = source.path.rpartition("/")[2]
        is_linked = not name.endswith(".mdc") and any(name in other.text for other in sources if other is not source)
        if not name.upper().startswith("README") and not is_linked:
            yield from rule_faults(source)
