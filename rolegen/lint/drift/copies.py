"""Which checklists each prompt has copied from the rules."""

from collections.abc import Iterable

from rolegen.core.cache import cached
from rolegen.core.source import Source
from rolegen.lint.drift.align import Checklist, Copy, Index
from rolegen.project.block import block_lines
from rolegen.project.model import Project
from rolegen.prose.markdown import header_end
from rolegen.prose.meaning import meaning
from rolegen.prose.points import Point, checklists, points
from rolegen.prose.sentences import sentences

_MOST_WORDS = 0.7


def checklists_in(source: Source) -> list[Checklist]:
    """The header and rolegen's own delegation block hold no rules."""
    start, found = header_end(source.lines), points(source.text)
    block = block_lines(source)
    kept = [point for point in found if point.line >= start and point.line not in block]
    return [Checklist(source, run) for run in checklists(kept)]


def proper_points(checklist: Checklist) -> list[Point]:
    """Without those that only lead into a nested list."""
    return [point for point in checklist.points if not point.text.rstrip("*").endswith(":")]


def _says(text: str, point: Point) -> bool:
    """Whether one sentence of `text` has most of the point's words, in whatever form."""
    topic = point.meaning.core
    return any(len(topic & meaning(said.text).topic) >= _MOST_WORDS * len(topic) for said in sentences(text))


class Copies:
    def __init__(self, guidelines: Iterable[Source]) -> None:
        self.index = Index(found for source in guidelines for found in checklists_in(source))
        self._copies: dict[str, list[Copy]] = {}

    def current(self, prompt: str) -> list[Copy]:
        if prompt not in self._copies:
            self._copies[prompt] = self.index.copies(points(prompt)) if self.index.checklists else []
        return self._copies[prompt]

    def left_out(self, prompt: str, copy: Copy) -> list[Point]:
        """The points of the list that the prompt has nowhere, in any words."""
        matched = {pair.rule for pair in copy.pairs}
        left = [point for point in proper_points(copy.checklist) if point not in matched]
        keys = {point.meaning.key for point in points(prompt)} if left else set()
        return [point for point in left if point.meaning.key not in keys and not _says(prompt, point)]

    def missing(self, prompt: str, copy: Copy) -> list[Point]:
        """What a literal copy of two thirds or more leaves out. Less than that is a selection."""
        rules = proper_points(copy.checklist)
        matched = {pair.rule for pair in copy.pairs}
        if 3 * len(matched.intersection(rules)) < 2 * len(rules) or not copy.is_literal:
            return []
        return self.left_out(prompt, copy)

    def is_faithful(self, prompt: str, copy: Copy) -> bool:
        return copy.is_literal and not copy.drifted and not self.missing(prompt, copy)


def copies_in(project: Project) -> Copies:
    """Return the index of the project's checklists. The rules that need it share one."""
    return _copies_of(tuple((source.path, source.raw) for source in project.guidelines.sources.values()))


@cached
def _copies_of(guidelines: tuple[tuple[str, str], ...]) -> Copies:
    return Copies(Source(path, text) for path, text in guidelines)
