"""Write the brief: the instructions for the reader, the roles with line numbers, and what a program can look up."""

import os
import posixpath
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from rolegen.agents.factcheck import facts
from rolegen.agents.factcheck.branch import Branch
from rolegen.agents.factcheck.edits import Edit
from rolegen.clients.base import RoleFile
from rolegen.core import rule_ids
from rolegen.core.findings import Finding, clip, plural
from rolegen.core.terminal import visible
from rolegen.lint.claims.due import Readings, files_named
from rolegen.lint.claims.evidence import BRIEF_TITLE, texts_of
from rolegen.lint.claims.store import digest
from rolegen.lint.engine import lint_project
from rolegen.project.model import Project
from rolegen.render.templates import fill

MAX_PART_CHARS = 48_000
MIN_SHARED_LINE = 40
"""A shorter line is shown each time, because its meaning depends on what is around it."""
_RULES = (rule_ids.CHECKLIST_DRIFT, rule_ids.STALE_REFERENCE, rule_ids.BROKEN_REFERENCE, rule_ids.CONTRADICTED_CLAIM)
_MAX_GUIDELINE_CHARS = 64_000
_MAX_SECTION_CHARS = 10_000
_MAX_LIST_CHARS = 2000
_MAX_EDITS_CHARS = 7000
_MAX_EDITED_LINE_CHARS = 600
_CONTEXT_CHARS = 80


class Line(NamedTuple):
    path: str
    number: int
    text: str


class Piece(NamedTuple):
    """A role with its twins, or a section of one that is too large for a part."""

    name: str
    label: str
    """What the reply must list to say that it was read. It changes when the role does."""
    lines: list[Line]


def _lines_of(roles: list[RoleFile]) -> Iterator[Line]:
    """Yield the lines of a role that are not blank. Of each twin, yield only those that the files before it lack."""
    in_earlier_twins: set[str] = set()
    for role in roles:
        for excerpt in texts_of(role):
            for index, line in enumerate(excerpt.lines):
                if line.strip() and line.strip() not in in_earlier_twins:
                    place = excerpt.place(index)
                    yield Line(place.path, place.line, line)
        in_earlier_twins.update(line.strip() for excerpt in texts_of(role) for line in excerpt.lines)


def _with_context(lines: list[Line], wanted: set[str]) -> list[Line]:
    """Return the wanted lines, each with its heading and with the lines that its sentence is wrapped over."""
    shown, heading = set(), None
    for index, line in enumerate(lines):
        heading = index if line.text.startswith("#") else heading
        if line.text.strip() in wanted:
            shown |= {index, index if heading is None else heading}
            for other in (index - 1, index + 1):
                if 0 <= other < len(lines) and _is_wrapped(lines[min(index, other)], lines[max(index, other)]):
                    shown.add(other)
    return [lines[index] for index in sorted(shown)]


def _is_wrapped(first: Line, second: Line) -> bool:
    goes_on = second.text.lstrip()[0].isalpha() or second.text.lstrip()[0] in "`("
    return second.number == first.number + 1 and goes_on and 50 < len(first.text) < 130 and first.text[-1] != "."


def pieces_of(readings: Readings, name: str, only: set[str] | None = None) -> list[Piece]:
    """Return a whole role, or `only` some of its lines. Their labels differ, so one never counts for the other."""
    lines = list(_lines_of(readings.twins[name]))
    sections: list[list[Line]] = [[]]
    size = 0
    for line in _with_context(lines, only) if only else lines:
        size += len(line.text)
        if size > MAX_PART_CHARS and sections[-1]:
            sections.append([])
            size = len(line.text)
        sections[-1].append(line)
    label = f"{name}@{digest(readings.current(name), *sorted(only or ()))[:6]}"
    if len(sections) == 1:
        return [Piece(name, label, sections[0])]
    return [Piece(name, f"{label}/{number}", lines) for number, lines in enumerate(sections, 1)]


def split_into_parts(pieces: Iterable[Piece]) -> list[list[Piece]]:
    parts: list[list[Piece]] = []
    size = 0
    for piece in pieces:
        piece_size = sum(len(line.text) for line in piece.lines)
        if size + piece_size > MAX_PART_CHARS or not parts:
            parts.append([])
            size = 0
        parts[-1].append(piece)
        size += piece_size
    return parts


