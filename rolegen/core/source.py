"""Read a text file however it was saved, and remember how, so that it can be written back the same way."""

import codecs
import json
from dataclasses import dataclass, field
from itertools import chain

from rolegen.core.findings import Place, refusal

MAX_BYTES = 16 * 1024 * 1024
MAX_PROSE_BYTES = 1024 * 1024
MAX_LINE = 200_000

# How much of a line is enough to find it again where the rest was escaped or folded.
_RECOGNISABLE_CHARS = 24

# Python's codecs write a mark in the machine's byte order; these names keep the file's own.
_ENCODING_AFTER_BOM = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
}


def _decoded(data: bytes, errors: str) -> tuple[str, str]:
    """The text and its codec. This is the one place where bytes become text."""
    codec = json.detect_encoding(data)
    return data.decode(codec, errors), codec


def text_of(data: bytes) -> str:
    """Text from any bytes, with line ends as they are and no BOM. What cannot be read becomes U+FFFD."""
    return _decoded(data, "replace")[0]


def is_wide(data: bytes) -> bool:
    """Whether `data` is UTF-16 or UTF-32."""
    return not json.detect_encoding(data).startswith("utf-8")


def to_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


@dataclass(slots=True, eq=False)
class Source:
    """A decoded file. `text` has LF line ends and no BOM; `raw` keeps the line ends as saved."""

    path: str
    raw: str
    encoding: str = "utf-8"
    bom: bytes = b""
    text: str = field(init=False)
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
        if "\r\n" in self.raw:
            return "\r\n"
        if "\r" in self.raw and "\n" not in self.raw:
            return "\r"
        return "\n"

    def place(self, line: int = 1, column: int = 1, width: int = 0) -> Place:
        line = max(1, min(line, len(self.lines)))
        marks = ((column - 1, column - 1 + width),) if width else ()
        return Place(self.path, line, column, self.lines[line - 1], marks)

    def place_at(self, offset: int, width: int = 0) -> Place:
        line = self.text.count("\n", 0, offset) + 1
        return self.place(line, offset - self.text.rfind("\n", 0, offset), width)

    def find(self, needle: str) -> Place:
        """Where `needle` first stands, or the top of the file."""
        offset = self.text.find(needle)
        return self.place_at(offset, len(needle)) if offset >= 0 else self.place()

    def saved_as(self, text: str) -> bytes:
        """Text with LF ends, in this file's own line ends and encoding."""
        return self.encode(text.replace("\n", self.newline))

    def encode(self, raw: str) -> bytes:
        return self.bom + raw.encode(self.encoding)


def decode(path: str, data: bytes) -> Source:
    """Raises `Refusal` for bytes that are not text, and for a line past the limit."""
    try:
        raw, codec = _decoded(data, "strict")
    except UnicodeDecodeError as error:
        place = Place(path, error.object.count(b"\n", 0, error.start) + 1)
        message = f"the file is not {error.encoding.upper()} text (byte 0x{error.object[error.start]:02x})"
        raise refusal(message, "save it as UTF-8", place) from None
    bom = data[: len("".encode(codec))]  # for empty text, a codec writes its mark and nothing else
    source = Source(path, raw, _ENCODING_AFTER_BOM.get(bom, codec), bom)
    _refuse_long_lines(source)
    return source


def _refuse_long_lines(source: Source) -> None:
    if len(source.text) <= MAX_LINE:
        return
    for number, line in enumerate(source.lines, 1):
        if len(line) > MAX_LINE:
            message = f"the line is longer than the limit of {MAX_LINE:,} characters"
            raise refusal(message, "break it up, or move the data to another file", Place(source.path, number))


@dataclass(slots=True, eq=False)
class Excerpt:
    """Text that stands in `source` from `first_line` on, perhaps indented or escaped there."""

    text: str
    source: Source
    first_line: int = 1
    last_line: int = 0
    parts: "tuple[Excerpt, ...]" = ()
    """Where it is put together from several, with a blank line between them. `source` is then the first one's."""
    _lines: list[str] | None = None

    @property
    def sources(self) -> list[Source]:
        return [part.source for part in self.parts] or [self.source]

    @property
    def lines(self) -> list[str]:
        if self._lines is None:
            self._lines = self.source.lines if self.text is self.source.text else self.text.split("\n")
        return self._lines

    def place(self, index: int = 0, needle: str = "") -> Place:
        """Where line `index` of the text stands in the file, with `needle` underlined."""
        for part in self.parts:
            if index <= len(part.lines):
                return part.place(min(index, len(part.lines) - 1), needle)
            index -= len(part.lines) + 1
        wanted = self.lines[index].strip()
        lines = self.source.lines
        last = min(self.last_line or len(lines), len(lines))
        guess = min(self.first_line + index, last)
        for probe in filter(None, (wanted, needle, wanted[:_RECOGNISABLE_CHARS])):
            for number in chain([guess], range(self.first_line, last + 1)):
                start = lines[number - 1].find(probe)
                if start < 0:
                    continue
                if needle and (inner := lines[number - 1].find(needle, start)) >= 0:
                    return self.source.place(number, inner + 1, len(needle))
                return self.source.place(number, start + 1)
        return self.source.place(guess)

    def place_at(self, offset: int, needle: str = "") -> Place:
        return self.place(self.text.count("\n", 0, offset), needle)


def joined(parts: list[Excerpt]) -> Excerpt:
    if len(parts) == 1:
        return parts[0]
    return Excerpt("\n\n".join(part.text for part in parts), parts[0].source, parts[0].first_line, parts=tuple(parts))
