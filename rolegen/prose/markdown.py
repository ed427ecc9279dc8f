"""The little Markdown structure that is needed: fences, headings and sections."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

_FENCE = re.compile(r"\s*(`{3,}|~{3,})([^`]*)$")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r"(={3,}|-{3,})\s*$")

LineKind = Literal["text", "open", "code", "close"]


class Heading(NamedTuple):
    start: int
    level: int
    title: str
    body: int


def scan(lines: list[str]) -> Iterator[tuple[int, str, LineKind]]:
    """Each line with its index and its part in a fenced block."""
    fence = ""
    for index, line in enumerate(lines):
        found = _FENCE.match(line) if "```" in line or "~~~" in line else None
        if not fence:
            fence = found[1] if found else ""
            yield index, line, "open" if found else "text"
        elif found and found[1].startswith(fence) and not found[2].strip():
            fence = ""
            yield index, line, "close"
        else:
            yield index, line, "code"


def header_end(lines: list[str]) -> int:
    """The index of the first line after a leading `---` header; 0 without one."""
    if not lines or lines[0].rstrip() != "---":
        return 0
    return next((index + 1 for index in range(1, len(lines)) if lines[index].rstrip() == "---"), 0)


def headings(lines: list[str]) -> list[Heading]:
    found = []
    start = header_end(lines)
    for index, line, kind in scan(lines):
        if kind != "text" or index < start:
            continue
        if marked := _HEADING.match(line):
            title = marked[2].rstrip()
            bare = title.rstrip("#")
            title = bare.rstrip() if bare.endswith(" ") else title
            found.append(Heading(index, len(marked[1]), title, index + 1))
        elif index > start and _UNDERLINE.match(line) and lines[index - 1][:1].isalpha():
            found.append(Heading(index - 1, 1 if line[0] == "=" else 2, lines[index - 1].strip(), index + 1))
    return found


def slug(title: str) -> str:
    """A heading without its form, so that `Definition of done` and `definition-of-done` agree."""
    return "".join(char for char in title.casefold() if char.isalnum())


def section(lines: list[str], title: str) -> tuple[int, int] | None:
    """The range of lines under a heading, subsections included."""
    found = headings(lines)
    named = [heading for heading in found if heading.title == title]
    for heading in named or [heading for heading in found if slug(heading.title) == slug(title)]:
        later = (other.start for other in found if other.start > heading.start and other.level <= heading.level)
        return heading.body, next(later, len(lines))
    return None


def code_span(text: str) -> str:
    ticks = "`" * (1 + max((len(run) for run in re.findall("`+", text)), default=0))
    pad = " " if text.startswith("`") or text.endswith("`") else ""
    return f"{ticks}{pad}{text}{pad}{ticks}"


def trim_blank_lines(text: str) -> str:
    """Drop blank lines at both ends, and keep the first line's indent."""
    body = text.rstrip(" \t\n")
    return body[body.rfind("\n", 0, len(body) - len(body.lstrip(" \t\n"))) + 1 :]
