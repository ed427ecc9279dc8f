"""A digest of a Markdown text that stays the same when a formatter rewrites the text.

The guard has no Markdown parser, so this knows only the common rewrites: wrapping, spacing, list markers, the style of
emphasis and headings, table padding and escapes. Code is compared exactly. Any other difference changes the digest.
"""

from __future__ import annotations

import hashlib
import re

_FENCE = re.compile(r"(`{3,}(?=[^`]*$)|~{3,})\s*(.*)")
_LIST_MARKER = re.compile(r"(?:[-*+]|(\d{1,9})[.)])(?: +|$)")
_HEADING = re.compile(r"(#{1,6}) +(.*?)(?: +#+)?")
_RULER = re.compile(r"([-*_])(?: *\1){2,}")
_TABLE_RULER = re.compile(r"\|?(?: *:?-+:? *\|)+(?: *:?-+:? *)?")
_CODE_SPAN = re.compile(r"(?<![`\\])(`+)(?!`)(.+?)(?<!`)\1(?!`)")
_STRONG = re.compile(r"(?<![\w\\])__(?=\S)(.{1,500}?)(?<=[^\s\\])__(?!\w)")
_EMPHASIS = re.compile(r"(?<![\w\\*])\*(?=[^\s*])([^*]{1,500})(?<=[^\s\\])\*(?![\w*])")
_ESCAPE = re.compile(r"\\([*_#+\-.\[\]<>|~$])")
_CODE_INDENT = 4


def digest(text: str) -> str:
    reader = _Reader()
    for line in text.replace("\r\n", "\n").split("\n"):
        reader.read(line)
    reader.end_text()
    return hashlib.sha256("\n".join(reader.parts).encode("utf-8", "replace")).hexdigest()


class _Reader:
    """Turns lines into `parts`: one for each piece of text, line of code, heading, table row and list marker."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.words: list[str] = []
        """The lines of text that are not yet in `parts`."""
        self.items: list[tuple[int, bool]] = []
        """For each list item that is open, the column where its text starts, and whether it is numbered."""
        self.fence = ""
        self.fence_indent = 0
        self.is_after_blank = True

    def read(self, line: str) -> None:
        text = line.strip()
        indent = len(line[: len(line) - len(line.lstrip())].expandtabs(_CODE_INDENT))
        if self.fence:
            self._read_fenced(line, text)
        elif text:
            self._read_block(text, indent)
        is_indented_code = not self.words and bool(self.parts) and self.parts[-1].startswith("indented ")
        self.is_after_blank = not text or is_indented_code

    def _read_fenced(self, line: str, text: str) -> None:
        if text.startswith(self.fence) and not text.strip(self.fence[0]):
            self.fence = ""
            self.parts.append("end of fence")
        else:
            self.parts.append("code " + re.sub(rf"^ {{0,{self.fence_indent}}}", "", line).rstrip())

    def _read_block(self, text: str, indent: int) -> None:
        marker = None if _RULER.fullmatch(text) else _LIST_MARKER.match(text)
        closed = [item for item in self.items if item[0] > indent] if marker or self.is_after_blank else []
        del self.items[len(self.items) - len(closed) :]
        extra_indent = indent - (self.items[-1][0] if self.items else 0)
        if self.is_after_blank and extra_indent >= _CODE_INDENT:
            self._add(f"indented {extra_indent} {text}")
            return
        if marker:
            # A formatter renumbers a list, but keeps its first number.
            is_numbered = marker[1] is not None
            continues_list = bool(closed) and closed[0][1] == is_numbered
            self._add(f"item {len(self.items)} {is_numbered} {'' if continues_list else marker[1]}")
            indent, text = indent + marker.end(), text[marker.end() :]
            self.items.append((indent, is_numbered))
        elif closed:
            self._add(f"depth {len(self.items)}")
        self._read_content(text, indent)

    def _read_content(self, text: str, indent: int) -> None:
        if fence := _FENCE.fullmatch(text):
            self.fence, self.fence_indent = fence[1], indent
            self._add(f"fence {fence[2]}")
        elif self.words and not self.is_after_blank and re.fullmatch("=+|-+", text):
            title = self.words.pop()
            self._add(f"heading {1 if text[0] == '=' else 2} {_inline(title)}")
        elif _RULER.fullmatch(text):
            self._add("ruler")
        elif heading := _HEADING.fullmatch(text):
            self._add(f"heading {len(heading[1])} {_inline(heading[2])}")
        elif _TABLE_RULER.fullmatch(text):
            self._add("table " + re.sub("-+", "-", text.replace(" ", "").strip("|")))
        elif text.startswith("|"):
            self._add("row " + "|".join(_inline(cell) for cell in re.split(r"(?<!\\)\|", text)))
        elif text.startswith("> ") and self.words and self.words[-1] != ">" and self.words[0].startswith(">"):
            is_wrapped = not self.is_after_blank and not _LIST_MARKER.match(text[2:])
            self.words.append(text[2:] if is_wrapped else text)
        else:
            self.words.append(text)

    def _add(self, part: str) -> None:
        self.end_text()
        self.parts.append(part)

    def end_text(self) -> None:
        if text := _inline(" ".join(self.words)):
            self.parts.append(f"text {text}")
        self.words = []


def _inline(text: str) -> str:
    """Return text with one space between words, one style of emphasis, and no escapes. Code spans stay as they are."""
    spans = [found[2] for found in _CODE_SPAN.finditer(text)]
    text = " ".join(_CODE_SPAN.sub("\0", text).split())
    text = _EMPHASIS.sub(r"_\1_", _STRONG.sub(r"**\1**", text))
    return "\0".join([_ESCAPE.sub(r"\1", text), *spans])
