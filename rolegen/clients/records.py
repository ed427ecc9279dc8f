"""What the clients' readers of conversation records share. Nothing that was said is kept, only names and times."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

_LONGEST_LINE = 16 * 2**20
_BUFFER = 2**20
NEVER = datetime.min.replace(tzinfo=UTC)


def moment(text: object) -> datetime:
    """An ISO time, or `NEVER` for anything else."""
    try:
        return datetime.fromisoformat(str(text)).astimezone(UTC)
    except (ValueError, OverflowError):
        return NEVER


def member(value: Any, *keys: str) -> Any:
    """The value under these keys, or None. The formats are not documented, so no shape is taken for granted."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def main_thread(parents: dict[str, str], thread: str) -> str:
    """The agent at the top of those that called each other."""
    seen = set()
    while parents.get(thread) and thread not in seen:
        seen.add(thread)
        thread = parents[thread]
    return thread


class Checkouts(NamedTuple):
    """The project's folder in each working copy, the deepest first. `is_work` judges a path inside one."""

    roots: list[Path]
    is_work: Callable[[str], bool]

    def inside(self, path: object) -> str | None:
        if not isinstance(path, str):
            return None
        full = Path(path)
        return next((full.relative_to(root).as_posix() for root in self.roots if full.is_relative_to(root)), None)

    def holds_work(self, path: object) -> bool:
        inside = self.inside(path)
        return inside is not None and self.is_work(inside)


@dataclass(slots=True)
class Conversation:
    """A main agent's conversation, with those of the roles that it called."""

    time: datetime = NEVER
    edited: bool = False
    calls: Counter[str] = field(default_factory=Counter)

    def saw(self, row: dict[str, Any]) -> None:
        self.time = max(self.time, moment(row.get("timestamp")))


@dataclass(slots=True)
class Records:
    """`folder` is where they were looked for. `foreign` counts the files in a format that is not known."""

    folder: Path
    conversations: list[Conversation] = field(default_factory=list)
    torn: int = 0
    foreign: int = 0

    def first_row(self, file: Path, having: str = "") -> dict[str, Any] | None:
        """The first, or the first `having` a key. The file may be another project's, so no torn line is counted."""
        if not file.is_file():
            return None
        rows = Records(self.folder).rows(file, lambda line: having.encode() in line)
        return next((row for row in rows if not having or having in row), None)

    def rows(self, file: Path, is_wanted: Callable[[bytes], bool]) -> Iterator[dict[str, Any]]:
        """Only the wanted lines are parsed, which is what makes a gigabyte quick."""
        for line in self._lines(file):
            if not line.endswith((b"}\n", b"}\r\n", b"}")):
                self.torn += not line.isspace()
            elif is_wanted(line):
                try:
                    row = json.loads(line)
                except (ValueError, RecursionError):
                    self.torn += 1
                    continue
                if isinstance(row, dict):
                    yield row

    def _lines(self, file: Path) -> Iterator[bytes]:
        try:
            with file.open("rb", buffering=_BUFFER) as stream:
                while line := stream.readline(_LONGEST_LINE):
                    if len(line) < _LONGEST_LINE:
                        yield line
                        continue
                    self.torn += 1
                    while line and not line.endswith(b"\n"):
                        line = stream.readline(_BUFFER)
        except OSError:
            self.foreign += 1
