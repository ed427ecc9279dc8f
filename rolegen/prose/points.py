"""Find the checklists in a Markdown text: lists, tables and blocks of commands. One entry of these is a point."""

from dataclasses import dataclass
from functools import cached_property

from rolegen.core.cache import cached
from rolegen.core.regex import regex
from rolegen.prose.blocks import MARKER, SHELL_FENCES, Block, blocks
from rolegen.prose.meaning import Meaning, meaning
from rolegen.prose.sentences import is_command

# A command that unrelated texts often share: "`cd …`", "`git status`".
_COMMON_COMMAND = regex(r"`(?:cd|ls|cat|echo|git (?:add|commit|push|pull|status|diff|checkout))\b")
_WORD = regex(r"[^\W_]+")
# Does the same for ASCII, several times faster.
_ONLY_WORDS = bytes(byte if chr(byte).isalnum() else ord(" ") for byte in range(256))
_MAX_LINE = 600


@dataclass(eq=False)
class Point:
    """One entry of a checklist: a list item, a table row or a command."""

    text: str
    """The text to compare. A row's cells are joined with spaces, and a command is put in backticks."""
    line: int
    """The index of its first line."""
    last: int
    """The index of its last line."""
    block: int
    """An id that all points of one list, table or block of commands share. It is negative for commands."""
    form: str = "item"
    """`item`, `row` or `command`."""
    parent: int = -1
    """In a nested list, the `line` of the item that contains it. Otherwise -1."""
    written: str = ""
    """For a row or a command, the text as it was written."""
    is_unfinished: bool = False
    """Whether it is a command whose last line so far ends in a backslash."""

    @property
    def body(self) -> str:
        """The point as it was written, without a list marker."""
        return self.written or self.text

    @cached_property
    def meaning(self) -> Meaning:
        return meaning(self.text)

    @property
    def is_distinctive(self) -> bool:
        """Whether finding this point in two texts suggests that one was copied from the other.

        It needs three words, or two words with a number, a mark or code among them. Shorter points, such as
        "Error handling", and common commands are often the same by chance.
        """
        if self.form == "command" and _COMMON_COMMAND.match(self.text):
            return False
        if self.meaning.size == 2:
            return any(term.kind != "word" for term in self.meaning.terms)
        return self.meaning.size > 2


@cached
def points(text: str) -> list[Point]:
    """Return the list items, the table rows and the commands in fences. A table's heading row is omitted."""
    found: list[Point] = []
    open_items: list[Block] = []  # The latest item and the items that contain it, outermost first.
    list_id = 0
    for block in blocks(text):
        is_inside_item = bool(open_items) and block.indent > 0
        if block.kind == "fence":
            if not is_inside_item:
                list_id += 1
        elif _is_command_line(block, found):
            _add_command(found, block, list_id)
        elif block.kind == "item":
            while open_items and open_items[-1].indent >= block.indent:
                open_items.pop()
            parent = open_items[-1].line if open_items else -1
            found.append(Point(block.text, block.line, block.last, list_id, parent=parent))
            open_items.append(block)
        elif block.kind == "table-head":
            list_id += 1
        elif block.kind == "row":
            found.append(Point(_row_text(block), block.line, block.line, list_id, "row", written=block.text))
        elif block.kind != "code" and not is_inside_item:
            list_id += 1
            open_items = []
    return found


def as_point(line: str, index: int) -> Point:
    """Return a single line as a point: a command, a table row, or else a list item. `index` is the line's index."""
    marker = MARKER.match(line)
    text = line[marker.end() if marker else 0 :].strip()
    if not marker and is_command(text) and "`" not in text:
        command = text.partition(" #")[0].strip()
        return Point(f"`{command}`", index, index, 0, "command", written=text)
    return Point(text, index, index, 0, "row" if text.startswith("|") else "item")


@cached
def wording(line: str) -> tuple[str, ...]:
    """Return the words and numbers of a line, in lower case. Formatting and punctuation do not change them."""
    text = line[:_MAX_LINE].lower()
    return tuple(text.encode().translate(_ONLY_WORDS).decode().split() if text.isascii() else _WORD.findall(text))


def checklists(found: list[Point]) -> list[list[Point]]:
    """Return the points grouped by list. Groups with only one point are omitted.

    A nested list is returned as a whole, and then again as each group of items that have the same parent.
    """
    whole_lists: dict[int, list[Point]] = {}
    siblings: dict[tuple[int, int], list[Point]] = {}
    for point in found:
        whole_lists.setdefault(point.block, []).append(point)
        siblings.setdefault((point.block, point.parent), []).append(point)
    sublists = [group for (list_id, _), group in siblings.items() if len(group) < len(whole_lists[list_id])]
    return [group for group in (*whole_lists.values(), *sublists) if len(group) > 1]


def _row_text(row: Block) -> str:
    """Return the cells joined with spaces. A row number in the first cell is omitted."""
    cells = [cell.strip() for cell in row.text.strip("|").split("|")]
    return " ".join(cells[1:] if cells[0].isdigit() else cells)


def _continues_command(block: Block, found: list[Point]) -> bool:
    """Return whether the line above `block` is a command that ends in a backslash."""
    return bool(found) and found[-1].last == block.line - 1 and found[-1].is_unfinished


def _is_command_line(block: Block, found: list[Point]) -> bool:
    """Return whether `block` is in a shell fence, or looks like a command and is in a fence with no language."""
    if block.language == "" and block.kind == "text":
        return is_command(block.text.lstrip("$ ")) or _continues_command(block, found)
    return block.language in SHELL_FENCES


def _add_command(found: list[Point], block: Block, list_id: int) -> None:
    """Add a line of shell code to `found`, as a new point or as the rest of the last one. A comment is skipped."""
    without_comment = block.text.removeprefix("$ ").partition(" #")[0]
    command = without_comment.replace("`", "").rstrip("\\ ")
    if _continues_command(block, found):
        point = found[-1]
        point.text = f"{point.text.removesuffix('`')} {command}`"
        point.last = block.line
        point.written += f" {command}"
    elif command and not command.startswith("#"):
        # The negative id separates the commands from the items of a list that contains their fence.
        commands_id = -list_id - 1
        point = Point(f"`{command}`", block.line, block.line, commands_id, "command", written=block.text.rstrip("\\ "))
        found.append(point)
    else:
        return
    point.is_unfinished = block.text.endswith("\\")