def _numbered(number: object, text: str) -> str:
    """Return a line of the repository for the brief. With its number in front, it cannot pass for a heading."""
    return f"{number}| {visible(text.expandtabs(4))}"


def _shown_lines(piece: Piece, seen: set[str]) -> list[str]:
    """Return a piece for the brief. A line that is in `seen` is left out, and the piece's own lines are added to it."""
    shown: list[str] = []
    current_path, is_in_repeat = "", False
    for path, number, text in piece.lines:
        if path != current_path:
            shown.append(f"File: {visible(path)}")
            current_path, is_in_repeat = path, False
        is_repeat = len(text.strip()) >= MIN_SHARED_LINE and text.strip() in seen
        if not is_repeat:
            shown.append(_numbered(number, text))
        elif not is_in_repeat:
            shown.append("(lines that a role above also has)")
        is_in_repeat = is_repeat
    seen.update(line.text.strip() for line in piece.lines)
    return shown


def _within_limit(lines: Iterable[str], what: str, limit: int = _MAX_SECTION_CHARS) -> list[str]:
    """Return the first lines of a section as quoted data, and say how many more there are."""
    shown: list[str] = []
    size, left_out = 0, 0
    for line in lines:
        if size + len(line) > limit:
            left_out += 1
        else:
            shown.append(f"> {visible(line)}")
            size += len(line)
    return [*shown, f"({left_out} more lines are not shown: {what}.)"] if left_out else shown


def _shown_edit(edit: Edit) -> list[str]:
    """Return the old and the new line, without what they share far from the change."""
    start = len(os.path.commonprefix([edit.old, edit.new]))  # noqa: RUF071
    end = len(os.path.commonprefix([edit.old[start:][::-1], edit.new[start:][::-1]]))  # noqa: RUF071
    start, end = max(start - _CONTEXT_CHARS, 0), max(end - _CONTEXT_CHARS, 0)
    return [
        _numbered(
            mark, "…" * bool(start) + clip(text[start : len(text) - end], _MAX_EDITED_LINE_CHARS) + "…" * bool(end)
        )
        for mark, text in (("was", edit.old), (edit.line, edit.new))
        if text
    ]


