"""Find what keeps a gate from working, apart from missing verdicts. An error blocks, and a warning does not."""

from collections.abc import Iterator

from rolegen.core.findings import Finding, Place
from rolegen.gate.model import Gate
from rolegen.guard.kernel.zones import RECEIPTS
from rolegen.lint.spec_globs import covers_problems


def gate_problems(gate: Gate) -> Iterator[Finding]:
    if gate.spec.gate.covers:
        paths = {path for tree in (gate.tree, *gate.base_trees) for path in tree.files}
        yield from covers_problems(gate.spec, paths)
    if gate.spec.required_verifiers:
        yield from _damaged_receipts(gate)
        yield from _receipts_that_git_lacks(gate)


def _damaged_receipts(gate: Gate) -> Iterator[Finding]:
    """A damaged receipt may have been a FAIL, so it is an error if this change added or edited it."""
    damaged = gate.receipts.damaged
    is_in_git = gate.workspace.repository_root is not None
    old = {path for path in damaged if is_in_git and path in gate.tree.files and not gate.changed([path])}
    hint = "restore it from git, or delete it and have the verifier check that work again"
    for path, cause in damaged.items():
        yield Finding(
            Place(path), f"this receipt is damaged: {cause}", hint, severity="warning" if path in old else "error"
        )


def _receipts_that_git_lacks(gate: Gate) -> Iterator[Finding]:
    if gate.spec.enforce and gate.workspace.ignored([f"{RECEIPTS}/any.json"]):
        message = f"git ignores {RECEIPTS}/, so the receipts never reach CI or other clones"
        hint = f"`git check-ignore -v {RECEIPTS}/any.json` shows the line to remove"
        yield Finding(Place(""), message, hint, severity="warning")
    elif gate.versions.staged:
        on_disk = gate.versions.on_disk.at(gate.root).matching(f"{RECEIPTS}/*.json")
        if unstaged := [path for path in on_disk if path not in gate.tree.files]:
            message = "this receipt is not staged, so it does not count"
            yield Finding(Place(unstaged[-1]), message, f"run `git add {RECEIPTS}`", severity="warning")
