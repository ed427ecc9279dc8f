"""`lint --since`: leave out the findings that were already there when a branch started."""

from collections import Counter
from pathlib import Path

from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Refusal
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel.git import git_paths
from rolegen.lint import engine
from rolegen.lint.engine import Outcome
from rolegen.project.versions import StoredWorkspace, Versions, git_errors_refused


def subtract_base(outcome: Outcome, start: Workspace, since: str, paths: list[Path]) -> None:
    """Lint the commit that the branch started from, and remove its findings from `outcome`."""
    with git_errors_refused():
        bases = Versions(start, since).bases
        for commit in bases if outcome.findings else ():
            base = StoredWorkspace.of_commit(start.root, start.repository_root or start.root, commit)
            earlier = _findings_in(base, paths, {found.rule for found in outcome.findings})
            remaining = _new_findings(outcome.findings, earlier, _renames_since(start, commit))
            outcome.already_there += len(outcome.findings) - len(remaining)
            outcome.findings = remaining


def _findings_in(base: Workspace, paths: list[Path], rules: set[str]) -> list[Finding]:
    existing = [path for path in paths if base.has_entry(str(path))]
    try:
        return engine.lint(base, existing, sorted(rules)).findings
    except Refusal:  # The commit had no roles, or its spec was invalid.
        return []


def _new_findings(findings: list[Finding], earlier: list[Finding], renames: dict[str, str]) -> list[Finding]:
    """Return the findings that no earlier one accounts for. Each earlier finding accounts for one."""
    names_now = {found.place.path: found.role for found in findings}
    unused: Counter[object] = Counter()
    for found in earlier:
        path = renames.get(found.place.path, found.place.path)
        role = names_now.get(path) if path != found.place.path else found.role
        unused[role or path, _identity(found)] += 1
    new = []
    for found in findings:
        key = (found.role or found.place.path, _identity(found))
        unused[key] -= 1
        if unused[key] < 0:
            new.append(found)
    return new


def _renames_since(start: Workspace, commit: str) -> dict[str, str]:
    """Return the new path of each file that was renamed, by its old path."""
    options = ("-z", "-M", "--name-status", "--diff-filter=R", "--relative")
    fields = git_paths(start.root, "diff-index", *options, commit, "--") or []
    return dict(zip(fields[1::3], fields[2::3], strict=True))


def _identity(found: Finding) -> tuple[str, str, bool]:
    """Return what stays the same when a finding's lines move, or its role is renamed."""
    message = "" if found.rule == rule_ids.TITLE_DESCRIPTION else found.message.replace(f"`{found.role}`", "")
    return found.rule, found.subject or message, found.severity == "note"
