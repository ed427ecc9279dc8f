"""A workspace in which private files cannot be read, for work whose result is sent to a model or committed."""

from pathlib import Path

from rolegen.core.findings import Place, refusal
from rolegen.core.workspace import Workspace

WHY_PRIVATE = "git ignores it, or it is outside the repository"


class PublicWorkspace(Workspace):
    """The files of `whole` for which `Workspace.is_public` holds. The others still exist, but are not files."""

    def __init__(self, whole: Workspace) -> None:
        super().__init__(whole.root)
        self.whole = whole
        self.withheld: set[str] = set()
        """The absolute paths of the private files that were asked for."""

    def at(self, folder: Path | str) -> "PublicWorkspace":
        moved = PublicWorkspace(self.whole)
        moved.root, moved.withheld = self.root / folder, self.withheld
        return moved

    def is_public(self, path: str) -> bool:
        return self.whole.is_public(self._full(path))

    def _withholds(self, path: str) -> bool:
        is_private = super().is_file(path) and not self.is_public(path)
        if is_private:
            self.withheld.add(self._full(path))
        return is_private

    def is_file(self, path: str) -> bool:
        return super().is_file(path) and not self._withholds(path)

    def read_bytes(self, path: str, limit: int) -> bytes:
        if self._withholds(path):
            raise refusal(f"this file is not sent to a model: {WHY_PRIVATE}", "add it to the repository", Place(path))
        return super().read_bytes(path, limit)

    def try_bytes(self, path: str, count: int = -1) -> bytes | None:
        return None if self._withholds(path) else super().try_bytes(path, count)

    def walk(self, folder: str = "") -> list[str]:
        return list(filter(self.is_file, super().walk(folder)))

    def visible_files(self) -> list[str]:
        return self.whole.at(self.root).visible_files()
