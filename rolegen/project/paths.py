"""Look up a project's files and folders by their name, or by the end of their path."""

from collections.abc import Iterable
from functools import cached_property

from rolegen.core.cache import cached


class PathIndex:
    """A set of files, and every folder above one of them."""

    def __init__(self, files: Iterable[str]) -> None:
        self.all = with_folders(files)

    def __contains__(self, path: str) -> bool:
        return path in self.all

    def named(self, name: str) -> list[str]:
        """Return the files and folders of this name, in any folder."""
        return self._by_name.get(name, [])

    def ending_in(self, path: str) -> list[str]:
        """Return the files and folders that `path` could mean if its first folders were left out."""
        path = path.rstrip("/")
        return [other for other in self.named(path.rpartition("/")[2]) if f"/{other}".endswith(f"/{path}")]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in sorted(self.all):
            by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return by_name


@cached
def index_of(files: tuple[str, ...]) -> PathIndex:
    return PathIndex(files)


def with_folders(files: Iterable[str]) -> set[str]:
    """Return the files, and every folder above one."""
    found: set[str] = set()
    for path in files:
        while path and path not in found:
            found.add(path)
            path = path.rpartition("/")[0]
    return found
