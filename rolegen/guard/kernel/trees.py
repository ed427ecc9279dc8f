"""Versions of a project's files, with each file identified as git identifies it.

A file's id is `MODE:BLOB`, such as `100644:e69de29…`. Git computes it, through its own filters, so line endings, LFS,
links and the executable bit mean here what they mean in a commit.
"""

from __future__ import annotations

import hashlib
import os
import posixpath
import shutil
import stat
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator

from . import files, globs, paths, snapshot
from .git import GitError, git, head_commit, read_blobs, run_git, split_output

LINK, SUBMODULE = "120000:", "160000:"
_HASHING_TIMEOUT = 600
BATCH = 500


class Tree:
    """The files of a commit, or those that are staged. Paths are relative to `root`."""

    def __init__(self, root: str, ids: dict[str, str]) -> None:
        self.root, self._ids = root, ids
        self._texts: dict[str, bytes] = {}

    @property
    def files(self) -> Collection[str]:
        return self._ids.keys()

    def id(self, path: str) -> str | None:
        """Return a file's id, or None if there is no such file."""
        return self._ids.get(path)

    def preload(self, paths: Iterable[str]) -> None:
        """Prepare for calls of `id` on many files."""

    def version(self, path: str) -> str:
        """Return the id that a file has in a commit, or "" if it would not be there."""
        return (self.id(path) or "") if path in self._ids else ""

    def changes_from(self, base: Tree, is_wanted: Callable[[str], object]) -> dict[str, tuple[str, str]]:
        """Return the version in `base` and the version here, for each wanted file that differs."""
        wanted = sorted(filter(is_wanted, self._may_differ_from(base)))
        self.preload(wanted)
        pairs = {path: (base.version(path), self.version(path)) for path in wanted}
        return {path: pair for path, pair in pairs.items() if pair[0] != pair[1]}

    def _may_differ_from(self, base: Tree) -> set[str]:
        return {path for path, _ in self._ids.items() ^ base._ids.items()}

    def preload_texts(self, paths: Iterable[str]) -> None:
        """Prepare for calls of `read` on many small files."""
        self._texts.update(self.read_all([path for path in paths if path in self._ids]))

    def read(self, path: str) -> bytes | None:
        """Return a file's content as git stores it. A link's content is its target."""
        if path in self._texts:
            return self._texts[path]
        found = self._ids.get(path)
        return git(self.root, "cat-file", "blob", found.partition(":")[2]) if found else None

    def read_all(self, paths: list[str]) -> Iterator[tuple[str, bytes]]:
        """Yield many files, each with its content."""
        for start in range(0, len(paths), BATCH):
            batch = paths[start : start + BATCH]
            blobs = read_blobs(self.root, [self._ids[path].partition(":")[2] for path in batch])
            yield from ((path, blobs.get(self._ids[path].partition(":")[2], b"")) for path in batch)

    def link_target(self, path: str) -> str | None:
        """Return the path that a link leads to, relative to `root`. Return None if `path` is not a link."""
        if not (self.id(path) or "").startswith(LINK):
            return None
        return posixpath.normpath(posixpath.join(posixpath.dirname(path), self._read_link(path)))

    def _read_link(self, path: str) -> str:
        return os.fsdecode(self.read(path) or b"")

    def ignored_files(self, glob: str) -> list[str]:
        """Return the files that git ignores, in the folder where `glob` starts."""
        return []


def commit_tree(root: str, commit: str | None) -> Tree:
    """Return the files of a commit. With None, there are no files."""
    if commit is None:
        return Tree(root, {})
    ids = {}
    for entry in split_output(run_git(root, "ls-tree", "-r", "-z", commit)):  # MODE TYPE BLOB<tab>PATH
        details, _, path = entry.partition("\t")
        ids[path] = f"{details[:6]}:{details.rpartition(' ')[2]}"
    return Tree(root, ids)


