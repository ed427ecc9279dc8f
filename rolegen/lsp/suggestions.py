"""The spec keys, values and tool names that may stand at the caret, each with its documentation."""

from pathlib import Path
from typing import NamedTuple

from rolegen.clients import CLIENTS
from rolegen.core.regex import regex
from rolegen.lint.catalogue import key_at, key_manual, keys_of, shape_at, values_of
from rolegen.prose.markdown import header_end
from rolegen.spec import definition
from rolegen.spec.model import SPEC_NAMES
from rolegen.spec.shapes import Shape

# Tell which YAML key the caret is in. This reads lines, because half-typed YAML often cannot be parsed.

# A line's indentation and list markers, and its key if it has one.
_LINE = regex(r"""( *(?:- +)*)(?:["']?([^\s"'#:{\[][^"'#:]*?)["']?:(?: |$))?""")
_BLOCK_TEXT = regex(r"[|>][-+\d]*\s*(?:#.*)?$")
# A key, a quoted text, the start of a comment, a bracket or a comma.
_TOKEN = regex(r"""([\w.-]+):(?: |$)|"[^"]*"|'[^']*'|(?<!\S)#|[{}\[\],]""")
_WORD = regex(r"[\w-]+")


class Caret(NamedTuple):
    """A position in a YAML text. Columns count from 0."""

    keys: tuple[str, ...]
    """The keys that lead to the word, from the outermost."""
    may_be_key: bool
    may_be_value: bool
    word: str
    start: int
    end: int
    has_colon: bool
    """Whether a colon follows the word."""


def _split(line: str) -> tuple[int, str | None, int]:
    """Return the column at which a line's content starts, its key, and the column at which its value starts."""
    found = _LINE.match(line)
    assert found
    return len(found[1]), found[2], found.end()


def _margin(line: str) -> int:
    return len(line) - len(line.lstrip())


def _keys_above(lines: list[str], current: str) -> list[str] | None:
    """Return the keys that contain the line `current`, or None if it is part of a text."""
    keys: list[str] = []
    indent, margin = _split(current)[0], _margin(current)
    for line in reversed(lines):
        start, key, value_start = _split(line)
        value = line[value_start:].strip()
        if not key and _BLOCK_TEXT.match(value) and 0 <= line.find("- ") < margin:
            return None
        if line.strip():
            margin = min(margin, _margin(line))
        if key and start < indent:
            if value and not value.startswith(("#", "&", "[", "{")):
                return None
            keys.insert(0, key)
            indent = start
    return keys


def caret_at(lines: list[str], line: int, column: int) -> Caret | None:
    """Return what is at a position, or None inside a comment or a text of several lines."""
    text = lines[line]
    word = next((found for found in _WORD.finditer(text) if found.start() <= column <= found.end()), None)
    start, end = word.span() if word else (column, column)
    indent, key, value_start = _split(text[:start])
    keys = _keys_above(lines[:line], text[:start])
    if keys is None:
        return None
    open_brackets: list[tuple[str, int]] = []  # each with the number of keys outside it
    keys += [key] if key else []
    may_be_key, may_be_value = not key, bool(key) or "-" in text[:indent]
    for token in _TOKEN.finditer(text, value_start, start):
        in_map = bool(open_brackets) and open_brackets[-1][0] == "{"
        if token[0] == "#":
            return None
        if token[0] in ("{", "["):
            open_brackets.append((token[0], len(keys)))
            may_be_key, may_be_value = token[0] == "{", token[0] == "["
        elif token[0] in ("}", "]") and open_brackets:
            del keys[open_brackets.pop()[1] :]
        elif token[0] == "," and open_brackets:
            del keys[open_brackets[-1][1] :]
            may_be_key, may_be_value = in_map, not in_map
        elif token[1] and in_map:
            keys.append(token[1])
            may_be_key, may_be_value = False, True
    return Caret(tuple(keys), may_be_key, may_be_value, text[start:end], start, end, text[end : end + 1] == ":")


# The spec keys, values and tool names that may stand at the caret, each with its documentation.

_PROMPT_KEY = regex(r"(?:prompt|prompt_file|extends):")


class Suggestion(NamedTuple):
    name: str
    documentation: str
    """In Markdown."""
    is_key: bool = False


def _tools(client_name: str, key: str) -> list[Suggestion]:
    client = CLIENTS.get(client_name)
    if client is None or key not in client.format.tools.keys:
        return []
    tools = client.format.tools
    effects = dict.fromkeys(tools.editing, " It edits files.") | dict.fromkeys(tools.shells, " It runs shell commands.")
    return [Suggestion(name, f"`{name}` is a tool of {client.title}.{effects.get(name, '')}") for name in tools.names]


def _in_spec(top: Shape, caret: Caret) -> list[Suggestion]:
    found: list[Suggestion] = []
    shape = shape_at(top, caret.keys)
    if shape and caret.may_be_key:
        found += [Suggestion(name, key_manual(name, key), is_key=True) for name, key in keys_of(shape).items()]
    if shape and caret.may_be_value:
        key = key_at(top, caret.keys)
        found += [Suggestion(value, key.description if key else "") for value in values_of(shape)]
    if caret.may_be_value and len(caret.keys) >= 2 and key_at(top, caret.keys[:-1]):
        found += _tools(*caret.keys[-2:])
    return found


def _spec_shape(file: Path, lines: list[str]) -> Shape | None:
    """Return the shape of the whole file, if it is a spec or defines a single role."""
    if file.name in SPEC_NAMES:
        return definition.SPEC
    is_role = any(map(_PROMPT_KEY.match, lines)) and any(line.startswith("name:") for line in lines)
    return definition.ROLE_FILE if is_role and file.suffix in (".yaml", ".yml") else None


def _client_of_folder(file: Path) -> str | None:
    path = file.as_posix()
    owners = (name for name, client in CLIENTS.items() for each in client.layout.agents_dirs if f"/{each}/" in path)
    return next(owners, None)


def suggestions_at(
    file: Path, client: str | None, lines: list[str], line: int, column: int
) -> tuple[Caret, list[Suggestion]] | None:
    """Return the caret and what may stand there. `client` is the file's client, if lint has found that out."""
    caret = caret_at(lines, line, column)
    if caret is None:
        return None
    if shape := _spec_shape(file, lines):
        return caret, _in_spec(shape, caret)
    client = client or _client_of_folder(file)
    is_in_header = lines[0].rstrip() == "---" and line < (header_end(lines) or len(lines))
    if client and is_in_header and caret.may_be_value and len(caret.keys) == 1:
        return caret, _tools(client, caret.keys[0])
    return None
