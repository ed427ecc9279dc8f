"""A throwaway copy of a project, from which nothing leads back to the original."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rolegen.clients import CLIENTS
from rolegen.core.workspace import Workspace
from rolegen.runtime.kernel import journal
from rolegen.runtime.kernel.git import git

_SETUP = sorted({".rolegen", *(folder for client in CLIENTS.values() for folder in client.layout.own_dirs)})
_LEFT_OUT = (
    journal.LOCAL,
    *(client.layout.checkouts_dir for client in CLIENTS.values() if client.layout.checkouts_dir),
)
_MAX_FILES = 3000
_MAX_BYTES = 1024 * 1024


def _copy(source: Path, target: Path, aside: Path) -> None:
    """A link stays a link, since a client may treat those differently, but leads to a copy."""
    if not source.is_file() or source.stat().st_size > _MAX_BYTES:
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_symlink():
        aside.parent.mkdir(exist_ok=True)
        target.symlink_to(aside)
    shutil.copy(source, aside if source.is_symlink() else target)
    os.chmod(target, target.stat().st_mode | 0o200)


@contextmanager
def scratch_copy(root: Path) -> Iterator[Path]:
    """All of the clients' setup and, of a large project, the files nearest its root."""
    workspace = Workspace(root)
    setup = [path for folder in _SETUP for path in workspace.walk(folder)]
    others = sorted(workspace.visible_files(), key=lambda path: path.count("/"))[:_MAX_FILES]
    with tempfile.TemporaryDirectory(prefix="rolegen-", ignore_cleanup_errors=True) as folder:
        base = Path(folder).resolve()
        copy = base / "project"
        copy.mkdir()
        for number, path in enumerate(dict.fromkeys(setup + others)):
            if not path.startswith(_LEFT_OUT):
                _copy(root / path, copy / path, base / "linked" / str(number))
        git(copy, "init", "-q", "--template=")
        yield copy


def commit_all(root: Path) -> None:
    """So that what is added to the copy next is all that has changed in it."""
    settings = ("user.name=rolegen", "user.email=", "commit.gpgsign=false", f"core.hooksPath={os.devnull}")
    git(root, "add", "-A")
    git(root, *(part for setting in settings for part in ("-c", setting)), "commit", "-qm", "Start")
