"""Judge the work that is already merged. Each merged change is held to the spec that was in force before it."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

from rolegen.gate.commits import Commits, as_receipt, is_exempt
from rolegen.gate.model import Gate, needs_pass
from rolegen.gate.moves import with_moves
from rolegen.gate.receipts import is_by, is_same_text, path_of
from rolegen.guard.kernel import receipts
from rolegen.guard.kernel.git import git_text
from rolegen.guard.kernel.judge import MAX_HISTORY, Answer, Judge, Question
from rolegen.guard.kernel.receipts import Receipt
from rolegen.guard.kernel.work import Changes, Commit, read_log
from rolegen.spec.model import SPEC_NAMES, Role, Spec

# A rebased verdict is looked for across at most this many of a file's unverified changes in a row.
_MAX_GAPS = 50


class Step(NamedTuple):
    """A merged change: a commit on the line of first parents."""

    commit: Commit
    brought: list[Commit]
    """The commits that it brings, including itself."""
    spec: Spec | None


class Outcome(NamedTuple):
    """What became of all the merged changes of one file, for one verifier."""

    verifier: str
    answer: Answer
    may_be_approved: bool
    """Whether a review, which leaves no receipt, may have passed each change that has none."""


class Merged:
    """The history since the commit `since`, or else since the project got its spec. `known` is as for `read_log`."""

    def __init__(self, gate: Gate, since: str | None = None, known: dict[str, Changes] | None = None) -> None:
        self.gate, self.since = gate, since
        log = git_text(gate.root, "log", "--first-parent", "--format=%H", "--", *SPEC_NAMES) if not since else None
        self.start = since or next(reversed((log or "").split()), None)
        excluded = since or f"{self.start}^@"
        self.commits = Commits(
            gate, read_log(str(gate.root), "HEAD", "--not", excluded, known=known) if self.start else []
        )

    @cached_property
    def steps(self) -> list[Step]:
        """Oldest first. The last is the uncommitted changes."""
        remaining = {commit.id: commit for commit in self.commits.all}
        line = [remaining[""]]
        while line[-1].parents and line[-1].parents[0] in remaining:
            line.append(remaining[line[-1].parents[0]])
        steps = []
        for commit in reversed(line):
            brought = [remaining.pop(commit.id)]
            for each in brought:
                brought += [remaining.pop(parent) for parent in each.parents if parent in remaining]
            spec = self.commits.spec_in(commit.parents[0]) if commit.parents and commit.id else None
            steps.append(Step(commit, brought, spec or (self.gate.spec if self.since or not commit.id else None)))
        return steps

    @cached_property
    def _step_of(self) -> dict[str, int]:
        return {commit.id: index for index, step in enumerate(self.steps) for commit in step.brought}

    @cached_property
    def changed_files(self) -> dict[str, list[int]]:
        """The steps that changed each file, for the files that were covered at one of those steps."""
        found: dict[str, list[int]] = {}
        covered = set()
        for index, step in enumerate(self.steps):
            for path in step.commit.changes:
                found.setdefault(path, []).append(index)
                if path not in covered and step.spec and needs_pass(step.spec, path):
                    covered.add(path)
        return {path: found[path] for path in sorted(covered)}

    def outcomes(self, paths: Iterable[str]) -> dict[str, list[Outcome]]:
        """Return the outcomes for those of `paths` that have changed."""
        wanted = {path: self.changed_files[path] for path in paths if path in self.changed_files}
        if not wanted:
            return {}
        judged = with_moves(self.gate.tree, self.commits.verdicts(wanted), (step.commit.changes for step in self.steps))
        judge = Judge(self.gate.tree, [*judged, *self._exemptions])
        changes = ((path, self.steps[index].commit.changes[path]) for path in wanted for index in wanted[path])
        judge.preload((path, *versions) for path, versions in changes)
        return {path: list(self._outcomes(judge, path, indexes)) for path, indexes in wanted.items()}

    @cached_property
    def _exemptions(self) -> list[Receipt]:
        exempt = (commit for step in self.steps for commit in step.brought if is_exempt(commit, step.spec))
        return [as_receipt(commit, "exemption", commit.changes) for commit in exempt]

    @cached_property
    def _arrivals(self) -> dict[str, int]:
        """The step that brought each receipt, by name. One that git does not have belongs to the last."""
        last = len(self.steps) - 1
        found = {}
        for receipt in self.commits.receipts.all:
            path = path_of(receipt)
            commit, before, _ = self.commits.revisions.get(path, [(None, path in self.gate.tree.files, "")])[0]
            found[receipt.name] = -1 if before else self._step_of[commit.id] if commit else last
        found |= {receipt.name: self._step_of[commit.id] for commit, receipt in self.commits.stand_ins}
        return found | {each.name: self._step_of[each.name.split()[1]] for each in self._exemptions}

    def _outcomes(self, judge: Judge, path: str, indexes: list[int]) -> Iterator[Outcome]:
        specs = {id(spec): spec for index in indexes if (spec := self.steps[index].spec)}
        required = {key: spec.required_verifiers for key, spec in specs.items() if needs_pass(spec, path)}
        verifiers = {role.name: (role, specs[key]) for key, roles in required.items() for role in roles}
        inner: dict[int, set[str]] = {}
        for commit, *versions in self.commits.revisions[path]:
            inner.setdefault(self._step_of[commit.id], set()).update(versions)
        for name, (role, spec) in verifiers.items():
            keys = {key for key, roles in required.items() if any(each.name == name for each in roles)}
            needed = {index for index in indexes if id(self.steps[index].spec) in keys}
            yield self._outcome(judge, path, {index: inner[index] for index in indexes}, needed, role, spec)

    def _outcome(
        self, judge: Judge, path: str, versions: dict[int, set[str]], needed: set[int], role: Role, spec: Spec
    ) -> Outcome:
        """Follow a file through the steps that changed it. `needed` are those that needed the verifier's pass.

        A change that has not passed leaves a gap. It closes when a later verdict reaches back to before it, as one does
        on a branch of several commits, or when the change is undone.
        """
        gaps: dict[str, int] = {}
        """The step of each gap, by the version that it starts from."""
        last_pass, used = 0, list[Receipt]()
        history = deque[str](maxlen=MAX_HISTORY)
        for index, inner in versions.items():
            before, after = self.steps[index].commit.changes[path]
            history.append(before)
            counts = partial(self._counts, role, spec, last_pass)
            nearest = [before, *islice(reversed(gaps), _MAX_GAPS)]
            question = Question(path, nearest, after, counts, sorted(inner), self.commits.merges, history.copy)
            routes = judge.routes(question, also_from=gaps) if gaps or index in needed else {}
            if not routes and index in needed and index in self._steps_with_receipts:
                own = partial(self._counts, role, spec, index, until=index)
                routes = {before: found} if (found := judge.adds_up(question._replace(counts=own))) else {}
            if routes:
                first = min(gaps.get(start, index) for start in routes)
                while gaps and next(reversed(gaps.values())) >= first:
                    gaps.popitem()
                if gaps and next(iter(gaps.values())) <= self._last_earlier_receipt:
                    gaps = {version: step for version, step in gaps.items() if step > self._last_earlier_receipt}
                last_pass, used = index, next(iter(routes.values())) or used
            elif index in needed:
                gaps.setdefault(before, index)
        failed, overrides = judge.fails(question) if index in needed else ([], [])
        answer = Answer("failed", failed) if failed else Answer("missing" if gaps else None, overrides + used)
        specs = (self.steps[step].spec for step in gaps.values() if self.steps[step].commit.id)
        approvable = sum(bool(each and each.gate.approvals) for each in specs)
        return Outcome(role.name, answer, answer.condition == "missing" and approvable == len(gaps))

    def _counts(self, role: Role, spec: Spec, first: int, receipt: Receipt, until: float = math.inf) -> bool:
        """Only the receipts of the steps from `first` count: one from before the file's last pass is used up."""
        return first <= self._arrivals[receipt.name] <= until and (receipt.role is None or is_by(receipt, role, spec))

    @cached_property
    def _steps_with_receipts(self) -> set[int]:
        return set(self._arrivals.values())

    @cached_property
    def _last_earlier_receipt(self) -> int:
        """For earlier releases: their receipts show only a file's latest content. So a later pass closes their gaps."""
        earlier = (each for each in self.commits.receipts.all if each.version < receipts.VERSION)
        return max((self._arrivals[each.name] for each in earlier), default=-1)

    def spec_for_task(self, task: str) -> Spec | None:
        """Return the spec of the step that gave a task its current text. None if the task is older than the gate."""
        texts = self.commits.task_texts
        for commit, before, after in reversed(self.commits.revisions.get(task, [])):
            is_step = self.steps[self._step_of[commit.id]].commit is commit
            if is_step and commit.id and not is_same_text(texts[before], texts[after]):
                return self.commits.spec_in(commit.id)
        return None if self.start else self.gate.spec
