"""Rules that a comment switches off: `rolegen: ignore[RULE]`."""

import re
from collections import defaultdict

from rolegen.core.findings import Finding
from rolegen.core.source import Source
from rolegen.project.model import Project

_COMMENT = re.compile(r"(?:#|<!--)\s*rolegen:\s*ignore\s*\[([\w\s,-]*)\]")


class Suppressions:
    """A comment covers its file. In a spec it covers one role, or all of them if it stands above the first."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._rules: dict[tuple[str, str | None], set[str]] = defaultdict(set)
        sources = {file.source for file in (*project.handwritten_files, *project.roles)}
        sources |= {source for role in project.roles for source in role.prompt.sources}
        sources |= {spec.source for spec in project.specs}
        for source in sources:
            if "rolegen:" in source.text:
                self._read(source)
        for role in project.roles:
            for source in role.prompt.sources if role.declared else ():
                self._rules[source.path, role.name] |= self._rules[role.source.path, role.name]

    def _read(self, source: Source) -> None:
        for comment in _COMMENT.finditer(source.text):
            owner = self._role_at(source, source.place_at(comment.start()).line)
            self._rules[source.path, owner].update(re.split(r"[\s,]+", comment[1]))

    def _role_at(self, source: Source, line: int) -> str | None:
        """The role of a spec that a comment belongs to. One on a line of its own may stand just above it."""
        if source.lines[line - 1].lstrip().startswith("#"):
            line += 1
        roles = [role for spec in self._project.specs for role in spec.roles if role.source is source]
        above = [role for role in roles if role.place().line <= line]
        return max(above, key=lambda role: role.place().line).name if above else None

    def covers(self, finding: Finding) -> bool:
        return any(finding.rule in self._rules[finding.place.path, role] for role in (None, finding.role))
