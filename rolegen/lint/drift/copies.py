"""Which checklists each prompt has copied from the rules, now or in the past."""

from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from rolegen.core.source import Excerpt, Source
from rolegen.lint.drift.align import Checklist, Copy, Index, Pair
from rolegen.project import guidelines, history
from rolegen.project.block import block_lines
from rolegen.project.guidelines import Guidelines
from rolegen.project.model import Project
from rolegen.prose.markdown import header_end
from rolegen.prose.meaning import meaning
from rolegen.prose.points import Point, checklists, points
from rolegen.prose.sentences import sentences


class Retired(NamedTuple):
    """A point of a prompt that was a rule in `source` until `commit`."""

    pair: Pair
    source: Source
    commit: str


def _checklists(source: Source) -> list[Checklist]:
    """The header and rolegen's own delegation block hold no rules."""
    start, found = header_end(source.lines), points(source.text)
    block = block_lines(source)
    kept = [point for point in found if point.line >= start and point.line not in block]
    return [Checklist(source, run) for run in checklists(kept)]


def _says(text: str, point: Point) -> bool:
    """Whether one sentence of `text` has most of the point's words, in whatever form."""
    topic = point.meaning.core
    return any(len(topic & meaning(said.text).topic) >= 0.7 * len(topic) for said in sentences(text))


class Copies:
    def __init__(self, root: Path, rules: Guidelines) -> None:
        self.root, self.rules = root, rules
        self.index = Index(found for source in rules.sources.values() for found in _checklists(source))
        self._copies: dict[str, list[Copy]] = {}

    def current(self, prompt: str) -> list[Copy]:
        if prompt not in self._copies:
            self._copies[prompt] = self.index.copies(points(prompt)) if self.index.checklists else []
        return self._copies[prompt]

    def missing(self, prompt: str, copy: Copy) -> list[Point]:
        """What a copy of two thirds or more leaves out. Less than that is a selection."""
        rules = [point for point in copy.checklist.points if not point.text.rstrip("*").endswith(":")]
        matched = {pair.rule for pair in copy.pairs}
        left = [point for point in rules if point not in matched]
        if 3 * len(left) > len(rules) or not copy.is_literal:
            return []
        keys = {point.meaning.key for point in points(prompt)} if left else set()
        return [point for point in left if point.meaning.key not in keys and not _says(prompt, point)]

    def is_faithful(self, prompt: str, copy: Copy) -> bool:
        return copy.is_literal and not copy.drifted and not self.missing(prompt, copy)

    @cached_property
    def _past(self) -> tuple[Index, dict[Source, str]]:
        """The earlier lists that had a point which the rules no longer have."""
        usual = [*guidelines.NAMES, *guidelines.PLACES, *(folder.rstrip("/") for folder in guidelines.FOLDERS)]
        commits: dict[Source, str] = {}
        lists: dict[tuple[str, ...], Checklist] = {}
        for source, commit in history.earlier_versions(self.root, sorted({*self.rules.sources, *usual})):
            now = self.rules.sources.get(source.path)
            for found in () if now and now.text == source.text else _checklists(source):
                if any(point.meaning.key not in self.index.keys for point in found.points):
                    lists.setdefault(tuple(point.text for point in found.points), found)
                    commits[source] = commit
        return Index(lists.values()), commits

    def retired(self, prompt: Excerpt) -> list[Retired]:
        index, _ = self._past
        if not index.checklists:
            return []
        current = self.current(prompt.text)
        faithful = {pair.copy.line for copy in current for pair in copy.pairs if not pair.difference}
        found = []
        for copy in index.copies(points(prompt.text)):
            same = [
                pair
                for pair in (copy.pairs if copy.is_literal else ())
                if not pair.difference and pair.likeness >= 0.75
            ]
            gone = [pair for pair in same if pair.rule.meaning.key not in self.index.keys]
            is_partly_live = len(gone) < len(same)
            for pair in gone:
                source, commit = self._last_seen(pair.rule, copy.checklist.source)
                if pair.copy.line in faithful or not pair.rule.is_distinctive or self._still_said(pair.rule, source):
                    continue
                # A whole list that left the rules as it entered the prompt was moved, not dropped.
                # So, most likely, was one whose file is gone.
                if not is_partly_live and (source.path not in self.rules.sources or pair is not gone[0]):
                    continue
                before = "" if is_partly_live else history.text_before(self.root, commit, prompt.source.path)
                if is_partly_live or pair.copy.text[:40] in before:
                    found.append(Retired(pair, source, commit))
        return found

    def _last_seen(self, point: Point, source: Source) -> tuple[Source, str]:
        _, commits = self._past
        newest = next((old for old in commits if old.path == source.path and point.text[:60] in old.text), source)
        return newest, commits[newest]

    def _still_said(self, point: Point, old: Source) -> bool:
        """The rule may have become a paragraph, with its meaning kept."""
        now = self.rules.sources.get(old.path)
        wanted = set(point.meaning.key)
        return bool(now and any(wanted <= set(meaning(said.text).key) for said in sentences(now.text)))


@lru_cache(maxsize=1)
def copies_in(project: Project) -> Copies:
    """Shared by the rules that run on one project."""
    return Copies(project.root, project.guidelines)
