"""Find the checklists in a Markdown text: lists, tables and blocks of commands."""

import re
from dataclasses import dataclass
from functools import cached_property

from rolegen.core.cache import cached
from rolegen.prose.blocks import SHELL_FENCES, Block, blocks
from rolegen.prose.meaning import Meaning, meaning
from rolegen.prose.sentences import is_command

_EVERYDAY = re.compile(r"`(?:cd|ls|cat|echo|git (?:add|commit|push|pull|status|diff|checkout))\b")


@dataclass(eq=False)
class Point:
    """`line` and `last` are indexes. `parent` is the line of the item above it in a nested list, or -1."""

    text: str
    line: int
    last: int
    block: int
    form: str = "item"
    parent: int = -1
    written: str = ""
    is_unfinished: bool = False

    @property
    def body(self) -> str:
        """The point as it is written, without a list marker."""
        return self.written or self.text

    @cached_property
    def meaning(self) -> Meaning:
        return meaning(self.text)

    @property
    def is_distinctive(self) -> bool:
        """Whether sharing it suggests a copy. Labels and names are shared by chance."""
        said = self.meaning
        if self.form == "command" and _EVERYDAY.match(self.text):
            return False
        return said.size >= 3 or (said.size == 2 and any(term.kind != "word" for term in said.terms))


@cached
def points(text: str) -> list[Point]:
    found: list[Point] = []
    parents: list[Block] = []
    number = 0  # of the list that is being read
    for block in blocks(text):
        is_inside_item = bool(parents) and block.indent > 0
        if block.kind == "fence":
            number += not is_inside_item
        elif _is_command(block, found):
            _add_command(found, block, number)
        elif block.kind == "item":
            while parents and parents[-1].indent >= block.indent:
                parents.pop()
            found.append(Point(block.text, block.line, block.last, number, parent=parents[-1].line if parents else -1))
            parents.append(block)
        elif block.kind == "table-head":
            number += 1
        elif block.kind == "row":
            found.append(Point(_row_text(block), block.line, block.line, number, "row", written=block.text))
        elif block.kind != "code" and not is_inside_item:
            number, parents = number + 1, []
    return found


def _row_text(row: Block) -> str:
    cells = [cell.strip() for cell in row.text.strip("|").split("|")]
    return " ".join(cells[1:] if cells[0].isdigit() else cells)


def _goes_on(found: list[Point], block: Block) -> bool:
    """Whether the line above is a command that ends in a backslash."""
    return bool(found) and found[-1].last == block.line - 1 and found[-1].is_unfinished


def _is_command(block: Block, found: list[Point]) -> bool:
    if block.language == "" and block.kind == "text":
        return is_command(block.text.lstrip("$ ")) or _goes_on(found, block)
    return block.language in SHELL_FENCES


def _add_command(found: list[Point], block: Block, number: int) -> None:
    command = block.text.removeprefix("$ ").partition(" #")[0].replace("`", "").rstrip("\\ ")
    if _goes_on(found, block):
        point = found[-1]
        point.text, point.last = f"{point.text[:-1]} {command}`", block.line
        point.written += f" {command}"
    elif command[:1] not in ("", "#"):
        point = Point(f"`{command}`", block.line, block.line, -number - 1, "command", written=block.text.rstrip("\\ "))
        found.append(point)
    else:
        return
    point.is_unfinished = block.text.endswith("\\")


def checklists(found: list[Point]) -> list[list[Point]]:
    """Each list as a whole and, where it is nested, each run of siblings as well."""
    wholes: dict[int, list[Point]] = {}
    siblings: dict[tuple[int, int], list[Point]] = {}
    for point in found:
        wholes.setdefault(point.block, []).append(point)
        siblings.setdefault((point.block, point.parent), []).append(point)
    parts = [run for (block, _), run in siblings.items() if len(run) < len(wholes[block])]
    return [run for run in (*wholes.values(), *parts) if len(run) > 1]
