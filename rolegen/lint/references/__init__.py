"""Find the references in roles that do not resolve.

Each module but `model` resolves one kind of reference. This one has the policy for all kinds: which missing references
are reported, and which are only notes.
"""

from collections import Counter
from collections.abc import Callable, Iterator

from rolegen.core.cache import cached
from rolegen.lint.references import identifiers, manifests, named_files, paths
from rolegen.lint.references.model import Evidence, Missing
from rolegen.project.history import WORKING_TREE
from rolegen.project.model import Project
from rolegen.prose.mention_context import CREATED, OBSOLETE

Resolver = Callable[[Evidence], Iterator[Missing]]
# Each resolver, with the doubts that do not apply to its kind. Only a file or a route is something that a role creates.
_RESOLVERS: dict[Resolver, tuple[str, ...]] = {
    paths.resolve: (),
    named_files.resolve_roles: (),
    manifests.resolve_tasks: (CREATED,),
    manifests.resolve_packages: (CREATED,),
    named_files.resolve_routes: (),
    identifiers.resolve: (CREATED,),
}
_MAX_MENTIONS = 300


def missing_references(project: Project) -> list[Missing]:
    """Return the references to report. One that has a `doubt` is only a note."""
    return [missing for resolve in _RESOLVERS for missing in _missing(project, resolve)]


def missing_paths(project: Project) -> list[Missing]:
    """Return those of `missing_references` that are paths."""
    return _missing(project, paths.resolve)


@cached
def _evidence_in(project: Project) -> Evidence:
    return Evidence(project, project.checked_roles)


@cached
def _missing(project: Project, resolve: Resolver) -> list[Missing]:
    evidence = _evidence_in(project)
    found = []
    mentions: Counter[object] = Counter()
    for missing in resolve(evidence) if project.checked_roles else ():
        mentions[_thing(missing)] += 1
        if mentions[_thing(missing)] <= _MAX_MENTIONS and _is_proven(evidence, missing):
            doubt = missing.doubt or missing.reference.context.doubt_except(*_RESOLVERS[resolve])
            found.append(missing._replace(doubt=doubt or _doubt_from_history(evidence, missing)))
    # A role that says once that the thing is obsolete knows it in its other mentions too.
    obsolete = {_thing(missing) for missing in found if missing.doubt == OBSOLETE}
    return [missing._replace(doubt=OBSOLETE) if _thing(missing) in obsolete else missing for missing in found]


def _thing(missing: Missing) -> tuple[object, str]:
    return missing.reference.role, missing.subject.lower()


def _doubt_from_history(evidence: Evidence, missing: Missing) -> str | None:
    if missing.removal in (None, WORKING_TREE) or missing.is_required:
        return None
    written = evidence.provenance.first_commit_with(missing.reference.role, missing.reference.text)
    return "the commit that removed it also wrote this text" if written == missing.removal else None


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
