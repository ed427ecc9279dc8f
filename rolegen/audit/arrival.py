"""Find the commit in which a role became a verifier. The audit does not count earlier work against it."""

from collections.abc import Callable

from rolegen.audit.model import Verifier
from rolegen.clients import CLIENTS
from rolegen.clients.base import Context
from rolegen.core.source import Source
from rolegen.guard.kernel import globs, zones
from rolegen.project.history import MAX_VERSIONS, WORKING_TREE, Commit, History
from rolegen.project.model import Project
from rolegen.project.roles import is_verifier


def arrival(project: Project, verifier: Verifier, with_verdicts: bool = True) -> Commit | None:
    """Return that commit, or None if it is older than the history that is read.

    `with_verdicts` also requires that the role's verdicts were recorded as they are now: in the same files, or in
    receipts. Before that, git cannot show whether it was called.
    """
    verdict_file = verifier.verdict.file
    parse = CLIENTS[verifier.file.client].format.parse if verifier.file and is_verifier(verifier.file) else None

    def is_same_verifier(text: str) -> bool:
        if with_verdicts and verdict_file and globs.literal_start(verdict_file) not in text:
            return False
        return parse is None or is_verifier(parse(Source(verifier.path, text), Context()))

    found = [_first_with(project.history, verifier.path, is_same_verifier)]
    if with_verdicts and not verdict_file and verifier.declared:
        found.append(_first_with(project.history, zones.FILE, lambda text: f'"{verifier.name}"' in text))
    return min(filter(None, found), default=None)


def _first_with(history: History, path: str, is_wanted: Callable[[str], bool]) -> Commit | None:
    """Return the commit since which the file has always been a wanted one."""
    revisions = history.revisions.get(path, [])
    if not revisions:
        return None if history.is_truncated else WORKING_TREE
    history.preload(revision.after for revision in revisions[:MAX_VERSIONS])
    first = WORKING_TREE
    for number, revision in enumerate(revisions):
        if not revision.after or (number < MAX_VERSIONS and not is_wanted(history.text(revision.after))):
            return first
        first = revision.commit
    return None if revisions[-1].before and history.is_truncated else first
