"""`gate check` and `gate accept`: a status of accepted stands only on a verdict that can be trusted."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rolegen.core.findings import refusal
from rolegen.gate import tasks
from rolegen.gate.proof import Receipts, committed
from rolegen.runtime.kernel import digests, files, receipts, verdicts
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


class Gate:
    def __init__(self, spec: Spec, since: str | None = None) -> None:
        self.spec, self.root = spec, spec.root
        self.book = Receipts(spec.root)
        self.since = since and git_text(
            spec.root, "rev-parse", "--verify", "-q", "--end-of-options", f"{since}^{{commit}}"
        )
        if since is not None and not self.since:
            raise refusal(f"git does not know the commit `{since}`", "in CI, fetch the history (`fetch-depth: 0`)")

    def read(self, path: str) -> bytes | None:
        return files.read_bytes(str(self.root), path)

    def rulings(self, named: list[Path]) -> Iterator[Ruling]:
        for task in dict.fromkeys(tasks.named_task(self.spec, file) for file in named) or tasks.all_tasks(self.spec):
            if tasks.is_accepted(task, self.read(task)):
                must_be_fresh = bool(named) or self.is_recent(task)
                for role in tasks.required_verifiers(self.spec):
                    yield self.rule(task, role, must_be_fresh)

    def is_committed(self, path: str) -> bool:
        before = committed(self.root, "HEAD", path)
        return before is not None and digests.digest(before) == digests.digest(self.read(path) or b"")

    def is_recent(self, task: str) -> bool:
        """Later work must not turn an old task red, so only these are asked to be fresh."""
        if not self.is_committed(task):
            return True
        return bool(self.since) and not tasks.is_accepted(task, committed(self.root, str(self.since), task))

    def rule(self, task: str, role: Role, must_be_fresh: bool) -> Ruling:
        path = tasks.verdict_path(role, task)
        try:
            proof, detail = self.proof_of_file(role, path) if path else self.proof_of_reply(role, task)
            changed = self.changed(proof) if proof and must_be_fresh else []
            if changed:
                hint = f"have `{role.name}` check the work as it is now"
                raise _Closed("stale", f"changed since it was checked: {', '.join(changed[:10])}", hint)
        except _Closed as closed:
            return Ruling(task, role.name, path, *closed.args)
        if proof and proof.role is None:
            detail = f"signed off by a person ({proof.by or 'unnamed'}): {proof.reason}"
            return Ruling(task, role.name, path, None, detail, signed_off=True)
        if proof and proof.inferred:
            detail += "; its receipt is inferred"
        if proof and proof.outside_zone:
            detail += "; files outside the verifier's zone changed during its run"
        return Ruling(task, role.name, path, None, detail)

    def proof_of_file(self, role: Role, path: str) -> tuple[Receipt | None, str]:
        data, again = self.read(path), f"call `{role.name}`"
        if data is None:
            if signed := self.book.sign_off(path, None):
                return signed, ""
            raise _Closed("missing", f"there is no verdict at {path}", f"{again}, or take the status back")
        form = role.verdict.form if role.verdict else {}
        verdict = verdicts.parse(files.text_of(data), form)
        if verdict.value is None:
            raise _Closed("malformed", f"the first line of {path} is not {verdicts.first_lines(form)}", again)
        if not verdict.passed:
            raise _Closed("failed", f"{path} says {verdict.value}", f"mend the work, and {again} again")
        if proof := self.book.vouch_for(role.name, path, data):
            checked = proof.checked
        else:
            checked = digests.checked_digests(str(self.root), verdict.checked, self.spec.verdict_files)
        if not any(checked.values()):
            raise _Closed("nothing-checked", f"{path} lists no path of this project under `checked:`", again)
        if proof:
            return proof, f"{verdict.value} in {path}"
        hint = f"{again}, or sign it off yourself with `rolegen gate accept`"
        if self.book.latest(role.name, path):
            raise _Closed("altered", f"{path} is not what `{role.name}` last wrote, by its receipt", hint)
        required = self.spec.gate.require_receipt
        if self.spec.enforce if required is None else required:
            raise _Closed("unproven", f"no receipt shows that `{role.name}` wrote {path}", hint)
        proof = self.from_git(role, path, checked)
        doubt = "its author is unproven" if proof else "its author is unproven and its age unknown"
        return proof, f"{verdict.value} in {path}; with no receipt, {doubt}"

    def from_git(self, role: Role, path: str, checked: dict[str, str | None]) -> Receipt | None:
        """With no receipt, the files are taken as they stood in the commit that holds the verdict."""
        commit = self.is_committed(path) and git_text(self.root, "log", "-1", "--format=%H", "--", f":(literal){path}")
        if not commit:
            return None
        then = {file: committed(self.root, commit, file) for file in checked}
        own = [f":(exclude,glob){glob}" for glob in (*self.spec.verdict_files, *self.spec.gate.tasks, ".rolegen/**")]
        for file, data in then.items():
            if data is not None:
                checked[file] = digests.digest(data, file)
            elif git_text(self.root, "diff", "--name-only", "--no-ext-diff", commit, "--", file, *own):
                checked[file] = "changed"  # a folder, or a file that came later
        return Receipt(role.name, True, checked)

    def proof_of_reply(self, role: Role, task: str) -> tuple[Receipt | None, str]:
        own = [receipt for receipt in self.book.of_role(role.name) if task in receipt.checked]
        signed = [receipt for receipt in self.book.all if receipt.role is None and receipt.task == task]
        has_failed = own and not own[-1].passed  # which no sign-off overrides
        last = own[-1] if has_failed else max(own + signed, key=lambda receipt: receipt.time, default=None)
        if last is None:
            hint = f"call `{role.name}` with the task's path; a replied verdict needs `enforce: true` to be recorded"
            raise _Closed("missing", f"no receipt shows a verdict of `{role.name}` that covers this task", hint)
        if not last.passed:
            raise _Closed("failed", f"`{role.name}` replied {last.value}", "mend the work, and call it again")
        return last, f"`{role.name}` replied {last.value}"

    def changed(self, proof: Receipt) -> list[str]:
        now = (digests.digest_of(str(self.root), path, self.spec.verdict_files) for path in proof.checked)
        return [path for (path, then), digest in zip(proof.checked.items(), now, strict=True) if then != digest]

    def accept(self, file: Path, reason: str) -> tuple[str, str]:
        """Record a sign-off on the task and on its verdicts as they stand. Returns the task and the receipt's name."""
        task = tasks.named_task(self.spec, file)
        covers: dict[str, str | None] = {}
        entries = [task]
        for role in self.spec.roles:
            if role.verdict and (path := tasks.verdict_path(role, task)):
                data = self.read(path)
                covers[path] = None if data is None else digests.digest(data)
                entries += verdicts.parse(files.text_of(data or b""), role.verdict.form).checked
        checked = digests.checked_digests(str(self.root), entries, self.spec.verdict_files)
        person = git_text(self.root, "config", "user.name")
        receipt = Receipt(None, True, checked, by=person, reason=reason, task=task, covers=covers)
        return task, receipts.write(str(self.root), receipt)
