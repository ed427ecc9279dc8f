"""Suppression comments, which switch rules off for one file or role."""

import re
from collections import defaultdict

from rolegen.core.findings import Finding
from rolegen.core.source import Source
from rolegen.project.model import Project

# Matches `# rolegen: ignore[rule-a, rule-b]` and `<!-- rolegen: ignore[rule-a]`.
_COMMENT = re.compile(r"(?:#|<!--)\s*rolegen:\s*ignore\s*\[([\w\s,-]*)\]")


class Suppressions:
    """The suppression comments of a project.

    In a role file, a comment applies to the whole file. In a spec, it applies to the role that it is in or directly
    above. A comment further up than that, before the first role, applies to the whole spec.
    """

    def __init__(self, project: Project) -> None:
        self._project = project
        # Rule ids by file and role name. The name is None for a comment that applies to the whole file.
        self._ignored: dict[tuple[str, str | None], set[str]] = defaultdict(set)
        sources = {file.source for file in (*project.handwritten_files, *project.roles)}
        sources |= {source for role in project.roles for source in role.prompt.sources}
        sources |= {spec.source for spec in project.specs}
        for source in sources:
            if "rolegen:" in source.text:
                self._read(source)
        for role in project.roles:
            if role.declared:  # a role's comment in the spec also applies to the files of its prompt
                for source in role.prompt.sources:
                    self._ignored[source.path, role.name] |= self._ignored[role.source.path, role.name]

    def _read(self, source: Source) -> None:
        for comment in _COMMENT.finditer(source.text):
            owner = self._role_at(source, source.place_at(comment.start()).line)
            self._ignored[source.path, owner].update(re.split(r"[\s,]+", comment[1]))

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
