"""When the work was done and when the verdicts came, from git and the receipts."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from rolegen.audit.model import Verifier
from rolegen.clients import CLIENTS
from rolegen.clients.records import NEVER, Checkouts, moment
from rolegen.gate.proof import Receipts
from rolegen.project.history import LogEntry
from rolegen.project.model import Project
from rolegen.runtime.kernel import globs, snapshot
from rolegen.runtime.kernel.git import git_text

_WEEKS = 12
_CHECKOUTS = tuple(f"{client.layout.checkouts_dir}/" for client in CLIENTS.values() if client.layout.checkouts_dir)


class Week(NamedTuple):
    monday: str
    commits: int
    verdicts: int


class Activity:
    def __init__(self, project: Project, verifiers: list[Verifier]) -> None:
        self.project, self.root, self.now = project, project.root, datetime.now(UTC)
        self.book = Receipts(project.history)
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
    def commits(self) -> list[LogEntry]:
        """The commits that are not merges, newest first."""
        return [entry for entry in self.project.history.log if not entry.is_merge]

    def work_in(self, commits: list[LogEntry]) -> list[datetime]:
        """Return the times of the commits that changed work. An empty commit counts."""
        return [
            moment(commit.time)
            for commit in commits
            if not commit.revisions or any(self.is_work(revision.path) for revision in commit.revisions)
        ]

    @cached_property
    def work(self) -> list[datetime]:
        return self.work_in(self.commits)

    def since_arrival(self, verifier: Verifier) -> list[LogEntry]:
        """The commits after the one that brought the verifier."""
        for index, commit in enumerate(self.commits):
            if _adds(commit, verifier.path):
                return self.commits[:index]
        return self.commits if self.project.history.is_truncated else []

    def time_without(self, verifier: Verifier) -> tuple[datetime, datetime]:
        """From when until when git shows that the project was there, and the verifier was not."""
        if not self.commits:
            return NEVER, NEVER
        added = [moment(commit.time) for commit in self.commits if _adds(commit, verifier.path)]
        return moment(self.commits[-1].time), min([*added, self._modified(verifier.path)])

    def _modified(self, path: str) -> datetime:
        seconds = self.project.workspace.modified(path)
        return NEVER if seconds is None else datetime.fromtimestamp(seconds, UTC)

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
            written = {each.path for each in commit.revisions if each.after and globs.matches(glob, each.path)}
            times += [moment(commit.time)] * len(written - proven)
            committed |= written
        settled = committed - set(snapshot.dirty(str(self.root))) if committed else committed
        return times + [self._modified(path) for path in set(self.project.workspace.matching(glob)) - proven - settled]

    def weeks(self) -> list[Week]:
        """The last weeks, the oldest first."""
        work = Counter(map(_monday, self.work))
        verdicts = Counter(_monday(time) for times in self.verdict_times.values() for time in times)
        mondays = [_monday(self.now - timedelta(weeks=back)) for back in reversed(range(_WEEKS))]
        return [Week(monday, work[monday], verdicts[monday]) for monday in mondays]


def _adds(commit: LogEntry, path: str) -> bool:
    return any(revision.path == path and not revision.before for revision in commit.revisions)


def _monday(time: datetime) -> str:
    return (time.date() - timedelta(days=time.weekday())).isoformat()
