"""Parse Markdown with markdown-it-py. Whatever rolegen edits or compares is read this way.

The parser is slow to import and to run, so the lint rules read prompts with `markdown.scan` instead.
"""

import os
import posixpath
import re
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from rolegen.core.cache import cached
from rolegen.core.regex import regex
from rolegen.core.workspace import Workspace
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


# Update the relative links of a Markdown text when the text moves to another folder.

# A relative link: "[text](docs/a.md)" or "[label]: docs/a.md". Group 1 is the syntax before the path, and group 2 is
# the path without its anchor. Inline code also matches, with no groups, so that a link inside it is skipped.
_LINK = regex(r"`[^`]*`(?!\])|(\]\(|^ {0,3}\[[^\]]+\]: +)(?![A-Za-z][\w+.-]*:|[/#<])([^\s)#]+)")


def rebase(text: str, workspace: Workspace, old: str, new: str) -> str:
    """Return `text` with its links made relative to the folder `new` instead of the folder `old`.

    A link is changed only if its target exists. Links in code are not changed.
    """
    if old == new or ("](" not in text and "]: " not in text):
        return text

    def rewrite(link: re.Match[str]) -> str:
        target = _existing_target(link, workspace, old)
        if target is None:
            return link[0]
        path = os.path.relpath(workspace.root / target, workspace.root / new).replace(os.sep, "/")
        trailing_slash = "/" if link[2].endswith("/") else ""
        return link[1] + path + trailing_slash

    lines = text.split("\n")
    for index, line in text_lines(lines):
        lines[index] = _LINK.sub(rewrite, line)
    return "\n".join(lines)


def has_relative_links(text: str, workspace: Workspace, folder: str) -> bool:
    """Return whether `text` has a relative link that works from `folder`, and so could break if the text moved."""
    lines = (line for _, line in text_lines(text.split("\n")))
    return any(_existing_target(link, workspace, folder) for line in lines for link in _LINK.finditer(line))


def _existing_target(link: re.Match[str], workspace: Workspace, folder: str) -> str | None:
    """Return the path in the workspace that a link in `folder` points to, or None if it does not exist."""
    if not link[1]:
        return None  # The match is inline code.
    target = posixpath.normpath(posixpath.join(folder, link[2]))
    return target if workspace.exists(unquote(target)) else None
