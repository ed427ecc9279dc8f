"""One spec's gate, with everything that checking it needs: the files, what has changed, and the receipts."""

from collections.abc import Iterable
from functools import cached_property

from rolegen.core.findings import refusal
from rolegen.gate.receipts import Receipts
from rolegen.guard.kernel import trees
from rolegen.guard.kernel.contents import Contents, Entries
from rolegen.guard.kernel.receipts import Receipt
from rolegen.old_formats.receipts import Version1, Version2
from rolegen.project.history import History
from rolegen.project.versions import Versions
from rolegen.spec.model import Role, Spec


class Gate:
    """The spec may come from another commit. The files and the receipts are always the current ones."""

    def __init__(self, spec: Spec, versions: Versions, named: Iterable[str] = (), is_base: bool = False) -> None:
        self.spec, self.versions, self.root = spec, versions, spec.root
        self.workspace = versions.current.at(spec.root)
        self.history = History(versions.on_disk.at(spec.root))
        self.is_base = is_base
        """Whether the spec is that of the commit given with `--since`."""
        self._named = set(named)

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
        return self.contents_of(self.tree)

    def contents_of(self, tree: trees.Tree) -> Contents:
        return Contents(tree, [*self.spec.verdict_files, *self.spec.journals], self.spec.gate.tasks)

    def contents_for(self, receipt: Receipt) -> Contents:
        """Return the current files, as the receipt's version of the format identifies them."""
        return self._earlier_contents[receipt.version] if receipt.version in (1, 2) else self.contents

    @cached_property
    def _earlier_contents(self) -> dict[int, Contents]:
        return {1: Version1(self.contents, self.spec.verdict_files), 2: Version2(self.contents)}

    @cached_property
    def base_trees(self) -> list[trees.Tree]:
        """The project in each commit that it is compared with. With no commit yet, that is an empty project."""
        root = str(self.root)
        return [trees.commit_tree(root, commit) for commit in self.versions.bases] or [trees.Tree(root, {})]

    def changed(self, paths: Iterable[str]) -> list[str]:
        """Return those of `paths` that the work has added, changed or deleted."""
        paths = list(paths)
        self.tree.preload(paths)
        now = {path: self.tree.id(path) if path in self.tree.files else None for path in paths}
        return [path for path in paths if all(base.id(path) != now[path] for base in self.base_trees)]

    @cached_property
    def covered_files(self) -> list[str]:
        """The files that `gate.covers` matches, now or before the work."""
        if not self.spec.gate.covers:
            return []
        paths = {path for tree in (self.tree, *self.base_trees) for path in tree.files}
        return self.contents.covered(self.spec.gate.covers, paths)

    @cached_property
    def changed_files(self) -> list[str]:
        return self.changed(self.covered_files)

    def is_covered(self, path: str) -> bool:
        return bool(self.contents.covered(self.spec.gate.covers, [path]))

    def is_staged_as_on_disk(self, paths: list[str]) -> bool:
        on_disk = trees.WorkingTree(str(self.root))
        on_disk.preload(paths)
        return all(on_disk.id(path) == self.tree.id(path) for path in paths)

    @cached_property
    def receipts(self) -> Receipts:
        named = Entries(self._named)
        return Receipts(
            self.tree, self.history, wanted={*self.changed_files, *filter(named.containing, self.covered_files)}
        )
