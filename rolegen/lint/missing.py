"""Turn the references that do not resolve into findings: one for each thing that a role names."""

from collections.abc import Iterable, Iterator

from rolegen.clients.base import RoleFile
from rolegen.core.findings import Edit, Finding, Fix, Related
from rolegen.lint.finding import finding
from rolegen.lint.references.model import Missing
from rolegen.prose.mention_context import OBSOLETE

_MAX_RELATED = 30


def findings_for(references: Iterable[Missing]) -> Iterator[Finding]:
    groups: dict[tuple[RoleFile, str], list[Missing]] = {}
    for missing in references:
        groups.setdefault((missing.reference.role, missing.subject.lower()), []).append(missing)
    # A deleted folder and the paths inside it are one finding.
    for role, subject in list(groups):
        parts = subject.split("/")
        folders = ("/".join(parts[:depth]) for depth in range(1, len(parts)))
        if folder := next((folder for folder in folders if (role, folder) in groups), None):
            groups[role, folder] += groups.pop((role, subject))
    yield from map(_finding, groups.values())


def _finding(group: list[Missing]) -> Finding:
    """Return a finding at the first reference that is not in doubt, with the others as related places."""
    by_place = {missing.reference.place: missing for missing in group[: _MAX_RELATED * 10]}
    # A role that says once that the thing is obsolete knows it in its other mentions too.
    if any(missing.doubt == OBSOLETE for missing in by_place.values()):
        by_place = {place: missing._replace(doubt=OBSOLETE) for place, missing in by_place.items()}
    place, *others = sorted(by_place, key=lambda place: (bool(by_place[place].doubt), place))
    first = by_place[place]
    related = [Related(other, "also used here") for other in others[:_MAX_RELATED]]
    if first.evidence:
        related.append(first.evidence)
    hint = f"change it to `{first.new_text}`" if first.new_text else "update this reference, or remove it"
    if first.doubt:
        hint = f"{first.doubt}; if the role depends on it, {hint}"
    certain = (by_place[each] for each in (place, *others) if each.path == place.path and not by_place[each].doubt)
    edits = list(filter(None, map(_edit, certain)))
    found = finding(first.reference.role, place, f"`{first.subject}` {first.explanation}", hint)
    return found._replace(
        severity="note" if first.doubt else None,
        related=tuple(related),
        fix=Fix(edits[0], safe=False, more=tuple(edits[1:])) if edits else None,
        subject=first.subject,
        mistake=first.cause,
    )


def _edit(missing: Missing) -> Edit | None:
    """Return the edit that writes the new name, if the old one is at that exact place and no escaping is needed."""
    old, new, place = missing.reference.text, missing.new_text, missing.reference.place
    if not new or not place.text.startswith(old, place.column - 1) or not all(c.isalnum() or c in "./_-@" for c in new):
        return None
    return Edit(place.line, place.column, place.line, place.column + len(old), new)
