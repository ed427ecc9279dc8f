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
    """One idea in English and in Russian, for lower-cased text."""

    def __init__(self, english: str, russian: str) -> None:
        self.english, self.russian = Lazy(english), Lazy(russian)

    def search(self, text: str) -> re.Match[str] | None:
        return self.english.search(text) or (None if text.isascii() else self._russian(text))

    def _russian(self, text: str) -> re.Match[str] | None:
        return self.russian.search(text) if CYRILLIC.search(text) else None


CYRILLIC = re.compile("[а-яё]")


def composed(text: str) -> str:
    """With "й" and "é" as one character each, however the file spelled them."""
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())
