"""Run the rules on projects, and apply the user's paths, settings and suppression comments to what they find."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile
from rolegen.core import rule_ids
from rolegen.core.comments import Comment, toml_comments, yaml_comments
from rolegen.core.files import rebased, relative, working_in
from rolegen.core.findings import SEVERITIES, Finding, Place, Refusal, Severity, refusal, suggest
from rolegen.core.regex import regex
from rolegen.core.source import Source
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel import globs
from rolegen.lint.provenance import provenance_in
from rolegen.lint.references.identifiers import search_code_ahead
from rolegen.lint.repeats import merge_mentions, merge_repeats, rank
from rolegen.lint.rules import RULES
from rolegen.lint.rules.unloaded_rule import checked_guidelines
from rolegen.project.discover import absolute, discover, files_not_live, is_within
from rolegen.project.history import GitAnswers
from rolegen.project.layout import role_path
from rolegen.project.model import Project
from rolegen.prose.markdown import header_end, scan
from rolegen.spec.model import SHARED_FOLDER, LintSettings, Role

# A change to a guideline file can make these rules report any role.
_RULES_THAT_READ_GUIDELINES = (rule_ids.CHECKLIST_DRIFT, rule_ids.NEVER_DELEGATED)


class Selection:
    """The part of a project that the user asked to lint. With no `named` paths, that is the whole project."""

    def __init__(self, project: Project, named: list[Path]) -> None:
        self._is_everything = not named or any(project.root.is_relative_to(path) for path in named)
        link_targets = [project.workspace.resolve(str(path)) for path in named]
        self._paths = {relative(path, project.root) for path in (*named, *link_targets)}
        generated = [file for file in project.files if file.source.path in project.generated]
        self.roles = {file.name for file in generated if self.covers(file.source.path)}
        """The names of the specs' roles that are selected through a generated file or a file of their prompt."""
        self.roles |= {
            role.name for role in project.spec_roles if any(self.covers(s.path) for s in role.prompt.sources)
        }
        self._spec_files = {source.path for role in project.spec_roles for source in role.sources}
        self._has_guideline = not self._is_everything and any(map(self.covers, project.guidelines.sources))

    def covers(self, path: str) -> bool:
        """Return whether `path` was named, or is inside a folder that was."""
        return bool(path) if self._is_everything else is_within(path, self._paths)

    def has_role(self, role: Role) -> bool:
        """Return whether one of the files that a spec's role is made from, or rendered to, was named."""
        outputs = (role_path(CLIENTS[client], role) for client in role.targets)
        return any(map(self.covers, (role.source.path, *(each.path for each in role.prompt.sources), *outputs)))

    def includes(self, finding: Finding) -> bool:
        """Return whether to report a finding.

        It is reported if its place or a related place is selected, if a selected guideline file may have caused it,
        or if it is in the spec of a selected role.
        """
        if self.covers(finding.place.path) or any(self.covers(other.place.path) for other in finding.related):
            return True
        if self._has_guideline and finding.rule in _RULES_THAT_READ_GUIDELINES:
            return True
        return finding.place.path in self._spec_files and finding.role in self.roles


# Suppression comments, which switch rules off for one file or role.

_IGNORE = r"\s*rolegen:\s*ignore\s*\[([\w\s,-]*)\]"
_COMMENT = regex(f"#{_IGNORE}")
# The HTML comment must be outside a code span.
_HTML_COMMENT = regex(f"(?:[^`]*`[^`]*`)*?[^`]*?<!--{_IGNORE}")


def _comments(source: Source) -> Iterator[tuple[int, str]]:
    """Yield the line number and the list of rules of each suppression comment. One in a sample does not count."""
    if source.path.endswith(".toml"):
        comments = toml_comments(source.text)
    elif source.path.endswith((".yaml", ".yml")):
        comments = yaml_comments(source.text)
    else:
        # A header need not be valid YAML, so its lines are searched as they are.
        comments = [Comment(index, "", line) for index, line in enumerate(source.lines[: header_end(source.lines)])]
    for comment in comments:
        if found := _COMMENT.search(comment.text):
            yield comment.line + 1, found[1]
    for index, line, kind in scan(source.lines):
        is_sample = kind != "text" or (source.path.endswith(".md") and line.startswith(("    ", "\t")))
        if not is_sample and "rolegen:" in line and (found := _HTML_COMMENT.match(line[:1000])):
            yield index + 1, found[1]


