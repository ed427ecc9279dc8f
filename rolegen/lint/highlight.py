"""Point at the words that matter, and build the fix for a drifted point."""

import re

from rolegen.core.findings import Edit, Fix, Place, clip
from rolegen.core.source import Excerpt, Source
from rolegen.lint.drift.align import Pair
from rolegen.prose.orders import Order
from rolegen.prose.points import Point


def _marks(line: str, words: tuple[str, ...], start: int) -> tuple[tuple[int, int], ...]:
    parts = [word for word in words if word in line]
    parts += [part for word in words if word not in line for part in word.split()]
    found = (re.compile(rf"(?<![^\W_]){re.escape(part)}(?![^\W_])").search(line, start) for part in parts)
    return tuple(sorted({match.span() for match in found if match}))


def prompt_place(prompt: Excerpt, point: Point, words: tuple[str, ...] = ()) -> Place:
    """The line of a point, wrapped or not, that holds `words`, with them marked."""
    places = [prompt.place(index) for index in range(point.line, point.last + 1)]
    for place in places:
        if marks := _marks(place.text, words, max(place.text.find(point.text[:12]), place.column - 1)):
            return place._replace(column=marks[0][0] + 1, marks=marks)
    return places[0]


def rule_place(source: Source, point: Point, words: tuple[str, ...] = ()) -> Place:
    return prompt_place(Excerpt(source.text, source), point, words)


def order_place(prompt: Excerpt, order: Order) -> Place:
    lines = prompt.lines[order.sentence.line : order.sentence.line + 20]
    offset = next((step for step, line in enumerate(lines) if order.subject in line), 0)
    return prompt.place(order.sentence.line + offset, order.subject)


def contrast(here: tuple[str, ...], there: tuple[str, ...], where: str) -> str:
    ours, theirs = (f'"{clip(" ".join(words), 40)}"' for words in (here, there))
    if here and there:
        return f"{ours} here, {theirs} {where}"
    return f"{ours} here, but not {where}" if here else f"{theirs} {where}, but not here"


def realign(prompt: Excerpt, pair: Pair) -> Fix | None:
    """Put the rule's words in place of the copy's, where the file holds the prompt with no escaping."""
    copy, rule = pair.copy, pair.rule
    first, last = prompt.place(copy.line), prompt.place(copy.last)
    is_verbatim = all(p.text.strip() == prompt.lines[i].strip() for p, i in ((first, copy.line), (last, copy.last)))
    is_quoted = prompt.source.path.endswith(".toml") and re.search(r"\\|'''|\"\"\"", rule.body)
    start = first.text.find(copy.body[:12])
    if not is_verbatim or is_quoted or copy.form != rule.form or start < 0:
        return None
    return Fix(Edit(first.line, start + 1, last.line, len(last.text.rstrip()) + 1, rule.body), safe=False)
