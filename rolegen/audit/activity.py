"""When the work was done and when the verdicts came, from git and the receipts."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from rolegen.audit.model import Verifier
from rolegen.clients import CLIENTS
from rolegen.clients.records import NEVER, Checkouts, moment
from rolegen.core import tree
from rolegen.gate.proof import Receipts
from rolegen.project.history import MAX_COMMITS
from rolegen.project.model import Project
from rolegen.runtime.kernel import globs, snapshot
from rolegen.runtime.kernel.git import git_paths, git_text

_WEEKS = 12
_CHECKOUTS = tuple(f"{client.checkouts_dir}/" for client in CLIENTS.values() if client.checkouts_dir)


class Commit(NamedTuple):
    """`changes` holds git's letter for each path."""

    time: datetime
    changes: dict[str, str]


class Week(NamedTuple):
    monday: str
    commits: int
    verdicts: int


class Activity:
    def __init__(self, project: Project, verifiers: list[Verifier]) -> None:
        self.project, self.root, self.now = project, project.root, datetime.now(UTC)
        self.book = Receipts(project.root)
        self.verifiers = list({verifier.name: verifier for verifier in verifiers}.values())
        verdict_files = [verifier.verdict.file for verifier in self.verifiers if verifier.verdict.file]
        covers = project.spec.gate.covers if project.spec else ()
        self._work = [*(covers or ["**"]), "!.rolegen/**", *(f"!{glob}" for glob in verdict_files)]

    def is_work(self, path: str) -> bool:
        for folder in _CHECKOUTS:
            if path.startswith(folder):  # a working copy that has since been removed
                path = path.removeprefix(folder).partition("/")[2]
        return globs.covers(self._work, path)

    @cached_property
    def prefix(self) -> str:
        """The project's folder within its repository."""
        return git_text(self.root, "rev-parse", "--show-prefix") or ""

    @cached_property
    def checkouts(self) -> Checkouts:
        listed = (git_text(self.root, "worktree", "list", "--porcelain") or "").split("\n")
        roots = {self.root}
        roots |= {Path(line.removeprefix("worktree "), self.prefix) for line in listed if line.startswith("worktree ")}
        roots |= {root.resolve() for root in roots}
        return Checkouts(sorted(roots, key=lambda root: -len(root.parts)), self.is_work)

    @cached_property
    def commits(self) -> list[Commit]:
        """The newest first."""
        options = ("-z", "--no-merges", "--no-renames", "--relative", "--name-status", "--format=%aI")
        only_here = ["."] if self.prefix else []
        entries = iter(git_paths(self.root, "log", *options, f"-{MAX_COMMITS}", "--", *only_here) or ())
        commits: list[Commit] = []
        for entry in entries:
            if len(entry.strip()) == 1:
                commits[-1].changes[next(entries)] = entry.strip()
            else:
                commits.append(Commit(moment(entry.strip()), {}))
        return commits

    def work_in(self, commits: list[Commit]) -> list[datetime]:
        return [commit.time for commit in commits if not commit.changes or any(map(self.is_work, commit.changes))]

    @cached_property
    def work(self) -> list[datetime]:
        return self.work_in(self.commits)

    def since_arrival(self, verifier: Verifier) -> list[Commit]:
        """The commits after the one that brought the verifier."""
        for index, commit in enumerate(self.commits):
            if commit.changes.get(verifier.path) == "A":
                return self.commits[:index]
        return self.commits if len(self.commits) == MAX_COMMITS else []

    def time_without(self, verifier: Verifier) -> tuple[datetime, datetime]:
        """From when until when git shows that the project was there, and the verifier was not."""
        if not self.commits:
            return NEVER, NEVER
        added = [commit.time for commit in self.commits if commit.changes.get(verifier.path) == "A"]
        return self.commits[-1].time, min([*added, self._modified(verifier.path)])

    def _modified(self, path: str) -> datetime:
        file = self.root / path
        return datetime.fromtimestamp(file.stat().st_mtime, UTC) if file.exists() else NEVER

    @cached_property
    def verdict_times(self) -> dict[str, list[datetime]]:
        """By the verifier's name."""
        return {verifier.name: self._verdict_times(verifier) for verifier in self.verifiers}

    def _verdict_times(self, verifier: Verifier) -> list[datetime]:
        """A verdict with no receipt is dated by its commits, or by its file until it has one."""
        receipts, glob = self.book.of_role(verifier.name), verifier.verdict.file
        times = [moment(receipt.time) for receipt in receipts]
        if not glob:
            return times
        proven = {receipt.verdict for receipt in receipts}
        committed = set()
        for commit in self.commits:
            written = {path for path, letter in commit.changes.items() if letter != "D" and globs.matches(glob, path)}
            times += [commit.time] * len(written - proven)
            committed |= written
        settled = committed - set(snapshot.dirty(str(self.root))) if committed else committed
        return times + [self._modified(path) for path in set(tree.matching(self.root, glob)) - proven - settled]

    def weeks(self) -> list[Week]:
        """The last weeks, the oldest first."""
        work = Counter(map(_monday, self.work))
        verdicts = Counter(_monday(time) for times in self.verdict_times.values() for time in times)
        mondays = [_monday(self.now - timedelta(weeks=back)) for back in reversed(range(_WEEKS))]
        return [Week(monday, work[monday], verdicts[monday]) for monday in mondays]


def _monday(time: datetime) -> str:
    return (time.date() - timedelta(days=time.weekday())).isoformat()
