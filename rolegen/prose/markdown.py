"""Find the code fences, headings and sections of a Markdown text."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

# "```python" or "~~~". The groups are the delimiter and the text after it.
_FENCE = re.compile(r"\s*(`{3,}|~{3,})([^`]*)$")
# "## Title". The groups are the "#" signs and the title.
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
# "===" or "---", which turns the line above it into a heading.
_UNDERLINE = re.compile(r"(={3,}|-{3,})\s*$")

LineKind = Literal["text", "open", "code", "close"]
"""Where a line is: outside a fence, on its opening line, inside it, or on its closing line."""


class Heading(NamedTuple):
    start: int
    """The index of the title's line."""
    level: int
    """From 1 for `#` to 6 for `######`."""
    title: str
    body: int
    """The index of the first line after the heading."""


def scan(lines: list[str]) -> Iterator[tuple[int, str, LineKind]]:
    """Yield the index, the text and the kind of each line."""
    open_delimiter = ""
    for index, line in enumerate(lines):
        fence = _FENCE.match(line) if "```" in line or "~~~" in line else None
        if not open_delimiter:
            open_delimiter = fence[1] if fence else ""
            yield index, line, "open" if fence else "text"
        elif fence and fence[1].startswith(open_delimiter) and not fence[2].strip():
            open_delimiter = ""
            yield index, line, "close"
        else:
            yield index, line, "code"


def header_end(lines: list[str]) -> int:
    """Return the index of the first line after the `---` header (front matter), or 0 if there is no header."""
    if not lines or lines[0].rstrip() != "---":
        return 0
    return next((index + 1 for index in range(1, len(lines)) if lines[index].rstrip() == "---"), 0)


def headings(lines: list[str]) -> list[Heading]:
    """Return the `#` headings and the underlined headings. Lines in the header or in a fence are skipped."""
    found = []
    start = header_end(lines)
    for index, line, kind in scan(lines):
        if kind != "text" or index < start:
            continue
        if match := _HEADING.match(line):
            found.append(Heading(index, len(match[1]), _without_closing_hashes(match[2]), index + 1))
        elif index > start and _UNDERLINE.match(line) and lines[index - 1][:1].isalpha():
            level = 1 if line[0] == "=" else 2
            found.append(Heading(index - 1, level, lines[index - 1].strip(), index + 1))
    return found


def _without_closing_hashes(title: str) -> str:
    """Return "Tests" for "Tests ##". A title such as "C#" is not changed."""
    title = title.rstrip()
    shortened = title.rstrip("#")
    return shortened.rstrip() if shortened.endswith(" ") else title


def slug(title: str) -> str:
    """Return the title's letters and digits in lower case, so that `Code style` and `code-style` compare equal."""
    return "".join(char for char in title.casefold() if char.isalnum())


def section(lines: list[str], title: str) -> tuple[int, int] | None:
    """Return the half-open range of lines under a heading, including its subsections, or None if it is not found.

    A heading with exactly this title is preferred to one that only has the same `slug`.
    """
    found = headings(lines)
    matching = [heading for heading in found if heading.title == title]
    if not matching:
        matching = [heading for heading in found if slug(heading.title) == slug(title)]
    if not matching:
        return None
    heading = matching[0]
    next_starts = (other.start for other in found if other.start > heading.start and other.level <= heading.level)
    return heading.body, next(next_starts, len(lines))


def code_span(text: str) -> str:
    """Return `text` as inline code, with enough backticks around it to allow for those inside it."""
    longest_run = max((len(run) for run in re.findall("`+", text)), default=0)
    ticks = "`" * (longest_run + 1)
    pad = " " if text.startswith("`") or text.endswith("`") else ""
    return f"{ticks}{pad}{text}{pad}{ticks}"


def trim_blank_lines(text: str) -> str:
    """Return `text` without leading blank lines and trailing whitespace. The first line keeps its indent."""
    body = text.rstrip(" \t\n")
    first_char = len(body) - len(body.lstrip(" \t\n"))
    first_line_start = body.rfind("\n", 0, first_char) + 1
    return body[first_line_start:]
