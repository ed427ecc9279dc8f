"""Shared code for reading the records that clients keep of their conversations.

Only role names, times and whether files were edited are extracted. The text of a conversation is never kept.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

_MAX_LINE_BYTES = 16 * 2**20
_BUFFER_BYTES = 2**20
# The value for an unknown time. It sorts before every real time.
UNKNOWN_TIME = datetime.min.replace(tzinfo=UTC)


def parse_time(text: object) -> datetime:
    """Return an ISO 8601 time as a UTC datetime, or `UNKNOWN_TIME` if `text` is not such a time."""
    try:
        return datetime.fromisoformat(str(text)).astimezone(UTC)
    except (ValueError, OverflowError):
        return UNKNOWN_TIME


def get_nested(value: Any, *keys: str) -> Any:
    """Return `value[keys[0]][keys[1]]…`, or None if a key is missing or a value on the way is not a dict.

    The clients do not document their record formats, so any value may have an unexpected type.
    """
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def main_thread(parents: dict[str, str], thread: str) -> str:
    """Return the id of the main agent's thread that `thread` descends from.

    `parents` maps each thread's id to the id of the thread that started it.
    """
    seen = set()
    while parents.get(thread) and thread not in seen:
        seen.add(thread)
        thread = parents[thread]
    return thread


class Checkouts(NamedTuple):
    """The working copies of a project. They decide which recorded paths belong to the project."""

    roots: list[Path]
    """The project's folder in each working copy, with the deepest first."""
    is_work: Callable[[str], bool]
    """Returns whether an edit to a path, relative to one of `roots`, is work that a verifier should check."""

    def relative_path(self, path: object) -> str | None:
        """Return an absolute path relative to the working copy that contains it, or None if there is no such copy."""
        if not isinstance(path, str):
            return None
        full = Path(path)
        return next((full.relative_to(root).as_posix() for root in self.roots if full.is_relative_to(root)), None)

    def contains(self, path: object) -> bool:
        """Return whether an absolute path is in one of the working copies."""
        return self.relative_path(path) is not None

    def is_work_file(self, path: object) -> bool:
        """Return whether an absolute path is in one of the working copies, and `is_work` accepts it."""
        relative = self.relative_path(path)
        return relative is not None and self.is_work(relative)


@dataclass(slots=True)
class Conversation:
    """A summary of one conversation with a main agent, including the runs of the roles that it called."""

    time: datetime = UNKNOWN_TIME
    """The latest time among the rows that were read."""
    edited: bool = False
    """Whether any of its agents edited a file that a verifier should check."""
    calls: Counter[str] = field(default_factory=Counter)
    """How often each role was called, by name."""

    def update_time(self, row: dict[str, Any]) -> None:
        """Set `time` to the row's timestamp, if that is later."""
        self.time = max(self.time, parse_time(row.get("timestamp")))


@dataclass(slots=True)
class Records:
    """The conversations that one client recorded for a project, with methods to read its JSON Lines files."""

    folder: Path
    """The folder that was searched."""
    conversations: list[Conversation] = field(default_factory=list)
    skipped_lines: int = 0
    """The number of lines that were skipped because they were cut off, invalid or too long."""
    unreadable_files: int = 0
    """The number of files that could not be read, or that had an unknown format."""

    def first_row(self, file: Path, with_key: str = "") -> dict[str, Any] | None:
        """Return a file's first row, or its first row that has the key `with_key`.

        The file may belong to another project, so what cannot be read in it is not counted.
        """
        if not file.is_file():
            return None
        uncounted = Records(self.folder)
        rows = uncounted.rows(file, lambda line: with_key.encode() in line)
        return next((row for row in rows if not with_key or with_key in row), None)

    def rows(self, file: Path, is_wanted: Callable[[bytes], bool]) -> Iterator[dict[str, Any]]:
        """Yield the JSON object on each line that `is_wanted` accepts.

        The other lines are not parsed, which keeps this fast on a gigabyte of records.
        """
        for line in self._lines(file):
            if not line.endswith((b"}\n", b"}\r\n", b"}")):
                if not line.isspace():
                    self.skipped_lines += 1
            elif is_wanted(line):
                try:
                    row = json.loads(line)
                except (ValueError, RecursionError):
                    self.skipped_lines += 1
                    continue
                if isinstance(row, dict):
                    yield row

    def _lines(self, file: Path) -> Iterator[bytes]:
        """Yield a file's lines, except those that are too long to keep in memory."""
        try:
            with file.open("rb", buffering=_BUFFER_BYTES) as stream:
                while line := stream.readline(_MAX_LINE_BYTES):
                    if len(line) < _MAX_LINE_BYTES:
                        yield line
                        continue
                    self.skipped_lines += 1
                    while line and not line.endswith(b"\n"):  # skip the rest of the long line
                        line = stream.readline(_BUFFER_BYTES)
        except OSError:
            self.unreadable_files += 1
