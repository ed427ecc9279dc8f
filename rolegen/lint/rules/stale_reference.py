"""A role names something that the repository no longer has.

The rule checks references to:

- files and folders, and routes in frameworks where a route is a file;
- roles, skills and slash commands;
- npm scripts, make and just targets, and package managers;
- dependencies and their versions;
- names that the code once defined.

Each finding says what happened to the thing, and is reported once for each role. If git shows that it was renamed,
`--fix --unsafe-fixes` writes the new name.

These are not reported: examples, placeholders, files that a role is told to write, files that git ignores, and
sentences which themselves say that the thing was removed.

Without git history, only scripts, targets and versions are checked. They are then checked only in a role that names at
least three of the project's files, because any other role may have been written for another repository.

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
_MAX_RELATED = 30

# The stale mentions, by role and by their subject in lower case. Each group becomes one finding.
_Groups = dict[tuple[RoleFile, str], list[Stale]]


def _edit(stale: Stale) -> Edit | None:
    """Return the edit that writes the new name, if the old one is at that exact place and no escaping is needed."""
    if stale.replacement is None:
        return None
    old, new = stale.replacement
    place = stale.place
    if not place.text.startswith(old, place.column - 1) or not all(c.isalnum() or c in "./_-@" for c in new):
        return None
    return Edit(place.line, place.column, place.line, place.column + len(old), new)


def _group_finding(group: list[Stale]) -> Finding:
    """Return one finding at the first mention, with the other mentions as related places."""
    by_position = {(stale.place.path, stale.place.line, stale.place.column): stale for stale in group}
    first, *others = sorted(by_position.values(), key=lambda stale: stale.place)
    hint = f"change it to `{first.replacement[1]}`" if first.replacement else "update this reference, or remove it"
    related = [Related(other.place, "also used here") for other in others[:_MAX_RELATED]]
    if first.evidence:
        related.append(first.evidence)
    in_same_file = [stale for stale in (first, *others) if stale.place.path == first.place.path]
    edits = list(filter(None, map(_edit, in_same_file)))
    fix = Fix(edits[0], safe=False, more=tuple(edits[1:])) if edits else None
    found = finding(first.role, first.place, f"`{first.subject}` {first.explanation}", hint)
    return found._replace(related=tuple(related), fix=fix, subject=first.subject)


def _stale_parent(groups: _Groups, role: RoleFile, subject: str) -> str | None:
    """Return the outermost folder above `subject` that is itself a stale reference of this role."""
    parts = subject.split("/")
    folders = ("/".join(parts[:depth]) for depth in range(1, len(parts)))
    return next((folder for folder in folders if (role, folder) in groups), None)


def check(project: Project) -> Iterator[Finding]:
    if not project.roles:
        return
    evidence = Evidence(project)
    groups: _Groups = {}
    for finder in _FINDERS:
        for stale in finder.find(evidence):
            groups.setdefault((stale.role, stale.subject.lower()), []).append(stale)
    # A deleted folder and the paths inside it are reported as one finding.
    for role, subject in list(groups):
        if folder := _stale_parent(groups, role, subject):
            groups[role, folder] += groups.pop((role, subject))
    yield from map(_group_finding, groups.values())
