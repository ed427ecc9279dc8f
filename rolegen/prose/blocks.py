"""Split a Markdown text into blocks: headings, list items, table rows, paragraphs and lines of code.

The modules `sentences`, `points` and `mention_context` all start from these blocks.
"""

import re
from dataclasses import dataclass
from typing import Literal

from rolegen.core.cache import cached
from rolegen.core.regex import regex
from rolegen.prose import markdown
from rolegen.prose.patterns import words

# The start of a list item: "- ", "1. ", "(2) ", "a) ", "> - [x] " or "✅ ". The group is the indent.
MARKER = regex(r"(\s*)(?:>\s*)*(?:(?:[-*+•–—▪◦]|\(?\d{1,3}[.)]|[a-zа-я]\))\s+(?:\[[ xX]\]\s*)?|[☐☑✓✔✅❌□]\s*)")
# The fence languages whose lines are shell commands.
SHELL_FENCES = words("sh bash shell zsh console shell-session powershell pwsh fish")
# The fence languages whose content is parsed as Markdown, so that a list in such a fence is found as a list.
_PROSE_FENCES = ("", "text", "md", "markdown")
# The line under a table's first row: "|---|:-:|".
_TABLE_SEPARATOR = regex(r"[\s|:-]+$")
_MAX_WRAPPED_LINES = 20

Kind = Literal["heading", "item", "table-head", "row", "text", "comment", "fence", "code"]
"""A `fence` is the line that opens or closes a fenced block, and `code` is one line inside it."""


@dataclass(slots=True, eq=False)
class Block:
    """One line of Markdown, or a paragraph or list item that is wrapped over several lines."""

    kind: Kind
    line: int
    """The index of the first line."""
    lines: list[str]
    """The lines, without the whitespace around them and without a list marker."""
    indent: int
    """The width of the first line's indent. Tab stops are 4 columns apart."""
    language: str | None
    """The language of the enclosing fence: "" if the fence has no language, and None outside a fence."""

    @property
    def last(self) -> int:
        """The index of the last line."""
        return self.line + len(self.lines) - 1

    @property
    def text(self) -> str:
        """The lines, joined with spaces."""
        return " ".join(self.lines)


@cached
def blocks(text: str) -> list[Block]:
    """Return the blocks of `text` in order. Blank lines and the separator lines of tables are omitted."""
    lines = text.split("\n")
    found: list[Block] = []
    language: str | None = None
    for index, line, line_kind in markdown.scan(lines):
        stripped = line.strip()
        if not stripped:
            continue
        indent = len(line[: line.index(stripped[0])].expandtabs(4))
        kind: Kind
        if line_kind == "text":
            language = None
        if line_kind in ("open", "close"):
            kind = "fence"
            language = re.split("[`~]{3,}", stripped)[1].strip().lower() if line_kind == "open" else None
        elif language is not None and language not in _PROSE_FENCES:
            kind = "code"
        elif marker := MARKER.match(line):
            kind = "item"
            stripped = line[marker.end() :].rstrip()
        elif stripped[0] == "|":
            if _TABLE_SEPARATOR.match(stripped):
                continue
            kind = "table-head" if _is_above_separator(lines, index) else "row"
        elif stripped[0] == "#":
            kind = "heading"
        elif stripped.startswith("<!--"):
            kind = "comment"
        elif found and _continues(found[-1], index, line):
            found[-1].lines.append(stripped)
            continue
        else:
            kind = "text"
        found.append(Block(kind, index, [stripped], indent, language))
    return found


def _is_above_separator(lines: list[str], index: int) -> bool:
    below = lines[index + 1] if index + 1 < len(lines) else ""
    return "|" in below and _TABLE_SEPARATOR.match(below) is not None


def _continues(block: Block, index: int, line: str) -> bool:
    """Return whether `line`, which is at `index`, is a wrapped line of `block`.

    A paragraph outside a fence continues on the next line. A list item continues if the next line is indented. It also
    continues if the item does not end with a full stop and the next line does not start with a capital letter.
    """
    if block.last != index - 1 or len(block.lines) >= _MAX_WRAPPED_LINES:
        return False
    if block.kind == "text":
        return block.language is None
    if block.kind != "item" or line.lstrip().startswith("<"):
        return False
    return line[0].isspace() or (not line[0].isupper() and not block.lines[-1].endswith("."))
