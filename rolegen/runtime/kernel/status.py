"""Find a task's status, however it is spelled, in English and Russian."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

_ACCEPTED = re.compile(
    r"accepted|done|completed?|finished|closed|resolved|(?:принят|готов|выполнен|заверш[её]н|сделан|закрыт)[аоы]?"
)
_NAME = r"""[*_`"']*(?:(?:task|current) )?(?:status|статус)(?: задачи)?[*_`"']*"""
_LABELLED = re.compile(rf"(?:^(?:[^\w|]|_){{0,20}}|[|·•,;] *){_NAME} *(?:[:=：|→]|[-–—] )([^|·]*)\|?", re.IGNORECASE)
_ALONE = re.compile(rf"(?:[^\w|]|_){{0,20}}{_NAME}[:*_# ]*", re.IGNORECASE)
_WORD = re.compile(r"(?:\[[xX]\]|[\W\d_])*([^\W\d_]+)")
_NESTED = re.compile(r"\s|[-*+] |\d|\|")
_FENCED = re.compile(r"^ *(```|~~~).*?^ *\1", re.MULTILINE | re.DOTALL)
_HEADER = re.compile(r"(---|\+\+\+)\n.*?\n\1\n", re.DOTALL)
_FIRST_LINES = 20
_MAX_LINE = 500
_MAX_CHOICES = 12


class Status(NamedTuple):
    """`word` is its first word. The text from `start` to `end` is all that may change with it."""

    word: str
    start: int
    end: int


class _Line(NamedTuple):
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def is_accepted(text: str) -> bool:
    status = find(text)
    return status is not None and _ACCEPTED.fullmatch(status.word) is not None


def without_status(text: str) -> str:
    status = find(text)
    return text[: status.start] + text[status.end :] if status else text


def find(text: str) -> Status | None:
    """The first one counts. Further down, one in a list or a table belongs to a part of the task."""
    header = _HEADER.match(text)
    top = _FIRST_LINES + (header[0].count("\n") if header else 0)
    lines = list(_lines(text))
    for index, line in enumerate(lines):
        lowered = line.text.lower()
        if ("status" in lowered or "статус" in lowered) and (index < top or not _NESTED.match(line.text)):
            below = [other for other in lines[index + 1 : index + _MAX_CHOICES] if other.text.strip()]
            if status := _in_column(line, below) or _under_heading(line, below) or _after_label(line):
                return status
    return None


def _lines(text: str) -> Iterator[_Line]:
    """With code blocks blanked out."""
    text = _FENCED.sub(lambda block: re.sub(r".", " ", block[0]), text)
    return (_Line(found.start(), found[0][:_MAX_LINE]) for found in re.finditer(r"^.*", text, re.MULTILINE))


def _status(value: str, start: int, end: int) -> Status | None:
    if re.search(r"\[[ xX]\]", value):  # a row of boxes: the last that is ticked
        ticked = re.findall(r"\[[xX]\][^\[]*", value)
        value = ticked[-1] if ticked else "open"
    word = _WORD.match(value)
    if word is None:
        return Status("done", start, end) if "✅" in value else None
    return Status(word[1].lower(), start, end)


def _after_label(line: _Line) -> Status | None:
    found = _LABELLED.search(line.text)
    return _status(found[1], line.start + found.start(), line.start + found.end()) if found else None


def _under_heading(line: _Line, below: list[_Line]) -> Status | None:
    below = [other for other in below if other.text.strip("=- ")]
    if not below or below[0].text.startswith("#") or not _ALONE.fullmatch(line.text.strip()):
        return None
    boxes = []
    for other in below:
        if not re.match(r"\W*\[[ xX]\]", other.text):
            break
        boxes.append(other)
    value = boxes or below[:1]
    return _status(" ".join(other.text for other in value), line.start, value[-1].end)


def _in_column(line: _Line, below: list[_Line]) -> Status | None:
    """A table with a `Status` column and one row."""
    rows = [other for other in below[:3] if other.text.startswith("|")]
    if not line.text.startswith("|") or not rows or rows[0].text.strip("|-: "):
        return None
    names = line.text.split("|")
    column = next((number for number, name in enumerate(names) if _ALONE.fullmatch(name.strip())), None)
    beside = _after_label(line)
    if column is None or len(rows) != 2 or (beside and _ACCEPTED.fullmatch(beside.word)):
        return None
    cells = rows[1].text.split("|")
    start = rows[1].start + len("|".join(cells[:column])) + 1
    return _status(cells[column], start, start + len(cells[column])) if column < len(cells) else None
