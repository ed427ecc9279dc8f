"""Which of a project's findings concern the paths that were named on the command line."""

from pathlib import Path

from rolegen.core import rule_ids
from rolegen.core.files import relative
from rolegen.core.findings import Finding
from rolegen.project.discover import is_within
from rolegen.project.model import Project

# A change to a guideline can cause these anywhere.
_ABOUT_GUIDELINES = (rule_ids.CHECKLIST_DRIFT, rule_ids.NEVER_DELEGATED)


class Selection:
    """A finding concerns a path if it stands in it, points at it, or stands in the spec that produces it."""

    def __init__(self, project: Project, named: list[Path]) -> None:
        self._is_everything = not named or any(project.root.is_relative_to(path) for path in named)
        self._paths = {
            relative(spelling, project.root)
            for path in named
            for spelling in (path, project.workspace.resolve(str(path)))
        }
        declared = [role for role in project.roles if role.declared]
        generated = [file for file in project.files if file.source.path in project.generated]
        self.roles = {file.name for file in generated if self.covers(file.source.path)}
        self.roles |= {role.name for role in declared if any(self.covers(s.path) for s in role.prompt.sources)}
        self._specs = {source.path for role in declared for source in role.sources}
        self._has_guideline = not self._is_everything and any(map(self.covers, project.guidelines.sources))

    def covers(self, path: str) -> bool:
        return bool(path) if self._is_everything else is_within(path, self._paths)

    def concerns(self, finding: Finding) -> bool:
        if self.covers(finding.place.path) or any(self.covers(other.place.path) for other in finding.related):
            return True
        if self._has_guideline and finding.rule in _ABOUT_GUIDELINES:
            return True
        return finding.place.path in self._specs and finding.role in self.roles
