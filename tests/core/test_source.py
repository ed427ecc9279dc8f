import codecs

import pytest

from rolegen.core.findings import Refusal
from rolegen.core.source import MAX_LINE, decode, text_of

BOMS_AND_ENCODINGS = [
    (b"", "utf-8"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (b"", "utf-16-le"),
    (b"", "utf-16-be"),
]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("bom", "encoding"), BOMS_AND_ENCODINGS)
def test_a_file_is_read_and_written_back_as_it_was_saved(bom, encoding, newline):
    raw = f"name: Проверка 🦆{newline}end{newline}"
    data = bom + raw.encode(encoding)
    source = decode("a.md", data)
    assert (source.text, source.encoding, source.bom) == ("name: Проверка 🦆\nend\n", encoding, bom)
    assert source.encode(source.text.replace("\n", source.newline)) == data
    assert text_of(data) == raw


@pytest.mark.parametrize(
    ("data", "line", "message"),
    [
        (b"a\ncaf\xe9\n", 2, "the file is not UTF-8 text (byte 0xe9)"),
        (codecs.BOM_UTF8 + b"a\n\xe9\n", 2, "the file is not UTF-8 text (byte 0xe9)"),
        (codecs.BOM_UTF16_LE + b"a\0\n\0b", 2, "the file is not UTF-16-LE text (byte 0x62)"),
    ],
)
def test_decode_reports_the_line_of_invalid_bytes_and_text_of_replaces_them(data, line, message):
    with pytest.raises(Refusal) as refused:
        decode("a.md", data)
    assert [(found.place.line, found.message) for found in refused.value.findings] == [(line, message)]
    assert text_of(data).startswith("a\n") and "\ufffd" in text_of(data)


def test_decode_rejects_a_line_that_is_too_long():
    with pytest.raises(Refusal) as refused:
        decode("a.md", b"a\n" + b"x" * (MAX_LINE + 1))
    assert refused.value.findings[0].place.line == 2
