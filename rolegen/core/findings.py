"""The one shape that every complaint has, from a spec error to a lint finding."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Literal, NamedTuple

Severity = Literal["note", "warning", "error"]
SEVERITIES: tuple[Severity, ...] = ("note", "warning", "error")


class Place(NamedTuple):
    """A position in a file. `marks` are the half-open ranges of `text` to underline."""

    path: str
    line: int = 1
    column: int = 1
    text: str = ""
    marks: tuple[tuple[int, int], ...] = ()


class Related(NamedTuple):
    place: Place
    message: str


class Edit(NamedTuple):
    """Replace from (line, column) up to (end_line, end_column), all counted from 1."""

    line: int
    column: int
    end_line: int
    end_column: int
    text: str


class Fix(NamedTuple):
    """`more` are further edits in the same file."""

    edit: Edit
    safe: bool
    more: tuple[Edit, ...] = ()


class Finding(NamedTuple):
    """A fault. `rule` is empty where no lint rule covers it; `severity` overrides the rule's own.

    `subject` is the name at fault, where several rules could find it. The one that reports it `duplicates` the others.
    """

    place: Place
    message: str
    help: str
    rule: str = ""
    severity: Severity | None = None
    role: str | None = None
    related: tuple[Related, ...] = ()
    fix: Fix | None = None
    subject: str = ""
    duplicates: "tuple[Finding, ...]" = ()


class Refusal(Exception):
    """The command cannot do its job. The command line prints the findings and exits 2.

    Their paths are relative to `root`; without one, they are shown as they are.
    """

    def __init__(self, findings: Iterable[Finding], root: Path | None = None) -> None:
        self.findings = list(findings)
        self.root = root
        super().__init__("; ".join(finding.message for finding in self.findings))


def refusal(message: str, help: str, place: Place | None = None) -> Refusal:
    return Refusal([Finding(place or Place(""), message, help)])


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The known name that `word` is most likely a slip for."""
    folded = {name.lower(): name for name in known}
    close = get_close_matches(word.lower()[:80], folded, n=1, cutoff=cutoff)
    return folded[close[0]] if close else None


def suggest(word: str, known: Iterable[str]) -> str:
    names = list(known)
    if close := nearest(word, names):
        return f"did you mean `{close}`?"
    return "use one of: " + ", ".join(names[:24]) if names else "remove it"


def clip(text: str, width: int = 60) -> str:
    """`text` on one line, short enough to quote in a message."""
    line = " ".join(text[: width * 4].split())
    return line if len(line) <= width else line[: width - 1].rstrip() + "…"


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
