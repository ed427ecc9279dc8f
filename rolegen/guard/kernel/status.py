"""Find a task's status, in English and Russian. It may be after a label, under a heading or in a table."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

_ACCEPTED = re.compile(
    r"accepted|done|completed?|finished|closed|resolved|(?:принят|готов|выполнен|заверш[её]н|сделан|закрыт)[аоы]?"
)
# `Status`, `**Task status**` or `Current status`.
_LABEL = r"""[*_`"']*(?:(?:task|current) )?(?:status|статус)(?: задачи)?[*_`"']*"""
# `Status: done`, `Owner: web | Status: done` or `| Status | Done |`. The group is the value.
_LABEL_AND_VALUE = re.compile(
    rf"(?:^(?:[^\w|]|_){{0,20}}|[|·•,;] *){_LABEL} *(?:[:=：|→]|[-–—] )([^|·]*)\|?", re.IGNORECASE
)
# A heading or a table cell with the label and no value: `## Status`.
_LABEL_ALONE = re.compile(rf"(?:[^\w|]|_){{0,20}}{_LABEL}[:*_# ]*", re.IGNORECASE)
# The first word of a value, after any symbols: `done` in `[x] done` or `**done** today`.
_FIRST_WORD = re.compile(r"(?:\[[xX]\]|[\W\d_])*([^\W\d_]+)")
# The start of an indented line, a list item or a table row.
_NESTED = re.compile(r"\s|[-*+] |\d|\|")
_CODE_BLOCK = re.compile(r"^ *(```|~~~).*?^ *\1", re.MULTILINE | re.DOTALL)
_FRONT_MATTER = re.compile(r"(---|\+\+\+)\n.*?\n\1\n", re.DOTALL)
_FIRST_LINES = 20
_MAX_LINE_LENGTH = 500
_MAX_STATUS_LINES = 12


class Status(NamedTuple):
    """A status that was found in a text."""

    word: str
    """The first word of its value, in lower case."""
    start: int
    end: int
    """`text[start:end]` is the part of the text that may change when the status changes."""


class _Line(NamedTuple):
    """A line, and its offset in the text."""

    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def is_accepted(text: str) -> bool:
    """Return whether the task's status is `accepted`, `done` or a synonym."""
    status = find(text)
    return status is not None and _ACCEPTED.fullmatch(status.word) is not None


def without_status(text: str) -> str:
    status = find(text)
    return text[: status.start] + text[status.end :] if status else text


def find(text: str) -> Status | None:
    """Return the first status in the text.

    Below the first lines, a status in a list or a table is skipped, because it describes only a part of the task.
    """
    header = _FRONT_MATTER.match(text)
    top_lines = _FIRST_LINES + (header[0].count("\n") if header else 0)
    lines = list(_lines(text))
    for index, line in enumerate(lines):
        lowered = line.text.lower()
        mentions_status = "status" in lowered or "статус" in lowered
        if mentions_status and (index < top_lines or not _NESTED.match(line.text)):
            below = [other for other in lines[index + 1 : index + _MAX_STATUS_LINES] if other.text.strip()]
            if status := _in_column(line, below) or _under_heading(line, below) or _after_label(line):
                return status
    return None


def _lines(text: str) -> Iterator[_Line]:
    """Return the lines, with the text of code blocks replaced by spaces."""
    text = _CODE_BLOCK.sub(lambda block: re.sub(r".", " ", block[0]), text)
    return (_Line(found.start(), found[0][:_MAX_LINE_LENGTH]) for found in re.finditer(r"^.*", text, re.MULTILINE))


def _parse_value(value: str, start: int, end: int) -> Status | None:
    """Return the status that a value states. Of several checkboxes, the last ticked one counts."""
    if re.search(r"\[[ xX]\]", value):
        ticked = re.findall(r"\[[xX]\][^\[]*", value)
        value = ticked[-1] if ticked else "open"
    word = _FIRST_WORD.match(value)
    if word is None:
        return Status("done", start, end) if "✅" in value else None
    return Status(word[1].lower(), start, end)


def _after_label(line: _Line) -> Status | None:
    """Return the status in a line such as `Status: done`."""
    found = _LABEL_AND_VALUE.search(line.text)
    return _parse_value(found[1], line.start + found.start(), line.start + found.end()) if found else None


def _under_heading(line: _Line, below: list[_Line]) -> Status | None:
    """Return the status under a line such as `## Status`, from the checkboxes there or else from the next line."""
    below = [other for other in below if other.text.strip("=- ")]  # skip the heading's underline
    if not below or below[0].text.startswith("#") or not _LABEL_ALONE.fullmatch(line.text.strip()):
        return None
    boxes = []
    for other in below:
        if not re.match(r"\W*\[[ xX]\]", other.text):
            break
        boxes.append(other)
    value = boxes or below[:1]
    return _parse_value(" ".join(other.text for other in value), line.start, value[-1].end)


def _in_column(line: _Line, below: list[_Line]) -> Status | None:
    """Return the status in a table that has a `Status` column and one row of data. `line` is its header row."""
    rows = [other for other in below[:3] if other.text.startswith("|")]  # the separator row, then the data
    if not line.text.startswith("|") or not rows or rows[0].text.strip("|-: "):
        return None
    names = line.text.split("|")
    column = next((number for number, name in enumerate(names) if _LABEL_ALONE.fullmatch(name.strip())), None)
    in_next_cell = _after_label(line)  # in `| Status | Done |`, the header row itself has the value
    if column is None or len(rows) != 2 or (in_next_cell and _ACCEPTED.fullmatch(in_next_cell.word)):
        return None
    cells = rows[1].text.split("|")
    start = rows[1].start + len("|".join(cells[:column])) + 1
    return _parse_value(cells[column], start, start + len(cells[column])) if column < len(cells) else None
