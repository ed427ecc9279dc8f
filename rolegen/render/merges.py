"""Tell whether a generated file has a merge conflict, and whether someone also edited it outside the conflict."""

from rolegen.core.workspace import Workspace
from rolegen.project import conflicts, marker
from rolegen.project.history import History

# Where git keeps the two sides of a merge: in the index, after `git add`, and after the merge is committed.
_MERGE_PARENTS = ((":2", ":3"), ("HEAD", "MERGE_HEAD"), ("HEAD^1", "HEAD^2"))


def conflict_stamp(path: str, text: str, wanted: str = "") -> marker.Stamp | None:
    """Return the marker of a generated file that has a real conflict, and otherwise None.

    A conflict is real if it includes the marker, or if one of its sides is an unedited file. What is also in
    `wanted`, the text that the spec renders, is a sample in a prompt.
    """
    hunks = _hunks(text, wanted)
    stamps = [stamp for side in conflicts.sides(text, hunks) if (stamp := marker.read_stamp(path, side))]
    unedited = [stamp for stamp in stamps if stamp.intact]
    if unedited:
        return unedited[0]
    return stamps[0] if stamps and marker.read_stamp(path, text) is None else None


def is_unedited_outside_conflict(workspace: Workspace, path: str, text: str, wanted: str = "") -> bool:
    """Return whether the lines outside a file's conflicts are those that git merged from two unedited files."""
    hunks = _hunks(text, wanted)
    outside = set(conflicts.replaced(text, hunks, lambda hunk: "").split("\n"))
    for revisions in _MERGE_PARENTS:
        versions = [marker.text_of(History(workspace).file_at(revision, path) or b"") for revision in revisions]
        stamps = [marker.read_stamp(path, version) for version in versions]
        if all(stamp and stamp.intact for stamp in stamps):
            ours, theirs = (set(version.split("\n")) for version in versions)
            if outside <= ours | theirs and ours & theirs <= set(text.split("\n")):
                return True
    return False


def _hunks(text: str, wanted: str) -> list[conflicts.Hunk]:
    return [hunk for hunk in conflicts.hunks(text) if text[hunk.start : hunk.end] not in wanted]
