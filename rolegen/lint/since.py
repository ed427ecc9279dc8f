"""`lint --since`: leave out the findings that were already there when a branch started.

Only a finding that the branch may have caused is looked for in the commit that it started from.
"""

import os
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from rolegen.core import rule_ids
from rolegen.core.cache import cached
from rolegen.core.files import relative
from rolegen.core.findings import Finding, Place, Refusal
from rolegen.core.job import Job
from rolegen.core.regex import regex
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel.git import git, git_paths, run_git, split_output
from rolegen.lint import engine
from rolegen.lint.drift.changes import ON_BRANCH
from rolegen.lint.engine import RULES_THAT_READ_HISTORY, OnRule, Outcome
from rolegen.project.guidelines import is_guideline_file
from rolegen.project.history import WORKING_TREE, Commit, GitAnswers
from rolegen.project.layout import is_product_code
from rolegen.project.versions import StoredWorkspace, Versions, git_errors_refused

# How stale-reference names the change that caused it.
_CAUSE = regex(rf"(?:in|since) (commit \w+|{WORKING_TREE})")
# Naming the changed files spares git a second look at all files, but a command line has a limit.
_MAX_NAMED_PATHS = 100


def lint_since(
    since: str,
    start: Workspace,
    paths: Sequence[Path],
    select: Sequence[str] = (),
    ignore: Sequence[str] = (),
    on_rule: OnRule = None,
    answers: GitAnswers | None = None,
) -> Outcome:
    """Lint as `engine.lint` does, and keep the findings that are new since the branch split from `since`."""
    branch = _branches(start, since)[0]
    branch.read_ahead(answers)
    outcome = engine.lint(start, paths, select, ignore, on_rule, answers, branch.base)
    subtract_base(outcome, start, since, paths)
    return outcome


def subtract_base(outcome: Outcome, start: Workspace, since: str, paths: Sequence[Path]) -> None:
    """Remove the findings that were already there from `outcome`."""
    with git_errors_refused():
        for branch in _branches(start, since):
            remaining = branch.new_findings(outcome.findings, paths)
            outcome.already_there += len(outcome.findings) - len(remaining)
            outcome.findings = remaining


@cached
def _branches(start: Workspace, since: str) -> "list[_Branch]":
    with git_errors_refused():
        return [_Branch(start, commit) for commit in Versions(start, since).bases]


