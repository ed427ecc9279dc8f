"""Find the marked block that rolegen keeps in a file of the project's instructions."""

import re

from rolegen.core.findings import Refusal, refusal
from rolegen.core.source import Source
from rolegen.prose import markdown

BEGIN = re.compile(r"<!-- rolegen:begin\b.*?(?:sha256:([0-9a-f]{16}))? ?-->\s*$")
END = "<!-- rolegen:end -->"


def block_span(source: Source) -> tuple[int, int] | None:
    """The range of the block's lines, markers included."""
    if "<!-- rolegen:" not in source.text:
        return None
    text = [(index, line) for index, line, kind in markdown.scan(source.lines) if kind == "text"]
    begins = [index for index, line in text if BEGIN.match(line)]
    ends = [index for index, line in text if line.rstrip() == END]
    if not begins and not ends:
        return None
    if len(begins) != 1 or len(ends) != 1 or begins[0] > ends[0]:
        hint = "keep one `rolegen:begin` line and one `rolegen:end` line after it, or delete the block"
        raise refusal("the markers of rolegen's block do not pair up", hint, source.place(max(begins + ends) + 1))
    return begins[0], ends[0] + 1


def block_lines(source: Source) -> range:
    """The indexes of the block's lines; none if there is no block, or its markers do not pair up."""
    try:
        span = block_span(source)
    except Refusal:
        span = None
    return range(*span) if span else range(0)
