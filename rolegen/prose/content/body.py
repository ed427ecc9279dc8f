"""The content of a Markdown text: its blocks, words and code, without the choices that a formatter makes."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from rolegen.core.cache import cached
from rolegen.prose import commonmark, markdown
from rolegen.prose.content import code

if TYPE_CHECKING:
    from markdown_it.token import Token

# Prettier also formats the code blocks of these languages. Any other code is compared exactly.
_FORMATTED_LANGUAGES: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(("json", "jsonc", "json5"), code.json_content),
    **dict.fromkeys(("yaml", "yml"), code.yaml_content),
    **dict.fromkeys(("js", "javascript", "jsx", "mjs", "cjs", "ts", "typescript", "tsx"), code.script_content),
    **dict.fromkeys(("css", "scss", "less", "html", "vue", "graphql"), code.script_content),
}
_MARKDOWN_LANGUAGES = ("markdown", "md", "mdx")
_MAX_NESTED_SAMPLES = 3


@cached
def _parsed(text: str) -> "list[Token]":
    return commonmark.parse(text)


def overlooked(text: str, depth: int = 0) -> list[str]:
    """Return what `body_content` leaves out although it can carry meaning, because some formatter changes it.

    That is the punctuation in scripts, the numbers of list items, and which of `_` and `*` is in the text.
    """
    found = []
    for token in _parsed(text):
        language = token.info.strip().partition(" ")[0]
        if token.type == "inline":
            words = "".join(child.content for child in token.children or () if child.type == "text")
            found += re.findall("[_*]", words)
        elif token.type == "list_item_open" and token.info:
            found.append(token.info)
        elif token.type == "fence" and _FORMATTED_LANGUAGES.get(language) is code.script_content:
            found.append("".join(token.content.split()))
        elif token.type == "fence" and language in _MARKDOWN_LANGUAGES and depth < _MAX_NESTED_SAMPLES:
            found += overlooked(token.content, depth + 1)
    return found


def document_content(text: str, depth: int = 0) -> list[object]:
    """Return the content of a Markdown file that may start with a YAML header."""
    lines = text.split("\n")
    end = markdown.header_end(lines)
    header = code.yaml_content("\n".join(lines[1 : end - 1]) + "\n") if end else None
    return [header, body_content("\n".join(lines[end:]), depth)]


def body_content(text: str, depth: int = 0) -> list[object]:
    """Return the content of Markdown. `depth` counts the `markdown` code blocks that the text is inside."""
    lines = text.split("\n")
    content: list[object] = []
    for token in _parsed(text):
        if token.type in ("inline", "html_block"):
            _add_text(content, _inline_content(token.children or []))
        elif token.type in ("fence", "code_block"):
            content.append(["code", token.info.strip(), _code_content(token, depth)])
        elif token.type == "tr_open" and token.map:
            # The parser drops the cells that a row has more than its table's first row.
            content.append(["row", re.findall(r"[^\W_]+", lines[token.map[0]])])
        elif token.tag != "p":
            content.append([token.type, token.tag, token.attrs, token.meta])
    return content


def _add_text(content: list[object], text: str) -> None:
    """Append a paragraph. Next to an HTML tag it joins the one before, because a formatter may separate them."""
    previous = content[-1] if content else None
    if isinstance(previous, str) and (text.startswith("<") or previous.endswith(">")):
        text = f"{content.pop()} {text}"
    content.append(text)


def _code_content(block: "Token", depth: int) -> object:
    language = block.info.strip().partition(" ")[0]
    if language in _MARKDOWN_LANGUAGES and depth < _MAX_NESTED_SAMPLES:
        return document_content(block.content, depth + 1)
    if language in _FORMATTED_LANGUAGES:
        return _FORMATTED_LANGUAGES[language](block.content)
    return [line.rstrip() for line in block.content.rstrip().split("\n")]


def _inline_content(tokens: "list[Token]") -> str:
    """Return the text of a paragraph, a heading or a table cell, with one space between its words.

    Outside code, `_` is read as `*`. Prettier exchanges them even where they are not emphasis, as in `src/**/*.py`.
    """
    parts = []
    for token in tokens:
        if token.type in ("softbreak", "hardbreak"):
            parts.append(" ")
        elif token.type == "text" or token.tag in ("em", "strong"):
            parts.append((token.content or token.markup).replace("_", "*"))
        else:
            # Code, a link or an image. Its spaces are replaced, so that they are compared exactly.
            parts.append(f"\0{token.type}{token.attrs}{token.content}\0".replace(" ", "\0"))
    return " ".join("".join(parts).split())
