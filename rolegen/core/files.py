"""Write a set of file changes so that all or none of them are made, and convert paths between folders."""

import contextlib
import difflib
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rolegen.core.findings import Finding, Place, Refusal, Related, refusal
from rolegen.core.regex import regex
from rolegen.core.source import text_of
from rolegen.core.workspace import Workspace

_TEMPORARY_NAME = regex(r"\.rolegen-([1-9]\d{0,8})-\d+\.tmp")


class Change(NamedTuple):
    """The creation, update or removal of one file."""

    path: str
    old: bytes | None
    """The content before the change, or None if the file is new."""
    new: bytes | None
    """The content after the change, or None if the file is removed."""

    @property
    def verb(self) -> str:
        """`create`, `update` or `remove`."""
        if self.old is None:
            return "create"
        return "remove" if self.new is None else "update"

    def diff(self) -> str:
        """Return the change as a unified diff."""
        old_name = "/dev/null" if self.old is None else f"a/{self.path}"
        new_name = "/dev/null" if self.new is None else f"b/{self.path}"
        return "\n".join(difflib.unified_diff(_lines(self.old), _lines(self.new), old_name, new_name, lineterm=""))


def _lines(data: bytes | None) -> list[str]:
    text = text_of(data or b"")
    return text.removesuffix("\n").split("\n") if text else []


def config_folder() -> Path:
    """Return the folder of the user's own rolegen files, which is usually `~/.config/rolegen`."""
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "rolegen"


def relative(path: Path | str, start: Path | str) -> str:
    """Return `path` relative to the folder `start`, with `/` as the separator."""
    try:
        return os.path.relpath(path, start).replace(os.sep, "/")
    except ValueError:  # On Windows, there is no relative path to another drive.
        return str(path).replace(os.sep, "/")


def rebased(finding: Finding, root: Path, start: Path) -> Finding:
    """Return `finding` with its paths relative to `start` instead of `root`."""
    if root == start:
        return finding

    def rebase(place: Place) -> Place:
        return place._replace(path=relative(root / place.path, start)) if place.path else place

    related = tuple(Related(rebase(place), message) for place, message in finding.related)
    duplicates = tuple(rebased(other, root, start) for other in finding.duplicates)
    return finding._replace(place=rebase(finding.place), related=related, duplicates=duplicates)


@contextlib.contextmanager
def working_in(root: Path) -> Iterator[None]:
    """Set `root` on any `Refusal` that is raised inside the `with` block and does not have a root yet."""
    try:
        yield
    except Refusal as refused:
        refused.root = refused.root or root
        raise


def real_path(workspace: Workspace, path: str) -> str:
    """Return `path` with every link followed, relative to the workspace. Raises `Refusal` if it is outside."""
    real = workspace.resolve(path)
    if not real.is_relative_to(workspace.root):
        hint = "rolegen writes only inside the project: replace the link, or leave this target out"
        raise refusal(f"this path leads outside the project, to {real}", hint, Place(path))
    return real.relative_to(workspace.root).as_posix()


def apply(root: Path, changes: Sequence[Change]) -> None:
    """Make all the changes under `root`. If one fails, undo those already made and raise `Refusal`.

    All new content is first written to temporary files beside the targets, which are then renamed. If the process is
    killed, the first changes may have been made, so list last the one that makes a command refuse to run again.
    """
    remove_leftovers(root, {os.path.dirname(change.path) for change in changes})
    created_folders: list[Path] = []
    temporary_files: dict[str, str] = {}  # By the target's path.
    applied: list[Change] = []
    current_path = ""  # For the error message.
    try:
        for folder in sorted({os.path.dirname(change.path) for change in changes if change.new is not None}):
            current_path = folder
            missing = [path for path in (root / folder, *(root / folder).parents) if not path.exists()]
            created_folders += reversed(missing)
            (root / folder).mkdir(parents=True, exist_ok=True)
        for number, change in enumerate(changes):
            if change.new is not None:
                current_path = change.path
                temporary = os.path.join(root, os.path.dirname(change.path), f".rolegen-{os.getpid()}-{number}.tmp")
                temporary_files[change.path] = temporary
                _write_temporary(temporary, change.new, None if change.old is None else root / change.path)
        for change in changes:
            current_path = change.path
            if change.new is None:
                os.unlink(os.path.join(root, change.path))
            else:
                os.replace(temporary_files[change.path], os.path.join(root, change.path))
            applied.append(change)
    except BaseException as error:
        _undo(root, applied, list(temporary_files.values()), created_folders)
        if isinstance(error, OSError):
            hint = "nothing was changed; check the free space, the permissions and what is already at this path"
            raise refusal(f"cannot write: {error.strerror or error}", hint, Place(current_path)) from None
        raise
    _remove_empty_folders(root, {os.path.dirname(change.path) for change in changes if change.new is None})


def remove_leftovers(root: Path, folders: Iterable[str]) -> None:
    """Remove from these folders the temporary files of any rolegen process that was killed."""
    for folder in folders:
        for file in (root / folder).glob(".rolegen-*.tmp"):
            found = _TEMPORARY_NAME.fullmatch(file.name)
            if found and not _is_other_running_process(int(found[1])):
                with contextlib.suppress(OSError):
                    file.unlink()


def _is_other_running_process(pid: int) -> bool:
    if os.name != "posix" or pid == os.getpid():  # On Windows, `os.kill` would end the process.
        return False
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


def _write_temporary(temporary: str, data: bytes, replaced: Path | None) -> None:
    """Create a temporary file, with the permissions of the file that it will replace."""
    with open(temporary, "xb") as stream:
        stream.write(data)
    if replaced is not None and replaced.exists():
        shutil.copymode(replaced, temporary)


def _undo(root: Path, applied: list[Change], temporary_files: list[str], created_folders: list[Path]) -> None:
    """Restore the state before `apply`. Errors are ignored, so that as much as possible is restored."""
    for change in reversed(applied):
        with contextlib.suppress(OSError):
            if change.old is None:
                (root / change.path).unlink()
            else:
                (root / change.path).write_bytes(change.old)
    for temporary in temporary_files:
        with contextlib.suppress(OSError):
            os.unlink(temporary)
    for folder in reversed(created_folders):
        with contextlib.suppress(OSError):
            folder.rmdir()


def _remove_empty_folders(root: Path, folders: set[str]) -> None:
    """Remove these folders and their parents if they are empty. Top-level folders and `agents` folders are kept."""
    for folder in sorted(folders, reverse=True):
        with contextlib.suppress(OSError):
            while "/" in folder and not folder.endswith("agents"):
                (root / folder).rmdir()
                folder = os.path.dirname(folder)
