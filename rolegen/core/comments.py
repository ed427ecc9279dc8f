"""Find the `#` comments in YAML and in TOML."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rolegen.core.regex import regex

# A TOML string in any of its four forms, or a comment (group 1).
_TOML_STRING_OR_COMMENT = regex(
    r'''"""(?:[^"\\]|\\.|"(?!""))*+"{3,5}|"(?:[^"\\\n]|\\.)*+"|''' r"""'''.*?'{3,5}|'[^'\n]*'|(#[^\n]*)""", re.DOTALL
)
# In YAML, a `#` starts a comment only at the start of a line or after a space.
_YAML_COMMENT = regex(r"(?<!\S)#[^\n]*")


class Comment(NamedTuple):
    line: int
    """The index of its line."""
    before: str
    """The text before it on that line."""
    text: str
    """The comment, with its `#`."""

    @property
    def is_on_own_line(self) -> bool:
        return not self.before.strip()


def yaml_comments(text: str) -> list[Comment]:
    """Return the comments in YAML. After a syntax error, everything that looks like a comment counts as one."""
    if "#" not in text:
        return []
    starts: list[int] = []
    offset = 0
    for start, end in _yaml_values(text):
        starts += [found.start() for found in _YAML_COMMENT.finditer(text, offset, start)]
        offset = end
    starts += [found.start() for found in _YAML_COMMENT.finditer(text, offset)]
    return _comments_at(text, starts)


def _yaml_values(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end offset of each scalar. The `|` or `>` line of a block is left out."""
    import yaml

    try:
        for token in yaml.scan(text, Loader=yaml.BaseLoader):
            if isinstance(token, yaml.ScalarToken):
                start, end = token.start_mark.index, token.end_mark.index
                if token.style in ("|", ">"):
                    start += len(text[start:end].partition("\n")[0])
                yield start, end
    except yaml.YAMLError:
        return


def toml_comments(text: str) -> list[Comment]:
    if "#" not in text:
        return []
    return _comments_at(text, [found.start() for found in _TOML_STRING_OR_COMMENT.finditer(text) if found[1]])


def _comments_at(text: str, starts: list[int]) -> list[Comment]:
    """Return the comments that start at these offsets, which are in ascending order."""
    lines = text.split("\n")
    comments = []
    line, counted_to = 0, 0
    for start in starts:
        line += text.count("\n", counted_to, start)
        counted_to = start
        column = start - text.rfind("\n", 0, start) - 1
        comments.append(Comment(line, lines[line][:column], lines[line][column:].rstrip()))
    return comments
