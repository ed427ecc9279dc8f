"""Decide whether a change has passed. The guard, `gate check` and the audit all decide it here.

Each passing receipt leads from one version of a file to another. A change has passed if such steps lead all the way
from the version in the base to the current one, and no FAIL on the current one is still unanswered.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator
from typing import NamedTuple

from .edits import Edits
from .receipts import ANY, OWN, Change, Receipt, hidden_name
from .trees import Tree

_MAX_SQUASHED = 12
MAX_HISTORY = 30
"""How many of a file's versions `Question.history` should have."""


class Merge(NamedTuple):
    """The versions of a file in the two parents of a merge, and in the commit where they split."""

    base: str
    ours: str
    theirs: str


class Question(NamedTuple):
    """Whether the change of one file, from one of `starts` to `goal`, has passed."""

    path: str
    starts: Collection[str]
    goal: str
    counts: Callable[[Receipt], bool]
    """Whether a receipt has a say."""
    versions: Collection[str] = ()
    """Other versions that the file had on the way."""
    merges: Callable[[str, str], Iterable[Merge]] = lambda path, version: ()
    """Returns the merges that made a version of the file."""
    history: Callable[[], Collection[str]] = tuple
    """Returns the latest versions that the file had up to the start."""


class Answer(NamedTuple):
    condition: str | None
    """`missing`, `stale` or `failed`. None if the change has passed."""
    receipts: list[Receipt]
    """Those that pass the change, fail it, or judged another one."""


