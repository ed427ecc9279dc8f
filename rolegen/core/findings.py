"""`Finding`, the record for every problem that rolegen reports, and helpers for writing its messages."""

import os
import re
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Literal, NamedTuple

from rolegen import __version__
from rolegen.core.cache import cached

Severity = Literal["note", "warning", "error"]
SEVERITIES: tuple[Severity, ...] = ("note", "warning", "error")
"""From the least to the most severe."""

_MAX_COMPARED_CHARS = 80
_MAX_SUGGESTED_NAMES = 24


class Place(NamedTuple):
    """A position in a file. Lines and columns count from 1."""

    path: str
    """It is empty if the problem is not in a file."""
    line: int = 1
    column: int = 1
    text: str = ""
    """The text of that line, which is shown under the message."""
    marks: tuple[tuple[int, int], ...] = ()
    """The half-open ranges of `text` to underline, counted from 0."""

    @property
    def end_column(self) -> int:
        """The column after the last underlined character. If nothing is underlined, it is the end of the line."""
        end = max((end for _, end in self.marks), default=len(self.text.rstrip()))
        return max(self.column, min(end, len(self.text)) + 1)

    def under(self, root: Path) -> "Place":
        """Return this place with an absolute path, given the folder that its path is relative to."""
        return self._replace(path=os.path.normpath(root / self.path))


class Related(NamedTuple):
    """Another place that helps to explain a finding, such as the guideline that a prompt copies."""

    place: Place
    message: str


class Edit(NamedTuple):
    """A replacement of the text from (line, column) up to, but not including, (end_line, end_column).

    Lines and columns count from 1.
    """

    line: int
    column: int
    end_line: int
    end_column: int
    text: str


class Fix(NamedTuple):
    """An automatic correction in the finding's file."""

    edit: Edit
    safe: bool
    """Whether `--fix` applies it without `--unsafe-fixes`."""
    more: tuple[Edit, ...] = ()
    """Further edits in the same file."""


class Finding(NamedTuple):
    """One problem, such as an error in a spec or the result of a lint rule."""

    place: Place
    message: str
    """What is wrong."""
    help: str
    """What to do about it."""
    rule: str = ""
    """The id of the lint rule. It is empty if no rule covers the problem."""
    severity: Severity | None = None
    """If set, it overrides the rule's default severity."""
    role: str | None = None
    """The name of the role that has the problem."""
    related: tuple[Related, ...] = ()
    fix: Fix | None = None
    subject: str = ""
    """The name or path that is wrong. Findings with the same file, role and subject are reported as one."""
    mistake: str = ""
    """Identifies the mistake. A rule's findings with the same one are printed as one. The default is the message."""
    duplicates: "tuple[Finding, ...]" = ()
    """The other findings with the same subject, which are not reported because this one is."""


class Refusal(Exception):
    """An expected error that stops a command. The command line prints its findings and exits with 2.

    The findings' paths are relative to `root`. If `root` is None, they are printed unchanged.
    """

    def __init__(self, findings: Iterable[Finding], root: Path | None = None) -> None:
        self.findings = list(findings)
        self.root = root
        super().__init__("; ".join(finding.message for finding in self.findings))


def refusal(message: str, help: str, place: Place | None = None) -> Refusal:
    """Return a `Refusal` with one finding, for the caller to raise."""
    return Refusal([Finding(place or Place(""), message, help)])


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """Return the name in `known` that `word` is most likely a typo of, ignoring case.

    Return None if no name has a similarity of at least `cutoff`, which is from 0 to 1.
    """
    return _nearest(word.lower()[:_MAX_COMPARED_CHARS], tuple(known), cutoff)


@cached
def _nearest(word: str, known: tuple[str, ...], cutoff: float) -> str | None:
    by_lower_case = {name.lower(): name for name in known}
    close = get_close_matches(word, by_lower_case, n=1, cutoff=cutoff)
    return by_lower_case[close[0]] if close else None


def suggest(word: str, known: Iterable[str]) -> str:
    """Return the help text for an unknown name: the nearest valid name, or else a list of the valid names."""
    names = list(known)
    if not names:
        return "remove it"
    if close := nearest(word, names):
        return f"did you mean `{close}`?"
    return "use one of: " + ", ".join(names[:_MAX_SUGGESTED_NAMES])


def clip(text: str, width: int = 60) -> str:
    """Return `text` on one line and shortened to `width` characters, for quoting in a message."""
    start = text[: width * 4]  # This avoids splitting a very long text, and allows for runs of whitespace.
    line = " ".join(start.split())
    return line if len(line) <= width else line[: width - 1].rstrip() + "…"


def plural(count: int, noun: str) -> str:
    """Return text such as "1 role" or "2 roles"."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


# Recognise a file that a newer release of rolegen wrote.


def is_newer(release: str) -> bool:
    """Return whether a version number such as `0.3.0` is higher than this program's."""
    return _numbers(release) > _numbers(__version__)


def _numbers(release: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", release)]


def newer_release(place: Place, evidence: str) -> Refusal:
    """Return the error for a file from a newer release. `evidence` is its release or format version."""
    message = f"a newer release of rolegen wrote this file ({evidence}); this is {__version__}"
    return refusal(message, "upgrade rolegen", place)


def check_format(path: str, found: object, current: int) -> None:
    """Raise `Refusal` if a stored file's format version is higher than the one that this release writes."""
    if isinstance(found, int) and found > current:
        raise newer_release(Place(path), f"format version {found}")