class Suppressions:
    """The suppression comments of a project.

    In a role file, a comment applies to the whole file. In a spec, it applies to the role that it is in or directly
    above. A comment further up than that, before the first role, applies to the whole spec.
    """

    def __init__(self, project: Project) -> None:
        self._project = project
        # Rule ids by file and role name. The name is None for a comment that applies to the whole file.
        self._ignored: dict[tuple[str, str | None], set[str]] = defaultdict(set)
        self._mentions: list[tuple[str, Place]] = []
        sources = {file.source for file in (*project.handwritten_files, *project.roles)}
        sources |= {source for role in project.roles for source in role.prompt.sources}
        sources |= {spec.source for spec in project.specs}
        for source in sources:
            if "rolegen:" in source.text and "ignore" in source.text:
                self._read(source)
        for role in project.spec_roles:  # a role's comment in the spec also applies to the files of its prompt
            for source in role.prompt.sources:
                self._ignored[source.path, role.name] |= self._ignored[role.source.path, role.name]

    def _read(self, source: Source) -> None:
        for line, listed in _comments(source):
            rules = listed.replace(",", " ").split()
            self._ignored[source.path, self._role_at(source, line)].update(rules)
            self._mentions += [(rule, source.place(line, source.lines[line - 1].find(rule) + 1)) for rule in rules]

    def unknown_rules(self, known: Collection[str]) -> list[Finding]:
        """Return a finding for each id in a comment that is not a rule's."""
        return [
            Finding(place, f"there is no rule `{rule}`", suggest(rule, known), rule_ids.UNKNOWN_KEY, "warning")
            for rule, place in self._mentions
            if rule not in known
        ]

    def _role_at(self, source: Source, line: int) -> str | None:
        """Return the name of the spec's role that the comment on this line applies to, if there is one.

        A comment on a line of its own belongs to the next line.
        """
        if source.lines[line - 1].lstrip().startswith("#"):
            line += 1
        roles = [role for spec in self._project.specs for role in spec.roles if role.source is source]
        above = [role for role in roles if role.place().line <= line]
        return max(above, key=lambda role: role.place().line).name if above else None

    def covers(self, finding: Finding) -> bool:
        """Return whether a comment suppresses the finding."""
        return any(finding.rule in self._ignored[finding.place.path, role] for role in (None, finding.role))


RULES_THAT_READ_HISTORY = (rule_ids.CHECKLIST_DRIFT, rule_ids.STALE_REFERENCE, rule_ids.BROKEN_REFERENCE)
_RULES_THAT_COMPARE_ROLES = (rule_ids.COMPETING_DESCRIPTIONS, rule_ids.TWIN_DRIFT)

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
        return any(rank(finding) >= level for finding in self.findings)


def check_ids(mentions: Sequence[tuple[str, Place]]) -> None:
    """Raise `Refusal` for unknown rule ids. Each mention is an id and the place where the user wrote it."""
    unknown = [(rule, place) for rule, place in mentions if rule not in RULES]
    if unknown:
        raise Refusal(Finding(place, f"there is no rule `{rule}`", suggest(rule, RULES)) for rule, place in unknown)


def run_rules(project: Project, ids: Sequence[str], on_rule: OnRule = None) -> Iterator[Finding]:
    """Yield the findings of these rules, without applying the user's settings or suppression comments."""
    not_live = files_not_live(project)
    for name in ids:
        rule = RULES[name]
        if on_rule:
            on_rule(name)
        for found in rule.check(project):
            # Two roles that are compared with each other must both be live.
            is_beside_one = name in _RULES_THAT_COMPARE_ROLES and any(
                place.path in not_live for place, _ in found.related
            )
            severity = "note" if found.place.path in not_live or is_beside_one else found.severity
            fix = None if found.place.path.startswith(f"{SHARED_FOLDER}/") else found.fix  # a copy must not be edited
            yield found._replace(rule=rule.ID, severity=severity or rule.SEVERITY, fix=fix)


