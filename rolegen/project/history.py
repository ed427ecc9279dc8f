"""Read a project's git history, in a few bulk calls to git.

If there is no history, or git cannot read it, the results are empty and `History.incomplete_reason` gives the reason.
"""

import os
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from rolegen.core.cache import cached
from rolegen.core.job import Job
from rolegen.core.source import MAX_PROSE_BYTES, Source, text_of
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel.git import git, git_paths, git_text, read_blobs, too_old

MAX_COMMITS = 5000
RAW_FORMAT = ("--raw", "-z", "--no-abbrev")


class GitAnswers:
    """What git says about a workspace as a whole. Lint needs nearly all of it, so it can be asked for in advance."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, root = workspace, workspace.root
        self.log = Job(lambda: _raw_log(workspace))
        self.visible_files = Job(workspace.visible_files)
        self.changed_files = Job(workspace.changed_files)
        self.committed_files = Job(lambda: git_paths(root, "ls-tree", "-r", "-z", "--name-only", workspace.commit))
        self.is_shallow = Job(lambda: git_text(root, "rev-parse", "--is-shallow-repository") == "true")

    def read_history_ahead(self) -> None:
        if self.workspace.repository_root:
            for job in (self.log, self.changed_files, self.committed_files, self.is_shallow):
                job.start()


def _raw_log(workspace: Workspace) -> list[str] | None:
    """Return the NUL-separated fields that `git log` prints, or None if there is no history."""
    root, repository = workspace.root, workspace.repository_root
    if repository is None:
        return None
    options = ("--no-renames", "--no-relative", "--root", "-c", "--date-order", "--parents", "--ignore-missing")
    limits = (f"--max-count={MAX_COMMITS}", workspace.commit, "--", *([] if root == repository else ["."]))
    return git_paths(root, "log", "--format=%H %aI %P", *RAW_FORMAT, *options, *limits)


# How many versions of one file are read, and through how many renames one file is followed.
MAX_VERSIONS = 40
_MAX_RENAMES = 8
# Git unpacks blobs on one core, so two runs at once are faster for this many.
_MIN_BLOBS_FOR_TWO_READS = 100
_SUBMODULE_MODE = "160000"
# Git prints an id of zeros if the file does not exist.
_NO_BLOB = ("0" * 40, "0" * 64)


class Commit(NamedTuple):
    """A commit, or the working tree. Newer commits sort first."""

    age: int
    """Its position in the log: 0 for the newest commit, and -1 for the working tree."""
    id: str
    """Its hash. Empty for the working tree."""

    def __str__(self) -> str:
        return f"commit {self.id[:7]}" if self.id else "the working tree"


WORKING_TREE = Commit(-1, "")


class Revision(NamedTuple):
    """One commit's change to one file."""

    commit: Commit
    path: str
    before: str
    """The id of the file's blob before the change. Empty if the commit added the file."""
    after: str
    """The id of the file's blob after the change. Empty if the commit deleted the file."""
    is_submodule: bool = False


class Version(NamedTuple):
    """A file as it was until `commit` changed it."""

    source: Source
    commit: Commit


class LogEntry(NamedTuple):
    """One commit of the log, with its changes."""

    commit: Commit
    time: str
    """The author date, in ISO 8601."""
    parents: list[str]
    revisions: list[Revision]
    """For a merge, only the files that differ from every parent."""

    @property
    def is_merge(self) -> bool:
        return len(self.parents) > 1


