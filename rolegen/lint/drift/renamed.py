"""Commands and names that a rule has replaced, wherever in a prompt the old one still stands."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

from rolegen.clients.base import RoleFile
from rolegen.core.source import Source
from rolegen.lint.drift.lines import as_point
from rolegen.lint.drift.past import Past
from rolegen.project.history import Commit
from rolegen.prose.sentences import is_command, is_path
from rolegen.prose.stance import stance

_SPAN = re.compile(r"`([^`]+)`")
_PLAIN_WORDS = re.compile(r"[A-Za-z ]+")
# From 0 to 1: the words that a line shares with its rewriting, and the letters that a name shares with its new form.
_SAME_LINE = 0.55
_SAME_NAME = 0.6
_MIN_LENGTH = 6
_CHANGE_OF_FOLDER = re.compile(r"^cd \S+ *(?:&&|;) *")


class Renamed(NamedTuple):
    """`old` stands at these `offsets` of the role's prompt. Line `line` of `source` has had `new` since `commit`."""

    role: RoleFile
    offsets: list[int]
    old: str
    new: str
    source: Source
    line: int
    commit: Commit


def _spans(line: str) -> list[str]:
    return _SPAN.findall(as_point(line, 0).text)


def _relied_on(text: str, name: str) -> list[int]:
    """Where `name` stands whole, as a code span or as a command's line, and is meant."""
    if name not in text:
        return []
    pattern = rf"(?:`|^[ \t$]*)({re.escape(name)})(?=`|[ \t]*(?:$|[#>&|;]))"
    found = re.finditer(pattern, text, re.MULTILINE)
    return [each.start(1) for each in found if stance(text, *each.span(1)).is_relied_on]


def renamed(past: Past) -> Iterator[Renamed]:
    roles = past.project.roles
    said = "\n".join(role.prompt.text for role in roles)
    tried: set[str] = set()
    for version, number in past.lost_lines:
        line = version.source.lines[number]
        for old in _spans(line):
            if old in tried:
                continue
            tried.add(old)
            if not _is_distinctive_name(old) or old not in said:
                continue
            if _relied_on(past.rules[version.source.path].text, old):
                continue
            successor = _successor(past, version.source, line, old)
            if successor is None:
                continue
            for role in roles:
                offsets = _relied_on(role.prompt.text, old)
                if (
                    offsets
                    and successor[0] not in role.prompt.text
                    and past.provenance.said_before(role, old, version.commit)
                ):
                    yield Renamed(role, offsets, old, *successor, version.commit)


def _is_distinctive_name(name: str) -> bool:
    """A path is left to the check against the repository, which knows whether it is still there."""
    if len(name) < _MIN_LENGTH:
        return False
    return is_command(name) or not (_PLAIN_WORDS.fullmatch(name) or is_path(name, quoted=True))


def _successor(past: Past, before: Source, line: str, old: str) -> tuple[str, Source, int] | None:
    for source, index in past.today.like(line, _SAME_LINE):
        if source.path == before.path:
            gained = [span for span in _spans(source.lines[index]) if span not in before.text]
            for new in get_close_matches(old, gained, n=1, cutoff=_SAME_NAME):
                if _CHANGE_OF_FOLDER.sub("", new) != _CHANGE_OF_FOLDER.sub("", old):
                    return new, source, index + 1
    return None
