"""Run the rules on projects, and apply selection, severities and suppression."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rolegen.clients.cursor.rules import FOLDER as CURSOR_RULES
from rolegen.core.files import rebased, relative, working_in
from rolegen.core.findings import SEVERITIES, Finding, Place, Refusal, Severity, refusal, suggest
from rolegen.lint.rules import RULES
from rolegen.project.discover import absolute, discover
from rolegen.project.model import Project
from rolegen.runtime.kernel import globs

_SUPPRESSION = re.compile(r"(?:#|<!--)\s*rolegen:\s*ignore\s*\[([\w\s,-]*)\]")


@dataclass(slots=True)
class Outcome:
    """Paths are relative to the working folder."""

    findings: list[Finding] = field(default_factory=list)
    roles: int = 0
    fail_on: Severity = "warning"
    baselined: int = 0

    def fails(self) -> bool:
        level = SEVERITIES.index(self.fail_on)
        return any(SEVERITIES.index(finding.severity or "error") >= level for finding in self.findings)


def check_ids(mentions: Sequence[tuple[str, Place]]) -> None:
    unknown = [(rule, place) for rule, place in mentions if rule not in RULES]
    if unknown:
        raise Refusal(Finding(place, f"there is no rule `{rule}`", suggest(rule, RULES)) for rule, place in unknown)


def run_rules(project: Project, ids: Sequence[str]) -> Iterator[Finding]:
    """The findings of some rules as they stand, before any of the user's settings."""
    for rule in (RULES[name] for name in ids):
        for found in rule.check(project):
            yield Finding(*found[:3], rule.ID, found.severity or rule.SEVERITY, *found[5:])


def _suppressions(project: Project) -> dict[tuple[str, str | None], set[str]]:
    """The rules switched off by comment, by file and role. In a spec, a comment above all roles covers all."""
    silenced: dict[tuple[str, str | None], set[str]] = {}
    sources = {file.source for file in project.written} | {role.prompt.source for role in project.roles}
    for source in sources | {spec.source for spec in project.specs} | {role.source for role in project.roles}:
        for found in _SUPPRESSION.finditer(source.text) if "rolegen:" in source.text else ():
            line = source.place_at(found.start()).line
            starts = sorted(
                (role.place().line, role.name) for spec in project.specs for role in spec.roles if role.source is source
            )
            is_own_line = source.lines[line - 1].lstrip().startswith("#")
            owner = next((name for start, name in reversed(starts) if start <= line + is_own_line), None)
            silenced.setdefault((source.path, owner), set()).update(re.split(r"[\s,]+", found[1]))
    for role in project.roles:
        if role.declared and role.prompt.source is not role.source:
            own = silenced.get((role.source.path, role.name), set())
            silenced.setdefault((role.prompt.source.path, role.name), set()).update(own)
    return silenced


def lint_project(project: Project, select: Sequence[str] = (), ignore: Sequence[str] = ()) -> Iterator[Finding]:
    config = project.config
    with working_in(project.root):
        check_ids(config.mentions)
    chosen = select or [rule for rule in config.select or RULES if rule not in config.ignore]
    silenced = _suppressions(project)
    for finding in run_rules(project, [rule for rule in dict.fromkeys(chosen) if rule not in ignore]):
        path, rule = finding.place.path, finding.rule
        scopes = [scope for scope in config.per_path if globs.matches(scope.glob, path)]
        if any(rule in scope.ignore for scope in scopes):
            continue
        if silenced and any(rule in silenced.get((path, role), ()) for role in (None, finding.role)):
            continue
        levels = [table[rule] for table in (config.severity, *(s.severity for s in scopes)) if rule in table]
        yield finding._replace(severity=levels[-1]) if levels else finding


class _Selection:
    """Whether a finding concerns the paths that were named: it stands in one, points at one, or produces one."""

    def __init__(self, project: Project, named: list[Path]) -> None:
        self.everything = not named or any(project.root.is_relative_to(path) for path in named)
        self.paths = {relative(path, project.root) for path in named}
        self.paths |= {relative(path.resolve(), project.root) for path in named}
        generated = (file for file in project.files if project.is_generated(file.source.path))
        self.roles = {file.name for file in generated if self.covers(file.source.path)}
        self.roles |= {role.name for role in project.roles if role.declared and self.covers(role.prompt.source.path)}
        self.specs = {role.source.path for role in project.roles if role.declared}
        self.specs |= {role.prompt.source.path for role in project.roles if role.declared}
        self.rules = any(map(self.covers, () if self.everything else project.guidelines.sources))

    def covers(self, path: str) -> bool:
        while path and not self.everything and path not in self.paths:
            path = path.rpartition("/")[0]
        return bool(path)

    def concerns(self, finding: Finding) -> bool:
        if self.covers(finding.place.path) or any(self.covers(other.place.path) for other in finding.related):
            return True
        if self.rules and finding.rule in ("checklist-drift", "never-delegated"):
            return True
        return finding.place.path in self.specs and finding.role in self.roles


def lint(paths: Sequence[Path], select: Sequence[str] = (), ignore: Sequence[str] = ()) -> Outcome:
    check_ids([(rule, Place("")) for rule in (*select, *ignore)])
    named = [absolute(path) for path in paths]
    cwd = Path.cwd().resolve()
    outcome = Outcome()
    is_anything = False
    found: dict[tuple[object, ...], Finding] = {}
    projects = discover(named)
    for project in projects:
        selection = _Selection(project, named)
        roles = {*project.roles, *project.written}
        outcome.roles += sum(selection.covers(role.source.path) or role.name in selection.roles for role in roles)
        is_anything |= bool(roles) and any(path.is_file() for path in named)
        is_anything |= any(CURSOR_RULES in path and selection.covers(path) for path in project.listing)
        for finding in filter(selection.concerns, lint_project(project, select, ignore)):
            moved = rebased(finding, project.root, cwd)
            found[(*moved.place[:3], moved.rule, moved.message)] = moved
    if not (outcome.roles or found or is_anything):
        hint = (
            "run it in a project with roles, name a folder of role files (even an ignored one), or run `rolegen init`"
        )
        raise refusal("found no role to check", hint)
    outcome.findings = [found[key] for key in sorted(found)]
    outcome.fail_on = projects[0].config.fail_on or "warning"
    return outcome
