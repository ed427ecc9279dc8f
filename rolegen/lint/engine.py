"""Run the rules on projects, and apply the user's settings to what they find."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rolegen.core import rule_ids
from rolegen.core.files import rebased, relative, working_in
from rolegen.core.findings import SEVERITIES, Finding, Place, Refusal, Severity, refusal, suggest
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel import globs
from rolegen.lint.repeats import merge_repeats
from rolegen.lint.rules import RULES, stale_reference
from rolegen.lint.rules.unloaded_rule import checked_guidelines
from rolegen.lint.selection import Selection
from rolegen.lint.suppression import Suppressions
from rolegen.project.discover import absolute, discover
from rolegen.project.model import Project
from rolegen.project.raw_log import RawLog
from rolegen.spec import shared
from rolegen.spec.model import LintSettings

# These run last, so that git can list the commits meanwhile.
_RULES_THAT_WAIT_FOR_GIT = (rule_ids.CHECKLIST_DRIFT, rule_ids.STALE_REFERENCE, rule_ids.BROKEN_REFERENCE)

OnRule = Callable[[str], None] | None
"""A function that is called with the id of each rule before it runs."""


@dataclass(slots=True)
class Outcome:
    """The result of running lint once."""

    start: Path
    """The folder that lint was run in. The findings' paths are relative to it."""
    findings: list[Finding] = field(default_factory=list)
    roles: int = 0
    """How many roles were checked."""
    fail_on: Severity = "warning"
    """The lowest severity that makes lint fail."""
    baselined: int = 0
    """How many findings were left out because the baseline accepts them."""
    already_there: int = 0
    """How many findings were left out because the commit that `--since` names has them too."""
    skipped: list[str] = field(default_factory=list)
    """What could not be checked, and why."""
    checked_paths: list[Path] = field(default_factory=list)
    """The absolute paths of the files and folders that were checked."""
    skipped_rules: set[str] = field(default_factory=set)
    """The rules that `--select` or `--ignore` left out."""

    @property
    def mistakes(self) -> list[Finding]:
        """The findings as they are printed: one for each mistake."""
        return merge_repeats(self.findings)

    def has_checked(self, path: Path, rule: str) -> bool:
        file = Path(os.path.normpath(path))
        return rule not in self.skipped_rules and any(map(file.is_relative_to, self.checked_paths))

    def fails(self) -> bool:
        """Return whether any finding is at least as severe as `fail_on`."""
        level = SEVERITIES.index(self.fail_on)
        return any(_rank(finding) >= level for finding in self.findings)


def check_ids(mentions: Sequence[tuple[str, Place]]) -> None:
    """Raise `Refusal` for unknown rule ids. Each mention is an id and the place where the user wrote it."""
    unknown = [(rule, place) for rule, place in mentions if rule not in RULES]
    if unknown:
        raise Refusal(Finding(place, f"there is no rule `{rule}`", suggest(rule, RULES)) for rule, place in unknown)


def run_rules(project: Project, ids: Sequence[str], on_rule: OnRule = None) -> Iterator[Finding]:
    """Yield the findings of these rules, without applying the user's settings or suppression comments."""
    for name in ids:
        rule = RULES[name]
        if on_rule:
            on_rule(name)
        for found in rule.check(project):
            severity = "note" if found.place.path in project.probable_documents else found.severity
            fix = None if found.place.path.startswith(f"{shared.FOLDER}/") else found.fix  # a copy must not be edited
            yield found._replace(rule=rule.ID, severity=severity or rule.SEVERITY, fix=fix)


def _chosen_rules(config: LintSettings, select: Sequence[str], ignore: Sequence[str]) -> list[str]:
    """Return the ids of the rules to run. `--select` overrides the spec's `lint.select` and `lint.ignore`."""
    if not select:
        select = [rule for rule in config.select or RULES if rule not in config.ignore]
    return [rule for rule in dict.fromkeys(select) if rule not in ignore]


def _apply_settings(finding: Finding, config: LintSettings) -> Finding | None:
    """Return the finding with the severity that the settings give it, or None if they ignore it for its path."""
    severity = config.severity.get(finding.rule, finding.severity)
    for scope in config.per_path:
        if globs.matches(scope.glob, finding.place.path):
            if finding.rule in scope.ignore:
                return None
            severity = scope.severity.get(finding.rule, severity)
    return finding._replace(severity=severity)


