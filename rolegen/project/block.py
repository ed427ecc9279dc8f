"""The marked block that rolegen keeps in a file of the project's instructions."""

import re

from rolegen import __version__
from rolegen.core.findings import Refusal, refusal
from rolegen.core.source import Source
from rolegen.project import marker
from rolegen.prose import markdown

BEGIN = re.compile(r"<!-- rolegen:begin\b.*?(?:sha256:([0-9a-f]{8,16}))? ?-->\s*$")
END = "<!-- rolegen:end -->"
_ITEM = re.compile(r"^([-*] (?:.|\n(?=[ \t]))*?)\s+<!--\s([0-9a-f]{8})\s-->", re.MULTILINE)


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


def sealed(body: str, source: str) -> list[str]:
    """The block's lines. Each role's item has its own digest and a blank line around it, so that branches merge."""
    lines = []
    for line in body.rstrip("\n").split("\n"):
        lines += [f"{line} <!-- {marker.words_digest(line)} -->", ""] if line.startswith("- ") else [line]
    text = "\n".join(lines).replace("\n\n\n", "\n\n")
    frame = marker.words_digest(_ITEM.sub("", text))
    begin = f"<!-- rolegen:begin from {marker.spelled(source)}; edit that. release:{__version__} sha256:{frame} -->"
    return [begin, "", *text.split("\n"), "", END]


def release_of(lines: list[str]) -> str:
    """Return the release that wrote the block. It is empty for 0.1.0, which did not say."""
    found = re.search(r" release:([\d.]+) ", lines[0])
    return found[1] if found else ""


def is_intact(lines: list[str]) -> bool:
    """Whether nobody but a formatter has touched the block."""
    begin, body = BEGIN.match(lines[0]), "\n".join(lines[1:-1]) + "\n"
    recorded = begin[1] if begin else None
    if not body.strip() or recorded == marker.digest(body):  # the latter is how it was sealed at first
        return True
    items_hold = all(marker.words_digest(item) == seal for item, seal in _ITEM.findall(body))
    return items_hold and recorded == marker.words_digest(_ITEM.sub("", body))


def words(lines: list[str]) -> str:
    """The same for two blocks that say the same, however they are sealed and formatted."""
    return marker.words_digest(re.sub(r"<!--\s[0-9a-f]{8}\s-->", "", "\n".join(lines[1:-1])))


def unsealed(lines: list[str]) -> list[str]:
    """The block as plain text."""
    return re.sub(r"\s+<!--\s[0-9a-f]{8}\s-->", "", "\n".join(lines[1:-1])).strip("\n").split("\n")
