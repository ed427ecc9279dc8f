"""Write the brief: the instructions for the reader, and everything about the roles that a program can look up."""

from collections.abc import Iterable
from functools import cached_property

from rolegen.agents.factcheck import facts
from rolegen.agents.factcheck.listing import Piece, numbered, pieces_of, shown_lines, split_into_parts
from rolegen.core import rule_ids
from rolegen.core.findings import Finding, clip
from rolegen.core.terminal import visible
from rolegen.lint.claims.due import Readings
from rolegen.lint.claims.evidence import BRIEF_TITLE
from rolegen.lint.engine import lint_project
from rolegen.project.model import Project
from rolegen.render.templates import fill

_RULES = (rule_ids.CHECKLIST_DRIFT, rule_ids.STALE_REFERENCE, rule_ids.BROKEN_REFERENCE, rule_ids.CONTRADICTED_CLAIM)
_MAX_GUIDELINE_CHARS = 64_000
_MAX_SECTION_CHARS = 10_000


def _within_limit(lines: Iterable[str], what: str) -> list[str]:
    """Return the first lines of a section as quoted data, and say how many more there are."""
    shown: list[str] = []
    size, left_out = 0, 0
    for line in lines:
        if size + len(line) > _MAX_SECTION_CHARS:
            left_out += 1
        else:
            shown.append(f"> {visible(line)}")
            size += len(line)
    return [*shown, f"({left_out} more lines are not shown: {what}.)"] if left_out else shown


class Brief:
    """The brief for some roles. Each of its `parts` is for a conversation of its own."""

    def __init__(self, project: Project, readings: Readings, names: list[str]) -> None:
        self._project, self._readings = project, readings
        self.pieces = [piece for name in names for piece in pieces_of(readings, name)]
        self.parts = split_into_parts(self.pieces)
        self._texts: dict[int, str] = {}

    def finished(self, labels: set[str]) -> set[str]:
        """Return the roles whose every piece is among the labels that were read. A role's name also counts."""
        unread = {piece.name for piece in self.pieces if labels.isdisjoint((piece.label, piece.name))}
        return {piece.name for piece in self.pieces} - unread

    def text(self, number: int) -> str:
        """Return one part, counted from 0."""
        if number not in self._texts:
            self._texts[number] = self._write(number)
        return self._texts[number]

    def _write(self, number: int) -> str:
        pieces, seen = self.parts[number], set[str]()
        roles = [role for piece in pieces for role in self._readings.twins[piece.name]]
        paths = self._guideline_paths(pieces)
        shown, size = {}, 0
        for path in paths:
            source = self._project.guidelines.sources[path]
            if size + len(source.text) <= _MAX_GUIDELINE_CHARS:
                shown[visible(path)] = [numbered(*line) for line in enumerate(source.lines, 1) if line[1].strip()]
                size += len(source.text)
        return fill(
            "factcheck.md.j2",
            title=BRIEF_TITLE + (f", part {number + 1} of {len(self.parts)}" if len(self.parts) > 1 else ""),
            labels=[piece.label for piece in pieces],
            facts=self._project_facts,
            guidelines=shown,
            not_shown=_within_limit((path for path in paths if visible(path) not in shown), "search for guidelines"),
            changes=_within_limit(facts.guideline_changes(self._project, roles, paths), "rely on today's guidelines"),
            roles=[(visible(piece.label), shown_lines(piece, seen), self._questions(piece.name)) for piece in pieces],
        )

    def _guideline_paths(self, pieces: list[Piece]) -> list[str]:
        """Return the guidelines for these roles. Those that every agent gets come first, then those that they name."""
        guidelines = self._project.guidelines
        named = {path for piece in pieces for path in self._readings.named_paths(piece.name)}
        paths = [path for path in guidelines.sources if path in guidelines.for_all_roles or path in named]
        return sorted(paths, key=lambda path: ("/" in path or path not in guidelines.primary, path not in named))

    def _questions(self, name: str) -> list[str]:
        lines = list(facts.unresolved(self._project, self._readings.twins[name], self._absent_names))
        for found in self._findings:
            if found.role == name:
                start = "Is this a real fault?" if found.severity == "note" else "Already reported:"
                lines.append(f"{start} {found.place.path}:{found.place.line}: {clip(found.message, 240)}")
        return _within_limit(lines, "look up the role's other references yourself")

    @cached_property
    def _project_facts(self) -> list[str]:
        return _within_limit(facts.project_facts(self._project), "open the manifests")

    @cached_property
    def _findings(self) -> list[Finding]:
        return list(lint_project(self._project, _RULES))

    @cached_property
    def _absent_names(self) -> set[str]:
        roles = [role for piece in self.pieces for role in self._readings.twins[piece.name]]
        return facts.absent_names(self._project, roles)
