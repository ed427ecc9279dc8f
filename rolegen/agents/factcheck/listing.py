"""Show roles with line numbers, with each repeated line only once, and split them into parts of a limited size."""

from collections.abc import Iterator
from typing import NamedTuple

from rolegen.clients.base import RoleFile
from rolegen.core.terminal import visible
from rolegen.lint.claims.due import Readings
from rolegen.lint.claims.model import digest
from rolegen.lint.claims.quotes import texts_of

MAX_PART_CHARS = 48_000
MIN_SHARED_LINE = 40
"""A shorter line is shown each time, because its meaning depends on what is around it."""


class Piece(NamedTuple):
    """A role with its twins, or a section of one that is too large for a part."""

    name: str
    label: str
    """What the reply must list to say that it was read. It changes when the role does."""
    lines: list[tuple[str, int, str]]
    """The path, the number and the text of each line that is not blank."""


def numbered(number: int, text: str) -> str:
    """Return a line of the repository for the brief. With its number in front, it cannot pass for a heading."""
    return f"{number}| {visible(text.expandtabs(4))}"


def _lines_of(roles: list[RoleFile]) -> Iterator[tuple[str, int, str]]:
    """Yield the lines of a role. Of each twin, yield only those that the files before it do not have."""
    in_earlier_twins: set[str] = set()
    for role in roles:
        for excerpt in texts_of(role):
            for index, line in enumerate(excerpt.lines):
                if line.strip() and line.strip() not in in_earlier_twins:
                    place = excerpt.place(index)
                    yield place.path, place.line, line
        in_earlier_twins.update(line.strip() for excerpt in texts_of(role) for line in excerpt.lines)


def pieces_of(readings: Readings, name: str) -> list[Piece]:
    sections: list[list[tuple[str, int, str]]] = [[]]
    size = 0
    for line in _lines_of(readings.twins[name]):
        size += len(line[2])
        if size > MAX_PART_CHARS and sections[-1]:
            sections.append([])
            size = len(line[2])
        sections[-1].append(line)
    label = f"{name}@{digest(readings.current(name))[:6]}"
    if len(sections) == 1:
        return [Piece(name, label, sections[0])]
    return [Piece(name, f"{label}/{number}", lines) for number, lines in enumerate(sections, 1)]


def split_into_parts(pieces: list[Piece]) -> list[list[Piece]]:
    parts: list[list[Piece]] = []
    size = MAX_PART_CHARS
    for piece in pieces:
        piece_size = sum(len(text) for _, _, text in piece.lines)
        if size + piece_size > MAX_PART_CHARS or not parts:
            parts.append([])
            size = 0
        parts[-1].append(piece)
        size += piece_size
    return parts


def shown_lines(piece: Piece, seen: set[str]) -> list[str]:
    """Return a piece for the brief. A line that is in `seen` is left out, and the piece's own lines are added to it."""
    shown: list[str] = []
    current_path, is_in_repeat = "", False
    for path, number, text in piece.lines:
        if path != current_path:
            shown.append(f"File: {visible(path)}")
            current_path, is_in_repeat = path, False
        is_repeat = len(text.strip()) >= MIN_SHARED_LINE and text.strip() in seen
        if not is_repeat:
            shown.append(numbered(number, text))
        elif not is_in_repeat:
            shown.append("(lines that a role above also has)")
        is_in_repeat = is_repeat
    seen.update(text.strip() for _, _, text in piece.lines)
    return shown
