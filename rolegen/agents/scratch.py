"""Make a temporary copy of a project's public files, in which no link points back to the original."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rolegen.clients import CLIENTS
from rolegen.core.workspace import WHY_PRIVATE
from rolegen.guard.kernel import journal, zones
from rolegen.guard.kernel.git import git
from rolegen.project.model import Project
from rolegen.render import guard

# The folders that are copied even if the project has more than `_MAX_FILES` files.
_CONFIG_FOLDERS = (".rolegen/", *(f"{folder}/" for client in CLIENTS.values() for folder in client.layout.own_dirs))
# The local journal and the clients' worktrees are never copied.
_EXCLUDED = (
    journal.LOCAL,
    *(client.layout.checkouts_dir for client in CLIENTS.values() if client.layout.checkouts_dir),
)
_MAX_FILES = 3000
_MAX_BYTES = 1024 * 1024


def _copy(source: Path, target: Path, link_target: Path) -> None:
    """Copy one file and make the copy writable. A file larger than `_MAX_BYTES` is skipped.

    Some clients treat symbolic links differently, so a link stays a link. It points to a copy at `link_target`.
    """
    if not source.is_file() or source.stat().st_size > _MAX_BYTES:
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_symlink():
        link_target.parent.mkdir(exist_ok=True)
        target.symlink_to(link_target)
    shutil.copy(source, link_target if source.is_symlink() else target)
    os.chmod(target, target.stat().st_mode | stat.S_IWUSR)


def _rendered_files(project: Project) -> list[str]:
    """Return the unedited roles and the guard of a public spec. Where git ignores them, they still hold nothing new."""
    workspace = project.workspace
    roles = [path for path, stamp in project.stamps.items() if stamp.intact and workspace.is_public(stamp.source)]
    roles = [path for path in roles if workspace.resolve(path).is_relative_to(project.root)]
    return [*roles, *workspace.walk(guard.FOLDER), zones.FILE] if roles else []


def why_not_copied(project: Project, path: str) -> str:
    """Return why a file is left out of the copy, so that no run can test it. Return nothing if it is copied."""
    if not project.workspace.is_file(path) or project.workspace.is_public(path) or path in _rendered_files(project):
        return ""
    return f"{path} is not copied for the client: {WHY_PRIVATE}"


@contextmanager
def scratch_copy(project: Project, for_reading: bool = False) -> Iterator[Path]:
    """Yield the root of a copy of the project, in a new git repository, and delete the copy afterwards.

    It has rolegen's and the clients' folders, and up to `_MAX_FILES` other files, those nearest the root first.
    A copy `for_reading` has no such limit, and has files in place of links.
    """
    workspace = project.workspace
    paths = workspace.public_files()
    if not for_reading:
        nearest = sorted(paths, key=lambda path: path.count("/"))[:_MAX_FILES]
        paths = [*(path for path in paths if path.startswith(_CONFIG_FOLDERS)), *_rendered_files(project), *nearest]
    with tempfile.TemporaryDirectory(prefix="rolegen-", ignore_cleanup_errors=True) as folder:
        base = Path(folder).resolve()
        copy = base / "project"
        copy.mkdir()
        for number, path in enumerate(dict.fromkeys(paths)):
            if not path.startswith(_EXCLUDED):
                source = workspace.resolve(path) if for_reading else project.root / path
                _copy(source, copy / path, base / "linked" / str(number))
        git(copy, "init", "-q", "--template=")
        yield copy


def commit_all(root: Path) -> None:
    """Commit every file in a scratch copy, so that git shows only later changes."""
    git(root, "add", "-A")
    identity = ("-c", "user.name=rolegen", "-c", "user.email=")
    git(root, *identity, "commit", "--no-gpg-sign", "-qm", "Start")
