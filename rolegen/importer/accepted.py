"""Carry the lint baseline over an import, which moves each role's findings from its files to the spec."""

from collections.abc import Iterator
from contextlib import contextmanager

from rolegen.core import rule_ids
from rolegen.core.findings import Finding
from rolegen.core.workspace import Workspace
from rolegen.lint import engine
from rolegen.lint.baseline import Baseline, default_file


def _fresh(workspace: Workspace, baseline: Baseline) -> list[Finding]:
    outcome = engine.lint(workspace, [], [], [rule_ids.STALE_RENDER])
    baseline.subtract_from(outcome)
    return outcome.findings


@contextmanager
def baseline_kept(workspace: Workspace, roles: set[str]) -> Iterator[None]:
    """Afterwards, these roles fail lint for no rule that they did not fail before."""
    file = default_file(workspace)
    if not roles or file is None:
        yield
        return
    baseline = Baseline(workspace, file)
    failing = {(finding.rule, finding.role) for finding in _fresh(workspace, baseline)}
    yield
    moved = [
        found
        for found in _fresh(workspace, baseline)
        if found.role in roles and (found.rule, found.role) not in failing
    ]
    if moved:
        baseline.write(moved, kept=baseline.read())
