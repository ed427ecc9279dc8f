"""Find the lines that are equal or similar to a given line, without comparing it with all of them."""

import re
from collections.abc import Iterable

from rolegen.core.cache import cached
from rolegen.core.source import Source
from rolegen.prose.blocks import MARKER
from rolegen.prose.points import Point
from rolegen.prose.sentences import is_command

LookupKey = tuple[str, ...]
_WORD = re.compile(r"[^\W_]+")
_KEY_WORDS = 3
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
def wording(line: str) -> tuple[str, ...]:
    """Return the words and numbers of a line, in lower case. Formatting and punctuation do not change them."""
    return tuple(_WORD.findall(line[:_MAX_LENGTH].lower()))


def lookup_keys(line: str) -> list[LookupKey]:
    """Return the first words and the last words of a line. A copy with one change still has one of the two.

    Their order decides between equally good matches, so it must be the same in every run.
    """
    words = wording(line)
    size = min(_KEY_WORDS, len(words) - 1)
    return [(*words[:size], ""), ("", *words[-size:])] if size > 0 else []


class LineIndex:
    """The lines of some files, indexed by their words."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self._lines_by_word: dict[str, list[tuple[frozenset[str], Source, int]]] = {}
        for source in sources:
            for index, line in enumerate(source.lines):
                entry = (frozenset(wording(line)), source, index)
                for word in entry[0]:
                    self._lines_by_word.setdefault(word, []).append(entry)

    def similar_to(self, line: str, min_share: float) -> list[tuple[Source, int]]:
        """Return the places of the lines that share at least `min_share` of their words with `line`, best first."""
        words = frozenset(wording(line))
        by_rarity = sorted((len(self._lines_by_word[word]), word) for word in self._lines_by_word.keys() & words)
        scores = {}
        for _, word in by_rarity[:_RAREST_WORDS]:
            for other_words, source, index in self._lines_by_word[word][:_MAX_LINES_PER_WORD]:
                scores[source, index] = 2 * len(words & other_words) / (len(words) + len(other_words))
        return sorted((place for place in scores if scores[place] >= min_share), key=lambda place: -scores[place])


@cached
def line_index(*sources: Source) -> LineIndex:
    return LineIndex(sources)
