"""Patterns that are compiled on first use, so that a project pays only for the languages that it is in."""

import re
import unicodedata
from functools import cached_property


class Lazy:
    """A verbose pattern in which `~` stands for one space."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern.replace("~", r"\x20"), re.VERBOSE)

    def search(self, text: str) -> re.Match[str] | None:
        return self.compiled.search(text)


class Bilingual:
    """One idea in English and in Russian, for lower-cased text.

    Every English match holds one of `cues`. Looking for those first spares most sentences a slow pattern.
    """

    def __init__(self, english: str, russian: str, cues: str = "") -> None:
        self.english, self.russian, self.cues = Lazy(english), Lazy(russian), Lazy("|".join(cues.split()))

    def search(self, text: str) -> re.Match[str] | None:
        found = self.english.compiled.search(text) if self.cues.compiled.search(text) else None
        if found or text.isascii() or not CYRILLIC.search(text):
            return found
        return self.russian.search(text)


CYRILLIC = re.compile("[а-яё]")


def composed(text: str) -> str:
    """With "й" and "é" as one character each, however the file spelled them."""
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())
