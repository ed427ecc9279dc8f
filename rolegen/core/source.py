"""Decode text files, and keep their encoding and line endings so that they can be written back in the same form."""

import codecs
import json
from dataclasses import dataclass, field
from itertools import chain

from rolegen.core.findings import Place, refusal

# The limit for a spec, a baseline, or a file that rolegen edits.
MAX_BYTES = 16 * 1024 * 1024
# The default limit, for files such as prompts and guidelines.
MAX_PROSE_BYTES = 1024 * 1024
# The limit for one line, in characters.
MAX_LINE = 200_000

# If a line of an excerpt is escaped or folded in the file, it is searched for by this many leading characters.
_SEARCH_PREFIX_CHARS = 24

# Codecs such as "utf-16" write in the machine's byte order. These names keep the byte order that the file has.
_ENCODING_AFTER_BOM = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
}


def _decoded(data: bytes, errors: str) -> tuple[str, str]:
    """Return the text and the name of its codec, which is detected from the first bytes."""
    codec = json.detect_encoding(data)
    return data.decode(codec, errors), codec


def text_of(data: bytes) -> str:
    """Return `data` as text, without a BOM and with its line endings unchanged. Invalid bytes become U+FFFD."""
    return _decoded(data, "replace")[0]


def is_utf16_or_utf32(data: bytes) -> bool:
    return not json.detect_encoding(data).startswith("utf-8")


def to_lf(text: str) -> str:
    """Return `text` with every line ending changed to LF."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


@dataclass(slots=True, eq=False)
class Source:
    """A decoded text file."""

    path: str
    raw: str
    """The content with its original line endings, and without a byte order mark."""
    encoding: str = "utf-8"
    bom: bytes = b""
    """The byte order mark, if the file starts with one."""
    text: str = field(init=False)
    """The same as `raw`, but with LF line endings."""
    _lines: list[str] | None = field(init=False, default=None)

    def __post_init__(self) -> None:
        self.text = to_lf(self.raw)

    @property
    def lines(self) -> list[str]:
        if self._lines is None:
            self._lines = self.text.split("\n")
        return self._lines

    @property
    def newline(self) -> str:
        """The line ending that the file uses. A file with any CRLF in it counts as CRLF."""
        if "\r\n" in self.raw:
            return "\r\n"
        if "\r" in self.raw and "\n" not in self.raw:
            return "\r"
        return "\n"

    def place(self, line: int = 1, column: int = 1, width: int = 0) -> Place:
        """Return the place at a line and a column, both counted from 1, with `width` characters underlined."""
        line = max(1, min(line, len(self.lines)))
        marks = ((column - 1, column - 1 + width),) if width else ()
        return Place(self.path, line, column, self.lines[line - 1], marks)

    def place_at(self, offset: int, width: int = 0) -> Place:
        """Return the place at an offset of `text`, with `width` characters underlined."""
        line = self.text.count("\n", 0, offset) + 1
        column = offset - self.text.rfind("\n", 0, offset)
        return self.place(line, column, width)

    def find(self, needle: str) -> Place:
        """Return the place of the first occurrence of `needle`, or the start of the file if it does not occur."""
        offset = self.text.find(needle)
        return self.place_at(offset, len(needle)) if offset >= 0 else self.place()

    def saved_as(self, text: str) -> bytes:
        """Return `text`, which has LF line endings, as bytes with this file's line endings and encoding."""
        return self.encode(text.replace("\n", self.newline))

    def encode(self, raw: str) -> bytes:
        """Return `raw` as bytes in this file's encoding. Its line endings are not changed."""
        return self.bom + raw.encode(self.encoding)