class Judge:
    """`tree` has the current files."""

    def __init__(self, tree: Tree, receipts: Iterable[Receipt]) -> None:
        self.tree, self.edits = tree, Edits(tree)
        self._on_file: dict[str, list[Receipt]] = defaultdict(list)
        self._on_version: dict[tuple[str, str], list[tuple[Receipt, str]]] = defaultdict(list)
        self._on_edit: dict[int, list[tuple[Receipt, str, str]]] = defaultdict(list)
        self._replacing: dict[str, list[Receipt]] = defaultdict(list)
        self._edited: dict[bool, set[str]] = {True: set(), False: set()}
        """The files that have a fingerprint in a pass, and those that have one in a FAIL."""
        for receipt in sorted(receipts, key=lambda receipt: receipt.role is None):  # a verifier's word comes first
            for name in receipt.replaces:
                self._replacing[name].append(receipt)
            for name, change in receipt.changes.items():
                self._on_file[name].append(receipt)
                self._on_version[name, change.after].append((receipt, name))
                for before, fingerprint in change.before.items():
                    if fingerprint is not None and (receipt.passed or fingerprint == change.fingerprint):
                        self._on_edit[fingerprint].append((receipt, name, before))
                        self._edited[receipt.passed].add(name)
        self._has_hidden_names = any(name.startswith("untracked:") for name in self._on_file)
        self._moved = {name for names in self._edited.values() for name in names if name not in tree.files}
        """An edit of one of these may have followed its file to a new name."""
        self._has_moved = {passed: not self._moved.isdisjoint(names) for passed, names in self._edited.items()}

    def preload(self, changes: Iterable[tuple[str, str, str]]) -> None:
        """Prepare for many questions. Each change is a path, a start and a goal."""
        self.edits.preload(
            (path, version)
            for path, start, goal in changes
            if self._may_be_rebased(path, False) or (self._may_be_rebased(path, True) and not self._exact(path, goal))
            for version in (start, goal)
        )

    def answer(self, question: Question) -> Answer:
        failed, overrides = self.fails(question)
        if failed:
            return Answer("failed", failed)
        if routes := self.routes(question):
            return Answer(None, overrides + next(iter(routes.values())))
        others = [each for name in self._names(question.path) for each in self._on_file.get(name, ())]
        others = [each for each in others if not each.kind and question.counts(each)]
        return Answer("stale" if others else "missing", others)

    def fails(self, question: Question) -> tuple[list[Receipt], list[Receipt]]:
        """Return the FAILs that stand on the goal, and the sign-offs that overrule others."""
        path = question.path
        found = [each for each in self._exact(path, question.goal) if not each[0].passed and question.counts(each[0])]
        whole = question._replace(versions=())
        found += [(receipt, name) for _, receipt, name in self._rebased(whole, question.goal, passed=False)]
        standing, overrides = [], []
        for fail, name in found:
            if answers := self.answers(fail, name, path):
                overrides += answers[:1] if answers[0].role is None else []
            else:
                standing.append(fail)
        return standing, overrides

    def answers(self, fail: Receipt, name: str, path: str) -> list[Receipt]:
        """Return the receipts that replace a FAIL, and judge the change that it has under `name`."""
        change = fail.changes[name]
        replacing = self._replacing.get(fail.name, ())
        return [each for each in replacing if change.is_same(each.change_of(path) or each.changes.get(name))]

    def routes(self, question: Question, also_from: Container[str] = ()) -> dict[str, list[Receipt]]:
        """Return the starts from which the goal has passed, each with the receipts on the way.

        `also_from` are further starts, from which only a change that was not rebased is found.
        """

        def is_start(version: str) -> bool:
            return version in question.starts or version in also_from

        for is_thorough in (False, True):
            found: dict[str, list[Receipt]] = {question.goal: []}
            todo = [] if is_start(question.goal) else [question.goal]
            for version in todo:
                for before, receipts in self._steps(question, version, found, is_thorough):
                    found[before] = found[version] + receipts
                    todo += [] if is_start(before) else [before]
            if reached := {start: receipts for start, receipts in found.items() if is_start(start)}:
                return reached
        return {}

    def adds_up(self, question: Question) -> list[Receipt]:
        """Return passes whose edits together are the change from the first start, as in a squash of several branches.

        The versions in between are gone, so only the fingerprints can tell.
        """
        path, start = question.path, next(iter(question.starts))
        passes = (each for each in self._on_file.get(path, ()) if each.passed and question.counts(each))
        edits = {edit: each for each in passes if (edit := each.changes[path].fingerprint) is not None}
        if not 1 < len(edits) <= _MAX_SQUASHED:
            return []
        sums: dict[int | None, list[Receipt]] = {0: []}
        for edit, receipt in edits.items():
            sums.update({(total or 0) + edit: [*parts, receipt] for total, parts in sums.items()})
        self.edits.preload((path, version) for version in (start, question.goal))
        found = sums.get(self.edits.fingerprint(start, question.goal), [])
        return found if len(found) > 1 else []

    def _steps(
        self, question: Question, version: str, known: Collection[str], is_thorough: bool
    ) -> Iterator[tuple[str, list[Receipt]]]:
        """Yield each new version from which `version` has passed. Only a thorough search reads files."""
        for receipt, name in self._exact(question.path, version):
            befores = receipt.changes[name].before
            new = [each for each in (question.starts if ANY in befores else befores) if each not in known]
            if new and receipt.passed and question.counts(receipt):
                for before in new:
                    is_unjudged = receipt.kind and before not in question.starts  # a bot's commit answers no FAIL
                    if not (is_unjudged and self.fails(question._replace(goal=before))[0]):
                        yield before, [receipt]
        if not is_thorough:
            return
        for before, receipt, _ in self._rebased(question, version, passed=True, but=known):
            yield before, [receipt]
        for merge in question.merges(question.path, version):
            for ours, theirs in ((merge.ours, merge.theirs), (merge.theirs, merge.ours)):
                if ours not in known and self.edits.is_clean_merge(question.path, *merge, version):
                    side = question._replace(starts=(merge.base,), goal=theirs, merges=_without(question, version))
                    if routes := {theirs: []} if theirs in question.starts else self.routes(side):
                        yield ours, next(iter(routes.values()))

    def _rebased(
        self, question: Question, after: str, passed: bool, but: Collection[str] = ()
    ) -> Iterator[tuple[str, Receipt, str]]:
        """Yield each version from which a judged edit leads to `after`, with the receipt and its name for the file."""
        path = question.path
        if not after or not self._may_be_rebased(path, passed):
            return
        versions = dict.fromkeys((*question.starts, *question.versions))
        self.edits.preload((path, version) for version in (after, *versions))
        for before in versions:
            fingerprint = self.edits.fingerprint(before, after) if before != after else None
            for receipt, name, judged in () if fingerprint is None else self._on_edit.get(fingerprint, ()):
                is_candidate = before not in but and receipt.passed == passed and (name == path or name in self._moved)
                change = receipt.changes[name]
                if not (is_candidate and question.counts(receipt)):
                    continue
                is_whole = judged == next(iter(change.before))
                is_enough = is_whole or (before in question.starts and self._has_first_part(question, change, judged))
                if is_enough and self.edits.is_rebased((judged, change.after), before, after):
                    yield before, receipt, name

    def _has_first_part(self, question: Question, change: Change, middle: str) -> bool:
        """Return whether the base has a judged change up to the version `middle`, as under a stacked branch.

        Otherwise the rest of the change is not enough, because the branch may have dropped its first commits.
        """
        history, whole, rest = question.history(), change.fingerprint, change.before[middle]
        if middle in history or whole is None or rest is None:
            return middle in history
        self.edits.preload((question.path, version) for version in history)
        return any(self.edits.fingerprint(old, new) == whole - rest for old in history for new in history)

    def _may_be_rebased(self, path: str, passed: bool) -> bool:
        return path in self._edited[passed] or self._has_moved[passed]

    def _names(self, path: str) -> tuple[str, ...]:
        return (path, hidden_name(path)) if self._has_hidden_names else (path,)

    def _exact(self, path: str, version: str) -> list[tuple[Receipt, str]]:
        return [each for name in self._names(path) for each in self._on_version.get((name, version), ())]


def _without(question: Question, made: str) -> Callable[[str, str], Iterable[Merge]]:
    """Return the question's `merges` without those that made one version, so that a search cannot go in a circle."""
    return lambda path, version: () if version == made else question.merges(path, version)


def is_own_change(answer: Answer, path: str) -> bool:
    """Return whether a file has not passed because the verifier may have changed it."""
    return any((change := each.change_of(path)) and change.after == OWN for each in answer.receipts)
