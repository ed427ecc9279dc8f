"""The times of a project's work and of its verdicts, read from git and from the receipts."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from rolegen.audit.arrival import arrival
from rolegen.audit.model import Verifier
from rolegen.clients import CLIENTS
from rolegen.clients.records import UNKNOWN_TIME, Checkouts, parse_time
from rolegen.gate.receipts import Receipts
from rolegen.guard.kernel import globs, snapshot
from rolegen.guard.kernel.git import git_text
from rolegen.guard.kernel.trees import WorkingTree
from rolegen.project.history import LogEntry
from rolegen.project.model import Project

_WEEKS_SHOWN = 12
# The folders inside a project in which clients create git worktrees.
_WORKTREE_FOLDERS = tuple(
    f"{client.layout.checkouts_dir}/" for client in CLIENTS.values() if client.layout.checkouts_dir
)


class Week(NamedTuple):
    """One week's activity. The field names are keys in the JSON output."""

    monday: str
    """The week's first day, as an ISO date."""
    commits: int
    """The number of commits that changed work."""
    verdicts: int


class Activity:
    """A project's commits and verdicts over time. `is_work` defines which files count as work."""

    def __init__(self, project: Project, verifiers: list[Verifier]) -> None:
        self.project = project
        self.root = project.root
        self.now = datetime.now(UTC)
        self.receipts = Receipts(WorkingTree(str(project.root)), project.history)
        # A verifier is listed once for each client. Keep one entry for each name.
        self.verifiers = list({verifier.name: verifier for verifier in verifiers}.values())
        verdict_globs = [verifier.verdict.file for verifier in self.verifiers if verifier.verdict.file]
        covers = project.spec.gate.covers if project.spec else ()
        self._work_globs = [*(covers or ["**"]), "!.rolegen/**", *(f"!{glob}" for glob in verdict_globs)]

    def is_work(self, path: str) -> bool:
        """Return whether a file is work that a verifier should check.

        Work is what `gate.covers` names, or every file if that is not set. Verdicts and `.rolegen/` are never work.
        """
        for folder in _WORKTREE_FOLDERS:
            if path.startswith(folder):
                # The file was in a worktree that has since been removed. Use its path inside that worktree.
                path = path.removeprefix(folder).partition("/")[2]
        return globs.covers(self._work_globs, path)

    @cached_property
    def _folder_in_repository(self) -> str:
        return git_text(self.root, "rev-parse", "--show-prefix") or ""

    @cached_property
    def checkouts(self) -> Checkouts:
        """The project's folder in each git worktree, both as git lists it and with links resolved."""
        listing = git_text(self.root, "worktree", "list", "--porcelain") or ""
        roots = {self.root}
        for line in listing.split("\n"):
            if line.startswith("worktree "):
                roots.add(Path(line.removeprefix("worktree "), self._folder_in_repository))
        roots |= {root.resolve() for root in roots}
        deepest_first = sorted(roots, key=lambda root: len(root.parts), reverse=True)
        return Checkouts(deepest_first, self.is_work)

    @cached_property
    def commits(self) -> list[LogEntry]:
        """The commits that are not merges, newest first."""
        return [entry for entry in self.project.history.log if not entry.is_merge]

    def work_times_in(self, commits: list[LogEntry]) -> list[datetime]:
        """Return the times of those commits that changed work. An empty commit counts."""
        return [
            parse_time(commit.time)
            for commit in commits
            if not commit.revisions or any(self.is_work(revision.path) for revision in commit.revisions)
        ]

    @cached_property
    def work_times(self) -> list[datetime]:
        """The times of all commits that changed work."""
        return self.work_times_in(self.commits)

    def commits_since_added(self, verifier: Verifier) -> list[LogEntry]:
        """Return the commits after the one that made the role the verifier that it is now."""
        added = arrival(self.project, verifier)
        return [entry for entry in self.commits if added is None or entry.commit.age < added.age]

    def period_before_added(self, verifier: Verifier) -> tuple[datetime, datetime]:
        """Return the start and end of the period in which the project existed and the verifier did not.

        Without commits the period is empty.
        """
        if not self.commits:
            return UNKNOWN_TIME, UNKNOWN_TIME
        added = arrival(self.project, verifier, with_verdicts=False)
        times_added = [parse_time(entry.time) for entry in self.commits if entry.commit == added]
        return parse_time(self.commits[-1].time), min([*times_added, self._modified(verifier.path)])

    def _modified(self, path: str) -> datetime:
        seconds = self.project.workspace.modified(path)
        return UNKNOWN_TIME if seconds is None else datetime.fromtimestamp(seconds, UTC)

    @cached_property
    def verdict_times(self) -> dict[str, list[datetime]]:
        """The times of each verifier's verdicts, by the verifier's name."""
        return {verifier.name: self._verdict_times(verifier) for verifier in self.verifiers}

    def _verdict_times(self, verifier: Verifier) -> list[datetime]:
        """Return the times of one verifier's verdicts, in no particular order.

        Each receipt counts as one verdict. A verdict file with no receipt counts once for each commit that wrote
        it, and once more, at its modification time, if it is not committed as it is now.
        """
        receipts = self.receipts.of_role(verifier.name)
        times = [parse_time(receipt.time) for receipt in receipts]
        glob = verifier.verdict.file
        if not glob:
            return times
        with_receipt = {receipt.verdict for receipt in receipts}
        committed: set[str] = set()
        for commit in self.commits:
            written = {each.path for each in commit.revisions if each.after and globs.matches(glob, each.path)}
            times += [parse_time(commit.time)] * len(written - with_receipt)
            committed |= written
        if committed:  # Otherwise the call to git is not needed.
            committed -= set(snapshot.dirty(str(self.root)))
        uncommitted = set(self.project.workspace.matching(glob)) - with_receipt - committed
        return times + [self._modified(path) for path in uncommitted]

    def weeks(self) -> list[Week]:
        """Return the activity of the recent weeks, oldest first."""
        commits = Counter(map(_monday, self.work_times))
        verdicts = Counter(_monday(time) for times in self.verdict_times.values() for time in times)
        mondays = [_monday(self.now - timedelta(weeks=ago)) for ago in reversed(range(_WEEKS_SHOWN))]
        return [Week(monday, commits[monday], verdicts[monday]) for monday in mondays]


def _monday(time: datetime) -> str:
    """Return the ISO date of the Monday of the week that contains `time`."""
    return (time.date() - timedelta(days=time.weekday())).isoformat()
