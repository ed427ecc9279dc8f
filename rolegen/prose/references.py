"""The one resolver of the paths that a text names."""

import os
import posixpath
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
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


class Resolver:
    """`listing` holds the project's files, relative to `root`."""

    def __init__(self, root: Path, listing: list[str]) -> None:
        self.root, self.listing = root, listing

    def find(self, path: str, folders: Iterable[str] = ()) -> str | None:
        """Where `path` leads from the root, or else from one of `folders`."""
        for folder in ("", *folders):
            if os.path.exists(os.path.join(self.root, folder, path)):
                return posixpath.normpath(posixpath.join(folder, path))
        return None

    def named(self, name: str) -> list[str]:
        """The files and folders of this name, anywhere."""
        return self._by_name.get(name, [])

    def ending_in(self, path: str) -> list[str]:
        """What `path` could mean if its first folders were left out."""
        path = path.rstrip("/")
        return [other for other in self.named(path.rpartition("/")[2]) if f"/{other}".endswith(f"/{path}")]

    @cached_property
    def paths(self) -> set[str]:
        return with_folders(self.listing)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in sorted(self.paths):
            by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return by_name


def with_folders(files: Iterable[str]) -> set[str]:
    """The files, and every folder above one."""
    found: set[str] = set()
    for path in files:
        while path and path not in found:
            found.add(path)
            path = path.rpartition("/")[0]
    return found
