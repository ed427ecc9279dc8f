"""Read the conflict markers that git leaves in a file that it could not merge.

A prompt or a guideline may also show such markers as a sample, so they alone do not prove a conflict.
"""

import re
from collections.abc import Callable
from typing import NamedTuple


class Hunk(NamedTuple):
    """The lines from a `<<<<<<<` to its `>>>>>>>`."""

    start: int
    """The offset of its first character."""
    end: int
    ours: str
    theirs: str


# A line that starts a conflict, starts its base (`|||||||`), starts their side, or ends it.
_MARKER_LINE = re.compile(r"^(<{7} |\|{7}|={7}(?=\r?$)|>{7} )[^\n]*(?:\n|\Z)", re.MULTILINE)


def hunks(text: str) -> list[Hunk]:
    if ">>>>>>> " not in text:
        return []
    found = []
    markers: list[re.Match[str]] = []
    for marker in _MARKER_LINE.finditer(text):
        markers = [marker] if marker[1][0] == "<" else [*markers[-3:], marker]
        if "".join(each[1][0] for each in markers) in ("<=>", "<|=>"):
            ours, theirs = text[markers[0].end() : markers[1].start()], text[markers[-2].end() : marker.start()]
            found.append(Hunk(markers[0].start(), marker.end(), ours, theirs))
    return found


def replaced(text: str, some_hunks: list[Hunk], replacement: Callable[[Hunk], str]) -> str:
    """Return `text` with each of these hunks replaced."""
    parts, offset = [], 0
    for hunk in some_hunks:
        parts += [text[offset : hunk.start], replacement(hunk)]
        offset = hunk.end
    return "".join(parts) + text[offset:]


def sides(text: str, some_hunks: list[Hunk]) -> list[str]:
    """Return the text with these hunks resolved to our side, and to their side. The list is empty without hunks."""
    if not some_hunks:
        return []
    return [replaced(text, some_hunks, lambda hunk: hunk.ours), replaced(text, some_hunks, lambda hunk: hunk.theirs)]
