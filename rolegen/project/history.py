"""What git knows of a project's past, read in a few bulk calls. Without git there is none, and `gap` says so."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from rolegen.core.source import MAX_PROSE_BYTES, Source, text_of
from rolegen.core.tree import repository_root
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


class Version(NamedTuple):
    """A file as it was until `commit` changed it."""

    source: Source
    commit: Commit


class History:
    """`listing` is what the project holds now, deleted files aside."""

    def __init__(self, root: Path, listing: list[str]) -> None:
        self.root, self._listing = root, listing
        self._blobs: dict[str, bytes | None] = {}
        self._is_partial = False
        self.was_asked = False

    @property
    def gap(self) -> str | None:
        """Why some or all of the past cannot be seen."""
        if repository_root(self.root) is None:
            return "this is not a git repository"
        if self._log is None:
            return "git could not read the history"
        if self.is_shallow:
            return "this is a shallow clone"
        return "this clone lacks the contents of earlier files" if self._is_partial else None

    @cached_property
    def is_shallow(self) -> bool:
        return git_text(self.root, "rev-parse", "--is-shallow-repository") == "true"

    @cached_property
    def _log(self) -> list[str] | None:
        if repository_root(self.root) is None:
            return None
        options = ("--no-renames", "--root", "--format=%H", f"--max-count={MAX_COMMITS}", "--ignore-missing", "HEAD")
        within = () if repository_root(self.root) == self.root else (".",)
        return git_paths(self.root, "log", *_RAW, *options, "--", *within)

    @cached_property
    def revisions(self) -> dict[str, list[Revision]]:
        """By path, newest first. A file that is deleted but not yet committed has a revision too."""
        self.was_asked = True
        found: dict[str, list[Revision]] = {}
        commit, fields = WORKING_TREE, iter(self._log or ())
        for field in fields:
            if not field.startswith((":", "\n:")):
                commit = Commit(commit.age + 1, field.strip())
                continue
            old_mode, new_mode, before, after, _ = field.lstrip("\n:").split(" ")
            path = next(fields)
            if _SUBMODULE not in (old_mode, new_mode):
                found.setdefault(path, []).append(Revision(commit, path, _blob(before), _blob(after)))
        for path in found.keys() & self._deleted_since_head():
            found[path].insert(0, Revision(WORKING_TREE, path, found[path][0].after, ""))
        return found

    def _deleted_since_head(self) -> list[str]:
        committed = git_paths(self.root, "ls-tree", "-r", "-z", "--name-only", "HEAD") if self._log else None
        return [path for path in committed or () if not os.path.lexists(f"{self.root}/{path}")]

    @cached_property
    def departed(self) -> dict[str, Revision]:
        """The files that were deleted and have not come back, each with its deletion."""
        deletions = (own[0] for own in self.revisions.values() if not own[0].after)
        return {gone.path: gone for gone in deletions if not os.path.lexists(f"{self.root}/{gone.path}")}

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
        wanted = {blob for blob in blobs if blob and blob not in self._blobs}
        small = [blob for blob, size in self.sizes(wanted).items() if size <= MAX_PROSE_BYTES]
        self._blobs |= dict.fromkeys(wanted) | self.read(small)

    def text(self, blob: str) -> str:
        self.preload([blob])
        return text_of(self._blobs.get(blob) or b"").replace("\r\n", "\n")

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
            moving = {start: self.departed[now] for start, now in trails.items() if now in self.departed}
            if not moving:
                break
            renames = self._renames({gone.commit for gone in moving.values()})
            for start, gone in moving.items():
                trails[start] = renames.get((gone.commit.id, gone.path)) or self._same_content(gone)
        return {start: now for start, now in trails.items() if now and os.path.lexists(self.root / now)}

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
            same = [path for path in self._listing if path not in self.revisions and f"/{path}".endswith(name)]
        else:
            same = self._additions.get((gone.commit, gone.before), [])
        return same[0] if len(same) == 1 else ""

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
