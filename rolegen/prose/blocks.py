"""The one parser of Markdown blocks. Sentences and checklists are both made from what it finds."""

import re
from dataclasses import dataclass
from typing import Literal

from rolegen.core.cache import cached
from rolegen.prose import markdown
from rolegen.prose.patterns import words

MARKER = re.compile(r"(\s*)(?:>\s*)*(?:(?:[-*+•–—▪◦]|\(?\d{1,3}[.)]|[a-zа-я]\))\s+(?:\[[ xX]\]\s*)?|[☐☑✓✔✅❌□]\s*)")
SHELL_FENCES = words("sh bash shell zsh console shell-session powershell pwsh fish")
_PROSE_FENCES = ("", "text", "md", "markdown")
_RULER = re.compile(r"[\s|:-]+$")
_MAX_WRAPPED_LINES = 20

Kind = Literal["heading", "item", "table-head", "row", "text", "comment", "fence", "code"]


@dataclass(slots=True, eq=False)
class Block:
    """`lines` start at index `line`; they are stripped, and an item's has no marker.

    A `fence` is the line that opens or closes one.
    `language` is None outside a fence. In a fence with no language, or with that of prose, lists are still lists.
    """

    kind: Kind
    line: int
    lines: list[str]
    indent: int
    language: str | None

    @property
    def last(self) -> int:
        return self.line + len(self.lines) - 1

    @property
    def text(self) -> str:
        return " ".join(self.lines)


@cached
def blocks(text: str) -> list[Block]:
    lines = text.split("\n")
    found: list[Block] = []
    language: str | None = None
    for index, line, part in markdown.scan(lines):
        stripped = line.strip()
        if not stripped:
            continue
        indent = len(line[: line.index(stripped[0])].expandtabs(4))
        kind: Kind
        if part in ("open", "close"):
            kind = "fence"
            language = stripped.lstrip("`~").strip().lower() if part == "open" else None
        elif language is not None and language not in _PROSE_FENCES:
            kind = "code"
        elif marker := MARKER.match(line):
            kind, stripped = "item", line[marker.end() :].rstrip()
        elif stripped[0] == "|":
            if _RULER.match(stripped):
                continue
            kind = "table-head" if _is_above_ruler(lines, index) else "row"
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


def _is_above_ruler(lines: list[str], index: int) -> bool:
    below = lines[index + 1] if index + 1 < len(lines) else ""
    return "|" in below and _RULER.match(below) is not None


def _continues(block: Block, index: int, line: str) -> bool:
    """A wrapped item goes on in an indented line, or in one that plainly carries on its sentence."""
    if block.last != index - 1 or len(block.lines) >= _MAX_WRAPPED_LINES:
        return False
    if block.kind == "text":
        return block.language is None
    if block.kind != "item" or line.lstrip().startswith("<"):
        return False
    return line[0].isspace() or (not line[0].isupper() and not block.lines[-1].endswith("."))
