"""Lint an editor's open files, and keep between runs whatever a keystroke cannot change."""

import gc
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from rolegen.core import rule_ids
from rolegen.core.cache import Cache
from rolegen.core.files import relative
from rolegen.core.findings import Finding, Refusal
from rolegen.core.workspace import Workspace
from rolegen.lint.baseline import Baseline, default_file
from rolegen.lint.engine import Outcome, lint_project
from rolegen.lsp.disk import Disk, KeptWorkspace
from rolegen.project.discover import project_at, root_of
from rolegen.project.model import Project
from rolegen.project.root import nearest_project
from rolegen.spec.model import SPEC_NAMES

_EMPTY_SPEC = "version: 1\n"


@dataclass(slots=True)
class Report:
    """The result of one run. Its keys are absolute paths."""

    findings: dict[Path, list[Finding]] = field(default_factory=dict)
    """The findings in each open file, and in each file that keeps lint from running. Their paths are absolute."""
    clients: dict[Path, str] = field(default_factory=dict)
    """The name of the client whose format each open role file has."""

    def add(self, root: Path, finding: Finding) -> None:
        related = tuple(each._replace(place=each.place.under(root)) for each in finding.related)
        moved = finding._replace(place=finding.place.under(root), related=related, duplicates=())
        found = self.findings.setdefault(Path(moved.place.path), [])
        if moved not in found:
            found.append(moved)


def _top_of(file: Path) -> Path | None:
    """Return the folder to load the file's project from, or None if there is nothing to check."""
    folder = Workspace(file.parent, {file: ""})
    top = nearest_project(folder) or folder.repository_root
    if top == Path.home() and not folder.repository_root:  # It has personal roles, but is not a project.
        return None
    return top or (file.parent if file.parent.name == "agents" else None)


def _keep_out_of_collections() -> None:
    """Have the garbage collector skip the objects that exist now. Visiting a large history would delay a keystroke."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()


class Checker:
    """Finds what `rolegen lint` would report in the open files, if they were saved. Use it from one thread."""

    def __init__(self) -> None:
        self._disks: dict[Path, Disk] = {}
        self._tops: dict[Path, Path | None] = {}
        self._readable_specs: dict[Path, str] = {}
        self._first_cache = self._last_cache = Cache()

    def notice_changes(self, texts: Mapping[Path, str]) -> bool:
        """Forget what has changed on disk since it was read, and return whether anything has."""
        changed = [top for top, disk in self._disks.items() if disk.has_changed(texts)]
        for top in changed:
            del self._disks[top]
        earlier_tops, self._tops = self._tops, {file: _top_of(file) for file in self._tops}
        return bool(changed) or self._tops != earlier_tops

    def check(self, texts: Mapping[Path, str]) -> Report:
        """Return the findings for these open files, which are given by absolute path."""
        self._tops = {file: self._tops[file] if file in self._tops else _top_of(file) for file in texts}
        tops = {top for top in self._tops.values() if top}
        is_first = tops != self._disks.keys()
        self._disks = {top: self._disks.get(top) or Disk(top) for top in tops}
        report = Report()
        cache = Cache(self._last_cache, self._first_cache)
        with cache.active():
            for top, disk in self._disks.items():
                workspace = KeptWorkspace(top, texts, disk)
                files = [file for file in texts if self._tops[file] == top]
                for root in {root_of(file, workspace) for file in files}:
                    self._check_project(top, root, texts, report)
        cache.earlier = ()  # This frees the results that only the last run used.
        self._last_cache = cache
        if is_first:
            self._first_cache = self._last_cache
            _keep_out_of_collections()
        return report

    def _check_project(self, top: Path, root: Path, texts: Mapping[Path, str], report: Report) -> None:
        """Add one project's findings. If its spec is invalid, use the last valid one, or else an empty one."""
        specs = {root / name for name in SPEC_NAMES if Workspace(root, texts).is_file(name)}
        broken: set[Path] = set()
        for replaced in ({}, self._readable_specs, dict.fromkeys(specs, _EMPTY_SPEC)):
            try:
                project, findings = self._lint(top, root, {**texts, **replaced})
            except Refusal as refused:
                broken = broken or _add_errors(report, refused, root, min(specs or texts))
                continue
            if broken:  # The generated files cannot be compared with a spec that is invalid.
                findings = [finding for finding in findings if finding.rule != rule_ids.STALE_RENDER]
                broken |= {file for file, text in replaced.items() if texts.get(file) != text}
            else:
                sources = [spec.source for spec in project.specs]
                sources += [role.source for spec in project.specs for role in spec.roles]
                self._readable_specs |= {root / source.path: source.raw for source in sources}
            shown = {relative(file, root) for file in texts.keys() - broken}
            outcome = Outcome(root, [finding for finding in findings if finding.place.path in shown])
            _subtract_baseline(project.workspace, outcome, report)
            for finding in outcome.findings:
                report.add(root, finding)
            report.clients |= {root / f.source.path: f.client for f in project.files if f.source.path in shown}
            return

    def _lint(self, top: Path, root: Path, texts: Mapping[Path, str]) -> tuple[Project, list[Finding]]:
        disk = self._disks[top]
        loaded = project_at(root, KeptWorkspace(top, texts, disk))
        open_paths = frozenset(relative(file, root) for file in self._tops)
        project = replace(
            loaded,
            history=disk.history(root),
            is_checked=lambda role: any(source.path in open_paths for source in role.sources),
        )
        return project, sorted(lint_project(project), key=lambda finding: (finding.place, finding.rule))


def _add_errors(report: Report, refused: Refusal, root: Path, default_file: Path) -> set[Path]:
    """Add the errors that stopped lint, and return their files."""
    files = set()
    for error in refused.findings:
        place = error.place._replace(path=error.place.path or str(default_file)).under(refused.root or root)
        report.add(root, error._replace(place=place, rule=error.rule or "invalid-spec", severity="error"))
        files.add(Path(place.path))
    return files


def _subtract_baseline(workspace: Workspace, outcome: Outcome, report: Report) -> None:
    if file := default_file(workspace):
        try:
            Baseline(workspace, file).subtract_from(outcome)
        except Refusal as refused:
            for error in refused.findings:
                report.add(workspace.root, error._replace(severity="error"))
