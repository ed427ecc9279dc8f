"""Check task files: one that is marked as accepted needs a passing verdict."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from rolegen.core.cache import cached
from rolegen.core.source import decode
from rolegen.gate.branch import Branch, counterpart
from rolegen.gate.commits import Commits
from rolegen.gate.merged import Merged
from rolegen.gate.model import parse_verdict
from rolegen.gate.receipts import is_by, is_same_text, unreplaced
from rolegen.gate.results import TaskResult, describe_pass, passed_by
from rolegen.guard.kernel import globs, status, verdicts, work
from rolegen.guard.kernel.contents import TASK, Entries
from rolegen.guard.kernel.judge import Answer, Judge, Question
from rolegen.guard.kernel.receipts import CHANGED, Receipt
from rolegen.spec.model import Role

_MAX_FILES_NAMED = 10


class _Blocked(Exception):
    """Has a result's condition, detail and help as its arguments."""


class _Case(NamedTuple):
    """One task and one verifier. `commits` has the receipts to look at."""

    task: str
    role: Role
    commits: Commits


def verdict_path(role: Role, task: str) -> str | None:
    """Return the path of the role's verdict on a task, or None if the role has no verdict file."""
    return verdicts.path_for(role.verdict_file, task) if role.verdict_file else None


class Tasks:
    """The task files of one gate. `merged` is its history, if that has been read already."""

    def __init__(self, branch: Branch, merged: Merged | None = None) -> None:
        self.branch, self.gate, self.spec = branch, branch.gate, branch.gate.spec
        self._merged = merged
        self._answers: dict[str, dict[str, Answer]] = {}

    @cached_property
    def all(self) -> list[str]:
        """The files that `gate.tasks` matches, except verdicts and journals."""
        wanted = [*self.spec.gate.tasks, *(f"!{glob}" for glob in (*self.spec.verdict_files, *self.spec.journals))]
        found = {path for glob in self.spec.gate.tasks if glob[0] != "!" for path in self.gate.workspace.matching(glob)}
        tasks = sorted(path for path in found if globs.covers(wanted, path))
        self.gate.tree.preload(tasks)
        self.gate.tree.preload_texts(
            [*tasks, *(verdict_path(role, task) or "" for role in self.spec.roles for task in tasks)]
        )
        return tasks

    @cached_property
    def by_verdict(self) -> dict[str | None, list[str]]:
        """The tasks that each verdict file is named after."""
        found: dict[str | None, list[str]] = {}
        for role in self.spec.roles:
            for task in self.all if role.verdict_file else ():
                found.setdefault(verdict_path(role, task), []).append(task)
        return found

    @property
    def merged(self) -> Merged:
        self._merged = self._merged or Merged(self.gate)
        return self._merged

    def is_accepted(self, task: str) -> bool:
        data = self.gate.read(task)
        return status.is_accepted(decode(task, data).text) if data else False

    def check(self, named: list[str] | None = None) -> Iterator[TaskResult]:
        """Yield the results of the accepted tasks among `named`, or among all tasks.

        A task that was accepted before this work is not stale, and is held to the spec of its time. It never blocks a
        branch or a commit.
        """
        judges_only_new_work = self.gate.versions.since or self.gate.versions.staged
        for task in filter(self.is_accepted, self.all if named is None else named):
            is_recent = self._is_recent(task)
            for role in self.gate.verifiers:
                result = self.check_one(task, role, is_recent or named is not None)
                if result.condition and not is_recent:
                    if judges_only_new_work and named is None:
                        continue
                    result = self._result(_Case(task, role, self.merged.commits), named is not None)
                if not result.condition or self._was_required(task, role, is_recent):
                    yield result

    def _was_required(self, task: str, role: Role, is_recent: bool) -> bool:
        """Return whether the spec asked for the verifier's pass when the task got its text."""
        if is_recent:
            revisions = self.branch.commits.revisions.get(task)
            if not revisions or (self.gate.base and counterpart(self.gate.base, role)):
                return True
            spec = self.branch.commits.spec_in(revisions[-1][0].id)
        else:
            spec = self.merged.spec_for_task(task)
        return spec is not None and globs.covers(spec.gate.tasks, task) and counterpart(spec, role) is not None

    def _is_recent(self, task: str) -> bool:
        """Return whether the work accepted, reopened or reworded the task, or wrote a verdict on it."""
        gate, revisions = self.gate, self.branch.commits.revisions
        verdict_files = [path for role in gate.verifiers if (path := verdict_path(role, task)) in revisions]
        if self.branch.changed([path for path in verdict_files if path in gate.tree.files]):
            return not all(map(self._is_only_formatted, verdict_files)) or self._is_reworded(task)
        return self._is_reworded(task)

    def _is_only_formatted(self, path: str) -> bool:
        return any(
            is_same_text(self.gate.read(path), self._base_texts[base.version(path)]) for base in self.branch.base_trees
        )

    @cached_property
    def _base_texts(self) -> dict[str, bytes]:
        changed = [path for path in (*self.all, *self.by_verdict) if path in self.branch.commits.revisions]
        return self.gate.texts(["", *(base.version(path or "") for base in self.branch.base_trees for path in changed)])

    def _is_reworded(self, task: str) -> bool:
        commits = self.branch.commits
        if task not in commits.revisions:
            return task not in self.gate.tree.files or task not in self.all
        own = [after for commit, _, after in commits.revisions[task] if commit.id and len(commit.parents) < 2]
        data = self.gate.read(task)
        return not self._is_only_formatted(task) or not all(
            is_same_text(data, commits.task_texts[each]) for each in own
        )

    def check_one(self, task: str, role: Role, must_be_fresh: bool, extra: Receipt | None = None) -> TaskResult:
        """`extra` is a sign-off that is not written yet."""
        return self._result(_Case(task, role, self.branch.commits), must_be_fresh, extra)

    def _result(self, case: _Case, must_be_fresh: bool, extra: Receipt | None = None) -> TaskResult:
        task, role, path = case.task, case.role, verdict_path(case.role, case.task)
        try:
            passes = self._passes(case, extra)
        except _Blocked as blocked:
            return TaskResult(task, role.name, path, *blocked.args)
        changed: list[str] = []
        for receipt in passes:
            changed = self._changed_since(receipt, case) if must_be_fresh else []
            if not changed:
                detail = describe_pass([receipt], role.name)
                return TaskResult(
                    task, role.name, path, None, detail, signed_off=receipt.role is None, passed_by=passed_by([receipt])
                )
        detail = f"changed since it was checked: {', '.join(changed[:_MAX_FILES_NAMED])}"
        return TaskResult(task, role.name, path, "stale", detail, f"have `{role.name}` check the work as it is now")

    # The verdicts on a task

    def own_file(self, task: str, role: Role) -> str | None:
        """Return the verdict file that is about this task alone. Any other verdict must list the task."""
        path = verdict_path(role, task)
        return path if path and self.by_verdict.get(path, [task]) == [task] else None

    def receipts_on(self, task: str, role: Role, commits: Commits) -> list[Receipt]:
        """Return the verifier's receipts and the sign-offs on a task."""
        path = self.own_file(task, role)
        found = commits.receipts.on_verdict(path) if path else commits.receipts.listing(task)
        return [each for each in found if is_by(each, role, self.spec) or (not each.role and each.task == task)]

    def _passes(self, case: _Case, extra: Receipt | None) -> list[Receipt]:
        """Return the verdicts and sign-offs that pass the task. Raises `_Blocked` if none does, or a FAIL stands."""
        task, role, commits = case
        again, path = f"call `{role.name}`", self.own_file(task, role)
        known = unreplaced([*self.receipts_on(task, role, commits), *filter(None, [extra])])
        if not known and not path and task in self.listed_in(role, verdict_path(role, task)):
            path = verdict_path(role, task)
        data = self.gate.read(path) if path else None
        current = known
        if path:
            was_pruned = commits.receipts.pruned.__contains__ if data is None else lambda name: False
            current = [each for each in known if was_pruned(each.name) or commits.receipts.records(each, path, data)]

        if failed := next((each for each in known if not each.passed), None):
            if path and data and not any(each.role for each in current) and parse_verdict(role, data).passed:
                raise _Blocked("altered", f"{path} differs from what `{role.name}` last wrote, by its receipt", again)
            said = f"wrote {failed.value} in {failed.verdict}" if failed.verdict else f"replied {failed.value}"
            raise _Blocked("failed", f"`{role.name}` {said}", f"fix the work, and {again} again")
        is_unrecorded = data and not any(each.role or each.replaces for each in current)
        if is_unrecorded and (value := parse_verdict(role, data).failing_value):
            raise _Blocked("failed", f"`{role.name}` wrote {value} in {path}", f"fix the work, and {again} again")
        assert role.verdict
        passes = [each for each in current if each.checked and (each.value or "") in ("", *role.verdict.passing)]
        passes += [each for each in self.branch.approvals if task in each.checked]
        if passes:
            return sorted(passes, key=lambda each: each.role is None)
        if path and data is not None:
            return [self._without_receipt(case, path, data, has_receipt=any(each.role for each in known))]
        if path:
            raise _Blocked("missing", f"there is no verdict at {path}", f"{again}, or change the task's status back")
        why = "a verdict in a reply needs `enforce: true` to be recorded"
        if role.verdict_file:
            why = f"other tasks share {verdict_path(role, task)}, so the verdict must list this one"
        detail = f"no receipt shows a verdict of `{role.name}` that covers this task"
        raise _Blocked("missing", detail, f"{again} with the task's path; {why}")

    def _without_receipt(self, case: _Case, path: str, data: bytes, has_receipt: bool) -> Receipt:
        """Return a stand-in for a verdict file that no receipt passes. Raises `_Blocked` unless it counts as it is."""
        role, again = case.role, f"call `{case.role.name}`"
        assert role.verdict
        verdict = parse_verdict(role, data)
        if verdict.value is None:
            expected = verdicts.describe_first_line(role.verdict.form)
            raise _Blocked("malformed", f"the first line of {path} is not {expected}", again)
        if verdict.mismatches and not (has_receipt and not case.commits.receipts.matching(path, data)):
            raise _Blocked("malformed", f"{path} says {verdict.value}, but lists mismatches", again)
        if self.gate.listed_in(verdict, path).is_vague:
            detail = f"{path} lists no path of this project under `checked:`, or has an entry that is not a path"
            raise _Blocked("nothing-checked", detail, again)
        hint = f"{again}, or sign it off yourself with `rolegen gate accept`"
        if has_receipt:
            raise _Blocked("altered", f"{path} differs from what `{role.name}` last wrote, by its receipt", hint)
        if self.spec.needs_receipts:
            raise _Blocked("unproven", f"no receipt shows that `{role.name}` wrote {path}", hint)
        return Receipt(role.name, True, {}, value=verdict.value, verdict=path)

    def listed_in(self, role: Role, path: str | None) -> list[str]:
        """Return the paths that a verdict file lists. If an entry is unclear, there are none."""
        listed = self.gate.listed_in(parse_verdict(role, self.gate.read(path)), path) if path else None
        return listed.paths if listed and not listed.unclear else []

    # Whether a verdict still holds

    def _changed_since(self, receipt: Receipt, case: _Case) -> list[str]:
        """Return the entries of a verdict that have changed since, in a way that the verifier has not passed either."""
        gate, contents = self.gate, self.gate.contents_for(receipt)
        if not receipt.name and receipt.role:
            receipt = self._stand_in(receipt.verdict) or receipt
        recorded = {path: value for path, value in receipt.checked.items() if not gate.contents.is_record(path)}
        if receipt.kind == "approval":
            recorded = {case.task: recorded[case.task]}
        contents.preload(recorded)
        changed = [path for path, value in recorded.items() if value != contents.of(path, like=value)]
        # For earlier releases: they recorded ignored files too, which a clone never has.
        missing = [path for path in changed if receipt.version < 4 and not gate.workspace.has_entry(path)]
        ignored = gate.workspace.ignored(
            path + end for path in missing if recorded[path] != CHANGED for end in ("", "/")
        )
        changed = [path for path in changed if ignored.isdisjoint((path, f"{path}/"))]
        return [entry for entry in changed if not self._has_passed_since(receipt, entry, case)]

    def _stand_in(self, path: str | None) -> Receipt | None:
        """Return the stand-in that says how the files were in the commit that brought a verdict."""
        commits = self.branch.commits if path in self.branch.commits.revisions else self.merged.commits
        return commits.latest_stand_ins.get(path)

    def _has_passed_since(self, receipt: Receipt, entry: str, case: _Case) -> bool:
        """Return whether an entry differs only by changes that have passed, or that came with the base."""
        recorded = receipt.checked[entry] or ""
        if recorded.startswith(TASK):
            return entry != case.task and self.gate.tree.version(entry) != ""
        branch = self.topic_branch
        if branch is None or branch.is_merged(receipt):
            return self._has_passed_from(recorded, entry, case)
        if recorded == CHANGED and receipt.time:
            return False
        inside = Entries([entry]).containing
        own = [path for path in receipt.changes if inside(path)] if entry not in receipt.changes else [entry]
        for path in set(own).difference(branch.changed(own)):  # the work was undone, which must have passed too
            if not self._has_passed_from(receipt.changes[path].after, path, case):
                return False
        return not any(answer.condition for answer in self._answers_in(branch, case.role, entry))

    def _has_passed_from(self, version: str, path: str, case: _Case) -> bool:
        def counts(receipt: Receipt) -> bool:
            return receipt.role is None or is_by(receipt, case.role, self.spec)

        question = Question(path, [version], self.gate.tree.version(path), counts)
        return self._judge(case.commits).answer(question).condition is None

    @cached
    def _judge(self, commits: Commits) -> Judge:
        return Judge(self.gate.tree, commits.receipts.all)

    @cached
    def _answers_in(self, branch: Branch, role: Role, entry: str) -> list[Answer]:
        """Return the answers for the files in an entry that the branch has changed."""
        if role.name not in self._answers:
            changed = self.gate.tree.changes_from(branch.base_trees[0], self.gate.contents.is_work)
            self._answers[role.name] = branch.answers(branch.changed(changed), role)
        answers = self._answers[role.name]
        if not self.gate.contents.is_group(entry):
            return [answers[entry]] if entry in answers else []
        return [answers[path] for path in filter(self.gate.contents.index([entry]).containing, answers)]

    @cached_property
    def topic_branch(self) -> Branch | None:
        """The work since `--since`, or else since the branch left a main branch. None if there is no such branch."""
        if self.gate.versions.since:
            return self.branch
        base = work.branch_base(str(self.gate.root)) if self.gate.heads else None
        return Branch(self.gate, [base]) if base else None
