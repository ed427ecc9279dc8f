"""Apply `.gitignore` files in a folder that is not a git repository."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from rolegen.core.source import text_of

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class IgnoreFiles:
    """The `.gitignore` files of a folder tree. `read` returns a file's bytes, or None if it is missing."""

    def __init__(self, read: Callable[[str], bytes | None]) -> None:
        self._read = read
        self._patterns: dict[str, GitIgnoreSpec | None] = {}

    def ignores(self, path: str) -> bool:
        """Return whether `path` is ignored. The nearest `.gitignore` with a matching pattern decides."""
        folder = path.rstrip("/")
        while folder:
            folder = folder.rpartition("/")[0]
            if folder not in self._patterns:
                self._patterns[folder] = self._patterns_in(folder)
            if patterns := self._patterns[folder]:
                path_in_folder = path[len(folder) :].lstrip("/")
                is_ignored = patterns.check_file(path_in_folder).include  # None if no pattern matches.
                if is_ignored is not None:
                    return is_ignored
        return False

    def _patterns_in(self, folder: str) -> "GitIgnoreSpec | None":
        """Return the patterns in a folder's `.gitignore`, or None if the file is missing or invalid."""
        data = self._read(f"{folder}/.gitignore".lstrip("/"))
        if data is None:
            return None
        from pathspec import GitIgnoreSpec

        try:
            return GitIgnoreSpec.from_lines(text_of(data).splitlines())
        except ValueError:
            return None
