"""The one policy for every kind of reference: which missing ones are reported, and which are only notes."""

from rolegen.core.cache import cached
from rolegen.lint.references import agents, identifiers, packages, paths, routes, tasks
from rolegen.lint.references.model import Evidence, Missing
from rolegen.project.history import WORKING_TREE
from rolegen.project.model import Project

_KINDS = (paths, agents, tasks, packages, routes, identifiers)


@cached
def missing_references(project: Project) -> list[Missing]:
    """Return the references to report. One that has a `doubt` is only a note."""
    if not project.checked_roles:
        return []
    evidence = Evidence(project, project.checked_roles)
    found = []
    for kind in _KINDS:
        for missing in kind.resolve(evidence):
            if _is_proven(evidence, missing):
                found.append(missing._replace(doubt=_doubt(evidence, missing)))
    return found


def _doubt(evidence: Evidence, missing: Missing) -> str | None:
    """Return why the role may not depend on the thing, or None if nothing suggests that."""
    reference = missing.reference
    if doubt := missing.doubt or reference.context.doubt:
        return doubt
    if missing.removal and missing.removal != WORKING_TREE and not missing.is_required:
        written = evidence.provenance.first_commit_with(reference.role, reference.text)
        return "the commit that removed it also wrote this text" if written == missing.removal else None
    return None


def _is_proven(evidence: Evidence, missing: Missing) -> bool:
    """Return whether the reference was meant for this repository.

    It was if the thing was removed after the role's text was written. Otherwise the text may have been written for
    another repository, so both the reference and its role must be specific to this one. A role that is told to read a
    missing file has a problem either way.
    """
    role, text = missing.reference.role, missing.reference.text
    if missing.removal and evidence.provenance.said_before(role, text, missing.removal):
        return True
    return missing.is_required or (missing.is_specific and evidence.provenance.is_repo_specific(role))
