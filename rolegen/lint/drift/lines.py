"""Find the lines that are similar to a given line, without comparing it with all of them."""

import re
from collections.abc import Iterable
from typing import Generic, TypeVar

from rolegen.core.cache import cached
from rolegen.prose.blocks import MARKER
from rolegen.prose.points import Point
from rolegen.prose.sentences import is_command

T = TypeVar("T")
_WORD = re.compile(r"\w\w+")
# Shorter lines are ignored, and longer ones are cut.
_MIN_WORDS = 3
_MAX_LENGTH = 600
# A search looks up only the line's rarest words, and compares only so many lines for each.
_RAREST_WORDS = 4
_MAX_LINES_PER_WORD = 60


def as_point(line: str, index: int) -> Point:
    """Return a single line as a point: a command, a table row, or else a list item. `index` is the line's index."""
    marker = MARKER.match(line)
    text = line[marker.end() if marker else 0 :].strip()
    if not marker and is_command(text) and "`" not in text:
        command = text.partition(" #")[0].strip()
        return Point(f"`{command}`", index, index, 0, "command", written=text)
    return Point(text, index, index, 0, "row" if text.startswith("|") else "item")


@cached
def _words(line: str) -> frozenset[str]:
    return frozenset(_WORD.findall(line[:_MAX_LENGTH].lower()))


class LineIndex(Generic[T]):
    """Lines of text, indexed by their words. Each line is stored with a value, such as its file and position."""

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self._lines_by_word: dict[str, list[tuple[frozenset[str], T]]] = {}
        for line, value in entries:
            words = _words(line)
            if len(words) >= _MIN_WORDS:
                entry = (words, value)
                for word in words:
                    self._lines_by_word.setdefault(word, []).append(entry)

    def similar_to(self, line: str, min_share: float) -> list[T]:
        """Return the values of the lines that share at least `min_share` of their words with `line`, best first."""
        words = _words(line)
        known = self._lines_by_word.keys() & words
        # This is the score of a line that has all of the known words and no other, which is the best possible.
        if len(words) < _MIN_WORDS or 2 * len(known) / (len(words) + len(known)) < min_share:
            return []
        by_rarity = sorted((len(self._lines_by_word[word]), word) for word in known)
        scores: dict[T, float] = {}
        for _, word in by_rarity[:_RAREST_WORDS]:
            for other_words, value in self._lines_by_word[word][:_MAX_LINES_PER_WORD]:
                score = 2 * len(words & other_words) / (len(words) + len(other_words))
                if score >= min_share:
                    scores[value] = score
        return sorted(scores, key=lambda value: -scores[value])
