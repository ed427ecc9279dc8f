"""Parse Markdown with markdown-it-py. Whatever rolegen edits or compares is read this way.

The parser is slow to import and to run, so the lint rules read prompts with `markdown.scan` instead.
"""

from typing import TYPE_CHECKING, NamedTuple

from rolegen.core.cache import cached
from rolegen.prose.markdown import header_end, slug

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_MAX_NESTING = 100


class Heading(NamedTuple):
    start: int
    """The index of the title's line."""
    level: int
    """From 1 for `#` to 6 for `######`."""
    title: str
    body: int
    """The index of the first line after the heading."""


@cached
def _parser(*without_rules: str) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"inline_definitions": True, "maxNesting": _MAX_NESTING})
    return parser.enable(["table", "strikethrough"]).disable(without_rules)


def parse(text: str) -> "list[Token]":
    """Return the tokens of a text. HTML is read as text: the token of an HTML block has `children` too."""
    parser = _parser("html_inline")
    tokens = parser.parse(text)
    for token in tokens:
        if token.type == "html_block":
            token.children = parser.parseInline(token.content)[0].children
    return tokens


def _blocks(lines: list[str]) -> "list[Token]":
    """Return the tokens of the blocks after the YAML header. Their `map` has indexes into `lines`.

    HTML is not recognised, because prompts put Markdown directly between tags such as `<example>`.
    """
    start = header_end(lines)
    return _parse_blocks("\n" * start + "\n".join(lines[start:]))


@cached
def _parse_blocks(text: str) -> "list[Token]":
    return _parser("inline", "html_block").parse(text)


def text_lines(lines: list[str]) -> list[tuple[int, str]]:
    """Return the index and the text of each line that is not part of a fenced code block."""
    fenced: set[int] = set()
    if any("```" in line or "~~~" in line for line in lines):
        for token in _blocks(lines):
            if token.type == "fence" and token.map:
                fenced.update(range(*token.map))
    return [(index, line) for index, line in enumerate(lines) if index not in fenced]


def headings(lines: list[str]) -> list[Heading]:
    """Return the `#` headings and the underlined headings, without those in a quote or a list."""
    tokens = _blocks(lines)
    return [
        Heading(token.map[0], int(token.tag[1]), tokens[index + 1].content, token.map[1])
        for index, token in enumerate(tokens)
        if token.type == "heading_open" and token.level == 0 and token.map
    ]


def section(lines: list[str], title: str) -> tuple[int, int] | None:
    """Return the half-open range of lines under a heading, including its subsections, or None if it is not found.

    A heading with exactly this title is preferred to one that differs only in case and punctuation.
    """
    found = headings(lines)
    matching = [heading for heading in found if heading.title == title]
    if not matching:
        matching = [heading for heading in found if slug(heading.title) == slug(title)]
    if not matching:
        return None
    heading = matching[0]
    next_starts = (other.start for other in found if other.start > heading.start and other.level <= heading.level)
    return heading.body, next(next_starts, len(lines))
