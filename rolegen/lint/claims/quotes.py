"""Find a quote in a text, wherever it has moved and however it is wrapped."""

import re
from typing import NamedTuple

from rolegen.clients.base import RoleFile
from rolegen.core.findings import Place
from rolegen.core.source import Excerpt

# White space, and the Markdown marks that a model or a formatter may drop.
_SEPARATORS = r"[\s*`]"
MAX_QUOTE_CHARS = 2000
_MIN_QUOTE_CHARS = 3


class Quoted(NamedTuple):
    """The text from `start` to `end` of an excerpt."""

    excerpt: Excerpt
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.excerpt.text[self.start : self.end]

    @property
    def place(self) -> Place:
        return self.excerpt.place_at(self.start, self.text.partition("\n")[0])

    def distance(self, line: object) -> int:
        """Return how far it is from the line that a model gave, which may be anything."""
        return abs(self.place.line - (line if isinstance(line, int) else 1))

    def whole_lines(self) -> "Quoted":
        """Return the lines that it is on, without their indent."""
        text = self.excerpt.text
        start, end = text.rfind("\n", 0, self.start) + 1, (text + "\n").index("\n", self.end)
        indent = len(text[start : self.start]) - len(text[start : self.start].lstrip())
        return Quoted(self.excerpt, start + indent, start + len(text[start:end].rstrip()))


def texts_of(role: RoleFile) -> list[Excerpt]:
    """Return what a role says: its whole Markdown file, or else its description and its prompt."""
    if not role.declared and role.source.path.endswith(".md"):
        return [Excerpt(role.source.text, role.source)]
    return [Excerpt(role.description, role.source, role.place("description").line), role.prompt]


def find_quote(quote: str, excerpts: list[Excerpt]) -> list[Quoted]:
    """Return each occurrence of a quote. A quote that is too short to show anything has none."""
    parts = [part for part in re.split(f"{_SEPARATORS}+", quote) if part]
    if len("".join(parts)) < _MIN_QUOTE_CHARS or len(quote) > MAX_QUOTE_CHARS:
        return []
    for pattern in (re.escape(quote.strip()), f"{_SEPARATORS}+".join(map(_with_optional_marks, parts))):
        # "30 s" is not in "300 s", nor "npm" in "pnpm".
        whole = re.compile(rf"(?:(?<![A-Za-z0-9])|(?![A-Za-z0-9])){pattern}(?:(?![A-Za-z0-9])|(?<![A-Za-z0-9]))")
        if found := [Quoted(each, *match.span()) for each in excerpts for match in whole.finditer(each.text)]:
            return found
    return []


def _with_optional_marks(word: str) -> str:
    """Return a pattern for a word that allows for marks beside its punctuation, as in "(`a.py`)," for "(a.py),"."""
    return "[*`]*".join(map(re.escape, re.findall(r"\w+|\W", word)))
