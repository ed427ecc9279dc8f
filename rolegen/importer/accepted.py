"""Carry the lint baseline over an import, which moves each role's findings from its files to the spec."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rolegen.core.findings import Finding
from rolegen.lint import engine
from rolegen.lint.baseline import Baseline, default_file


def _fresh(root: Path, baseline: Baseline) -> list[Finding]:
    outcome = engine.lint(root, [], [], ["stale-render"])
    baseline.subtract_from(outcome)
    return outcome.findings


@contextmanager
def baseline_kept(root: Path, roles: set[str]) -> Iterator[None]:
    """Afterwards, these roles fail lint for no rule that they did not fail before."""
    file = default_file(root)
    if not roles or file is None:
        yield
        return
    baseline = Baseline(root, file)
    failing = {(finding.rule, finding.role) for finding in _fresh(root, baseline)}
    yield
    moved = [
        found for found in _fresh(root, baseline) if found.role in roles and (found.rule, found.role) not in failing
    ]
    if moved:
        baseline.write(moved, kept=baseline.read())
