"""Build a finding about one role, and show the words that it is about."""

import re

from rolegen.clients.base import RoleFile
from rolegen.core.findings import Finding, Place, clip
from rolegen.core.source import Excerpt, Source
from rolegen.prose.instructions import Instruction
from rolegen.prose.points import Point

# How many of a point's first characters are searched for, to find where it starts in its line.
POINT_PREFIX_LENGTH = 12
_MAX_SENTENCE_LINES = 20
_MAX_QUOTED_LENGTH = 40


def finding(role: RoleFile, place: Place, message: str, help: str, is_error: bool = False) -> Finding:
    """Return a finding about `role`. It has the rule's default severity, unless `is_error` makes it an error."""
    return Finding(place, message, help, severity="error" if is_error else None, role=role.name)


def _word_ranges(line: str, phrases: tuple[str, ...], start: int) -> tuple[tuple[int, int], ...]:
    """Return the range of each phrase's first whole-word match in `line`, from the offset `start` on.

    If the line does not contain a phrase, its words are searched for one by one.
    """
    parts = []
    for phrase in phrases:
        parts += [phrase] if phrase in line else phrase.split()
    matches = (re.compile(rf"(?<![^\W_]){re.escape(part)}(?![^\W_])").search(line, start) for part in parts)
    return tuple(sorted({match.span() for match in matches if match}))


def prompt_place(prompt: Excerpt, point: Point, words: tuple[str, ...] = ()) -> Place:
    """Return the place of a point in a prompt, with `words` underlined.

    For a point of several lines, this is the first line that contains one of the words, or else its first line.
    """
    places = [prompt.place(index) for index in range(point.line, point.last + 1)]
    for place in places:
        start = max(place.text.find(point.text[:POINT_PREFIX_LENGTH]), place.column - 1)
        if marks := _word_ranges(place.text, words, start):
            return place._replace(column=marks[0][0] + 1, marks=marks)
    return places[0]


def guideline_place(source: Source, point: Point, words: tuple[str, ...] = ()) -> Place:
    """Return the place of a point in a guideline file, with `words` underlined."""
    return prompt_place(Excerpt(source.text, source), point, words)


def instruction_place(prompt: Excerpt, order: Instruction) -> Place:
    """Return the place of the path or command that an instruction in the prompt names."""
    first = order.sentence.line
    lines = prompt.lines[first : first + _MAX_SENTENCE_LINES]
    offset = next((offset for offset, line in enumerate(lines) if order.subject in line), 0)
    return prompt.place(first + offset, order.subject)


def contrast(here: tuple[str, ...], there: tuple[str, ...], where: str) -> str:
    """Return a phrase that quotes the differing words, such as `"75%" here, "90%" in AGENTS.md`."""
    if here and there:
        return f"{_quoted(here)} here, {_quoted(there)} {where}"
    if here:
        return f"{_quoted(here)} here, but not {where}"
    return f"{_quoted(there)} {where}, but not here"


def _quoted(words: tuple[str, ...]) -> str:
    return f'"{clip(" ".join(words), _MAX_QUOTED_LENGTH)}"'


def texts_of(role: RoleFile) -> tuple[Excerpt, Excerpt]:
    """Return a role's prompt and description. A description's `<example>` is left out, as its names are invented."""
    description = role.description.partition("<example")[0]
    return role.prompt, Excerpt(description, role.source, role.place("description").line)
