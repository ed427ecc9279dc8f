"""Small helpers for Markdown that need no parser."""

import re
from collections.abc import Iterator
from typing import Literal

from rolegen.core.regex import regex

# "```python", "~~~" or "1. ```sh". The groups are the indent and markers, the delimiter, and the text after it.
_FENCE = regex(r"((?:[\s>]|[-*+] |\d{1,9}[.)] )*+)(`{3,}|~{3,})([^`]*)$")
_CODE_INDENT = 4

LineKind = Literal["text", "open", "code", "close"]
"""Where a line is: outside a fence, on its opening line, inside it, or on its closing line."""


def scan(lines: list[str]) -> Iterator[tuple[int, str, LineKind]]:
    """Yield the index, the text and the kind of each line. This is a fast estimate of `commonmark.text_lines`."""
    delimiter, column, is_quoted = "", 0, False
    for index, line in enumerate(lines):
        if is_quoted and not line.lstrip().startswith(">"):
            delimiter, is_quoted = "", False
        fence = _FENCE.match(line) if "```" in line or "~~~" in line else None
        if not fence:
            yield index, line, "code" if delimiter else "text"
        elif not delimiter:
            delimiter, column, is_quoted = fence[2], fence.start(2), ">" in fence[1]
            yield index, line, "open"
        elif _closes(fence, delimiter, column, is_quoted):
            delimiter, is_quoted = "", False
            yield index, line, "close"
        else:
            yield index, line, "code"


def _closes(fence: re.Match[str], delimiter: str, column: int, is_quoted: bool) -> bool:
    """Return whether a match of `_FENCE` ends the fence that was opened with `delimiter` at `column`."""
    before = fence[1].replace(">", " ") if is_quoted else fence[1]
    is_alone = not before.strip() and not fence[3].strip()
    return is_alone and fence[2].startswith(delimiter) and len(before) < column + _CODE_INDENT


def header_end(lines: list[str]) -> int:
    """Return the index of the first line after the `---` header (front matter), or 0 if there is no header."""
    if not lines or lines[0].rstrip() != "---":
        return 0
    return next((index + 1 for index in range(1, len(lines)) if lines[index].rstrip() == "---"), 0)


def slug(title: str) -> str:
    """Return the title's letters and digits in lower case, so that `Code style` and `code-style` compare equal."""
    return "".join(char for char in title.casefold() if char.isalnum())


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
