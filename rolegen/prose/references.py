"""Parse a path as it is written in prose, such as `docs/style.md#naming` or `src/app.py:12`."""

import re
from typing import NamedTuple
from urllib.parse import unquote

# Anything that could be a path: "src/app.py", ".env", but also "and/or". Callers check it against the repository.
PATH_LIKE = re.compile(r"(?<![\w./~$@:*\\}>)\]-])[\w~$@-]*+(?:/|\.(?=[\w./]))[\w.$@*<>{}/\[\]-]*")
# A position after a path: ":12", ":L10-20", "::test_name".
_POSITION = re.compile(r"::.*|:L?[\d-]+$")
# A sign that a path is not one fixed file of the project: "*", "<name>", "$DIR", "taskN", "STEP_X_LOG", "YYYY",
# "path/to", or a start such as "/", "~" or "OUTPUT/".
_NOT_LITERAL = re.compile(
    r"[*<>{}\[\]$|…]|^[~/]|\.\.\.|[a-z]N\b|[-_][NX][-_.]|NNN|XX|YYYY|path/to|[-_/]name\.|^[A-Z_]{3,}/"
)


class PathReference(NamedTuple):
    """A path that a text mentions."""

    path: str
    """The path, without a leading `./`, line numbers or a test name."""
    anchor: str
    """The text after `#`, with percent escapes decoded. It is empty if there is no `#`."""

    @property
    def name(self) -> str:
        """The last part of the path."""
        return self.path.rstrip("/").rpartition("/")[2]


def is_literal(path: str) -> bool:
    """Return whether this is one fixed path in the project, and not a glob, a placeholder or an absolute path."""
    return not _NOT_LITERAL.search(path)


def reference(written: str) -> PathReference:
    """Return the path and the anchor in text such as `./docs/style.md#naming`."""
    path, _, anchor = written.partition("#")
    return PathReference(_POSITION.sub("", path).removeprefix("./"), unquote(anchor))
