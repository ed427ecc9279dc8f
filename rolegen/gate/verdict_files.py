"""Read verdict files, and work out what one applies to when it has no receipt."""

from rolegen.gate.model import Gate
from rolegen.gate.receipts import is_same_text
from rolegen.guard.kernel import files, trees, verdicts
from rolegen.guard.kernel.contents import Contents
from rolegen.guard.kernel.entries import Listed, Resolver
from rolegen.spec.model import Role

_MAX_VERSIONS = 10


def read_bytes(gate: Gate, path: str) -> bytes | None:
    """Return the content of a task or a verdict."""
    return gate.workspace.try_bytes(path, files.MAX_TEXT_BYTES)


def parse(role: Role, data: bytes | None) -> verdicts.Verdict:
    assert role.verdict
    return verdicts.parse(files.text_of(data or b""), role.verdict.form)


def listed_in(gate: Gate, verdict: verdicts.Verdict, path: str) -> Listed:
    """Return what the verdict in the file `path` lists under `checked:`."""
    return Resolver(gate.contents, path).resolve(verdict.checked)


def contents_when_committed(gate: Gate, path: str) -> Contents | None:
    """Return the project as it was in the commit that brought the verdict's text. None if it is not committed.

    A commit that only formatted the verdict does not count.
    """
    data, found = read_bytes(gate, path), None
    for commit in gate.history.commits_of(path, f"-{_MAX_VERSIONS}"):
        if not is_same_text(data, gate.history.file_at(commit, path)):
            break
        found = commit
    return gate.contents_of(trees.commit_tree(str(gate.root), found)) if found else None
