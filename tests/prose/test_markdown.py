import pytest

from rolegen.prose.markdown import code_span, header_end, headings, scan, section, slug, trim_blank_lines


@pytest.mark.parametrize(
    ("lines", "kinds"),
    [
        (["a", "```sh", "b", "```", "c"], ["text", "open", "code", "close", "text"]),
        (["````", "```", "````"], ["open", "code", "close"]),
        (["~~~", "```", "~~~"], ["open", "code", "close"]),
        (["```", "```sh"], ["open", "code"]),
        (["```inline```"], ["text"]),
    ],
)
def test_scan_finds_the_fences(lines, kinds):
    assert [kind for _, _, kind in scan(lines)] == kinds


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