def staged_tree(root: str, index: str | None = None) -> Tree:
    """Return the files that a commit would have now. `index` is an index file to use in place of the usual one."""
    ids = _index_ids(root, index)
    options = ("-z", "--name-only", "--relative", "--diff-filter=A", "--ita-invisible-in-index")
    for path in split_output(run_git(root, "diff-files", *options, index=index)):
        del ids[path]  # `git add --intent-to-add` lists a file in the index without staging it
    return Tree(root, ids)


def _index_ids(root: str, index: str | None = None) -> dict[str, str]:
    ids = {}
    for entry in split_output(run_git(root, "ls-files", "-z", "--stage", index=index)):  # MODE BLOB STAGE<tab>PATH
        details, _, path = entry.partition("\t")
        ids[path] = details[:-2].replace(" ", ":")
    return ids


class WorkingTree(Tree):
    """The files as `git add -A` would stage them. Neither the index nor git's objects are changed.

    A file that git would not stage, because it is ignored or there is no repository, is hashed as it is on disk.
    """

    def __init__(self, root: str) -> None:
        self.git_error: GitError | None = None
        """Why git could not list the files, such as that this is not a repository."""
        try:
            super().__init__(root, _index_ids(root))
            options = ("--modified", "--others", "--exclude-standard")
            unstaged = split_output(run_git(root, "ls-files", "-z", *options))
            unstaged += [entry.partition("\t")[2] for entry in split_output(run_git(root, "ls-files", "-z", "-u"))]
        except GitError as error:
            super().__init__(root, {})
            self.git_error, unstaged = error, list(snapshot.walk(root))
        self._unhashed = {path for path, value in self._ids.items() if value.startswith(SUBMODULE)}
        """The files whose id in `_ids` is not yet up to date."""
        self._real_folders: dict[str, bool] = {}
        for path in set(unstaged):
            self._note_unstaged(path)

    def _note_unstaged(self, listed: str) -> None:
        path = listed.rstrip("/")  # git lists a nested repository as a folder
        if path not in self._ids and (snapshot.is_excluded(path) or snapshot.is_worktree(self.root, listed)):
            return
        if self._is_on_disk(path):
            self._ids.setdefault(path, "")
            self._unhashed.add(path)
        else:
            self._ids.pop(path, None)
            self._unhashed.discard(path)

    def _is_on_disk(self, path: str) -> bool:
        """Return whether a file, a link or a repository is at `path`, with no link on the way to it."""
        full = os.path.join(self.root, path)
        folder = os.path.dirname(full)
        if folder not in self._real_folders:
            relative = paths.within(os.path.realpath(folder), os.path.realpath(self.root))
            self._real_folders[folder] = relative == posixpath.dirname(path)
        return self._real_folders[folder] and (os.path.isfile(full) or os.path.islink(full) or paths.is_checkout(full))

    def id(self, path: str) -> str | None:
        if path in self._unhashed:
            self.preload([path])
        return self._ids.get(path) or _id_on_disk(os.path.join(self.root, path))

    def preload(self, paths: Iterable[str]) -> None:
        for_git = []
        for path in self._unhashed.intersection(paths):
            full = os.path.join(self.root, path)
            if self.git_error or (os.path.isdir(full) and not os.path.islink(full)):
                self._ids[path] = _id_on_disk(full) or self._ids[path]
            else:
                for_git.append(path)
            self._unhashed.remove(path)
        if for_git:
            hashed = self._hash_with_git(for_git)
            self._ids.update({path: hashed.get(path, "") for path in for_git})

    def _may_differ_from(self, base: Tree) -> set[str]:
        return super()._may_differ_from(base) | self._unhashed

    def preload_texts(self, paths: Iterable[str]) -> None:
        """Do nothing: the files are read from the disk."""

    def _hash_with_git(self, paths: list[str]) -> dict[str, str]:
        """Stage the files in a copy of the index. How git converts a file can depend on what is staged for it."""
        real_index = os.fsdecode(run_git(self.root, "rev-parse", "--git-path", "index")).rstrip("\r\n")
        real_index = os.path.join(self.root, real_index)
        with tempfile.TemporaryDirectory(prefix="rolegen-") as folder:
            index = os.path.join(folder, "index")
            if os.path.exists(real_index):
                shutil.copy2(real_index, index)  # with its time, by which git tells which entries it can trust
            settings = ("-c", "core.splitIndex=false", "-c", "core.safecrlf=false", "-c", f"core.hooksPath={folder}")
            command = ("update-index", "--add", "--replace", "--info-only", "-z", "--stdin")
            names = os.fsencode("".join(f"{path}\0" for path in paths))
            run_git(self.root, *settings, *command, stdin=names, index=index, timeout=_HASHING_TIMEOUT)
            return _index_ids(self.root, index)

    def read(self, path: str) -> bytes | None:
        """Return a file's content on disk. A file outside a sparse checkout is read from git."""
        data = files.read_bytes(self.root, path, files.MAX_TEXT_BYTES)
        return super().read(path) if data is None and path not in self._unhashed else data

    def read_all(self, paths: list[str]) -> Iterator[tuple[str, bytes]]:
        for path in paths:
            yield path, files.read_bytes(self.root, path) or self.read(path) or b""

    def _read_link(self, path: str) -> str:
        full = os.path.join(self.root, path)
        if not os.path.islink(full):
            return super()._read_link(path)
        return os.path.relpath(os.path.join(os.path.dirname(full), os.readlink(full)), os.path.dirname(full))

    def ignored_files(self, glob: str) -> list[str]:
        return [path for path in snapshot.walk(self.root, globs.prefix(glob)) if path not in self._ids]


