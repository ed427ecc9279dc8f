"""Compare two versions of a guideline, and score the lines of roles by how likely each edit is to concern them.

The scores only choose what a reader is shown. They never make a finding.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from rolegen.core.regex import regex
from rolegen.core.source import Source
from rolegen.project.block import block_lines

_NO_SPACES = "\u3040-\u9fff"
_WORD = regex(rf"[^\W_{_NO_SPACES}]+")
# A word, or words that are joined as in a path, a version or an identifier.
TOKEN = regex(rf"[^\W{_NO_SPACES}]+(?:[./:-]+[^\W{_NO_SPACES}]+)*")
# Chinese and Japanese have no spaces, so pairs of characters stand for their words. Hiragana is mostly grammar.
_CHARACTER_PAIR = regex("(?=([\u30a0-\u9fff]{2}))")
_CODE_SPAN = regex(r"`([^`]+)`")
_GENERATED = regex(r"^\W*(?:this (?:file )?(?:is|was) )?(?:auto-?|automatically )?generated\b|do not edit", re.I)
# A small project has too few lines to show that these are common.
_GRAMMAR = frozenset("a an and are as at be by for if in is it of on or that the this to when with".split())  # noqa: SIM905
_HEADER_LINES = 6
_MAX_PAIRINGS = 2500
# A term that is in more lines than this says nothing about a line, and would make the cost quadratic.
_MAX_LINES_WITH_TERM = 300
_FEW_TERMS = 4


class Edit(NamedTuple):
    """A line that a guideline lost, gained, or has in other words."""

    path: str
    line: int
    """Its number now. For a lost line, that of the line that took its place."""
    heading: str
    old: str
    new: str
    lost: frozenset[str]
    """The terms of `old` that the text in its place does not have."""
    neighbours: tuple[str, ...]
    """The unchanged lines around it, by which a copy of its list can be found."""


def terms(text: str) -> set[str]:
    """Return the lower-case words of a text, and its paths and other joined words both whole and in parts."""
    text = text.lower()
    words = {*_WORD.findall(text), *TOKEN.findall(text), *_CHARACTER_PAIR.findall(text)}
    return {word.removesuffix("s") if len(word) > 3 else word for word in words - _GRAMMAR}


def is_generated(source: Source) -> bool:
    return any(_GENERATED.search(line) for line in source.lines[:_HEADER_LINES] if "rolegen:" not in line)


def _lines(source: Source) -> list[tuple[int, str, str]]:
    """Return the number, the heading and the text of each line with a word. rolegen's own block is left out."""
    found, heading, block = [], "", block_lines(source)
    for index, line in enumerate(source.lines):
        if index not in block and re.search(r"\w", line):
            found.append((index + 1, heading, " ".join(line.split())))
            heading = line.strip() if line.startswith("#") else heading
    return found


def _wording(lines: Iterable[str]) -> str:
    """Return what is left of lines without their wrapping, their list markers and their emphasis."""
    return "".join(re.sub(r"^[-+] |[\s*`]", "", line) for line in lines)


def edits_between(before: Source, after: Source) -> Iterator[Edit]:
    old, new = _lines(before), _lines(after)
    matcher = SequenceMatcher(None, [_wording(line[2:]) for line in old], [_wording(line[2:]) for line in new])
    for _, old_start, old_end, start, end in matcher.get_opcodes():
        lost, gained = old[old_start:old_end], new[start:end]
        if _wording(text for _, _, text in lost) == _wording(text for _, _, text in gained):
            continue
        unpaired = {line: terms(line[2]) for line in gained}
        kept = set[str]().union(*unpaired.values())
        around = tuple(text for _, _, text in (*new[max(start - 1, 0) : start], *new[end : end + 1]))
        number = new[start][0] if start < len(new) else len(after.lines) + 1
        for _, heading, text in lost:
            own = terms(text)
            candidates = unpaired if len(lost) * len(gained) <= _MAX_PAIRINGS else {}
            shares = {line: 2 * len(own & other) / (len(own) + len(other) or 1) for line, other in candidates.items()}
            match = max(shares, key=shares.__getitem__, default=None)
            if match and (shares[match] >= 0.4 or len(lost) == len(gained) == 1):
                number = match[0]
                gone = own - unpaired.pop(match) if shares[match] >= 0.7 else own - kept
                unpaired.pop(match, None)
                yield Edit(after.path, number, match[1], text, match[2], frozenset(gone), ())
            else:
                yield Edit(after.path, number, heading, text, "", frozenset(own - kept), ())
        for number, heading, text in unpaired:
            yield Edit(after.path, number, heading, "", text, frozenset(), around if len(gained) <= 3 else ())


