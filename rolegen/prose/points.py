"""Find the checklists in a Markdown text: lists, tables and blocks of commands."""

import re
from dataclasses import dataclass
from functools import cached_property

from rolegen.prose import markdown
from rolegen.prose.meaning import Meaning, meaning
from rolegen.prose.sentences import MARKER, SHELL_FENCES, is_command

_EVERYDAY = re.compile(r"`(?:cd|ls|cat|echo|git (?:add|commit|push|pull|status|diff|checkout))\b")
_RULER = re.compile(r"[\s|:-]+$")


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


def points(text: str) -> list[Point]:
    lines = text.split("\n")
    found: list[Point] = []
    parents: list[tuple[int, int]] = []
    block, language, is_open = 0, "", False
    for index, line, kind in markdown.scan(lines):
        stripped = line.strip()
        if kind in ("open", "close"):
            language, is_open = stripped.lstrip("`~").strip().lower(), False
            block += not (parents and line[0].isspace())
        elif not stripped:
            is_open = False
        elif kind == "code" and (language in SHELL_FENCES or (not language and is_command(stripped.lstrip("$ ")))):
            command = stripped.removeprefix("$ ").partition(" #")[0].replace("`", "").rstrip("\\ ")
            if is_open and lines[index - 1].endswith("\\"):
                found[-1].text, found[-1].last = f"{found[-1].text[:-1]} {command}`", index
                found[-1].written += f" {command}"
            elif is_open := command[:1] not in ("", "#"):
                found.append(Point(f"`{command}`", index, index, -block - 1, "command", written=stripped.rstrip("\\ ")))
        elif kind == "code" and language not in ("", "text", "md", "markdown"):
            continue
        elif marker := MARKER.match(line):
            indent = len(marker[1].expandtabs(4))
            while parents and parents[-1][0] >= indent:
                parents.pop()
            parent = parents[-1][1] if parents else -1
            found.append(Point(line[marker.end() :].rstrip(), index, index, block, parent=parent))
            parents.append((indent, index))
            is_open = True
        elif stripped[0] == "|":
            is_head = index + 1 < len(lines) and "|" in lines[index + 1] and _RULER.match(lines[index + 1])
            block += bool(is_head)
            if not is_head and not _RULER.match(stripped):
                cells = [cell.strip() for cell in stripped.strip("|").split("|")]
                row = " ".join(cells[cells[0].isdigit() :])
                found.append(Point(row, index, index, block, "row", written=stripped))
            is_open = False
        elif is_open and _continues(found[-1], line):
            found[-1].text, found[-1].last = f"{found[-1].text} {stripped}", index
        elif not (parents and line[0].isspace()):
            block, parents, is_open = block + 1, [], False
    return found


def _continues(point: Point, line: str) -> bool:
    """A wrapped item goes on in an indented line, or in one that plainly carries on its sentence."""
    if point.form != "item" or len(point.text) > 1000 or line.lstrip().startswith(("#", "<")):
        return False
    return line[0].isspace() or (not line[0].isupper() and not point.text.endswith("."))


def checklists(found: list[Point]) -> list[list[Point]]:
    """Each list as a whole and, where it is nested, each run of siblings as well."""
    wholes: dict[int, list[Point]] = {}
    siblings: dict[tuple[int, int], list[Point]] = {}
    for point in found:
        wholes.setdefault(point.block, []).append(point)
        siblings.setdefault((point.block, point.parent), []).append(point)
    parts = [run for (block, _), run in siblings.items() if len(run) < len(wholes[block])]
    return [run for run in (*wholes.values(), *parts) if len(run) > 1]