def read_versions(root: str, versions: Iterable[str], limit: int = files.MAX_TEXT_BYTES) -> dict[str, bytes]:
    """Return the content of these versions of files. Those over `limit` bytes, or not in this clone, are left out."""
    blobs = {version: version.partition(":")[2] for version in versions if version.startswith("100")}
    query = "".join(f"{blob}\n" for blob in blobs.values()).encode()
    sizes = (git(root, "cat-file", "--batch-check", "--buffer", stdin=query) if query else None) or b""
    rows = (line.split() for line in sizes.decode().splitlines())
    found = read_blobs(root, {row[0] for row in rows if row[1] == "blob" and int(row[2]) <= limit})
    return {version: found[blob] for version, blob in blobs.items() if blob in found}


def is_content_of(version: str, data: bytes) -> bool:
    blob = version.partition(":")[2]
    return blob == hashlib.new("sha256" if len(blob) == 64 else "sha1", b"blob %d\0%s" % (len(data), data)).hexdigest()


def _id_on_disk(full: str) -> str | None:
    """Return the id of a file with no filter applied, or that of a submodule with its uncommitted changes."""
    try:
        status = os.lstat(full)
        if stat.S_ISDIR(status.st_mode):
            return _id_of_submodule(full) if paths.is_checkout(full) else None
        if stat.S_ISLNK(status.st_mode):
            target = os.fsencode(os.readlink(full))
            return LINK + hashlib.sha1(b"blob %d\0%s" % (len(target), target)).hexdigest()
        if not stat.S_ISREG(status.st_mode):
            return None
        hasher = hashlib.sha1(b"blob %d\0" % status.st_size)
        for chunk in files.read_chunks(full):
            hasher.update(chunk)
    except (OSError, ValueError):
        return None
    return f"{'100755' if status.st_mode & stat.S_IXUSR else '100644'}:{hasher.hexdigest()}"


def _id_of_submodule(full: str) -> str:
    uncommitted = [(path, _id_on_disk(os.path.join(full, path))) for path in sorted(snapshot.dirty(full))]
    suffix = "+" + hashlib.sha1(ascii(uncommitted).encode()).hexdigest() if uncommitted else ""
    return f"{SUBMODULE}{head_commit(full)}{suffix}"
