import pytest
from support.samples import corpus, needs_shared

from rolegen.prose.commonmark import headings, section, text_lines
from rolegen.prose.markdown import code_span, header_end, scan, slug, trim_blank_lines


@pytest.mark.parametrize(
    ("lines", "kinds"),
    [
        (["a", "```sh", "b", "```", "c"], ["text", "open", "code", "close", "text"]),
        (["````", "```", "````"], ["open", "code", "close"]),
        (["~~~", "```", "~~~"], ["open", "code", "close"]),
        (["```", "```sh"], ["open", "code"]),
        (["```inline```"], ["text"]),
        (["1. ```sh", "   a", "   ```", "2. b"], ["open", "code", "close", "text"]),
        (["> ```", "> a", "> ```", "b"], ["open", "code", "close", "text"]),
        (["> ```", "> a", "", "b"], ["open", "code", "text", "text"]),
        (["```", "- ```", "    ```", "```"], ["open", "code", "code", "close"]),
    ],
)
def test_scan_finds_the_fences(lines, kinds):
    assert [kind for _, _, kind in scan(lines)] == kinds
    assert [index for index, _ in text_lines(lines)] == [index for index, kind in enumerate(kinds) if kind == "text"]


@needs_shared
def test_scan_agrees_with_the_parser_on_the_corpus():
    for row in (row for rows in corpus().values() for row in rows if row["path"].endswith(".md")):
        lines = row["text"].replace("\r\n", "\n").split("\n")
        lines = lines[header_end(lines) :]
        scanned = [index for index, line, kind in scan(lines) if kind == "text" and line.strip()]
        assert scanned == [index for index, line in text_lines(lines) if line.strip()], row["id"]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [(["---", "name: a", "---", "Body"], 3), (["---", "name: a"], 0), (["Body", "---", "---"], 0), ([], 0)],
)
def test_header_end(lines, expected):
    assert header_end(lines) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# One\n### Три", [(1, "One"), (3, "Три")]),
        ("One\n===\nTwo\n---", [(1, "One"), (2, "Two")]),
        ("## Tests ##", [(2, "Tests")]),
        ("## C#", [(2, "C#")]),
        ("#hashtag", []),
        ("```\n# comment\n```", []),
        ("---\n# comment\nname: a\n---", []),
    ],
)
def test_headings(text, expected):
    assert [(heading.level, heading.title) for heading in headings(text.split("\n"))] == expected


@pytest.mark.parametrize(("title", "expected"), [("Code style", "codestyle"), ("Шаг 2: тесты", "шаг2тесты")])
def test_slug(title, expected):
    assert slug(title) == expected


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Code style", (1, 4)),
        ("CODE STYLE", (1, 4)),
        ("Names", (3, 4)),
        ("code-style", (5, 6)),
        ("Missing", None),
    ],
)
def test_section_includes_subsections_and_prefers_an_exact_title(title, expected):
    lines = ["## Code style", "a", "### Names", "b", "## code-style", "c"]
    assert section(lines, title) == expected


@pytest.mark.parametrize(("text", "expected"), [("a", "`a`"), ("a`b", "``a`b``"), ("`a`", "`` `a` ``")])
def test_code_span(text, expected):
    assert code_span(text) == expected


@pytest.mark.parametrize(("text", "expected"), [("\n \n  a\n\nb \n\n", "  a\n\nb"), ("a", "a"), (" \n", "")])
def test_trim_blank_lines(text, expected):
    assert trim_blank_lines(text) == expected
