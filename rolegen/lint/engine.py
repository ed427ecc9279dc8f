"""Run the rules on projects, and apply the user's settings to what they find."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rolegen.core.files import rebased, working_in
from rolegen.core.findings import SEVERITIES, Finding, Place, Refusal, Severity, refusal, suggest
from rolegen.core.workspace import Workspace
from rolegen.lint.rules import RULES, stale_reference
from rolegen.lint.rules.unloaded_rule import checked_guidelines
from rolegen.lint.selection import Selection
from rolegen.lint.suppression import Suppressions
from rolegen.project.discover import absolute, discover
from rolegen.project.model import Project
from rolegen.runtime.kernel import globs
from rolegen.spec.model import LintSettings


@dataclass(slots=True)
class Outcome:
    """The findings' paths are relative to `start`, the folder that lint was run in."""

    start: Path
    findings: list[Finding] = field(default_factory=list)
    roles: int = 0
    fail_on: Severity = "warning"
    baselined: int = 0
    history_gap: str | None = None

    def fails(self) -> bool:
        level = SEVERITIES.index(self.fail_on)
        return any(SEVERITIES.index(finding.severity or "error") >= level for finding in self.findings)


def check_ids(mentions: Sequence[tuple[str, Place]]) -> None:
    unknown = [(rule, place) for rule, place in mentions if rule not in RULES]
    if unknown:
        raise Refusal(Finding(place, f"there is no rule `{rule}`", suggest(rule, RULES)) for rule, place in unknown)


def run_rules(project: Project, ids: Sequence[str]) -> Iterator[Finding]:
    """The findings of some rules as they stand, before any of the user's settings."""
    for name in ids:
        rule = RULES[name]
        for found in rule.check(project):
            yield found._replace(rule=rule.ID, severity=found.severity or rule.SEVERITY)


def _chosen_rules(config: LintSettings, select: Sequence[str], ignore: Sequence[str]) -> list[str]:
    """`--select` overrides both of the spec's lists."""
    if not select:
        select = [rule for rule in config.select or RULES if rule not in config.ignore]
    return [rule for rule in dict.fromkeys(select) if rule not in ignore]


def _configured(finding: Finding, config: LintSettings) -> Finding | None:
    """The finding with the severity that the settings give it; None if they ignore it."""
    severity = config.severity.get(finding.rule, finding.severity)
    for scope in config.per_path:
        if globs.matches(scope.glob, finding.place.path):
            if finding.rule in scope.ignore:
                return None
            severity = scope.severity.get(finding.rule, severity)
    return finding._replace(severity=severity)


def lint_project(project: Project, select: Sequence[str] = (), ignore: Sequence[str] = ()) -> Iterator[Finding]:
    config = project.config
    with working_in(project.root):
        check_ids(config.mentions)
    suppressions = Suppressions(project)
    for found in _deduplicate(run_rules(project, _chosen_rules(config, select, ignore))):
        rivals = (found, *found.duplicates)
        if all(_configured(rival, config) and not suppressions.covers(rival) for rival in rivals):
            yield _configured(found, config) or found


def _deduplicate(findings: Iterable[Finding]) -> list[Finding]:
    """Where several rules find fault with one name in one role, the one that knows most about it speaks."""
    merged: list[Finding] = []
    rivals: dict[tuple[str, str | None, str], list[Finding]] = {}
    for found in findings:
        if found.subject:
            rivals.setdefault((found.place.path, found.role, found.subject), []).append(found)
        else:
            merged.append(found)
    for group in rivals.values():
        speaker = next((found for found in group if found.rule == stale_reference.ID), None)
        if speaker:
            merged.append(speaker._replace(duplicates=tuple(found for found in group if found is not speaker)))
        else:
            merged += group
    return merged


def _count_roles(project: Project, selection: Selection) -> int:
    roles = {*project.roles, *project.handwritten_files}
    return sum(selection.covers(role.source.path) or role.name in selection.roles for role in roles)


def _has_other_work(project: Project, selection: Selection, named: list[Path]) -> bool:
    """Whether something was checked though no role was selected: a file that roles lean on, or a client's rules."""
    if (project.roles or project.handwritten_files) and any(project.workspace.is_file(str(path)) for path in named):
        return True
    return any(selection.covers(path) for _, path in checked_guidelines(project))


def lint(start: Workspace, paths: Sequence[Path], select: Sequence[str] = (), ignore: Sequence[str] = ()) -> Outcome:
    check_ids([(rule, Place("")) for rule in (*select, *ignore)])
    named = [absolute(path, start) for path in paths]
    projects = discover(named, start)
    outcome = Outcome(start.root, fail_on=projects[0].config.fail_on or "warning")
    has_other_work = False
    found: dict[tuple[str, int, int, str, str], Finding] = {}
    for project in projects:
        selection = Selection(project, named)
        outcome.roles += _count_roles(project, selection)
        has_other_work = has_other_work or _has_other_work(project, selection, named)
        for finding in filter(selection.concerns, lint_project(project, select, ignore)):
            moved = rebased(finding, project.root, start.root)
            found[moved.place.path, moved.place.line, moved.place.column, moved.rule, moved.message] = moved
        if project.history.was_asked and project.roles:
            outcome.history_gap = outcome.history_gap or project.history.gap
    if not (outcome.roles or found or has_other_work):
        hint = (
            "run it in a project with roles, name a folder of role files (even an ignored one), or run `rolegen init`"
        )
        raise refusal("found no role to check", hint)
    outcome.findings = [found[key] for key in sorted(found)]
    return outcome
