"""Judge the work that is not merged yet: all that leads from some base commits to the current files."""

from collections.abc import Collection, Iterator
from functools import cached_property, partial

from rolegen.gate.commits import Commits, as_receipt, is_exempt
from rolegen.gate.model import Approval, Gate, needs_pass
from rolegen.gate.moves import with_moves
from rolegen.gate.receipts import is_by, is_receipt, path_of
from rolegen.guard.kernel import globs
from rolegen.guard.kernel.contents import Contents
from rolegen.guard.kernel.edits import Edits
from rolegen.guard.kernel.git import git_text
from rolegen.guard.kernel.judge import MAX_HISTORY, Answer, Judge, Question
from rolegen.guard.kernel.receipts import Receipt
from rolegen.guard.kernel.work import Commit, read_log
from rolegen.project.layout import is_product_code
from rolegen.spec.model import Role, Spec

# How far back the base's own history is read, in the rare cases that need it.
_MAX_BASE_COMMITS = 200


class Branch:
    """A file is part of the work if it differs from all of `bases`."""

    def __init__(self, gate: Gate, bases: list[str]) -> None:
        self.gate, self.bases, self.root = gate, bases, str(gate.root)
        self.base_trees = [gate.tree_at(commit) for commit in bases] or [gate.tree_at(None)]

    @cached_property
    def commits(self) -> Commits:
        heads = [head for head in self.gate.heads if head not in self.bases]
        return Commits(self.gate, read_log(self.root, *heads, "--not", *self.bases) if heads else [])

    @cached_property
    def covered_files(self) -> list[str]:
        """The files that `gate.covers` matches, now or before the work."""
        paths = {path for tree in (self.gate.tree, *self.base_trees) for path in tree.files}
        return self.gate.contents.covered(self.gate.spec.gate.covers, paths) if self.gate.spec.gate.covers else []

    @cached_property
    def changed_files(self) -> list[str]:
        return self.changed(self.covered_files)

    def changed(self, paths: Collection[str]) -> list[str]:
        """Return those of `paths` that the work has added, changed or deleted."""
        tree = self.gate.tree
        tree.preload(paths)
        return [path for path in paths if all(base.version(path) != tree.version(path) for base in self.base_trees)]

    def is_merged(self, receipt: Receipt) -> bool:
        """Return whether the base has a receipt, or had it until it was pruned or its commit was reverted."""
        path = path_of(receipt)
        return any(path in base.files for base in self.base_trees) or path in self._latest_commit

    def answers(self, paths: list[str], role: Role) -> dict[str, Answer]:
        """Return whether a verifier has passed the work's change of each file."""
        if not paths:
            return {}
        tree, base = self.gate.tree, self.base_trees[0]
        work = {path: (base.version(path), tree.version(path)) for path in self.changed_files}
        judged = with_moves(tree, [*self.commits.verdicts(paths), *self.approvals], [work])
        judge = Judge(tree, [*judged, *self._excused(paths, role)])
        questions = [self._question(path, role) for path in paths]
        judge.preload((each.path, start, each.goal) for each in questions for start in each.starts)
        return {each.path: judge.answer(each) for each in questions}

    def _question(self, path: str, role: Role) -> Question:
        starts = [base.version(path) for base in self.base_trees]
        versions = {version for _, *pair in self.commits.revisions.get(path, ()) for version in pair}
        counts = partial(self._counts, role, path)
        goal, history = self.gate.tree.version(path), partial(self._history, path)
        return Question(path, starts, goal, counts, sorted(versions), self.commits.merges, history)

    def _history(self, path: str) -> set[str]:
        changes = [commit.changes[path] for commit in self._base_commits if path in commit.changes]
        return {version for change in changes[-MAX_HISTORY:] for version in change}

    @cached_property
    def _base_commits(self) -> list[Commit]:
        return read_log(self.root, "--first-parent", f"-{_MAX_BASE_COMMITS}", *self.bases) if self.bases else []

    def _counts(self, role: Role, path: str, receipt: Receipt) -> bool:
        if receipt.role and not is_by(receipt, role, self.gate.spec):
            return False
        if receipt.passed and receipt.value and role.verdict and receipt.value not in role.verdict.passing:
            return False  # the branch has made another value count as a pass
        if not self.is_merged(receipt):
            return True
        # A receipt can be committed before its change. Once the file has changed since, the receipt is used up.
        change = receipt.change_of(path)
        if change is None or change.after != self.gate.tree.version(path):
            return False
        return self._latest_commit.get(path_of(receipt), -1) > self._latest_commit.get(path, -1)

    @cached_property
    def _latest_commit(self) -> dict[str, int]:
        """The position of the commit that added each of the base's latest receipts, or last changed a file."""
        return {
            path: position
            for position, commit in enumerate(self._base_commits)
            for path, (before, _) in commit.changes.items()
            if not (before and is_receipt(path))
        }

    def _excused(self, paths: list[str], role: Role) -> Iterator[Receipt]:
        """Yield stand-ins for the commits of exempt authors, and for those from before the gate asked for this pass."""
        gate, commits = self.gate, self.commits.all[:-1]
        new = (
            {path for path in paths if gate.is_covered(path) and not _requires(gate.base, role, path)}
            if commits
            else set()
        )
        for commit in commits:
            if is_exempt(commit, gate.base or gate.spec):
                # Git keeps the author when a person amends a commit. A rebase looks the same, so only code is doubted.
                own = [path for path in commit.changes if not (commit.is_rewritten and is_product_code(path))]
                yield as_receipt(commit, "exemption", own)
            elif len(commit.parents) < 2 and (touched := new.intersection(commit.changes)):
                spec = self.commits.spec_in(commit.id)
                free = [path for path in touched if not _requires(spec, role, path)]
                yield as_receipt(commit, "earlier-gate", free, role.name)

    @cached_property
    def approvals(self) -> list[Receipt]:
        """A sign-off for each approving review, on the work as it was when it was reviewed."""
        return [each for approval in self.gate.approvals if (each := self._sign_off(approval))]

    def _sign_off(self, approval: Approval) -> Receipt | None:
        base = git_text(self.root, "merge-base", "--end-of-options", approval.commit, *self.bases)
        if not base:
            return None  # the branch was rewritten, and this clone lacks the commit
        tree = self.gate.tree_at(approval.commit)
        changed = tree.changes_from(self.gate.tree_at(base), bool)
        contents = Contents(tree, self.gate.contents.records, self.gate.contents.tasks)
        tasks = {path: contents.of_file(path) for path in changed if globs.covers(contents.tasks, path)}
        changes = Edits(tree).changes({path: [before] for path, (before, _) in changed.items()})
        return Receipt(None, True, tasks, changes, by=approval.reviewer, name=f"review {approval}", kind="approval")


def _requires(spec: Spec | None, role: Role, path: str) -> bool:
    """Return whether a spec asks for a verifier's pass on a file. A renamed verifier is known by its verdict files."""
    return spec is not None and needs_pass(spec, path) and counterpart(spec, role) is not None


def counterpart(spec: Spec, role: Role) -> Role | None:
    """Return the required verifier of another version of the spec that is this role, perhaps under another name."""
    for each in spec.required_verifiers:
        if each.name == role.name or (role.verdict_file and role.verdict_file == each.verdict_file):
            return each
    return None