def decode(path: str, data: bytes) -> Source:
    """Return a file's bytes as a `Source`. Raises `Refusal` if they are not valid text, or if a line is too long."""
    try:
        raw, codec = _decoded(data, "strict")
    except UnicodeDecodeError as error:
        place = Place(path, error.object.count(b"\n", 0, error.start) + 1)
        message = f"the file is not {error.encoding.upper()} text (byte 0x{error.object[error.start]:02x})"
        raise refusal(message, "save it as UTF-8", place) from None
    bom = data[: len("".encode(codec))]  # Encoding an empty string gives only the codec's byte order mark.
    source = Source(path, raw, _ENCODING_AFTER_BOM.get(bom, codec), bom)
    _check_line_lengths(source)
    return source


def _check_line_lengths(source: Source) -> None:
    if len(source.text) <= MAX_LINE:
        return
    for number, line in enumerate(source.lines, 1):
        if len(line) > MAX_LINE:
            message = f"the line is longer than the limit of {MAX_LINE:,} characters"
            raise refusal(message, "break it up, or move the data to another file", Place(source.path, number))


@dataclass(slots=True, eq=False)
class Excerpt:
    """Text that was taken from a file, such as a prompt in a spec, with what is needed to find its lines there."""

    text: str
    """The text after parsing. In the file it may be indented, folded or escaped."""
    source: Source
    first_line: int = 1
    """The line of `source` on which the text starts, counted from 1."""
    last_line: int = 0
    """The line on which it ends, or 0 for the end of the file."""
    parts: "tuple[Excerpt, ...]" = ()
    """The excerpts that `joined` combined into this one, if any. `source` is then that of the first part."""
    whole: "Excerpt | None" = None
    """The excerpt that `only_lines` took this one from, if any."""
    indexes: tuple[int, ...] = ()
    """The index in `whole` of each line."""
    _lines: list[str] | None = None

    def only_lines(self, indexes: list[int]) -> "Excerpt":
        text = "\n".join(self.lines[index] for index in indexes)
        return Excerpt(text, self.source, self.first_line, whole=self, indexes=tuple(indexes))

    @property
    def sources(self) -> list[Source]:
        """The files that the text was taken from."""
        return [part.source for part in (self.whole or self).parts] or [self.source]

    @property
    def lines(self) -> list[str]:
        if self._lines is None:
            self._lines = self.source.lines if self.text is self.source.text else self.text.split("\n")
        return self._lines

    def line_start(self, index: int) -> int:
        """Return the offset in the text at which line `index` starts, counted from 0."""
        return sum(len(line) + 1 for line in self.lines[:index])

    def place(self, index: int = 0, needle: str = "") -> Place:
        """Return the place in the file of line `index` of the text, counted from 0, with `needle` underlined.

        The line is searched for, because escapes and folding can move it. If it is not found, the place is a guess.
        """
        if self.whole:
            return self.whole.place(self.indexes[index] if self.indexes else 0, needle)
        for part in self.parts:
            if index <= len(part.lines):
                return part.place(min(index, len(part.lines) - 1), needle)
            index -= len(part.lines) + 1  # A blank line separates the parts.
        whole_line = self.lines[index].strip()
        lines = self.source.lines
        last = min(self.last_line or len(lines), len(lines))
        guess = min(self.first_line + index, last)
        for search_text in filter(None, (whole_line, needle, whole_line[:_SEARCH_PREFIX_CHARS])):
            for number in chain([guess], range(self.first_line, last + 1)):
                start = lines[number - 1].find(search_text)
                if start < 0:
                    continue
                needle_start = lines[number - 1].find(needle, start) if needle else -1
                if needle_start >= 0:
                    return self.source.place(number, needle_start + 1, len(needle))
                return self.source.place(number, start + 1)
        return self.source.place(guess)

    def place_at(self, offset: int, needle: str = "") -> Place:
        """Return the place in the file of the line that contains an offset of the text, with `needle` underlined."""
        return self.place(self.text.count("\n", 0, offset), needle)


def joined(parts: list[Excerpt]) -> Excerpt:
    """Return one excerpt that consists of `parts`, with a blank line between them."""
    if len(parts) == 1:
        return parts[0]
    return Excerpt("\n\n".join(part.text for part in parts), parts[0].source, parts[0].first_line, parts=tuple(parts))
