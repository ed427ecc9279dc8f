"""`lint --since`: leave out the findings that were already there when a branch started."""

from collections import Counter
from pathlib import Path

from rolegen.core.findings import Finding, Refusal
from rolegen.core.stored import StoredWorkspace
from rolegen.core.workspace import Workspace
from rolegen.lint import engine
from rolegen.lint.engine import Outcome
from rolegen.project.versions import Versions, git_errors_refused


def subtract_base(outcome: Outcome, start: Workspace, since: str, paths: list[Path]) -> None:
    """Lint the commit that the branch started from, and remove its findings from `outcome`."""
    with git_errors_refused():
        bases = Versions(start, since).bases
        for commit in bases if outcome.findings else ():
            base = StoredWorkspace.of_commit(start.root, start.repository_root or start.root, commit)
            earlier = Counter(map(_identity, _findings_in(base, paths, {found.rule for found in outcome.findings})))
            remaining = []
            for found in outcome.findings:
                earlier[_identity(found)] -= 1
                if earlier[_identity(found)] < 0:
                    remaining.append(found)
            outcome.already_there += len(outcome.findings) - len(remaining)
            outcome.findings = remaining


def _findings_in(base: Workspace, paths: list[Path], rules: set[str]) -> list[Finding]:
    existing = [path for path in paths if base.has_entry(str(path))]
    try:
        return engine.lint(base, existing, sorted(rules)).findings
    except Refusal:  # The commit had no roles, or its spec was invalid.
        return []


def _identity(found: Finding) -> tuple[object, ...]:
    """Return what stays the same when a finding's lines move, or its role's file is renamed."""
    return found.rule, found.role or found.place.path, found.subject or found.message, found.severity == "note"
