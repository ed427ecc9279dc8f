"""The spec keys, values and tool names that may stand at the caret, each with its documentation."""

import re
from pathlib import Path
from typing import NamedTuple

from rolegen.clients import CLIENTS
from rolegen.lint.spec_keys import key_at, key_manual, keys_of, shape_at, values_of
from rolegen.lsp.caret import Caret, caret_at
from rolegen.prose.markdown import header_end
from rolegen.spec import definition
from rolegen.spec.model import SPEC_NAMES
from rolegen.spec.shapes import Shape

_PROMPT_KEY = re.compile(r"(?:prompt|prompt_file|extends):")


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
