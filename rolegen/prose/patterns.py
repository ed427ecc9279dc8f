"""Regular expressions that are compiled on first use, so that no time is spent on languages a project does not use."""

import re
import unicodedata
from functools import cached_property

CYRILLIC = re.compile("[а-яё]")


class LazyPattern:
    """A regular expression that is compiled on first use.

    It is compiled with `re.VERBOSE`, so whitespace in it is ignored. Write `~` to match one space.
    """

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern.replace("~", r"\x20"), re.VERBOSE)

    def search(self, text: str) -> re.Match[str] | None:
        return self.compiled.search(text)


class Bilingual:
    """An English and a Russian `LazyPattern` pattern for the same thing. Both expect lower-case text.

    `cues` is an optional list of substrings, separated by spaces. The slow English pattern is tried only on text that
    contains one of them, so any text that the pattern can match must contain a cue.
    """

    def __init__(self, english: str, russian: str, cues: str = "") -> None:
        self.english = LazyPattern(english)
        self.russian = LazyPattern(russian)
        self.cues = LazyPattern("|".join(cues.split()))

    def search(self, text: str) -> re.Match[str] | None:
        """Return the first English match. If there is no such match, return the first Russian one."""
        found = self.english.compiled.search(text) if self.cues.compiled.search(text) else None
        if found or text.isascii() or not CYRILLIC.search(text):
            return found
        return self.russian.search(text)


def composed(text: str) -> str:
    """Return `text` in Unicode normal form NFC, in which letters such as "й" and "é" are one character each."""
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def words(text: str) -> frozenset[str]:
    """Return the set of the whitespace-separated words in `text`."""
    return frozenset(text.split())
