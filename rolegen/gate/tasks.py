"""Check task files: one that is marked as accepted needs a passing verdict."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from rolegen.core.source import decode
from rolegen.gate import verdict_files
from rolegen.gate.model import Gate
from rolegen.gate.receipts import is_same_text
from rolegen.guard.kernel import globs, status, verdicts
from rolegen.guard.kernel.contents import CHANGED
from rolegen.guard.kernel.receipts import Receipt
from rolegen.spec.model import Role

_MAX_FILES_NAMED = 10


class TaskResult(NamedTuple):
    """One task and one verifier. The field names are keys in the JSON output."""

    task: str
    verifier: str
    verdict: str | None
    condition: str | None
    """Why the task is blocked. None if it has passed."""
    detail: str
    help: str = ""
    signed_off: bool = False


class _Blocked(Exception):
    """Has a result's condition, detail and help as its arguments."""


def verdict_path(role: Role, task: str) -> str | None:
    """Return the path of the role's verdict on a task, or None if the role has no verdict file."""
    return verdicts.path_for(role.verdict_file, task) if role.verdict_file else None


class Tasks:
    """The task files of one gate."""

    def __init__(self, gate: Gate) -> None:
        self.gate, self.spec = gate, gate.spec

    @cached_property
    def all(self) -> list[str]:
        """The files that `gate.tasks` matches, except verdicts and journals."""
        wanted = [*self.spec.gate.tasks, *(f"!{glob}" for glob in (*self.spec.verdict_files, *self.spec.journals))]
        found = {path for glob in self.spec.gate.tasks if glob[0] != "!" for path in self.gate.workspace.matching(glob)}
        return sorted(path for path in found if globs.covers(wanted, path))

    def task_of(self, path: str) -> str:
        """Return the task whose verdict file this is, or else the path itself."""
        tasks = (task for task in self.all if any(verdict_path(role, task) == path for role in self.spec.roles))
        return next(tasks, path)

    def is_accepted(self, task: str) -> bool:
        data = verdict_files.read_bytes(self.gate, task)
        return status.is_accepted(decode(task, data).text) if data else False

    def check(self, named: list[str] | None = None) -> Iterator[TaskResult]:
        """Yield the results of the accepted tasks among `named`, or among all tasks."""
        for task in self.all if named is None else named:
            if self.is_accepted(task):
                must_be_fresh = named is not None or self._is_recent(task)
                yield from (self.check_one(task, role, must_be_fresh) for role in self.gate.verifiers)

    def _is_recent(self, task: str) -> bool:
        """Return whether the work accepted, reopened or reworded the task. Later work must not block an old task."""
        history, versions = self.gate.history, self.gate.versions
        if history.workspace.repository_root is None:
            return True
        data = verdict_files.read_bytes(self.gate, task)
        if not any(is_same_text(data, history.file_at(base, task)) for base in versions.bases):
            return True
        commits = history.commits_of(task, "HEAD", "--not", *versions.bases) if versions.since else []
        return not all(is_same_text(data, history.file_at(commit, task)) for commit in commits)

    def check_one(self, task: str, role: Role, must_be_fresh: bool) -> TaskResult:
        path = verdict_path(role, task)
        try:
            receipt, detail = self._passing_receipt(task, role, path)
            if receipt and must_be_fresh and (changed := self._changed_since(receipt)):
                detail = f"changed since it was checked: {', '.join(changed[:_MAX_FILES_NAMED])}"
                raise _Blocked("stale", detail, f"have `{role.name}` check the work as it is now")
        except _Blocked as blocked:
            return TaskResult(task, role.name, path, *blocked.args)
        if receipt and receipt.role is None:
            detail = f"signed off by a person ({receipt.by or 'unnamed'}): {receipt.reason}"
            return TaskResult(task, role.name, path, None, detail, signed_off=True)
        if receipt and receipt.inferred:
            detail += "; its receipt is inferred"
        if receipt and receipt.outside_zone:
            detail += "; files outside the verifier's zone changed during its run"
        return TaskResult(task, role.name, path, None, detail)

    def _changed_since(self, receipt: Receipt) -> list[str]:
        """Return the checked entries that have changed. A missing ignored file has not, as a clone never has it."""
        gate, contents = self.gate, self.gate.contents_for(receipt)
        recorded = {path: value for path, value in receipt.checked.items() if not gate.contents.is_record(path)}
        contents.preload(recorded)
        changed = [path for path, value in recorded.items() if value != contents.of(path, like=value)]
        missing = [path for path in changed if not gate.workspace.has_entry(path) and recorded[path] != CHANGED]
        ignored = gate.workspace.ignored(path + end for path in missing for end in ("", "/"))
        return [path for path in changed if ignored.isdisjoint((path, f"{path}/"))]

    @cached_property
    def _tasks_per_verdict_path(self) -> Counter[str | None]:
        return Counter(verdict_path(role, task) for role in self.gate.verifiers for task in self.all)

    def _passing_receipt(self, task: str, role: Role, path: str | None) -> tuple[Receipt | None, str]:
        """Return the receipt that passes the task, and a description of it. Raises `_Blocked` if it has not passed."""
        if path is None:
            return self._from_listing(role, task, "a verdict in a reply needs `enforce: true` to be recorded")
        is_shared = self._tasks_per_verdict_path[path] + (task not in self.all) > 1
        if is_shared:
            has_receipt = any(task in receipt.checked for receipt in self.gate.receipts.all)
            if has_receipt or task not in self.listed_in(role, path):
                return self._from_listing(role, task, f"other tasks share {path}, so the verdict must list this one")
        return self._from_file(role, path)

    def listed_in(self, role: Role, path: str) -> list[str]:
        """Return the paths that a verdict file lists. If an entry is unclear, there are none."""
        verdict = verdict_files.parse(role, verdict_files.read_bytes(self.gate, path))
        listed = verdict_files.listed_in(self.gate, verdict, path)
        return [] if listed.unclear else listed.paths

    def _from_file(self, role: Role, path: str) -> tuple[Receipt | None, str]:
        assert role.verdict
        gate, again = self.gate, f"call `{role.name}`"
        data = verdict_files.read_bytes(gate, path)
        if data is None:
            if sign_off := gate.receipts.sign_off(path, None):
                return sign_off, ""
            raise _Blocked("missing", f"there is no verdict at {path}", f"{again}, or change the task's status back")

        receipt, own = gate.receipts.matching(role.name, path, data), gate.receipts.latest(role.name, path)
        verdict = verdict_files.parse(role, data)
        value = verdict.value or verdict.failing_value
        if receipt and receipt.role:  # a formatter may have joined the verdict's lines
            value = receipt.value
        elif receipt and own and not own.passed:  # a sign-off does not override a FAIL, even an edited one
            value = own.value
        if value is None:
            expected = verdicts.describe_first_line(role.verdict.form)
            raise _Blocked("malformed", f"the first line of {path} is not {expected}", again)
        if value not in role.verdict.passing:
            raise _Blocked("failed", f"`{role.name}` wrote {value} in {path}", f"fix the work, and {again} again")

        checked = receipt.checked if receipt else {each: gate.contents.of(each) for each in self.listed_in(role, path)}
        if not any(checked.values()):
            detail = f"{path} lists no path of this project under `checked:`, or has an entry that is not a path"
            raise _Blocked("nothing-checked", detail, again)
        if receipt:
            return receipt, f"{value} in {path}"

        hint = f"{again}, or sign it off yourself with `rolegen gate accept`"
        if own:
            raise _Blocked("altered", f"{path} differs from what `{role.name}` last wrote, by its receipt", hint)
        if self.spec.needs_receipts:
            raise _Blocked("unproven", f"no receipt shows that `{role.name}` wrote {path}", hint)
        detail = f"{value} in {path}; with no receipt, its author is unproven"
        if then := verdict_files.contents_when_committed(gate, path):
            return Receipt(role.name, True, {entry: then.of(entry) for entry in checked}), detail
        return None, f"{detail} and its age unknown"

    def _from_listing(self, role: Role, task: str, why: str) -> tuple[Receipt | None, str]:
        receipts = self.gate.receipts
        own = [receipt for receipt in receipts.of_role(role.name) if task in receipt.checked]
        sign_offs = [receipt for receipt in receipts.all if receipt.role is None and receipt.task == task]
        has_failed = own and not own[-1].passed  # a sign-off does not override that
        last = own[-1] if has_failed else max(own + sign_offs, key=lambda receipt: receipt.time, default=None)
        if last is None:
            hint = f"call `{role.name}` with the task's path; {why}"
            raise _Blocked("missing", f"no receipt shows a verdict of `{role.name}` that covers this task", hint)
        detail = f"`{role.name}` {'wrote' if last.verdict else 'replied'} {last.value}"
        if not last.passed:
            raise _Blocked("failed", detail, "fix the work, and call it again")
        return last, detail
