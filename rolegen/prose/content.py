"""Compare files by their content, so that a formatter's changes are ignored and a person's are not."""

import json
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from rolegen.core.cache import cached
from rolegen.core.comments import toml_comments, yaml_comments
from rolegen.core.digest import sha256
from rolegen.core.regex import regex
from rolegen.core.yamltree import Node, YamlError, parse_yaml
from rolegen.prose import commonmark, markdown
from rolegen.prose.markdown import header_end

# The content of JSON, YAML, TOML and JavaScript text, without the choices that a formatter makes.

# A JSON string, or any other run of characters that a formatter keeps together.
_JSON_TOKEN = regex(r'"(?:[^"\\\n]|\\.)*+"|[\w.+-]+|\S')
# A decimal number (group 1), a word, or one other character.
_SCRIPT_TOKEN = regex(r"(\d*\.\d+)|\w+|\S")
# What a formatter adds to or removes from JavaScript, CSS and HTML: JSX's `{" "}`, quotes, round brackets, semicolons,
# commas, the `/` in `<br />`, and the `|` before the first member of a union type.
_SCRIPT_STYLE = regex(r"""\{["'] ["']\}|\\?["']|[();,]|/(?=>)|(?<=[=:])\s*\|(?!\|)""")
_HEX_COLOUR = regex(r"#[0-9A-F]{3,8}\b", re.IGNORECASE)


def yaml_content(text: str) -> object:
    """Return the values and the comments of YAML, or the text itself if it is not valid."""
    try:
        values = [_node_content(parse_yaml(document)) for document in text.split("\n---\n")]
    except YamlError:
        return text
    return [values, [comment.text for comment in yaml_comments(text)]]


def _node_content(node: Node) -> object:
    if isinstance(node.value, dict):
        members = [[key, _node_content(child)] for key, child in node.value.items()]
        return {"map": members, "repeated": [key.text for key in node.repeated]}
    if isinstance(node.value, list):
        return [_node_content(child) for child in node.value]
    return [type(node.value).__name__, node.text]


def toml_content(text: str) -> object:
    """Return the values and the comments of TOML, or the text itself if it is not valid."""
    import tomllib

    try:
        values = json.dumps(tomllib.loads(text), sort_keys=True, default=str)
    except (ValueError, RecursionError):
        return text
    return [values, [comment.text for comment in toml_comments(text)]]


def json_content(text: str) -> object:
    """Return the tokens of JSON, which need not be valid. A comma at the end of a list or an object is left out."""
    return _JSON_TOKEN.findall(re.sub(r",(?=\s*\n\s*[]}])", "", text))


def script_content(text: str) -> object:
    """Return the words, numbers and operators of JavaScript, TypeScript, CSS or HTML."""
    text = _HEX_COLOUR.sub(lambda colour: colour[0].lower(), _SCRIPT_STYLE.sub(" ", text))
    return [str(float(token[1])) if token[1] else token[0] for token in _SCRIPT_TOKEN.finditer(text)]


# The content of a Markdown text: its blocks, words and code, without the choices that a formatter makes.

if TYPE_CHECKING:
    from markdown_it.token import Token

# Prettier also formats the code blocks of these languages. Any other code is compared exactly.
_FORMATTED_LANGUAGES: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(("json", "jsonc", "json5"), json_content),
    **dict.fromkeys(("yaml", "yml"), yaml_content),
    **dict.fromkeys(("js", "javascript", "jsx", "mjs", "cjs", "ts", "typescript", "tsx"), script_content),
    **dict.fromkeys(("css", "scss", "less", "html", "vue", "graphql"), script_content),
}
_MARKDOWN_LANGUAGES = ("markdown", "md", "mdx")
_MAX_NESTED_SAMPLES = 3


@cached
def _parsed(text: str) -> "list[Token]":
    return commonmark.parse(text)


@cached
def overlooked(text: str, depth: int) -> list[str]:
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
        elif token.type == "fence" and _FORMATTED_LANGUAGES.get(language) is script_content:
            found.append("".join(token.content.split()))
        elif token.type == "fence" and language in _MARKDOWN_LANGUAGES and depth < _MAX_NESTED_SAMPLES:
            found += overlooked(token.content, depth + 1)
    return found


def document_content(text: str, depth: int = 0) -> list[object]:
    """Return the content of a Markdown file that may start with a YAML header."""
    lines = text.split("\n")
    end = markdown.header_end(lines)
    header = yaml_content("\n".join(lines[1 : end - 1]) + "\n") if end else None
    return [header, body_content("\n".join(lines[end:]), depth)]


@cached
def body_content(text: str, depth: int) -> list[object]:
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


# Compare files by their content, so that a formatter's changes are ignored and a person's are not.


@cached
def content_digest(path: str, text: str) -> str:
    """Return a digest of a file that stays the same when a formatter rewrites it. `path` gives the file's format."""
    content: object
    if path.endswith((".md", ".mdc")):
        content = document_content(text)
    elif path.endswith((".yaml", ".yml")):
        content = yaml_content(text)
    elif path.endswith(".toml"):
        content = toml_content(text)
    elif path.endswith(".js"):
        content = script_content(text)
    else:
        content = [line.rstrip() for line in text.split("\n") if line.strip()]
    return short_digest(content)


def details_digest(path: str, text: str) -> str:
    """Return a digest of what `content_digest` overlooks. If both are unchanged, nobody has edited the file."""
    lines = text.split("\n")
    return short_digest(overlooked("\n".join(lines[header_end(lines) :]), 0) if path.endswith(".md") else [])


def markdown_digest(text: str) -> str:
    """Return the same kind of digest for Markdown that has no header."""
    return short_digest(body_content(text, 0))


def is_same_markdown(one: str, other: str, strictly: bool = False) -> bool:
    """Return whether a formatter could have made one text from the other. `strictly` rules out any edit."""
    if one == other:
        return True
    is_alike = markdown_digest(one) == markdown_digest(other)
    return is_alike and (not strictly or overlooked(one, 0) == overlooked(other, 0))


def short_digest(content: object) -> str:
    return sha256(json.dumps(content).encode())[:8]
