"""Suppression comments, which switch rules off for one file or role."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from rolegen.core import rule_ids
from rolegen.core.comments import Comment, toml_comments, yaml_comments
from rolegen.core.findings import Finding, Place, suggest
from rolegen.core.source import Source
from rolegen.project.model import Project
from rolegen.prose.markdown import header_end, scan

_IGNORE = r"\s*rolegen:\s*ignore\s*\[([\w\s,-]*)\]"
_COMMENT = re.compile(f"#{_IGNORE}")
# The HTML comment must be outside a code span.
_HTML_COMMENT = re.compile(f"(?:[^`]*`[^`]*`)*?[^`]*?<!--{_IGNORE}")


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
        for role in project.roles:
            if role.declared:  # a role's comment in the spec also applies to the files of its prompt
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