def _run_beside_git(project: Project, ids: list[str], on_rule: OnRule) -> Iterator[Finding]:
    """Do what `run_rules` does, in an order that keeps Python busy while git reads the history."""
    answers = project.history.answers
    reads_history = project.roles and project.workspace.repository_root and rule_ids.STALE_REFERENCE in ids
    if reads_history:
        answers.read_history_ahead()
        if answers.log.is_done:
            provenance_in(project).read_ahead()
    yield from run_rules(project, [rule for rule in ids if rule not in RULES_THAT_READ_HISTORY], on_rule)
    if reads_history and not answers.log.is_done and answers.committed_files.result():
        search_code_ahead(project)
    yield from run_rules(project, [rule for rule in ids if rule in RULES_THAT_READ_HISTORY], on_rule)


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
    mistyped = suppressions.unknown_rules(RULES) if rule_ids.UNKNOWN_KEY in rules else []
    for found in merge_mentions([*_run_beside_git(project, rules, on_rule), *mistyped]):
        # Ignoring any one of the rules that reported the problem hides it.
        reports = [_apply_settings(report, config) for report in (found, *found.duplicates)]
        kept = [report for report in reports if report and not suppressions.covers(report)]
        if len(kept) == len(reports):
            # A severity that the user set for one of the rules applies, unless another's is higher.
            changed = [new for new, old in zip(kept, (found, *found.duplicates), strict=True) if new != old]
            severity = max((report.severity or "error" for report in changed or kept[:1]), key=SEVERITIES.index)
            yield found._replace(severity=severity)


def _count_roles(project: Project, selection: Selection) -> int:
    """Return the number of selected roles, including role files that do not load."""
    roles: list[Role | RoleFile] = [*{role.definition for role in project.spec_roles}, *project.handwritten_files]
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
    answers: GitAnswers | None = None,
    base: str = "",
    is_checked: Callable[[RoleFile], bool] | None = None,
) -> Outcome:
    """Lint the projects that contain `paths`, and return the findings for those paths, sorted by position.

    With no paths, lint the project at `start`. `answers` are those for `start`, if the caller has asked git already.
    `base` is the commit that `--since` compares with, and `is_checked` is as in `Project`.
    Raises `Refusal` if there is nothing to check.
    """
    check_ids([(rule, Place("")) for rule in (*select, *ignore)])
    named = [absolute(path, start) for path in paths]
    projects = discover(named, start, answers.visible_files.result() if answers else None)
    if is_checked:
        projects = [replace(project, is_checked=is_checked) for project in projects]
    if answers and projects[0].root == start.root:
        projects[0].history.answers = answers
    outcome = Outcome(start.root, fail_on=projects[0].config.fail_on or "warning")
    outcome.checked_paths = named or [project.root for project in projects]
    outcome.skipped_rules = {rule for rule in RULES if rule in ignore or (select and rule not in select)}
    checked_other_files = False
    unique: dict[tuple[str, int, int, str, str], Finding] = {}
    for project in projects:
        project.history.base = base
        selection = Selection(project, named)
        outcome.roles += _count_roles(project, selection)
        checked_other_files = checked_other_files or _checks_other_files(project, selection, named)
        for finding in filter(selection.includes, lint_project(project, select, ignore, on_rule)):
            moved = rebased(finding, project.root, start.root)
            sort_key = (moved.place.path, moved.place.line, moved.place.column, moved.rule, moved.message)
            # The clients of a spec's role share lines, so one problem can be found once for each.
            unique[sort_key] = max(moved, unique.get(sort_key, moved), key=rank)
        outcome.skipped += [note for note in _skipped_checks(project, start) if note not in outcome.skipped]
    if not (outcome.roles or unique or checked_other_files):
        hint = (
            "run it in a project with roles, name a folder of role files (even an ignored one), or run `rolegen init`"
        )
        raise refusal("found no role to check", hint)
    outcome.findings = [unique[key] for key in sorted(unique)]
    return outcome
