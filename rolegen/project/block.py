"""The delegation block: the lines that rolegen maintains in a guideline file such as AGENTS.md.

The block is between a `rolegen:begin` and a `rolegen:end` comment, and has one list item for each role.
Digests in comments show whether someone has edited it.
"""

import re

from rolegen import __version__
from rolegen.core.findings import Refusal, refusal
from rolegen.core.regex import regex
from rolegen.core.source import Source
from rolegen.project import marker
from rolegen.prose import commonmark
from rolegen.prose.content import is_same_markdown, markdown_digest

# The first line of the block. It captures the digest of the text other than the list items, and that of its inputs.
_BEGIN = regex(r"<!-- rolegen:begin\b.*?(?:sha256:([0-9a-f]{8,16})(?:/([0-9a-f]{8}))?)? ?-->\s*$")
_END = "<!-- rolegen:end -->"
# A list item and the digest after it, as in `- Call the verifier. <!-- 1a2b3c4d -->`. The item may be wrapped.
_ITEM_WITH_DIGEST = regex(r"^([-*] (?:.|\n(?=[ \t]))*?)\s+<!--\s([0-9a-f]{8})\s-->", re.MULTILINE)


def block_span(source: Source) -> tuple[int, int] | None:
    """Return the start and the exclusive end of the block's lines, markers included, or None if there is no block.

    Markers in code fences are ignored. Raises `Refusal` unless there is one begin marker followed by one end marker.
    """
    if "<!-- rolegen:" not in source.text:
        return None
    text = commonmark.text_lines(source.lines)
    begins = [index for index, line in text if _BEGIN.match(line)]
    ends = [index for index, line in text if line.rstrip() == _END]
    if not begins and not ends:
        return None
    if len(begins) != 1 or len(ends) != 1 or begins[0] > ends[0]:
        hint = "keep one `rolegen:begin` line and one `rolegen:end` line after it, or delete the block"
        raise refusal("the markers of rolegen's block do not pair up", hint, source.place(max(begins + ends) + 1))
    return begins[0], ends[0] + 1


def block_lines(source: Source) -> range:
    """Return the indexes of the block's lines. The range is empty if there is no block, or its markers are broken."""
    try:
        span = block_span(source)
    except Refusal:
        span = None
    return range(*span) if span else range(0)


def with_markers(body: str, source: str, inputs: str) -> list[str]:
    """Return the lines of a block for `body`, with its markers and digests. `source` is the spec's path.

    Each role's item has its own digest and blank lines around it, so that branches that change different roles
    merge without a conflict. `inputs` is a digest of what the spec says about the rest.
    """
    lines = []
    for line in body.rstrip("\n").split("\n"):
        lines += [f"{line} <!-- {markdown_digest(line)} -->", ""] if line.startswith("- ") else [line]
    text = "\n".join(lines).replace("\n\n\n", "\n\n")
    frame_digest = markdown_digest(_ITEM_WITH_DIGEST.sub("", text))
    spec_path = marker.escaped_path(source)
    begin = f"<!-- rolegen:begin from {spec_path}; edit that. release:{__version__} sha256:{frame_digest}/{inputs} -->"
    return [begin, "", *text.split("\n"), "", _END]


def conflict_hunks(text: str) -> list[marker.Hunk]:
    """Return the merge conflicts that are inside the block or contain one of its markers."""
    start, end = text.find("<!-- rolegen:begin"), text.rfind(_END)
    return [hunk for hunk in marker.hunks(text) if 0 <= start < hunk.end and hunk.start < end]


def release_of(lines: list[str]) -> str:
    """Return the release that wrote the block. It is empty for 0.1.0, which did not record it."""
    found = re.search(r" release:([\d.]+) ", lines[0])
    return found[1] if found else ""


def inputs_of(lines: list[str]) -> str:
    """Return the `inputs` that the block was written with. It is empty for a release before 0.5.0."""
    begin = _BEGIN.match(lines[0])
    return (begin and begin[2]) or ""


def is_intact(lines: list[str]) -> bool:
    """Return whether the block is as it was rendered, apart from what a formatter changes. An empty block is intact."""
    begin, body = _BEGIN.match(lines[0]), "\n".join(lines[1:-1]) + "\n"
    recorded = begin[1] if begin else None
    if not body.strip():
        return True
    # For earlier releases: the begin marker has one exact digest of the whole body.
    if recorded == marker.digest(body):
        return True
    digest_of = markdown_digest if release_of(lines) else _earlier_digest
    items_are_intact = all(digest_of(item) == digest for item, digest in _ITEM_WITH_DIGEST.findall(body))
    return items_are_intact and recorded == digest_of(_ITEM_WITH_DIGEST.sub("", body))


def _earlier_digest(text: str) -> str:
    from rolegen.old_formats import receipts

    return receipts.digest(text)[:8]


def has_text(lines: list[str], body: str) -> bool:
    """Return whether the block says the same as `body`, apart from what a formatter changes."""
    present = without_markers(lines)
    if list(filter(None, present)) == list(filter(None, body.split("\n"))):
        return True
    return is_same_markdown("\n".join(present), body)


def without_markers(lines: list[str]) -> list[str]:
    """Return the block's lines without its markers and digests."""
    return re.sub(r"\s+<!--\s[0-9a-f]{8}\s-->", "", "\n".join(lines[1:-1])).strip("\n").split("\n")