def without_repeats(edits: list[Edit]) -> list[Edit]:
    """Leave out the lines that only moved, and an edit that another file got too."""
    lost = {(edit.heading.lstrip("# "), edit.old) for edit in edits if not edit.new}
    moved = lost & {(edit.heading.lstrip("# "), edit.new) for edit in edits if not edit.old}
    unique: dict[tuple[str, str], Edit] = {}
    for edit in edits:
        if (edit.old and edit.new) or (edit.heading.lstrip("# "), edit.old or edit.new) not in moved:
            unique.setdefault((edit.old, edit.new), edit)
    return list(unique.values())


class LineIndex:
    """The different lines of the roles. `guidelines` are today's, and show which terms are common or still in use."""

    def __init__(self, lines: Iterable[str], guidelines: Iterable[Source], edits: list[Edit]) -> None:
        self._terms = {line: terms(line) for line in lines}
        self._lines_with: dict[str, list[str]] = defaultdict(list)
        for line, found in self._terms.items():
            for term in found:
                self._lines_with[term].append(line)
        rules = {line for source in guidelines for line in source.lines}
        self._still_used = Counter(term for line in rules for term in terms(line))
        self._times_lost = Counter(term for edit in edits for term in edit.lost)
        self._total = len(self._terms) + len(rules) + 50
        self._lengths = {line: self._length(found) for line, found in self._terms.items()}

    def _rarity(self, term: str) -> float:
        """Return a weight from 0, for a term in every line, to 1, for one that is in no other."""
        count = len(self._lines_with.get(term, ())) + self._still_used[term]
        return 1 - math.log(max(count, 1)) / math.log(self._total)

    def _length(self, found: set[str]) -> float:
        """The lower limit keeps a line of one or two common words, such as a heading, from being like many others."""
        return max(math.sqrt(sum(self._rarity(term) ** 2 for term in found)), 1.2)

    def _likeness(self, text: str) -> dict[str, float]:
        """Return the cosine of the weighted terms, for each line that shares one with `text`."""
        own, shared = terms(text), defaultdict[str, float](float)
        for term in own:
            lines, weight = self._lines_with.get(term, ()), self._rarity(term) ** 2
            for line in lines if len(lines) <= _MAX_LINES_WITH_TERM else ():
                shared[line] += weight
        length = self._length(own)
        return {line: weight / length / self._lengths[line] for line, weight in shared.items()}

    def scores(self, edit: Edit) -> dict[str, float]:
        """Return about 1 for a copy of the edited line or a line with a word that it replaced, and less for others."""
        scores: dict[str, float] = defaultdict(float)
        for text, weight in ((edit.old, 1.0), (edit.new, 0.8), *((each, 0.5) for each in edit.neighbours)):
            for line, likeness in self._likeness(text).items():
                scores[line] = max(scores[line], likeness * weight)
        in_code, bonus = terms(" ".join(_CODE_SPAN.findall(edit.old))), dict[str, float]()
        for term in edit.lost:
            lines = self._lines_with.get(term, ())
            is_exact = term in in_code or not term.isalpha() or self._times_lost[term] > 2
            weight = math.sqrt(self._times_lost[term] / (self._times_lost[term] + self._still_used[term]))
            weight *= 1 if edit.new and len(edit.lost) <= _FEW_TERMS else 0.6 if is_exact else 0.25
            weight *= max(self._rarity(term), 0.8 if is_exact and len(term) > 2 else 0)
            for line in lines if len(lines) <= _MAX_LINES_WITH_TERM else ():
                bonus[line] = max(bonus.get(line, 0), weight)
        return {line: scores[line] + bonus.get(line, 0) for line in {*scores, *bonus}}