def lint_project(
    project: Project, select: Sequence[str] = (), ignore: Sequence[str] = (), on_rule: OnRule = None
) -> Iterator[Finding]:
    """Yield one project's findings, with the user's settings and suppression comments applied."""
    config = project.config
    with working_in(project.root):
        check_ids(config.mentions)
    suppressions = Suppressions(project)
    rules = _chosen_rules(config, select, ignore)
    if project.roles and rule_ids.STALE_REFERENCE in rules:
        project.history.read_ahead()
    rules.sort(key=lambda rule: rule in _RULES_THAT_WAIT_FOR_GIT)
    mistyped = suppressions.unknown_rules(RULES) if rule_ids.UNKNOWN_KEY in rules else []
    for found in _deduplicate([*run_rules(project, rules, on_rule), *mistyped]):
        # Ignoring any one of the rules that reported the problem hides it.
        reports = [_apply_settings(report, config) for report in (found, *found.duplicates)]
        kept = [report for report in reports if report and not suppressions.covers(report)]
        if len(kept) == len(reports):
            # A severity that the user set for one of the rules applies, unless another's is higher.
            changed = [new for new, old in zip(kept, (found, *found.duplicates), strict=True) if new != old]
            severity = max((report.severity or "error" for report in changed or kept[:1]), key=SEVERITIES.index)
            yield found._replace(severity=severity)


def _deduplicate(findings: Iterable[Finding]) -> list[Finding]:
    """Return the findings, preferring stale-reference when several rules report one name in one role.

    Its message says the most. The other findings become its `duplicates`.
    """
    merged: list[Finding] = []
    by_subject: dict[tuple[str, str | None, str], list[Finding]] = {}
    for found in findings:
        if found.subject:
            by_subject.setdefault((found.place.path, found.role, found.subject), []).append(found)
        else:
            merged.append(found)
    for group in by_subject.values():
        preferred = next((found for found in group if found.rule == stale_reference.ID), None)
        if preferred:
            merged.append(preferred._replace(duplicates=tuple(found for found in group if found is not preferred)))
        else:
            merged += group
    return merged


def _rank(finding: Finding) -> int:
    return SEVERITIES.index(finding.severity or "error")


def _count_roles(project: Project, selection: Selection) -> int:
    """Return the number of selected roles, including role files that do not load."""
    roles = {role.declared or role for role in (*project.roles, *project.handwritten_files)}
    return sum(selection.covers(role.source.path) or role.name in selection.roles for role in roles)


def _checks_other_files(project: Project, selection: Selection, named: list[Path]) -> bool:
    """Return whether the selection has something to check besides roles.

    That is a named file in a project with roles, since they may refer to it, or a file that unloaded-rule checks.
    """
    if (project.roles or project.handwritten_files) and any(project.workspace.is_file(str(path)) for path in named):
        return True
    return any(selection.covers(path) for _, path in checked_guidelines(project))


def _skipped_checks(project: Project, start: Workspace) -> Iterator[str]:
    folder = "" if project.root == start.root else f"in {relative(project.root, start.root)}: "
    yield from (folder + note for note in sorted(project.skipped))
    history = project.history
    if history.was_used and project.roles and (reason := history.incomplete_reason):
        advice = " In CI, use `fetch-depth: 0`." if history.is_shallow else ""
        yield f"{reason}, so stale-reference and checklist-drift could not see all of the history.{advice}"


def lint(
    start: Workspace,
    paths: Sequence[Path],
    select: Sequence[str] = (),
    ignore: Sequence[str] = (),
    on_rule: OnRule = None,
    log: RawLog | None = None,
) -> Outcome:
    """Lint the projects that contain `paths`, and return the findings for those paths, sorted by position.

    With no paths, lint the project at `start`. `log` is the log of `start`, if the caller has begun to read it.
    Raises `Refusal` if there is nothing to check.
    """
    check_ids([(rule, Place("")) for rule in (*select, *ignore)])
    named = [absolute(path, start) for path in paths]
    projects = discover(named, start)
    if log and projects[0].root == start.root:
        projects[0].history.read_ahead(log)
    outcome = Outcome(start.root, fail_on=projects[0].config.fail_on or "warning")
    outcome.checked_paths = named or [project.root for project in projects]
    outcome.skipped_rules = {rule for rule in RULES if rule in ignore or (select and rule not in select)}
    checked_other_files = False
    unique: dict[tuple[str, int, int, str, str], Finding] = {}
    for project in projects:
        selection = Selection(project, named)
        outcome.roles += _count_roles(project, selection)
        checked_other_files = checked_other_files or _checks_other_files(project, selection, named)
        for finding in filter(selection.includes, lint_project(project, select, ignore, on_rule)):
            moved = rebased(finding, project.root, start.root)
            sort_key = (moved.place.path, moved.place.line, moved.place.column, moved.rule, moved.message)
            # The clients of a spec's role share lines, so one problem can be found once for each.
            unique[sort_key] = max(moved, unique.get(sort_key, moved), key=_rank)
        outcome.skipped += [note for note in _skipped_checks(project, start) if note not in outcome.skipped]
    if not (outcome.roles or unique or checked_other_files):
        hint = (
            "run it in a project with roles, name a folder of role files (even an ignored one), or run `rolegen init`"
        )
        raise refusal("found no role to check", hint)
    outcome.findings = [unique[key] for key in sorted(unique)]
    return outcome
