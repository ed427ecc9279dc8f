"""Change a set of files all together or not at all."""

import contextlib
import difflib
import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rolegen.core.findings import Finding, Place, Refusal, Related, refusal
from rolegen.core.source import text_of
from rolegen.core.workspace import Workspace


class Change(NamedTuple):
    """`old` is None for a new file and `new` is None for a removal."""

    path: str
    old: bytes | None
    new: bytes | None

    @property
    def verb(self) -> str:
        if self.old is None:
            return "create"
        return "remove" if self.new is None else "update"

    def diff(self) -> str:
        old, new = (text_of(data or b"") for data in (self.old, self.new))
        before = "/dev/null" if self.old is None else f"a/{self.path}"
        after = "/dev/null" if self.new is None else f"b/{self.path}"
        sides = (text.removesuffix("\n").split("\n") if text else [] for text in (old, new))
        return "\n".join(difflib.unified_diff(next(sides), next(sides), before, after, lineterm=""))


def config_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "rolegen"


def relative(path: Path | str, start: Path | str) -> str:
    try:
        return os.path.relpath(path, start).replace(os.sep, "/")
    except ValueError:  # another drive
        return str(path).replace(os.sep, "/")


def rebased(finding: Finding, root: Path, start: Path) -> Finding:
    """`finding` with its paths, which are relative to `root`, made relative to `start`."""
    if root == start:
        return finding

    def move(place: Place) -> Place:
        return place._replace(path=relative(root / place.path, start)) if place.path else place

    related = tuple(Related(move(place), message) for place, message in finding.related)
    others = tuple(rebased(other, root, start) for other in finding.duplicates)
    return finding._replace(place=move(finding.place), related=related, duplicates=others)


@contextlib.contextmanager
def working_in(root: Path) -> Iterator[None]:
    """A refusal raised inside has paths relative to `root`, unless it says otherwise."""
    try:
        yield
    except Refusal as refused:
        refused.root = refused.root or root
        raise


def real_path(workspace: Workspace, path: str) -> str:
    """Where `path` leads once links are followed, relative to `root`. Refuses to leave `root`."""
    real = workspace.resolve(path)
    if not real.is_relative_to(workspace.root):
        hint = "rolegen writes only inside the project: replace the link, or leave this target out"
        raise refusal(f"this path leads outside the project, to {real}", hint, Place(path))
    return real.relative_to(workspace.root).as_posix()


def apply(root: Path, changes: Sequence[Change]) -> None:
    """Stage every new content beside its target, then rename. A failure puts back what was there."""
    made: list[Path] = []
    staged: dict[str, str] = {}
    done: list[Change] = []
    current = ""
    try:
        for folder in sorted({os.path.dirname(change.path) for change in changes if change.new is not None}):
            current = folder
            missing = [path for path in (root / folder, *(root / folder).parents) if not path.exists()]
            made += reversed(missing)
            (root / folder).mkdir(parents=True, exist_ok=True)
        for number, change in enumerate(changes):
            if change.new is not None:
                current = change.path
                staged[current] = os.path.join(root, os.path.dirname(current), f".{os.getpid()}-{number}.tmp")
                _stage(staged[current], change.new, None if change.old is None else root / current)
        for change in changes:
            current = change.path
            if change.new is None:
                os.unlink(os.path.join(root, current))
            else:
                os.replace(staged[current], os.path.join(root, current))
            done.append(change)
    except BaseException as error:
        _undo(root, done, list(staged.values()), made)
        if isinstance(error, OSError):
            hint = "nothing was changed; check the free space, the permissions and what stands at this path"
            raise refusal(f"cannot write: {error.strerror or error}", hint, Place(current)) from None
        raise
    _prune(root, {os.path.dirname(change.path) for change in changes if change.new is None})


def _stage(temporary: str, data: bytes, replaced: Path | None) -> None:
    with open(temporary, "xb") as stream:
        stream.write(data)
    if replaced is not None and replaced.exists():
        shutil.copymode(replaced, temporary)


def _undo(root: Path, done: list[Change], staged: list[str], made: list[Path]) -> None:
    for change in reversed(done):
        with contextlib.suppress(OSError):
            if change.old is None:
                (root / change.path).unlink()
            else:
                (root / change.path).write_bytes(change.old)
    for temporary in staged:
        with contextlib.suppress(OSError):
            os.unlink(temporary)
    for folder in reversed(made):
        with contextlib.suppress(OSError):
            folder.rmdir()


def _prune(root: Path, folders: set[str]) -> None:
    """Remove the folders that a removal left empty, below the top level."""
    for folder in sorted(folders, reverse=True):
        with contextlib.suppress(OSError):
            while "/" in folder and not folder.endswith("agents"):
                (root / folder).rmdir()
                folder = os.path.dirname(folder)