def _shown_edits(edits: list[Edit]) -> list[str]:
    """Return the first edits in the order of their files, and say where the others are."""
    by_path: dict[str, list[Edit]] = {}
    left_out: dict[str, list[int]] = {}
    size = 0
    for edit in edits:
        size += len(edit.heading) // 2 + sum(map(len, _shown_edit(edit)))
        if size <= _MAX_EDITS_CHARS:
            by_path.setdefault(edit.path, []).append(edit)
        else:
            left_out.setdefault(edit.path, []).append(edit.line)
    shown = []
    for path, found in by_path.items():
        shown.append(f"File: {visible(path)}")
        heading = ""
        for edit in sorted(found, key=lambda edit: (edit.line, bool(edit.new))):
            if edit.heading not in (heading, "") and not (edit.new or edit.old).startswith("#"):
                shown.append(_numbered("under", clip(edit.heading, _CONTEXT_CHARS)))
            heading = edit.new or edit.old if (edit.new or edit.old).startswith("#") else edit.heading
            shown += _shown_edit(edit)
    more = (
        f"{path} has {plural(len(lines), 'more edit')}, in lines {min(lines)} to {max(lines)}. Open it."
        for path, lines in left_out.items()
    )
    return shown + _within_limit(more, "rely on today's guidelines", _MAX_LIST_CHARS // 2)


class Brief:
    """The brief for some pieces of roles, or for a `branch`. Each of its `parts` is for a conversation of its own."""

    def __init__(self, project: Project, readings: Readings, pieces: list[Piece], branch: Branch | None) -> None:
        self._project, self._readings, self._branch = project, readings, branch
        self.pieces = pieces
        self.parts = split_into_parts(pieces)

    def text(self, number: int) -> str:
        """Return one part, counted from 0."""
        pieces, seen = self.parts[number], set[str]()
        return fill(
            "factcheck.md.j2",
            title=BRIEF_TITLE + (f", part {number + 1} of {len(self.parts)}" if len(self.parts) > 1 else ""),
            labels=[piece.label for piece in pieces],
            is_branch=bool(self._branch),
            roles=[(visible(piece.label), _shown_lines(piece, seen), self._questions(piece)) for piece in pieces],
            **(self._about_branch(self._branch, pieces) if self._branch else self._about_project(pieces, number)),
        )

    def _about_branch(self, branch: Branch, pieces: list[Piece]) -> dict[str, Any]:
        lines = {line.text.strip() for piece in pieces for line in piece.lines}
        names, guidelines = {piece.name for piece in self.pieces}, self._project.guidelines
        changes = sorted(fact for fact, mentions in branch.facts.items() if mentions & lines)
        changes += [f"It wrote lines of the role {piece.name}." for piece in pieces if _has_any(piece, branch.written)]
        others = (role.prompt.source.path for role in self._project.roles_under_guidelines if role.name not in names)
        primary = (path for path in guidelines.sources if path in guidelines.primary)
        return {
            "edits": _shown_edits(branch.edits),
            "changes": _within_limit(changes, "look up what the roles name"),
            "to_open": _within_limit(primary, "search for guidelines", _MAX_LIST_CHARS // 4),
            "other_roles": _within_limit(
                dict.fromkeys(others if branch.edits else ()), "list those folders", _MAX_LIST_CHARS // 2
            ),
        }

    def _about_project(self, pieces: list[Piece], number: int) -> dict[str, Any]:
        """The guidelines that every agent gets come first. Only the first part has their text."""
        project, guidelines = self._project, self._project.guidelines
        named = {path for piece in pieces for path in self._readings.named_paths(piece.name)}
        paths = [path for path in guidelines.sources if path in guidelines.for_all_roles or path in named]
        paths.sort(key=lambda path: ("/" in path or path not in guidelines.primary, path not in named))
        shown, size, seen = {}, 0, set[str]()
        for source in (guidelines.sources[path] for path in paths if number == 0):
            lines = [Line(source.path, *line) for line in enumerate(source.lines, 1) if line[1].strip()]
            lines = [line for line in lines if len(line.text) < MIN_SHARED_LINE or line.text not in seen]
            length = sum(len(line.text) + 1 for line in lines)
            if size + length <= _MAX_GUIDELINE_CHARS and not facts.is_generated_document(project, source):
                shown[visible(source.path)] = [_numbered(line.number, line.text) for line in lines]
                seen.update(line.text for line in lines)
                size += length
        roles = [role for piece in pieces for role in self._readings.twins[piece.name]]
        return {
            "facts": self._project_facts,
            "guidelines": shown,
            "to_open": _within_limit((path for path in paths if visible(path) not in shown), "search for guidelines"),
            "pointed_to": _within_limit(self._pointed_to(set(paths)), "follow the guidelines", _MAX_LIST_CHARS * 2),
            "changes": _within_limit(facts.guideline_changes(project, roles, paths), "rely on today's guidelines"),
        }

    def _pointed_to(self, listed: set[str]) -> Iterator[str]:
        """Yield the other public files that the primary guidelines name, each with the first place that does."""
        project = self._project
        seen = listed | {file.source.path for file in project.files}
        for source in (each for path, each in project.guidelines.sources.items() if path in project.guidelines.primary):
            for number, line in enumerate(source.lines, 1):
                for path in files_named(project, line, posixpath.dirname(source.path)):
                    if path not in seen and project.workspace.is_public(path) and project.workspace.is_file(path):
                        seen.add(path)
                        yield f"{path} (named in {source.path}:{number})"

    def _questions(self, piece: Piece) -> list[str]:
        roles, places = self._readings.twins[piece.name], {line[:2] for line in piece.lines}
        lines = [] if self._branch else list(facts.unresolved(self._project, roles, self._absent_names))
        for found in self._findings:
            if found.role == piece.name and (not self._branch or found.place[:2] in places):
                start = "Is this a real fault?" if found.severity == "note" else "Already reported:"
                lines.append(f"{start} {found.place.path}:{found.place.line}: {clip(found.message, 240)}")
        limit = _MAX_LIST_CHARS // 2 if self._branch else _MAX_SECTION_CHARS
        return _within_limit(lines, "look up the role's other references yourself", limit)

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


def _has_any(piece: Piece, lines: set[str]) -> bool:
    return any(line.text.strip() in lines for line in piece.lines)