class History:
    """The commits that lead to the workspace's commit, and the files as they were in them."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.root = workspace, workspace.root
        self._texts: dict[str, str] = {}
        self._blobs_ahead: Job[dict[str, bytes]] = Job(dict)
        self.answers = GitAnswers(workspace)
        self.base = ""
        """With `--since`, the commit that the branch started from."""
        self.lacks_contents = False
        """Whether git has failed to read an earlier file, as it does in a partial clone."""
        self.was_used = False
        """Whether `revisions` has been used. Lint reports `incomplete_reason` only if so."""

    @property
    def incomplete_reason(self) -> str | None:
        """Why some or all of the history cannot be read. None if all of it can."""
        if self.workspace.repository_root is None:
            return "this is not a git repository"
        if self.answers.log.result() is None:
            return too_old() or "git could not read the history"
        if self.is_shallow:
            return "this is a shallow clone"
        if self.lacks_contents:
            return too_old() or "this clone lacks the contents of earlier files"
        return f"only the last {MAX_COMMITS:,} commits are read" if self.is_truncated else None

    @property
    def is_shallow(self) -> bool:
        return self.answers.is_shallow.result()

    @property
    def is_truncated(self) -> bool:
        """Whether there may be commits older than those in `log`."""
        return len(self.log) == MAX_COMMITS

    @cached_property
    def _prefix(self) -> str:
        """The project's folder in its repository, such as `web/`. It is empty for the top folder."""
        folder = self.root.relative_to(self.workspace.repository_root or self.root)
        return "".join(f"{part}/" for part in folder.parts)

    @cached_property
    def log(self) -> list[LogEntry]:
        """The latest commits that touch the project, newest first. A commit comes before its parents."""
        # A commit is one field, `HASH DATE PARENTS`. Each of its changes is two: `:MODES BLOBS STATUS` and the path.
        # There is a mode and a blob for each parent, and then for the commit itself.
        entries: list[LogEntry] = []
        fields, start = iter(self.answers.log.result() or ()), len(self._prefix)
        commit = WORKING_TREE
        revisions: list[Revision] = []
        for field in fields:
            if field[0] == ":" or field[:2] == "\n:":
                parts = field.split(" ")
                before, after = parts[len(parts) // 2], parts[-2]
                before, after = ("" if before in _NO_BLOB else before), ("" if after in _NO_BLOB else after)
                is_submodule = _SUBMODULE_MODE in parts or parts[0].endswith(_SUBMODULE_MODE)
                revisions.append(Revision(commit, next(fields)[start:], before, after, is_submodule))
            elif field.strip():
                commit_id, time, *parents = field.split()
                commit, revisions = Commit(len(entries), commit_id), []
                entries.append(LogEntry(commit, time, parents, revisions))
        return entries

    def contains(self, commit: Commit, earlier: Commit) -> bool:
        """Return whether `commit` is `earlier`, or was made on top of it. A commit on a parallel branch is neither."""
        if WORKING_TREE in (commit, earlier):
            return commit == WORKING_TREE
        return bool(self._ancestors[commit.id] >> earlier.age & 1)

    @cached_property
    def _ancestors(self) -> dict[str, int]:
        """For each commit, a number in which bit N is set if it contains the commit whose `age` is N."""
        found: dict[str, int] = {}
        for entry in reversed(self.log):
            found[entry.commit.id] = 1 << entry.commit.age
            for parent in entry.parents:
                found[entry.commit.id] |= found.get(parent, 0)
        return found

    @cached_property
    def revisions(self) -> dict[str, list[Revision]]:
        """Each file's changes, newest first, by path."""
        self.was_used = True
        found: dict[str, list[Revision]] = {}
        for entry in self.log:
            for revision in entry.revisions:
                if not revision.is_submodule:
                    found.setdefault(revision.path, []).append(revision)
        return found

    @cached_property
    def _committed_files(self) -> set[str]:
        return set(self.answers.committed_files.result() or ())

    @cached_property
    def deleted_files(self) -> dict[str, Revision]:
        """The files that were deleted and still do not exist, each with the change that deleted it."""
        if not self.revisions:
            return {}
        # This includes the files that a sparse checkout leaves out.
        unchanged = self._committed_files.difference(self.answers.changed_files.result())
        missing = (path for path in self.revisions if path not in unchanged and not self.workspace.has_entry(path))
        return {path: self._deletion(self.revisions[path]) for path in missing}

    def _deletion(self, changes: list[Revision]) -> Revision:
        """Return the change that deleted a file. The log does not show it if a merge left the file out."""
        latest = changes[0]
        if latest.path in self._committed_files:
            return Revision(WORKING_TREE, latest.path, latest.after, "")
        return Revision(self._merge_of(latest.commit), latest.path, latest.after, "") if latest.after else latest

    @cached
    def _merge_of(self, commit: Commit) -> Commit:
        """Return the first merge that contains `commit`, or that commit if there is none."""
        merges = (entry.commit for entry in reversed(self.log[: commit.age]) if entry.is_merge)
        return next((merge for merge in merges if self.contains(merge, commit)), commit)

    @cached_property
    def uncommitted_changes(self) -> list[Revision]:
        """The files that differ from the latest commit. Their `after` is empty, because git has no blob for it."""
        latest = (self.revisions[path][0] for path in self.answers.changed_files.result() if path in self.revisions)
        return [Revision(WORKING_TREE, change.path, change.after, "") for change in latest if change.after]

    def commits_of(self, path: str, *options: str) -> list[str]:
        """Return the ids of the commits that changed one file, newest first. `options` go to `git log`."""
        return (git_text(self.root, "log", "--format=%H", *options, "--", f":(literal){path}") or "").split()

    def file_at(self, revision: str, path: str) -> bytes | None:
        """Return a file as it is in a commit, or None if it is not there."""
        return git(self.root, "cat-file", "blob", f"{revision}:./{path}")

    def texts_at(self, commit: str, paths: Iterable[str]) -> dict[str, str]:
        """Return those of the text files that a commit has, by path."""
        names = [f":(literal){path}" for path in paths]
        entries = git_paths(self.root, "ls-tree", "-z", commit, "--", *names) if names else None
        blobs = {path: entry.split()[2] for entry, _, path in (each.partition("\t") for each in entries or ())}
        self.preload(blobs.values())
        return {path: self.text(blob) for path, blob in blobs.items()}

    def sizes(self, blobs: Iterable[str]) -> dict[str, int]:
        """Return the size in bytes of each blob, by id. Blobs that this clone lacks are left out."""
        request = "".join(f"{blob}\n" for blob in blobs).encode()
        output = git(self.root, "cat-file", "--batch-check", "--buffer", stdin=request) if request else b""
        self.lacks_contents |= output is None
        rows = (line.split() for line in text_of(output or b"").splitlines())
        return {row[0]: int(row[2]) for row in rows if row[1] == "blob"}

    def read(self, blobs: Iterable[str]) -> dict[str, bytes]:
        """Return the content of each blob, by id. There is no size limit here, so check `sizes` first."""
        wanted = list(blobs)
        if len(wanted) < _MIN_BLOBS_FOR_TWO_READS:
            return read_blobs(self.root, wanted)
        half = len(wanted) // 2
        second_half = Job(lambda: read_blobs(self.root, wanted[half:])).start()
        return read_blobs(self.root, wanted[:half]) | second_half.result()

    def _read_small(self, blobs: Iterable[str]) -> dict[str, bytes]:
        sizes = self.sizes(blobs)
        return self.read(blob for blob, size in sizes.items() if size <= MAX_PROSE_BYTES)

    def read_ahead(self, paths: Iterable[str], since: Commit) -> None:
        """Have git read in the background the versions that these text files have had since a commit, once."""
        if self._blobs_ahead.is_started:
            return
        blobs = []
        for path in paths:
            for revision in self.revisions.get(path, [])[:MAX_VERSIONS]:
                blobs.append(revision.after)
                if self.contains(since, revision.commit):
                    break
                blobs.append(revision.before)
        other = History(self.workspace)  # A blob that this clone lacks must count only if it is needed.
        self._blobs_ahead = Job(lambda: other._read_small(dict.fromkeys(filter(None, blobs)))).start()

    def preload(self, blobs: Iterable[str]) -> None:
        """Read and cache many text blobs at once, so that `text` does not have to run git for each."""
        wanted = [blob for blob in dict.fromkeys(blobs) if blob and blob not in self._texts]
        ahead = self._blobs_ahead.result()
        others = self._read_small(blob for blob in wanted if blob not in ahead)
        for blob in wanted:
            text = text_of(ahead.pop(blob, b"") or others.pop(blob, b""))
            self._texts[blob] = text.replace("\r\n", "\n") if "\r" in text else text

    def text(self, blob: str) -> str:
        """Return a blob as text with LF line ends. It is empty if the blob is missing or too large."""
        if blob and blob not in self._texts:
            self.preload([blob])
        return self._texts.get(blob, "")

    def versions(self, paths: Iterable[str], since: Commit) -> list[Version]:
        """Return the committed versions of these text files that were not yet replaced at `since`, newest first.

        The `commit` of a file's latest version is `WORKING_TREE`, because no commit has replaced it.
        """
        wanted: list[tuple[Commit, str, str]] = []
        for path in paths:
            until = WORKING_TREE
            for revision in self.revisions.get(path, [])[:MAX_VERSIONS]:
                if revision.after and (until == WORKING_TREE or not self.contains(since, until)):
                    wanted.append((until, path, revision.after))
                until = revision.commit
        self.preload(blob for _, _, blob in wanted)
        return [Version(self._source(path, blob), until) for until, path, blob in sorted(wanted)]

    @cached
    def _source(self, path: str, blob: str) -> Source:
        return Source(path, self.text(blob))

    def successors(self, paths: Iterable[str]) -> dict[str, str]:
        """Return the current path of each of these deleted files that was in fact renamed, once or several times."""
        latest_paths = {path: path for path in paths}
        for _ in range(_MAX_RENAMES):
            deletions = {
                original: self.deleted_files[path]
                for original, path in latest_paths.items()
                if path in self.deleted_files
            }
            if not deletions:
                break
            guesses = {original: self._guess_new_path(deletion) for original, deletion in deletions.items()}
            renames = self._renames(frozenset(each.commit for path, each in deletions.items() if not guesses[path]))
            for original, deletion in deletions.items():
                latest_paths[original] = guesses[original] or renames.get((deletion.commit.id, deletion.path), "")
        return {original: path for original, path in latest_paths.items() if path and self.workspace.has_entry(path)}

    @cached
    def _renames(self, commits: frozenset[Commit]) -> dict[tuple[str, str], str]:
        """Return the new path of each file that these commits renamed, by commit id and old path."""
        request = "".join(f"{commit.id}\n" for commit in commits if commit.id).encode()
        options = ("-M", "--diff-filter=R", "--relative", "--diff-merges=first-parent", *RAW_FORMAT)
        output = git(self.root, "diff-tree", "--stdin", "-r", *options, stdin=request) if request else b""
        self.lacks_contents |= output is None
        fields = iter(os.fsdecode(output or b"").split("\0"))
        found, commit = {}, ""
        for field in fields:
            if field.startswith(":"):
                old, new = next(fields), next(fields)
                found[commit, old] = new
            else:
                commit = field
        return found

    def _guess_new_path(self, deletion: Revision) -> str:
        """Return where a deleted file was moved to, or "" if that is not clear without comparing contents.

        If the deletion is not committed, this is the only new file with the same name. Otherwise it is the only file
        that the same commit added with the same blob id, which works even in a clone that lacks the blobs.
        """
        if deletion.commit == WORKING_TREE:
            name = "/" + deletion.path.rpartition("/")[2]
            candidates = [path for path in self._uncommitted_files if f"/{path}".endswith(name)]
        else:
            candidates = self._added_paths(deletion.commit).get(deletion.before, [])
        return candidates[0] if len(candidates) == 1 else ""

    @cached_property
    def _uncommitted_files(self) -> list[str]:
        """The files that are in no commit of the log."""
        return [path for path in self.answers.visible_files.result() if path not in self.revisions]

    @cached
    def _added_paths(self, commit: Commit) -> dict[str, list[str]]:
        """Return the paths of the files that a commit added, by blob id."""
        found: dict[str, list[str]] = {}
        for revision in self.log[commit.age].revisions:
            if not revision.before and not revision.is_submodule:
                found.setdefault(revision.after, []).append(revision.path)
        return found
