"""What git knows of a project's past, read in a few bulk calls. Without git there is none, and `gap` says so."""

import os
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from rolegen.core.source import MAX_PROSE_BYTES, Source, text_of
from rolegen.core.workspace import Workspace
from rolegen.runtime.kernel.git import git, git_paths, git_text

MAX_COMMITS = 5000
MAX_VERSIONS = 40
_MAX_MOVES = 8
_SUBMODULE = "160000"
_RAW = ("--raw", "-z", "--no-abbrev", "--relative")


class Commit(NamedTuple):
    """`age` counts back from 0 for HEAD. The working tree is a commit with no id, younger than all."""

    age: int
    id: str

    def __str__(self) -> str:
        return f"commit {self.id[:7]}" if self.id else "the working tree"


WORKING_TREE = Commit(-1, "")


class Revision(NamedTuple):
    """One commit's change to one file. `before` and `after` are blobs, empty where the file did not exist."""

    commit: Commit
    path: str
    before: str
    after: str
    is_submodule: bool = False


class Version(NamedTuple):
    """A file as it was until `commit` changed it."""

    source: Source
    commit: Commit


class LogEntry(NamedTuple):
    """One commit of the log. `time` is the author's date in ISO 8601. A merge has no `revisions`."""

    commit: Commit
    time: str
    is_merge: bool
    revisions: list[Revision]


