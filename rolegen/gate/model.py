"""One spec's gate, with the current files and the versions that they are compared with."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from rolegen.core.findings import Refusal, refusal
from rolegen.guard.kernel import files, globs, trees, verdicts, work
from rolegen.guard.kernel.contents import Contents
from rolegen.guard.kernel.entries import Listed, Resolver
from rolegen.guard.kernel.git import git_text, head_commit
from rolegen.guard.kernel.receipts import Receipt
from rolegen.old_formats.receipts import Version1, Version2
from rolegen.project.history import History
from rolegen.project.specs import load_spec
from rolegen.project.versions import Versions
from rolegen.spec.find import spec_in
from rolegen.spec.model import Role, Spec


class Approval(NamedTuple):
    """An approving review of a pull request."""

    reviewer: str
    commit: str
    """The commit that was reviewed."""


def needs_pass(spec: Spec, path: str) -> bool:
    """Return whether a spec's gate covers a file."""
    if not globs.covers(spec.gate.covers, path) or path.startswith(".rolegen/"):
        return False
    return not globs.covers(spec.gate.tasks, path) and not globs.covers([*spec.verdict_files, *spec.journals], path)


def parse_verdict(role: Role, data: bytes | None) -> verdicts.Verdict:
    assert role.verdict
    return verdicts.parse(files.text_of(data or b""), role.verdict.form)


class Gate:
    """The spec may come from another commit. The files and the receipts are always the current ones.

    `base` is the spec in the commit given with `--since`, if that has a gate.
    """

    def __init__(
        self, spec: Spec, versions: Versions, base: Spec | None = None, approvals: Iterable[Approval] = ()
    ) -> None:
        self.spec, self.versions, self.base, self.root = spec, versions, base, spec.root
        self.approvals = list(approvals) if base and base.gate.approvals else []
        self.workspace = versions.current.at(spec.root)
        self.history = History(versions.on_disk.at(spec.root))
        self.is_in_git = self.workspace.repository_root is not None
        self._trees: dict[str | None, trees.Tree] = {}
        self._specs: dict[str, Spec | None] = {}
        self._texts: dict[str, bytes] = {}

    @cached_property
    def verifiers(self) -> list[Role]:
        """The verifiers that must pass the work. Raises `Refusal` if there is none, or if one gives no verdict."""
        required = self.spec.required_verifiers
        if not required or len(required) < len(set(self.spec.gate.require or ())):
            hint = "give a role `kind: verifier`, without `verdict: none`"
            raise refusal("the gate needs a verifier that gives a verdict", hint, self.spec.source.place())
        return required

    @cached_property
    def tree(self) -> trees.Tree:
        return self.versions.current_tree(self.root)

    @cached_property
    def contents(self) -> Contents:
        return Contents(self.tree, [*self.spec.verdict_files, *self.spec.journals], self.spec.gate.tasks)

    def contents_for(self, receipt: Receipt) -> Contents:
        """Return the current files, as the receipt's version of the format identifies them."""
        return self._earlier_contents.get(receipt.version, self.contents)

    @cached_property
    def _earlier_contents(self) -> dict[int, Contents]:
        return {1: Version1(self.contents, self.spec.verdict_files), 2: Version2(self.contents)}

    def is_covered(self, path: str) -> bool:
        return needs_pass(self.spec, path)

    def read(self, path: str) -> bytes | None:
        """Return the current content of a task or a verdict."""
        return self.tree.read(path)

    def listed_in(self, verdict: verdicts.Verdict, path: str) -> Listed:
        """Return what the verdict in the file `path` lists under `checked:`."""
        return self._resolver.at(path).resolve(verdict.checked)

    @cached_property
    def _resolver(self) -> Resolver:
        return Resolver(self.contents)

    # Other commits

    @cached_property
    def heads(self) -> list[str]:
        """HEAD, and the commits that are being merged into it."""
        head = head_commit(self.root) if self.is_in_git else None
        return [head, *work.merge_heads(str(self.root))] if head else []

    def tree_at(self, commit: str | None) -> trees.Tree:
        if commit not in self._trees:
            self._trees[commit] = trees.commit_tree(str(self.root), commit)
        return self._trees[commit]

    def version_at(self, commit: str | None, path: str) -> str:
        """Return one file's version in a commit. This is cheaper than `tree_at`."""
        entry = git_text(self.root, "ls-tree", commit, "--", f":(literal){path}") if commit else None
        mode, _, blob = (entry or "- - -").partition("\t")[0].split()
        return f"{mode}:{blob}" if entry else ""

    def spec_at(self, commit: str) -> Spec | None:
        """Return the project's spec in a commit, as far as it can be read. None if there is none."""
        if commit not in self._specs:
            folder = self.versions.at_commit(commit).at(self.root)
            try:
                name = spec_in(folder)
                self._specs[commit] = load_spec(folder, name) if name else None
            except Refusal:
                self._specs[commit] = None
        return self._specs[commit]

    def texts(self, versions: Iterable[str]) -> dict[str, bytes]:
        """Read these versions of tasks or verdicts at once. Return them with those that were read before."""
        new = set(versions).difference(self._texts)
        self._texts |= dict.fromkeys(new, b"") | trees.read_versions(str(self.root), new)
        return self._texts

    @cached_property
    def uncommitted(self) -> work.Commit:
        """The changes since HEAD, as one more commit. It leaves out files that cannot matter, which may be large."""
        wanted = [*self.spec.verdict_files, ".rolegen/**"]

        def may_matter(path: str) -> bool:
            is_named = any(globs.covers(each, path) for each in (wanted, self.spec.gate.covers, self.spec.gate.tasks))
            return is_named or not self.spec.needs_receipts

        head = self.tree_at(self.heads[0] if self.heads else None)
        return work.Commit("", self.heads, "", "", self.tree.changes_from(head, may_matter))
