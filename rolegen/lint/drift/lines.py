"""Find the lines that resemble a given one, among many, without comparing each with each."""

import re
from collections.abc import Iterable
from typing import Generic, TypeVar

from rolegen.prose.blocks import MARKER
from rolegen.prose.points import Point
from rolegen.prose.sentences import is_command

T = TypeVar("T")
_WORD = re.compile(r"\w\w+")
_MIN_WORDS = 3
_MAX_LENGTH = 600
_RAREST = 4
_MAX_SHARING = 60


def as_point(line: str, index: int) -> Point:
    marker = MARKER.match(line)
    text = line[marker.end() if marker else 0 :].strip()
    if not marker and is_command(text) and "`" not in text:
        return Point(f"`{text.partition(' #')[0].strip()}`", index, index, 0, "command", written=text)
    return Point(text, index, index, 0, "row" if text.startswith("|") else "item")


def _words(line: str) -> frozenset[str]:
    return frozenset(_WORD.findall(line[:_MAX_LENGTH].lower()))


class Lines(Generic[T]):
    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self._sharing: dict[str, list[tuple[frozenset[str], T]]] = {}
        for line, owner in entries:
            entry = _words(line), owner
            if len(entry[0]) >= _MIN_WORDS:
                for word in entry[0]:
                    self._sharing.setdefault(word, []).append(entry)

    def like(self, line: str, share: float) -> list[T]:
        """The owners of the lines that have at least this share of their words in common with `line`, closest first."""
        words = _words(line)
        known = sorted((len(self._sharing[word]), word) for word in words if word in self._sharing)
        if len(words) < _MIN_WORDS or len(known) < share * len(words) / 2:
            return []
        scores: dict[T, float] = {}
        for _, word in known[:_RAREST]:
            for theirs, owner in self._sharing[word][:_MAX_SHARING]:
                score = 2 * len(words & theirs) / (len(words) + len(theirs))
                if score >= share:
                    scores[owner] = score
        return sorted(scores, key=lambda owner: -scores[owner])
