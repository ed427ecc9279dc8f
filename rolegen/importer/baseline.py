"""Keep the lint baseline valid across an import, which moves each role's findings from its files to the spec."""

from collections.abc import Iterator
from contextlib import contextmanager

from rolegen.core import rule_ids
from rolegen.core.findings import Finding
from rolegen.core.workspace import Workspace
from rolegen.lint import engine
from rolegen.lint.baseline import Baseline, default_file


def _findings_not_in(baseline: Baseline, workspace: Workspace) -> list[Finding]:
    """Lint the project, without `stale-render`, and return the findings that the baseline does not contain."""
    outcome = engine.lint(workspace, [], [], [rule_ids.STALE_RENDER])
    baseline.subtract_from(outcome)
    return outcome.findings


@contextmanager
def updating_baseline(workspace: Workspace, roles: set[str]) -> Iterator[None]:
    """Wrap an import, so that these roles afterwards fail only the lint rules that they failed before.

    Their other findings are added to the baseline. This does nothing if the project has no baseline.
    """
    file = default_file(workspace)
    if not roles or file is None:
        yield
        return
    baseline = Baseline(workspace, file)
    failed_before = {(finding.rule, finding.role) for finding in _findings_not_in(baseline, workspace)}
    yield
    moved = [
        finding
        for finding in _findings_not_in(baseline, workspace)
        if finding.role in roles and (finding.rule, finding.role) not in failed_before
    ]
    if moved:
        baseline.write(moved, kept=baseline.read())
