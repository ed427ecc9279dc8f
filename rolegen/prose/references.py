"""The one resolver of the paths that a text names."""

import re
from typing import NamedTuple
from urllib.parse import unquote

# Anything that could be a path. What it is, the repository decides.
PATH_LIKE = re.compile(r"(?<![\w./~$@:*\\}>)\]-])[\w~$@-]*+(?:/|\.(?=[\w./]))[\w.$@*<>{}/\[\]-]*")
_POSITION = re.compile(r"::.*|:L?[\d-]+$")
_PLACEHOLDER = re.compile(r"[*<>{}\[\]$|…]|^[~/]|\.\.\.|[a-z]N\b|NNN|XX|YYYY|path/to|^[A-Z_]{3,}/")


class Reference(NamedTuple):
    """`path` has no line numbers or test name. `anchor` is what followed a `#`."""

    path: str
    anchor: str

    @property
    def name(self) -> str:
        return self.path.rstrip("/").rpartition("/")[2]

    @property
    def is_literal(self) -> bool:
        """False for a pattern, a placeholder, and a path that is not the project's."""
        return not _PLACEHOLDER.search(self.path)


def reference(written: str) -> Reference:
    path, _, anchor = written.partition("#")
    return Reference(_POSITION.sub("", path).removeprefix("./"), unquote(anchor))
