"""A role names something that the repository no longer has.

It follows files and folders, roles, skills and commands, npm scripts and make or just targets, package managers,
dependencies and their versions, routes that are files, and names that the code once defined. It says what became of
each, and `--unsafe-fixes` puts in the new name where git shows one successor. A fault is reported once for each role.

Examples, placeholders, files that a role is to write, what git ignores, and sentences that know the thing is gone are
left alone. Without git's history it checks only tasks and versions, and only in a role that names three of the
project's files: any other may have been written for another repository.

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

from rolegen.clients.base import RoleFile
from rolegen.core import rule_ids
from rolegen.core.findings import Edit, Finding, Fix, Related, Severity
from rolegen.lint.finding import finding
from rolegen.lint.stale import agents, identifiers, packages, paths, routes, tasks
from rolegen.lint.stale.model import Evidence, Stale
from rolegen.project.model import Project

ID = rule_ids.STALE_REFERENCE
SEVERITY: Severity = "warning"

_FINDERS = (paths, agents, tasks, packages, routes, identifiers)
_MAX_REPEATS = 30


def _edit(stale: Stale) -> Edit | None:
    """Only where the file spells the old name just there, and the new one needs no escaping in any format."""
    if stale.replacement is None:
        return None
    (old, new), place = stale.replacement, stale.place
    if not place.text.startswith(old, place.column - 1) or not all(c.isalnum() or c in "./_-@" for c in new):
        return None
    return Edit(place.line, place.column, place.line, place.column + len(old), new)


def _report(repeats: list[Stale]) -> Finding:
    first, *others = sorted({stale.place[:3]: stale for stale in repeats}.values(), key=lambda stale: stale.place)
    hint = "name what took its place, or take it out of the role"
    if first.replacement:
        hint = f"write `{first.replacement[1]}`"
    related = [Related(other.place, "named here too") for other in others[:_MAX_REPEATS]]
    if first.evidence:
        related.append(first.evidence)
    edits = [edit for stale in (first, *others) if stale.place.path == first.place.path and (edit := _edit(stale))]
    fix = Fix(edits[0], safe=False, more=tuple(edits[1:])) if edits else None
    found = finding(first.role, first.place, f"`{first.subject}` {first.fate}", hint)
    return found._replace(related=tuple(related), fix=fix, subject=first.subject)


def _gone_above(faults: dict[tuple[RoleFile, str], list[Stale]], role: RoleFile, subject: str) -> str | None:
    """A folder that is gone is one fault, with all that the role names inside it."""
    parts = subject.split("/")
    folders = ("/".join(parts[:depth]) for depth in range(1, len(parts)))
    return next((folder for folder in folders if (role, folder) in faults), None)


def check(project: Project) -> Iterator[Finding]:
    if not project.roles:
        return
    evidence = Evidence(project)
    faults: dict[tuple[RoleFile, str], list[Stale]] = {}
    for finder in _FINDERS:
        for stale in finder.find(evidence):
            faults.setdefault((stale.role, stale.subject.lower()), []).append(stale)
    for role, subject in list(faults):
        if whole := _gone_above(faults, role, subject):
            faults[role, whole] += faults.pop((role, subject))
    yield from (_report(repeats) for repeats in faults.values())