class History:
    """The commits that lead to HEAD, and the files as they were in them."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.root = workspace, workspace.root
        self._texts: dict[str, str] = {}
        self._is_partial = False
        self.was_asked = False

    @property
    def gap(self) -> str | None:
        """Why some or all of the history cannot be read. None if all of it can."""
        if self.workspace.repository_root is None:
            return "this is not a git repository"
        if self._raw_log is None:
            return "git could not read the history"
        if self.is_shallow:
            return "this is a shallow clone"
        return "this clone lacks the contents of earlier files" if self._is_partial else None

    @cached_property
    def is_shallow(self) -> bool:
        return git_text(self.root, "rev-parse", "--is-shallow-repository") == "true"

    @property
    def is_truncated(self) -> bool:
        """Whether there may be commits older than those in `log`."""
        return len(self.log) == MAX_COMMITS

    @cached_property
    def _raw_log(self) -> list[str] | None:
        if self.workspace.repository_root is None:
            return None
        options = ("--no-renames", "--root", "--format=%H %aI %P", f"--max-count={MAX_COMMITS}", "--ignore-missing")
        within = () if self.workspace.repository_root == self.root else (".",)
        return git_paths(self.root, "log", *_RAW, *options, "HEAD", "--", *within)

    @cached_property
    def log(self) -> list[LogEntry]:
        """The latest commits that touch the project, newest first."""
        entries: list[LogEntry] = []
        fields = iter(self._raw_log or ())
        for field in fields:
            if field.startswith((":", "\n:")):
                old_mode, new_mode, before, after, _ = field.lstrip("\n:").split(" ")
                is_submodule = _SUBMODULE in (old_mode, new_mode)
                revision = Revision(entries[-1].commit, next(fields), _blob(before), _blob(after), is_submodule)
                entries[-1].revisions.append(revision)
            else:
                name, time, *parents = field.split()
                entries.append(LogEntry(Commit(len(entries), name), time, len(parents) > 1, []))
        return entries

    @cached_property
    def revisions(self) -> dict[str, list[Revision]]:
        """Each file's changes, newest first. A deletion that is not yet committed is one too."""
        self.was_asked = True
        found: dict[str, list[Revision]] = {}
        for entry in self.log:
            for revision in entry.revisions:
                if not revision.is_submodule:
                    found.setdefault(revision.path, []).append(revision)
        for path in found.keys() & self._deleted_since_head():
            found[path].insert(0, Revision(WORKING_TREE, path, found[path][0].after, ""))
        return found

    def _deleted_since_head(self) -> list[str]:
        committed = git_paths(self.root, "ls-tree", "-r", "-z", "--name-only", "HEAD") if self.log else None
        return [path for path in committed or () if not self.workspace.has_entry(path)]

    @cached_property
    def deleted_files(self) -> dict[str, Revision]:
        """The files that were deleted and have not come back, each with its deletion."""
        deletions = (own[0] for own in self.revisions.values() if not own[0].after)
        return {gone.path: gone for gone in deletions if not self.workspace.has_entry(gone.path)}

    def commits_of(self, path: str, *options: str) -> list[str]:
        """Return the ids of the commits that changed one file, newest first. `options` go to `git log`."""
        return (git_text(self.root, "log", "--format=%H", *options, "--", f":(literal){path}") or "").split()

    def file_at(self, revision: str, path: str) -> bytes | None:
        """Return a file as it is in a commit, or None if it is not there."""
        return git(self.root, "cat-file", "blob", f"{revision}:./{path}")

    def blob_before(self, path: str, commit: Commit) -> str:
        """The file as `commit` found it."""
        return next((older.after for older in self.revisions.get(path, ()) if older.commit.age > commit.age), "")

    def sizes(self, blobs: Iterable[str]) -> dict[str, int]:
        """Of those that this clone has."""
        asked = "".join(f"{blob}\n" for blob in blobs).encode()
        answer = git(self.root, "cat-file", "--batch-check", "--buffer", stdin=asked) if asked else b""
        self._is_partial |= answer is None
        rows = (line.split() for line in text_of(answer or b"").splitlines())
        return {row[0]: int(row[2]) for row in rows if row[1] == "blob"}

    def read(self, blobs: Iterable[str]) -> dict[str, bytes]:
        """Their contents, in one call. Ask for `sizes` first, and leave out what is too large."""
        asked = "".join(f"{blob}\n" for blob in blobs).encode()
        answer = (git(self.root, "cat-file", "--batch", "--buffer", stdin=asked) if asked else None) or b""
        found, offset = {}, 0
        while offset < len(answer):
            end = answer.index(b"\n", offset)
            head, offset = text_of(answer[offset:end]).split(), end + 1
            if head[1] == "blob":
                found[head[0]] = answer[offset : offset + int(head[2])]
                offset += int(head[2]) + 1
        return found

    def preload(self, blobs: Iterable[str]) -> None:
        """Fetch documents in bulk, so that `text` need not ask git for each."""
        wanted = {blob for blob in blobs if blob and blob not in self._texts}
        small = [blob for blob, size in self.sizes(wanted).items() if size <= MAX_PROSE_BYTES]
        self._texts |= dict.fromkeys(wanted, "")
        self._texts |= {blob: text_of(data).replace("\r\n", "\n") for blob, data in self.read(small).items()}

    def text(self, blob: str) -> str:
        self.preload([blob])
        return self._texts.get(blob, "")

    def versions(self, paths: Iterable[str]) -> list[Version]:
        """The committed versions of these documents, newest first. The latest lasts until the working tree."""
        wanted: list[tuple[Commit, str, str]] = []
        for path in paths:
            until = WORKING_TREE
            for revision in self.revisions.get(path, [])[:MAX_VERSIONS]:
                if revision.after:
                    wanted.append((until, path, revision.after))
                until = revision.commit
        self.preload(blob for _, _, blob in wanted)
        return [Version(Source(path, self.text(blob)), until) for until, path, blob in sorted(wanted)]

    def successors(self, paths: Iterable[str]) -> dict[str, str]:
        """Where each departed file is now, if git shows that it was renamed, once or several times."""
        trails = {path: path for path in paths}
        for _ in range(_MAX_MOVES):
            moving = {start: self.deleted_files[now] for start, now in trails.items() if now in self.deleted_files}
            if not moving:
                break
            renames = self._renames({gone.commit for gone in moving.values()})
            for start, gone in moving.items():
                trails[start] = renames.get((gone.commit.id, gone.path)) or self._same_content(gone)
        return {start: now for start, now in trails.items() if now and self.workspace.has_entry(now)}

    def _renames(self, commits: set[Commit]) -> dict[tuple[str, str], str]:
        asked = "".join(f"{commit.id}\n" for commit in commits if commit.id).encode()
        answer = git(self.root, "diff-tree", "--stdin", "-r", "-M", "--diff-filter=R", *_RAW, stdin=asked)
        found, commit, fields = {}, "", iter(os.fsdecode(answer or b"").split("\0"))
        for field in fields:
            if field.startswith(":"):
                old, new = next(fields), next(fields)
                found[commit, old] = new
            else:
                commit = field
        return found

    def _same_content(self, gone: Revision) -> str:
        """For a move that git cannot compare: one that is not committed yet, or in a clone that lacks some blobs."""
        if gone.commit == WORKING_TREE:
            name = "/" + gone.path.rpartition("/")[2]
            same = [path for path in self._new_files if f"/{path}".endswith(name)]
        else:
            same = self._additions.get((gone.commit, gone.before), [])
        return same[0] if len(same) == 1 else ""

    @cached_property
    def _new_files(self) -> list[str]:
        return [path for path in self.workspace.visible_files() if path not in self.revisions]

    @cached_property
    def _additions(self) -> dict[tuple[Commit, str], list[str]]:
        found: dict[tuple[Commit, str], list[str]] = {}
        for own in self.revisions.values():
            for revision in own:
                if not revision.before:
                    found.setdefault((revision.commit, revision.after), []).append(revision.path)
        return found


def _blob(name: str) -> str:
    return name if name.strip("0") else ""
