"""Find the checklists that each prompt has copied from the current guidelines."""

from collections.abc import Iterable
from functools import cached_property

from rolegen.core.cache import cached
from rolegen.core.source import Source
from rolegen.lint.drift.align import Checklist, ChecklistIndex, Copy
from rolegen.project.block import block_lines
from rolegen.project.model import Project
from rolegen.prose.markdown import header_end
from rolegen.prose.meaning import meaning
from rolegen.prose.points import Point, checklists, points
from rolegen.prose.sentences import sentences

# The share of a point's main terms that a sentence must contain to count as a paraphrase of it.
_PARAPHRASE_SHARE = 0.7


def checklists_in(source: Source) -> list[Checklist]:
    """Return the checklists of a guideline file, leaving out its header and rolegen's own delegation block."""
    body_start = header_end(source.lines)
    generated_lines = block_lines(source)
    kept = [point for point in points(source.text) if point.line >= body_start and point.line not in generated_lines]
    return [Checklist(source, group) for group in checklists(kept)]


def content_points(checklist: Checklist) -> list[Point]:
    """Return the checklist's points, without those that only introduce a nested list, such as "Before merging:"."""
    return [point for point in checklist.points if not point.text.rstrip("*").endswith(":")]


@cached
def _topics(text: str) -> list[frozenset[str]]:
    return [meaning(sentence.text).topic for sentence in sentences(text)]


def _paraphrases(text: str, point: Point) -> bool:
    """Return whether one sentence of `text` contains most of the point's main terms."""
    terms = point.meaning.core
    needed = _PARAPHRASE_SHARE * len(terms)
    return any(len(terms & topic) >= needed for topic in _topics(text))


class Copies:
    """Finds copies of a project's checklists in prompts, and caches the result for each prompt."""

    def __init__(self, guidelines: Iterable[Source]) -> None:
        self._guidelines = list(guidelines)

    @cached_property
    def _index(self) -> ChecklistIndex:
        return ChecklistIndex(checklist for source in self._guidelines for checklist in checklists_in(source))

    @cached
    def current(self, prompt: str) -> list[Copy]:
        """Return the prompt's copies of checklists in the current guidelines."""
        return self._index.copies(points(prompt)) if self._guidelines and points(prompt) else []

    def omitted(self, prompt: str, copy: Copy) -> list[Point]:
        """Return the checklist's points that are nowhere in the prompt, not even paraphrased."""
        matched = {pair.guideline for pair in copy.pairs}
        unmatched = [point for point in content_points(copy.checklist) if point not in matched]
        if not unmatched:
            return []
        in_prompt = {point.meaning.key for point in points(prompt)}
        return [point for point in unmatched if point.meaning.key not in in_prompt and not _paraphrases(prompt, point)]

    def omitted_from_full_copy(self, prompt: str, copy: Copy) -> list[Point]:
        """Return the omitted points if the copy is literal and has at least two thirds of the checklist.

        A summary or a smaller part is treated as a deliberate selection, and the result is empty.
        """
        expected = content_points(copy.checklist)
        matched = {pair.guideline for pair in copy.pairs}.intersection(expected)
        has_two_thirds = 3 * len(matched) >= 2 * len(expected)
        return self.omitted(prompt, copy) if has_two_thirds and copy.is_literal else []

    def is_faithful(self, prompt: str, copy: Copy) -> bool:
        """Return whether the copy is literal, with no changed point and none that seems to be missing."""
        return copy.is_literal and not copy.drifted and not self.omitted_from_full_copy(prompt, copy)


def copies_in(project: Project) -> Copies:
    """Return the `Copies` for a project's guidelines. It is cached, so the rules that need it share one index."""
    return _cached_copies(tuple((source.path, source.raw) for source in project.guidelines.sources.values()))


@cached
def _cached_copies(guidelines: tuple[tuple[str, str], ...]) -> Copies:
    return Copies(Source(path, text) for path, text in guidelines)