class _Branch:
    """What differs between the commit `base` and the working tree. Its paths start at the top of the repository."""

    def __init__(self, start: Workspace, base: str) -> None:
        self._start, self.base, self._top = start, base, start.repository_root or start.root
        self._ahead, self._renames = Job(lambda: None), Job(self._find_renames)

    @cached_property
    def _at_base(self) -> GitAnswers:
        return GitAnswers(StoredWorkspace.of_commit(self._start.root, self._top, self.base))

    def read_ahead(self, answers: GitAnswers | None) -> None:
        """Have git list the changes in the background, and then the base's commits if a role may have changed."""

        def read() -> None:
            if answers:
                answers.log.result()  # Let git finish this first, because lint waits for it.
            if not all(is_product_code(path) or is_guideline_file(path) for path in self._changes):
                self._renames.start()
                if answers:
                    self._at_base.read_history_ahead()

        self._ahead = Job(read).start()

    def new_findings(self, findings: list[Finding], paths: Sequence[Path]) -> list[Finding]:
        self._ahead.result()  # It fills in what is read below.
        caused = [found for found in findings if self._has_caused(found)]
        unclear = [found for found in findings if not self._has_caused(found) and self._may_have_caused(found)]
        if unclear:
            unclear = _not_among(unclear, self._findings_at_base(unclear, paths), self._renames.result())
        new = set(map(id, caused + unclear))
        return [found for found in findings if id(found) in new]

    def _findings_at_base(self, unclear: list[Finding], paths: Sequence[Path]) -> list[Finding]:
        """Lint the base for these findings' rules and roles, or for all roles if one may have had another name."""
        answers, roles = self._at_base, {found.role for found in unclear}
        existing = [path for path in paths if answers.workspace.has_entry(str(path))]
        rules = sorted({found.rule for found in unclear})
        new_paths = set(self._renames.result().values())
        is_renamed = any(found.place.path in new_paths for found in unclear)
        is_checked = None if is_renamed else lambda role: role.name in roles
        try:
            return engine.lint(answers.workspace, existing, rules, answers=answers, is_checked=is_checked).findings
        except Refusal:  # The commit had no roles, or its spec was invalid.
            return []

    def _has_caused(self, found: Finding) -> bool:
        if found.rule == rule_ids.CHECKLIST_DRIFT:
            return ON_BRANCH in found.message
        cause = _CAUSE.search(found.message) if found.rule == rule_ids.STALE_REFERENCE else None
        return cause is not None and cause[1] in self._commits

    def _may_have_caused(self, found: Finding) -> bool:
        if self._has_changed(found.place):
            return True
        related = [place for place, _ in found.related if self._has_changed(place)]
        if found.rule in (rule_ids.CHECKLIST_COPY, rule_ids.CHECKLIST_DRIFT):
            return any(
                self._path(each) not in self._tracked or self._has_touched(each.text.strip()) for each in related
            )
        if found.subject and found.rule in RULES_THAT_READ_HISTORY:
            return bool(related) or self._has_touched(found.subject) or self._has_touched(".gitignore")
        # Settings, documents and the list of files can matter to any other rule, but not what the code says.
        return bool(related) or any(kind == "D" or not is_product_code(path) for path, kind in self._changes.items())

    def _path(self, place: Place) -> str:
        return relative(self._start.resolve(place.path), self._top)

    def _has_changed(self, place: Place) -> bool:
        """Return whether the file differs, or the link to it, or is one that git does not have."""
        written = relative(self._start.root / place.path, self._top)
        real = self._path(place)
        return written in self._changes or real in self._changes or real not in self._tracked

    @cached_property
    def _commits(self) -> set[str]:
        ids = run_git(self._top, "rev-list", "HEAD", f"^{self.base}", "--").decode().split()
        return {str(WORKING_TREE), *(str(Commit(0, each)) for each in ids)}

    @cached_property
    def _changes(self) -> dict[str, str]:
        """Git's letter for the change to each file, such as `D` for a deletion."""
        fields = split_output(run_git(self._top, "diff-index", "-z", "--name-status", "--no-renames", self.base, "--"))
        return dict(zip(fields[1::2], fields[::2], strict=True))

    @cached_property
    def _tracked(self) -> set[str]:
        return set(split_output(run_git(self._top, "ls-files", "-z")))

    def _has_touched(self, text: str) -> bool:
        """Return whether a changed path or line may have the text."""
        return self._patch is None or os.fsencode(text) in self._patch or any(text in path for path in self._changes)

    @cached_property
    def _patch(self) -> bytes | None:
        """The changed lines, or None if this clone lacks the contents of an earlier file."""
        paths = [f":(literal){path}" for path in self._changes] if len(self._changes) <= _MAX_NAMED_PATHS else []
        return git(self._top, "diff-index", "-p", "-U0", "--no-renames", self.base, "--", *paths)

    def _find_renames(self) -> dict[str, str]:
        """Return the new path of each file that was renamed, by its old path. These start at the working folder."""
        if "D" not in self._changes.values():
            return {}
        options = ("-z", "-M", "--name-status", "--diff-filter=R", "--relative")
        fields = git_paths(self._start.root, "diff-index", *options, self.base, "--") or []
        return dict(zip(fields[1::3], fields[2::3], strict=True))


def _not_among(findings: list[Finding], earlier: list[Finding], renames: dict[str, str]) -> list[Finding]:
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


def _identity(found: Finding) -> tuple[str, str, bool]:
    """Return what stays the same when a finding's lines move, or its role is renamed."""
    message = "" if found.rule == rule_ids.TITLE_DESCRIPTION else found.message.replace(f"`{found.role}`", "")
    return found.rule, found.subject or message, found.severity == "note"
