"""Narrow a project's findings to the paths that were named on the command line."""

from pathlib import Path

from rolegen.clients import CLIENTS
from rolegen.core import rule_ids
from rolegen.core.files import relative
from rolegen.core.findings import Finding
from rolegen.project.discover import is_within
from rolegen.project.layout import role_path
from rolegen.project.model import Project
from rolegen.spec.model import Role

# A change to a guideline file can make these rules report any role.
_RULES_THAT_READ_GUIDELINES = (rule_ids.CHECKLIST_DRIFT, rule_ids.NEVER_DELEGATED)


class Selection:
    """The part of a project that the user asked to lint. With no `named` paths, that is the whole project."""

    def __init__(self, project: Project, named: list[Path]) -> None:
        self._is_everything = not named or any(project.root.is_relative_to(path) for path in named)
        link_targets = [project.workspace.resolve(str(path)) for path in named]
        self._paths = {relative(path, project.root) for path in (*named, *link_targets)}
        spec_roles = [role for role in project.roles if role.declared]
        generated = [file for file in project.files if file.source.path in project.generated]
        self.roles = {file.name for file in generated if self.covers(file.source.path)}
        """The names of the specs' roles that are selected through a generated file or a file of their prompt."""
        self.roles |= {role.name for role in spec_roles if any(self.covers(s.path) for s in role.prompt.sources)}
        self._spec_files = {source.path for role in spec_roles for source in role.sources}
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
