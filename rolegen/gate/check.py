"""`gate check` on tasks: a status of accepted stands only on a verdict that can be trusted."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from rolegen.core.findings import refusal
from rolegen.gate import tasks
from rolegen.gate.proof import Freshness, Receipts, is_same_text, read_text
from rolegen.project.history import History
from rolegen.runtime.kernel import checked, files, verdicts
from rolegen.runtime.kernel.git import git_text
from rolegen.runtime.kernel.receipts import Receipt
from rolegen.spec.model import Role, Spec


class Ruling(NamedTuple):
    """One task against one verifier. `condition` names what failed, and is None if the gate is open."""

    task: str
    verifier: str
    verdict: str | None
    condition: str | None
    detail: str
    help: str = ""
    signed_off: bool = False


class _Closed(Exception):
    """Carries a ruling's condition, detail and help."""


def _base(spec: Spec, since: str) -> str:
    """Where this line of work left `since`, which may have moved on."""
    commit = git_text(spec.root, "rev-parse", "--verify", "-q", "--end-of-options", f"{since}^{{commit}}")
    if not commit:
        raise refusal(f"git cannot find the commit `{since}`", "in CI, fetch the history (`fetch-depth: 0`)")
    return git_text(spec.root, "merge-base", commit, "HEAD") or commit


class Gate:
    def __init__(self, spec: Spec, since: str | None = None) -> None:
        self.spec, self.root = spec, spec.root
        self.history = History(spec.workspace)
        self.book, self.freshness = Receipts(self.history), Freshness(spec, self.history)
        self.since = None if since is None else _base(spec, since)

    @cached_property
    def _tasks(self) -> list[str]:
        return tasks.all_tasks(self.spec)

    @cached_property
    def _claims(self) -> Counter[str | None]:
        """How many tasks each verdict's path stands for."""
        verifiers = tasks.required_verifiers(self.spec)
        return Counter(tasks.verdict_path(role, task) for role in verifiers for task in self._tasks)

    def rulings(self, named: list[str] | None = None) -> Iterator[Ruling]:
        for task in self._tasks if named is None else named:
            if tasks.is_accepted(task, read_text(self.root, task)):
                must_be_fresh = named is not None or self.is_recent(task)
                for role in tasks.required_verifiers(self.spec):
                    yield self.rule(task, role, must_be_fresh)

    def is_recent(self, task: str) -> bool:
        """Later work must not turn an old task red. One that was reopened, or whose words changed, is new again."""
        data, revisions = read_text(self.root, task), ["HEAD"]
        if self.since:
            revisions += [self.since, *self.history.commits_of(task, f"{self.since}..HEAD")]
        return not all(is_same_text(data, self.history.file_at(revision, task)) for revision in revisions)

    def rule(self, task: str, role: Role, must_be_fresh: bool) -> Ruling:
        path = tasks.verdict_path(role, task)
        try:
            proof, detail = self.proof(task, role, path)
            changed = self.freshness.changed(proof) if proof and must_be_fresh else []
            if changed:
                hint = f"have `{role.name}` check the current version of the work"
                raise _Closed("stale", f"changed since it was checked: {', '.join(changed[:10])}", hint)
        except _Closed as closed:
            return Ruling(task, role.name, path, *closed.args)
        if proof and proof.role is None:
            detail = f"signed off by a person ({proof.by or 'unnamed'}): {proof.reason}"
            return Ruling(task, role.name, path, None, detail, signed_off=True)
        if proof and proof.inferred:
            detail += "; the guard inferred who wrote it"
        if proof and proof.outside_zone:
            detail += "; files outside the verifier's zone changed during its run"
        return Ruling(task, role.name, path, None, detail)

    def proof(self, task: str, role: Role, path: str | None) -> tuple[Receipt | None, str]:
        if path is None:
            return self.proof_by_listing(role, task, "a verdict in a reply is recorded only with `enforce: true`")
        if self._claims[path] + (task not in self._tasks) < 2:
            return self.proof_of_file(role, path)
        # Several tasks share this path, so a verdict counts only for those that it lists.
        if any(task in receipt.checked for receipt in self.book.all) or task not in self.listed_in(role, path):
            return self.proof_by_listing(role, task, f"other tasks share {path}, so the verdict must list this one")
        return self.proof_of_file(role, path)

    def listed_in(self, role: Role, path: str) -> list[str]:
        verdict = verdicts.parse(files.text_of(read_text(self.root, path) or b""), tasks.verdict_form(role))
        return checked.read(self.freshness.tree, verdict.checked, path).paths

    def proof_of_file(self, role: Role, path: str) -> tuple[Receipt | None, str]:
        data, again = read_text(self.root, path), f"call `{role.name}`"
        if data is None:
            if signed := self.book.sign_off(path, None):
                return signed, ""
            raise _Closed("missing", f"there is no verdict at {path}", f"{again}, or reopen the task")
        proof, form = self.book.vouch_for(role.name, path, data), tasks.verdict_form(role)
        verdict = verdicts.parse(files.text_of(data), form)
        if proof and proof.role:  # a formatter may have joined its lines
            verdict = verdict._replace(value=proof.value, passed=proof.value in form["pass"])
        if verdict.value is None:
            raise _Closed("malformed", f"the first line of {path} is not {verdicts.describe_first_line(form)}", again)
        if not verdict.passed:
            raise _Closed("failed", f"{path} says {verdict.value}", f"fix the work, and {again} again")
        seen = (
            proof.checked if proof else {entry: self.freshness.tree.of(entry) for entry in self.listed_in(role, path)}
        )
        if not any(seen.values()):
            raise _Closed("nothing-checked", f"{path} lists no path of this project under `checked:`", again)
        if proof:
            return proof, f"{verdict.value} in {path}"
        hint = f"{again}, or sign it off yourself with `rolegen gate accept`"
        if self.book.latest(role.name, path):
            raise _Closed("altered", f"{path} differs from what the receipt says `{role.name}` last wrote", hint)
        if self.spec.needs_receipts:
            raise _Closed("unproven", f"no receipt shows that `{role.name}` wrote {path}", hint)
        proof = self.freshness.from_git(role.name, path, list(seen))
        doubt = "its author is unproven" if proof else "its author is unproven and it may be stale"
        return proof, f"{verdict.value} in {path}; with no receipt, {doubt}"

    def proof_by_listing(self, role: Role, task: str, why: str) -> tuple[Receipt | None, str]:
        own = [receipt for receipt in self.book.of_role(role.name) if task in receipt.checked]
        signed = [receipt for receipt in self.book.all if receipt.role is None and receipt.task == task]
        has_failed = own and not own[-1].passed  # which no sign-off overrides
        last = own[-1] if has_failed else max(own + signed, key=lambda receipt: receipt.time, default=None)
        if last is None:
            hint = f"call `{role.name}` with the task's path; {why}"
            raise _Closed("missing", f"no receipt shows a verdict of `{role.name}` that covers this task", hint)
        said = f"`{role.name}` {'wrote' if last.verdict else 'replied'} {last.value}"
        if not last.passed:
            raise _Closed("failed", said, "fix the work, and call it again")
        return last, said
